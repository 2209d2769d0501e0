#pragma once

#include "matchers/project/Statement.h"

namespace cuda_migrate {

/// What the reader of each language adds to.
class StatementList {
public:
  StatementList(const SourceFile &Read, BuildFileKind Language) : File(Read), Kind(Language) {}

  const SourceFile &file() const { return File; }
  BuildFileKind kind() const { return Kind; }

  /// `InOperands` is for the text after the parenthesis of `ifeq (`.
  std::vector<WrittenWord> split(llvm::StringRef Text, bool InOperands = false) const;
  /// Adds the loops and tests inside the words too.
  void add(Statement Next);
  std::vector<Statement> take() { return std::move(All); }

  void openBranch() { Starts.push_back(Guards.size()); }
  /// Starts the next arm. The test of an `else` is empty.
  void nextArm(llvm::StringRef Test, llvm::StringRef Subject = {});
  void closeBranch();

  /// While this is above zero, what is added is not evaluated.
  unsigned Unevaluated = 0;

private:
  void push(Statement Next);
  void addCacheEntries(const Statement &Next);
  void addFunction(llvm::ArrayRef<WrittenWord> Arguments);

  const SourceFile &File;
  BuildFileKind Kind;
  std::vector<Statement> All;
  std::vector<BuildGuard> Guards;
  /// Where each open branch starts in `Guards`.
  std::vector<size_t> Starts;
};

/// With the lines that backslashes join to it, and without its line end.
llvm::StringRef firstLogicalLine(llvm::StringRef Text);

/// The place of the argument of make's function that takes commas as text.
unsigned lastArgumentOf(llvm::StringRef Function);

void readShellStatements(llvm::StringRef Text, StatementList &Found);
void readMakeStatements(llvm::StringRef Text, StatementList &Found);
void readCMakeStatements(llvm::StringRef Text, StatementList &Found);
void readXmlStatements(llvm::StringRef Text, StatementList &Found);
void readPythonStatements(llvm::StringRef Text, StatementList &Found);
void readSettingStatements(llvm::StringRef Text, StatementList &Found);

} // namespace cuda_migrate
