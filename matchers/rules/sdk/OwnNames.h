#pragma once

#include "matchers/model/Rule.h"

namespace cuda_migrate {

/// Something of the project's that a macro of the helpers would spoil, since it has its name.
struct OwnName {
  std::string Name;
};

void matchOwnNames(Finder &Find);

/// A header's text without the `#define` lines of these macros.
std::string withoutMacros(llvm::StringRef Text, const std::set<std::string> &Names);

} // namespace cuda_migrate
