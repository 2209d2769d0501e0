#pragma once

#include "matchers/model/Finding.h"
#include "matchers/source/SourceFile.h"

namespace cuda_migrate {

/// The text to insert at an offset for these helpers: in the project's `.clang-format` style or
/// else the file's own, and with the file's line ends.
std::string layOut(const SourceFile &File, unsigned Offset, llvm::ArrayRef<const Helper *> Helpers);

} // namespace cuda_migrate
