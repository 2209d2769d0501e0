#pragma once

#include "matchers/ast/AbsentHeaders.h"

/// How much of the AST is the code's meaning, and how much is Clang's recovery from an error.
///
/// An unknown type becomes `int`, also behind a typedef. A class loses an unknown base. An
/// expression that names an invalid declaration is dropped with no error of its own, and may take
/// its statement, its initialiser or its place among the arguments with it.
namespace cuda_migrate {

/// Whether the build gives it the same meaning, and for a type the same size, as the parse did.
bool isUnderstood(const Unit &U, clang::QualType Type);
/// For a function this covers its signature; for a constant, its value too.
bool isUnderstood(const Unit &U, const clang::Decl *Declared);
bool isUnderstood(const Unit &U, const clang::Expr *Value);
/// Whether a stretch of text, with its macros, names nothing unknown and holds no guessed `#if`.
/// `Excused` are names that the caller knows to be undeclared or invalid, and why.
bool isUnderstood(const Unit &U, const Span &Text, llvm::ArrayRef<llvm::StringRef> Excused = {});
/// The same, for the whole statement around a point.
bool isStatementUnderstood(const Unit &U, const Span &Where,
                           llvm::ArrayRef<llvm::StringRef> Excused = {});
/// The same, for what stands before a declaration's name: an unknown macro there may be `static`,
/// `extern` or `__device__`.
bool areSpecifiersUnderstood(const Unit &U, const clang::Decl *Declared);

bool hasLostBase(const Unit &U, const clang::CXXRecordDecl *Class);
bool hasLostInitializer(const Unit &U, const clang::VarDecl *Variable);
/// Whether the parser dropped an argument that the call spells.
bool hasLostArgument(const Unit &U, const NameUse &Use);
/// Whether the function spells this name in code that the parser dropped.
bool hasLostUse(const Unit &U, const clang::FunctionDecl *Function, llvm::StringRef Name);
/// Whether a use of the name was dropped, or stands in a function whose `__device__` may be
/// unknown.
bool mayHaveLostDeviceCall(const Unit &U, llvm::StringRef Name);
/// Whether the function spells these keywords more often than its AST has such statements.
bool hasLostStatement(const Unit &U, const clang::FunctionDecl *Function,
                      llvm::ArrayRef<llvm::StringRef> Keywords,
                      llvm::function_ref<bool(const clang::Stmt *)> IsSuch);
/// The undeclared names that start a statement of the function. Each may be a macro of a header
/// that was not found, and stand for any code.
std::vector<Span> unknownStatementsIn(const Unit &U, const clang::FunctionDecl *Function);

/// Says in the summary that this use of a toolkit's name was not checked. It may well be right.
void noteUnchecked(Unit &U, clang::SourceLocation Name);

} // namespace cuda_migrate
