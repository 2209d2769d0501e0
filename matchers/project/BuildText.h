#pragma once

#include "matchers/project/Statement.h"

namespace cuda_migrate {

using Statements = std::vector<const Statement *>;

/// The statements of all build files, and how variables lead from one to another.
class BuildText {
public:
  explicit BuildText(const Program &Project) : P(Project) {}

  /// Lets each Makefile see the `.mk` files that no `include` spells, as a computed one may read
  /// them.
  void assumeComputedIncludes() { SeesUnnamed = true; }

  /// Adds the files that are no part of a build but may give it settings, such as a CI workflow,
  /// and lets a variable have the values that scripts and other Makefiles pass to it.
  void includeSettings() { SeesSettings = true; }

  const Program &program() const { return P; }

  /// Those of the files that hold any of these texts. The empty text is in all.
  Statements inFilesWith(llvm::ArrayRef<llvm::StringRef> Texts) const;
  const std::vector<Statement> &beside(const Statement &Known) const;
  /// The statement of a recipe or a script that a command was expanded from.
  const Statement *writtenAs(const BuildCommand &Command) const;

  /// In the statement's file, and in those that a build reads together with it.
  Statements assignmentsTo(llvm::StringRef Name, const Statement &User);
  Statements usesOf(const Statement &Assignment);
  /// The assignments that the text of a statement may take its value from, however indirectly.
  Statements sourcesOf(llvm::StringRef Text, const Statement &User);
  /// The statement, and then the sources of all its words.
  Statements withSources(const Statement &User);
  /// The project's files that a word of an `include` may name.
  std::vector<std::string> filesNamed(llvm::StringRef Written, const Statement &Include);

  /// Whether the statement's words may end up on nvcc's command line.
  bool reachesNvcc(const Statement &Start);
  /// Whether they may end up in a statement of this kind, which may be itself.
  bool reaches(const Statement &Start, llvm::function_ref<bool(const Statement &)> IsSought);

  using Paths = std::set<std::string>;
  /// Its own file, and those that a build reads together with it.
  const Paths &relativesOf(const Statement &Next);

private:
  /// A parameter has its value only in the body of what was called.
  bool sees(const Statement &User, const Statement &Assignment) const;
  bool runsNvcc(const Statement &Next);
  bool isPrefix(const WrittenWord &Word, const Statement &Command);
  void readIncludes();
  const Statements &passedAs(llvm::StringRef Name);

  const Program &P;
  std::multimap<llvm::StringRef, std::string> ByFileName;
  std::map<std::string, Paths> Included, Includers, Relatives;
  std::optional<llvm::StringMap<Statements>> Passed;
  bool SeesUnnamed = false, SeesSettings = false;
};

/// The words of a statement that name a file which the build reads as more of its text: by
/// `include`, `source`, `sh` or `--options-file`.
std::vector<llvm::StringRef> filesReadBy(const Statement &Next);
/// Shell patterns for the paths that such a word may give. `Beside` are its file's statements.
std::vector<std::string> patternsOf(llvm::StringRef Written, const Statement &In,
                                    const FileStatements &Beside);

/// Whether the word is meant for the tool that nvcc's option before it names, such as `-Xcompiler`.
bool isPassedOn(const Statement &In, size_t Index, llvm::ArrayRef<llvm::StringRef> Options);
bool isForHostCompiler(const Statement &In, size_t Index);

/// Whether there is a `.cu` file in the folder, or below it.
bool holdsCuda(const Program &P, llvm::StringRef Dir);

/// The folder whose sources a build file is about. One that others include may serve any.
llvm::StringRef folderServedBy(const Program &P, const Statement &In);

} // namespace cuda_migrate
