#pragma once

#include "llvm/ADT/StringRef.h"

#include <vector>

namespace cuda_migrate {

/// In Shift-JIS and GBK a character can end in the byte of a backslash. These are their offsets.
std::vector<unsigned> falseBackslashesIn(llvm::StringRef Text);

} // namespace cuda_migrate
