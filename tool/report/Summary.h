#pragma once

#include "tool/engine/Analyser.h"

/// What goes to stderr after the findings.
namespace cuda_migrate {

/// `1 file`, `2 files`.
std::string counted(size_t Count, llvm::StringRef Noun);

/// Each parse, its flags, where they came from, and its errors.
void printParses(llvm::raw_ostream &Out, const Program &P);

void addMissingHeaders(const Program &P, std::set<std::string> &Notes, bool All = false);

/// `3 findings in 2 files: 2 with a fix, 1 needs a manual change`.
std::string tally(llvm::ArrayRef<Finding> Findings);

void printNotes(llvm::raw_ostream &Out, const std::set<std::string> &Notes, bool All);

/// `a, b, c and 4 more`.
std::string firstFew(llvm::ArrayRef<std::string> Items);

/// The rules that fixed most, and those with most left.
void printFixedAndLeft(llvm::raw_ostream &Out, llvm::ArrayRef<Finding> Left,
                       const std::map<std::string, size_t> &Fixed);

/// A table of the findings by rule.
void printStatistics(llvm::raw_ostream &Out, llvm::ArrayRef<Finding> Findings,
                     const std::map<std::string, size_t> &Fixed);

} // namespace cuda_migrate
