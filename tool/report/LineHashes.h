#pragma once

#include "llvm/ADT/StringRef.h"

#include <vector>

namespace cuda_migrate {

/// For each line, the `primaryLocationLineHash` by which GitHub follows an alert. Its action for
/// uploads computes the same, and warns of any other value.
std::vector<std::string> lineHashesOf(llvm::StringRef Text);

} // namespace cuda_migrate
