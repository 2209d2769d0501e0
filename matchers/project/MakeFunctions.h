#pragma once

#include "matchers/source/Program.h"

/// The functions of make that depend on their arguments and on the files alone.
namespace cuda_migrate {

/// `Given` are expanded. A function that is not known gives nothing.
std::string callTextFunction(const Program &P, llvm::StringRef Dir, llvm::StringRef Function,
                             llvm::ArrayRef<std::string> Given);
/// What a simple `ls` or `find` would print.
std::string listFiles(const Program &P, llvm::StringRef Dir, llvm::ArrayRef<std::string> Command);

/// What `%` stands for, if the pattern matches.
std::optional<llvm::StringRef> matchStem(llvm::StringRef Pattern, llvm::StringRef Word);
std::string withStem(llvm::StringRef Pattern, llvm::StringRef Stem);
std::vector<std::string> splitWords(llvm::StringRef Text);

inline constexpr size_t MaxMakeValue = 1 << 20;

} // namespace cuda_migrate
