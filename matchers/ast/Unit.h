#pragma once

#include "matchers/ast/NameUses.h"
#include "matchers/ast/NodeTree.h"
#include "matchers/source/Program.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/Lex/Preprocessor.h"

namespace cuda_migrate {

class LeakedMacros;
class Pastes;

/// One translation unit while its AST is alive: turns Clang's locations into spans of project
/// files, and holds the index that is being built.
class Unit {
public:
  /// Must be made before preprocessing starts, which it observes. Headers below `StandInDir`
  /// count as missing.
  Unit(clang::Preprocessor &Preprocessing, const Program &Project, std::string StandInDir);
  Unit(const Unit &) = delete;
  Unit &operator=(const Unit &) = delete;

  /// Builds the shared part of the index, once the AST is complete. Unless it is for rules, that is
  /// only what confirms a fix: errors, references and lost names.
  void indexAST(clang::ASTContext &Parsed, bool IsForRules);

  clang::ASTContext &context() const { return *Context; }
  clang::Preprocessor &preprocessor() const { return PP; }
  const clang::SourceManager &sources() const { return PP.getSourceManager(); }
  /// For its text only: what other parses found is not complete yet.
  const Program &program() const { return P; }
  UnitIndex &index() { return Index; }
  const UnitIndex &index() const { return Index; }
  template <class Fact> void record(const Fact &Value) { Index.Facts.add(Value); }
  /// For what the instances of a template mostly repeat.
  template <class Fact> void recordOnce(const Fact &Value) {
    std::string Bytes = llvm::getTypeName<Fact>().str();
    serialize(Value, Bytes);
    if (Recorded.insert(Bytes).second)
      record(Value);
  }
  /// Tells the lexer pass that the token at this location is understood.
  void explain(clang::SourceLocation Token) { Index.Explained.insert(nameSpan(Token).start()); }
  /// Also explains the spelling that it is about.
  void propose(Proposal Reading);
  /// Says that this reading of a name is right, so that no other may edit it.
  void dismiss(clang::SourceLocation Name) { propose({nameSpan(Name)}); }
  void startRule(llvm::StringRef Name) { CurrentRule = Name; }
  llvm::StringRef rule() const { return CurrentRule; }
  void noteError(const clang::Diagnostic &Error);

  /// Visits the declarations that are in the project's files, with their template instances.
  void traverse(clang::DynamicRecursiveASTVisitor &Visitor) const;
  /// The declarations at file scope that are in the project's files, in order.
  llvm::ArrayRef<clang::Decl *> topLevel() const { return TopLevel; }
  llvm::ArrayRef<NameUse> usesOf(llvm::StringRef Name) const { return Code.Names.of(*this, Name); }
  /// Null unless the node is a name, or a call of one.
  const NameUse *useAt(const clang::Stmt *Node) const { return Code.Names.at(*this, Node); }
  llvm::ArrayRef<Identifier> identifiers() const { return Identifiers; }
  /// Whether one of these reached the parser from the project's code.
  bool mentionsAny(llvm::ArrayRef<llvm::StringRef> Names) const;
  /// A name and its place as the project has them, where a toolkit's macro adds a version.
  std::pair<llvm::StringRef, clang::SourceLocation>
  beforeToolkitMacros(llvm::StringRef Name, clang::SourceLocation Where) const;
  const UnitCode &code() const { return Code; }
  const NodeTree &tree() const { return Tree ? *Tree : Tree.emplace(*Context); }
  /// The declaration of each entry of `index().Symbols`.
  llvm::ArrayRef<const clang::NamedDecl *> symbolDecls() const { return SymbolDecls; }
  /// Each time that a project file was entered.
  llvm::ArrayRef<clang::FileID> enteredFiles() const { return Entered; }
  /// The string literal tokens that came out of macros.
  llvm::ArrayRef<clang::SourceLocation> macroStrings() const { return MacroStrings; }
  const LeakedMacros &leakedMacros() const { return *Leaked; }

  /// Empty for a file outside the project.
  const std::string &pathOf(clang::FileID File) const { return storedPathOf(File).str(); }
  const SourceFile &file(const std::string &Path) const;
  llvm::StringRef text(const Span &Where) const {
    return file(Where.File).text().slice(Where.Begin, Where.End);
  }
  bool inProject(clang::SourceLocation Where) const;
  /// Where the tokens are spelled. Invalid unless that is one stretch of a project file.
  Span spelling(clang::SourceRange Tokens) const;
  /// The same for one identifier, which a macro may have pasted.
  WrittenName writtenName(clang::SourceLocation Token) const;
  Span nameSpan(clang::SourceLocation Token) const { return writtenName(Token).Where; }
  clang::SourceLocation locationOf(const Span &Where) const;
  /// The stretch of a file that the tokens come from: for a macro's, the outermost use.
  Span expansion(clang::SourceRange Tokens) const;
  Place place(clang::SourceLocation Where) const;
  /// The file that has the file-scope declaration around a location. It can take new declarations,
  /// which a file included inside a function or a namespace cannot.
  std::string fileScopeOwner(clang::SourceLocation Where) const;

  /// A branch such as `#if 0` is forced on, so no build runs this code.
  bool HasDeadCode = false;

private:
  class Observer;
  struct Extent {
    clang::SourceLocation Begin, End;
    bool IsInProject;
  };

  void noteToken(const clang::Token &Next);
  FilePath storedPathOf(clang::FileID File) const;
  std::string findPath(clang::FileID File) const;

  clang::Preprocessor &PP;
  const Program &P;
  clang::ASTContext *Context = nullptr;
  UnitIndex Index;
  llvm::StringSet<> Recorded;
  UnitCode Code;
  mutable std::optional<NodeTree> Tree;
  llvm::StringRef CurrentRule;
  std::vector<clang::Decl *> TopLevel;
  std::vector<const clang::NamedDecl *> SymbolDecls;
  std::vector<clang::FileID> Entered;
  std::vector<clang::SourceLocation> MacroStrings;
  std::vector<Identifier> Identifiers;
  llvm::DenseSet<llvm::StringRef> Mentioned;
  /// Where the tokens are spelled that a macro handed on as they are.
  llvm::DenseSet<clang::SourceLocation> HandedOn;
  llvm::DenseMap<clang::SourceLocation, llvm::StringRef> ToolkitMacros;
  llvm::DenseSet<llvm::StringRef> ToolkitMacroNames;
  std::array<clang::tok::TokenKind, 2> LastTokens{};
  Pastes *Pasted = nullptr;
  LeakedMacros *Leaked = nullptr;
  /// Whether the file that the preprocessor is in is the project's.
  bool ReadsProject = false;
  mutable llvm::DenseMap<clang::FileID, FilePath> Paths;
  /// Of the files that were asked about, in order. Clang would search all macro expansions too.
  mutable std::vector<Extent> Extents;
  /// Project files that only the preprocessor found, through `#include MACRO`.
  mutable std::map<std::string, std::unique_ptr<SourceFile>> Unlisted;
};

} // namespace cuda_migrate
