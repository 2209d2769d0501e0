#pragma once

#include "matchers/source/Program.h"

namespace cuda_migrate {

/// Takes the options that bear on what code means, in nvcc's, GCC's or Clang's spelling. All others
/// are dropped, so that no project can make the parser load or write anything.
/// To nvcc alone, `-DA=1,B` is a list.
CompileFlags readCompilerFlags(llvm::ArrayRef<std::string> Words, llvm::StringRef Dir,
                               bool ForNvcc = true);

std::vector<std::string> wordsOf(const BuildCommand &Command);
/// Without those that are for sources of another language.
std::vector<std::string> wordsOf(const BuildCommand &Command, Language Lang);

/// Whether the words ask for separate compilation of device code.
bool isRelocatable(llvm::ArrayRef<std::string> Words);

/// `g++-4.4`, `icc`, `nvcc` and the like, with any folder.
bool namesCompiler(llvm::StringRef Program);
/// Whether the command runs a C, C++ or CUDA compiler, be it only to link.
bool runsCompiler(const BuildCommand &Command);
bool runsNvcc(const BuildCommand &Command);

/// The sources that the command compiles.
std::vector<std::string> compiledBy(const Program &P, const BuildCommand &Command);

} // namespace cuda_migrate
