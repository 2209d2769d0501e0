#pragma once

#include "matchers/project/BuildText.h"

/// What the written commands of Makefiles and scripts run.
namespace cuda_migrate {

bool hasWord(const Statement &In, llvm::ArrayRef<llvm::StringRef> Sought);
/// Whether the text is part of a word.
bool mentions(const Statement &In, llvm::StringRef Text);
bool mentions(llvm::ArrayRef<const Statement *> Any, llvm::StringRef Text);
/// The variable that a word is, if it is nothing else.
llvm::StringRef variableIn(const WrittenWord &Word);

bool isShellCommand(const Statement &Next);
bool isRedirection(const WrittenWord &Word);
bool onlyCompiles(const Statement &Command);

/// The assignments that may give a command its program on Linux, but for those that only hand on
/// another variable.
Statements settingsOfProgram(BuildText &Text, const Statement &Command);
/// The command's first word, and the first of each of those.
std::vector<llvm::StringRef> namesOfProgram(BuildText &Text, const Statement &Command);
bool isNvcc(llvm::StringRef Program);
/// `CUDA_HOME`, `CUDA_INSTALL_PATH` and the like.
bool namesToolkitRoot(llvm::StringRef Variable);

} // namespace cuda_migrate
