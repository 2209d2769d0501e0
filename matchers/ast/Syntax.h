#pragma once

#include "matchers/ast/Recovery.h"
#include "matchers/source/Edits.h"

/// Questions about the AST that unit rules share. They hold for code that no longer compiles.
namespace cuda_migrate {

/// Without parentheses, conversions and temporaries.
const clang::Expr *bare(const clang::Expr *Node);
/// The variable that an expression is, if it is one.
const clang::VarDecl *variableOf(const clang::Expr *Node);
/// The `p` of `p[i].x`, `*(p + 1)`, `&p->x` and `*p++`. Null if the memory is reached in another
/// way.
const clang::VarDecl *memoryOf(const clang::Expr *Place);
/// The `x` of `&x`, under any casts.
const clang::Expr *addressed(const clang::Expr *Node);
/// Nothing if the value rests on a declaration that was not understood.
std::optional<int64_t> constantOf(const Unit &U, const clang::Expr *Node);
/// False for a dependent type, and for one that stands for a type which was not found.
bool isKnown(clang::QualType Type);
/// By the name of the struct or enum, or of any typedef on the way to it.
bool isNamed(clang::QualType Type, llvm::StringRef Name);
/// Whether an `#if` chooses a typedef or a macro on the way to a type. `Written` is its last token.
bool isConditionalType(const Unit &U, clang::QualType Type, clang::SourceLocation Written);
bool runsOnDevice(const clang::FunctionDecl *Function);
/// Also where an unknown macro may mark it `__device__` or `__global__`.
bool mayRunOnDevice(const Unit &U, const clang::FunctionDecl *Function);
bool runsOnlyOnDevice(const clang::FunctionDecl *Function);
/// The name that a call spells, whether or not it could be resolved.
llvm::StringRef calleeName(const clang::Stmt *Call);
/// The definition that a call or a construction runs, or else its declaration.
const clang::FunctionDecl *calledBy(const clang::Stmt *Node);

const clang::Stmt *parentOf(const Unit &U, const clang::Stmt *Node);
/// The same, past parentheses and implicit conversions.
const clang::Stmt *userOf(const Unit &U, const clang::Stmt *Node);
/// The variable that this expression initialises or is assigned to.
const clang::ValueDecl *receiverOf(const Unit &U, const clang::Expr *Node);
/// The statement of a block that holds the node. Blocks that a macro makes do not count.
const clang::Stmt *statementAround(const Unit &U, const clang::Stmt *Node);
/// With its semicolon. Invalid unless it is one stretch of a project file.
Span statementSpan(const Unit &U, const clang::Stmt *Statement);
/// Whether a use of a variable may change it: all but plain reads do.
bool mayWrite(const Unit &U, const clang::Expr *Use);

/// The node and all below it, parents first.
std::vector<const clang::Stmt *> descendants(const clang::Stmt *Node);
/// The same for a function's body, which is walked only once.
llvm::ArrayRef<const clang::Stmt *> nodesOf(const Unit &U, const clang::FunctionDecl *Function);
std::vector<const clang::DeclRefExpr *> usesIn(const clang::Stmt *Node,
                                               const clang::ValueDecl *Declared);
bool comesBefore(const Unit &U, clang::SourceLocation Left, clang::SourceLocation Right);

/// The text of an expression, in the file or the macro body that has its neighbours.
Span writtenSpan(const Unit &U, clang::SourceRange Tokens);
inline Span writtenSpan(const Unit &U, const clang::Stmt *Node) {
  return writtenSpan(U, Node->getSourceRange());
}
/// The arguments of a call as a file spells them. It has no `Name` if a macro is given the two
/// apart.
std::optional<WrittenCall> argumentListOf(const Unit &U, const NameUse &Use);
/// The same, if those are the arguments that the parser saw.
std::optional<WrittenCall> writtenCall(const Unit &U, const NameUse &Use);

} // namespace cuda_migrate
