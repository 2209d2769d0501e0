#pragma once

#include "matchers/project/Readers.h"

#include "llvm/ADT/StringMap.h"

/// A build file as it is written: all its branches, no variable expanded, and neither comments nor
/// messages. Every `StringRef` here points into the file's text, and so has a place.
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
  enum Kind { Assignment, Command, Test, Prerequisites, Include };

  Kind What = Command;
  const SourceFile *File = nullptr;
  BuildFileKind Language = BuildFileKind::None;
  /// The variable that is set, CMake's command in lower case, or `case` or `filter` for such tests.
  std::string Name;
  bool Appends = false;
  std::vector<WrittenWord> Words;
  /// All of it, if it can be deleted.
  llvm::StringRef Whole;
  std::vector<BuildGuard> Guards;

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

/// Valid as long as the file is.
const FileStatements &statementsOf(const std::shared_ptr<const SourceFile> &File);

/// The variables in `$(A)`, `${A}`, `$A` and `@A@`. Computed names are left out.
std::vector<llvm::StringRef> referencesIn(llvm::StringRef Text);

inline llvm::StringRef between(const char *Begin, const char *End) {
  return {Begin, size_t(End - Begin)};
}

} // namespace cuda_migrate
