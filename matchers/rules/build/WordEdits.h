#pragma once

#include "matchers/model/Finding.h"
#include "matchers/project/Statement.h"

#include "llvm/Support/Error.h"

namespace cuda_migrate {

/// An option with its value, which may be the next word.
struct WrittenOption {
  size_t First = 0, Last = 0;
  llvm::StringRef Name, Value;
};

/// The option at a word, if it has one of these names.
std::optional<WrittenOption> optionAt(const Statement &In, size_t Index,
                                      llvm::ArrayRef<llvm::StringRef> Names);

/// With the quotes of its words.
llvm::StringRef textOf(const Statement &In, const WrittenOption &Option);
/// False where the option is a whole value, as in Python's `flags.append("-arch=sm_20")`.
bool takesMoreWords(const Statement &In, const WrittenOption &Option);
/// Whether CMake takes the value that holds this word as one string, and not as a list.
bool holdsCMakeString(const Statement &In, size_t Index);

/// What sets off a word that is put after this option.
std::string separatorAfter(const Statement &In, const WrittenOption &Option);

/// Replaces a part of the statement's text, unless it reads so already.
void replace(const Statement &In, llvm::StringRef Part, llvm::StringRef Text, Fix &Change);
Fix replacement(const Statement &In, llvm::StringRef Part, llvm::StringRef Text);
void insertAfter(const Statement &In, llvm::StringRef Part, llvm::StringRef Text, Fix &Change);
/// Puts several words in the place of one of the statement's own, in quotes where CMake needs them.
void replaceByWords(const Statement &In, const WrittenWord &Word, llvm::StringRef Text,
                    Fix &Change);

/// Puts more words behind one, in quotes where a shell's assignment needs them.
void appendWords(const Statement &In, const WrittenWord &Word, llvm::StringRef Added, Fix &Change);

/// Takes their separators too, and the whole statement if it would append nothing.
llvm::Error removeWords(const Statement &In, const std::set<size_t> &Indices, Fix &Change);

} // namespace cuda_migrate
