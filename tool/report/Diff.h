#pragma once

#include "tool/write/Changes.h"

namespace cuda_migrate {

/// Whole lines that give way to others. Each holds its line end, if it has one.
struct LineChange {
  /// The index of the first removed line, or of the line that the added ones go before.
  size_t At = 0;
  std::vector<std::string> Removed, Added;
};

std::vector<LineChange> changedLines(llvm::StringRef Text,
                                     const clang::tooling::Replacements &Replaced);

/// For a report: printable lines without their ends, the long ones cut to where they differ.
LineChange excerptOf(LineChange Change);

/// One file's part of a unified diff, without the lines that name it.
void printHunks(llvm::raw_ostream &Out, llvm::StringRef Text,
                const clang::tooling::Replacements &Replaced);

/// The same with those lines. `Before` is nothing for a new file.
void printFilePatch(llvm::raw_ostream &Out, llvm::StringRef Name,
                    const std::optional<std::string> &Before,
                    const clang::tooling::Replacements &Replaced);

/// What Git writes above them.
void printGitHeader(llvm::raw_ostream &Out, llvm::StringRef Name, bool IsNew);

/// A unified diff for `git apply` or `patch -p1` in the folder `Base`. Only on a terminal or in
/// colour is its text made printable.
void printPatch(llvm::raw_ostream &Out, const Program &After, const Changes &Made,
                llvm::StringRef Base);

} // namespace cuda_migrate
