#pragma once

#include "matchers/model/Build.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringMap.h"

#include <optional>

namespace cuda_migrate {

bool isCMakeTrue(llvm::StringRef Value);

/// The outcome of `if(...)` on a Linux machine that has every package the project looks for.
/// Nothing where only configuring would tell. `Words` are expanded, and include the parentheses.
/// `MayBeSet` tells whether a command that is not read can have set a variable.
std::optional<bool> evaluateCMakeCondition(llvm::ArrayRef<std::string> Words,
                                           const llvm::StringMap<std::string> &Variables,
                                           llvm::function_ref<bool(llvm::StringRef)> MayBeSet);

/// The variables that CMake itself sets on such a machine.
llvm::StringMap<std::string> cmakeSystemVariables();

} // namespace cuda_migrate
