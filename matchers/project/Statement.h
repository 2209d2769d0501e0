#pragma once

#include "matchers/project/Readers.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

/// A build file as it is written: all its branches, and no variable expanded. The evaluators walk
/// it and the rules edit it. Every `StringRef` here points into the file's text, and so has a
/// place.
namespace cuda_migrate {

/// A flag or a value. Quotes around several of them do not join them.
struct WrittenWord {
  llvm::StringRef Text;
  /// With its quotes, if it is alone in them.
  llvm::StringRef Outer;
  /// The quote that it stands in.
  const char *Quote = nullptr;
  /// The function of make that works on it, and in which argument. `$(strip)` and others that hand
  /// a word on unchanged do not count.
  llvm::StringRef Function;
  unsigned Argument = 0;

  /// Whether it comes out of the statement as it is written.
  bool isPlain() const { return Function.empty(); }
};

/// A condition that a statement stands under.
struct BuildGuard {
  llvm::StringRef Test;
  /// What a `case` compares `Test` with.
  llvm::StringRef Subject;
  bool Holds = true;

  bool operator==(const BuildGuard &Other) const {
    return Test.data() == Other.Test.data() && Holds == Other.Holds;
  }
};

struct Statement {
  /// `Other` is a message, the end of a block, a whole `define` and the like. It has no words.
  enum Kind { Assignment, Command, Test, Prerequisites, Include, Other };

  Kind What = Command;
  const SourceFile *File = nullptr;
  BuildFileKind Language = BuildFileKind::None;
  /// The variable that is set, CMake's command in lower case, or `case` or `filter` for such tests.
  std::string Name;
  bool Appends = false;
  std::vector<WrittenWord> Words;
  /// All of it, if it can be deleted.
  llvm::StringRef Whole;
  /// The branches around it, outermost first. A test stands under its own.
  std::vector<BuildGuard> Guards;

  /// Its logical line, or CMake's call. Empty if it is not evaluated: it stands in a `define`, or
  /// another statement implies it, as `${A:-1}` implies an assignment.
  llvm::StringRef Line;
  /// CMake's command in lower case, XML's element, make's directive or operator, or `recipe` before
  /// the commands of each line of a recipe. A shell command has none.
  std::string Keyword;
  /// As a shell or CMake splits them, with their quotes. A subshell's `(` and `)` are commands.
  std::vector<llvm::StringRef> Arguments;
  /// The targets of a rule of make, or those that an assignment is for.
  llvm::StringRef Targets;
  /// What follows make's keyword, the value in XML or of a setting, or Python's whole statement.
  llvm::StringRef Value;

  /// An assignment for another program to read: `make SM=20`, `export SM=20`, `cmake -DSM=20`.
  bool IsPassed = false;
  /// For the assignment that a call implies: the macro or the template whose parameter it sets.
  llvm::StringRef Callee;

  Span span(llvm::StringRef Part) const {
    auto Begin = unsigned(Part.begin() - File->text().begin());
    return {File->path(), Begin, Begin + unsigned(Part.size())};
  }
};

struct FileStatements {
  std::vector<Statement> All;
  /// By the name of the variable.
  llvm::StringMap<std::vector<const Statement *>> Assignments, Uses;
};

/// A file is parsed once, and the result is valid as long as the file is.
const FileStatements &statementsOf(const std::shared_ptr<const SourceFile> &File);
/// The same, whatever the file's name suggests: an `include` may name any file.
const FileStatements &statementsOf(const std::shared_ptr<const SourceFile> &File,
                                   BuildFileKind Kind);
const FileStatements &statementsOf(const Program &P, const std::string &Path, BuildFileKind Kind);

/// What an argument of CMake stands for, with no variable expanded.
std::string unquoted(llvm::StringRef Argument);

/// The first of these characters that is outside parentheses and braces.
size_t findOutsideReferences(llvm::StringRef Text, llvm::StringRef Characters);

/// The variables in `$(A)`, `${A}`, `$A` and `@A@`. Computed names are left out.
std::vector<llvm::StringRef> referencesIn(llvm::StringRef Text);

inline bool isNameChar(char Next) { return llvm::isAlnum(Next) || Next == '_'; }

inline llvm::StringRef between(const char *Begin, const char *End) {
  return {Begin, size_t(End - Begin)};
}

} // namespace cuda_migrate
