#pragma once

#include "matchers/source/Program.h"

namespace cuda_migrate {

/// The options beside macros and folders that decide whether a file compiles. Each is from a fixed
/// list and holds no character that a shell would act on, so a compiler may be given them.
struct Switches {
  /// As after `-std=`. Empty for the compiler's default.
  std::string Standard;
  /// As after `sm_`, oldest first.
  std::vector<std::string> Architectures;
  std::vector<std::string> ForNvcc, ForHostCompiler;
};

/// `Words` are for nvcc if `ForNvcc`, and else for the host compiler.
Switches readSwitches(llvm::ArrayRef<std::string> Words, Language Lang, bool ForNvcc);

/// 90 for `90a`.
unsigned architectureNumber(llvm::StringRef Architecture);

/// Those of `-name value` and `-name=value`, in order.
std::vector<llvm::StringRef> valuesOfOption(llvm::ArrayRef<std::string> Words,
                                            llvm::ArrayRef<llvm::StringRef> Names);

} // namespace cuda_migrate
