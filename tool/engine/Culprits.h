#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

#include <map>
#include <set>
#include <string>

namespace cuda_migrate {

/// What goes wrong with only these candidates applied. Empty if nothing does.
using Trial = llvm::function_ref<llvm::Expected<std::string>(const std::set<size_t> &Applied)>;

/// Candidates 0 to `Count` - 1 together cause `Problem`, and none of them applied causes nothing.
/// Finds by bisection those that must go, each with the problem that it causes. `Likely` ones are
/// tried last, so that they take the blame for what two cause together.
llvm::Expected<std::map<size_t, std::string>>
findCulprits(size_t Count, const std::set<size_t> &Likely, const std::string &Problem, Trial Try);

} // namespace cuda_migrate
