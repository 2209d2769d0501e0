#pragma once

#include "matchers/project/Statement.h"

namespace cuda_migrate {

/// What the reader of each language adds to.
class StatementList {
public:
  explicit StatementList(const SourceFile &Read) : File(Read), Kind(buildFileKind(Read.path())) {}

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

private:
  void push(Statement Next);
  void addFunction(llvm::ArrayRef<WrittenWord> Arguments);

  const SourceFile &File;
  BuildFileKind Kind;
  std::vector<Statement> All;
  std::vector<BuildGuard> Guards;
  /// Where each open branch starts in `Guards`.
  std::vector<size_t> Starts;
};

void readShellStatements(llvm::StringRef Text, StatementList &Found);
void readMakeStatements(StatementList &Found);
void readCMakeStatements(StatementList &Found);
void readXmlStatements(StatementList &Found);
void readPythonStatements(StatementList &Found);

} // namespace cuda_migrate
