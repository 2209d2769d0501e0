#pragma once

#include "matchers/ast/Syntax.h"

/// The parser's errors as evidence. They point at the outermost macro where there is one, and
/// hide the rest of their statement.
namespace cuda_migrate {

/// Those of these kinds that are in the project's files.
std::vector<ParseError> errorsOf(const Unit &U, llvm::ArrayRef<unsigned> Ids);
/// The first text in quotes in the message.
llvm::StringRef quotedIn(const ParseError &Error);
/// The tokens from a point to the end of its statement.
Tokens restOfStatement(const Unit &U, const Span &From);
/// The first spelling of a name among those. Invalid if it is in a macro's body.
Span spellingAt(const Unit &U, const ParseError &Error, llvm::StringRef Name);
clang::SourceLocation locationOf(const Unit &U, const Span &Where);

/// What a scope declares under a name, by the end of the unit.
std::vector<const clang::NamedDecl *> lookUp(const Unit &U, const clang::DeclContext *Scope,
                                             llvm::StringRef Name);
std::vector<const clang::NamedDecl *> lookUpGlobal(const Unit &U, llvm::StringRef Name);
/// The members of this name in the templates that a class derives from.
std::vector<const clang::NamedDecl *>
inheritedMembers(const Unit &U, const clang::CXXRecordDecl *Class, llvm::StringRef Name);
/// The member function of a template that holds a point.
const clang::CXXMethodDecl *methodAround(const Unit &U, const Span &Where);
bool stdDeclares(const Unit &U, llvm::StringRef Name);
/// Whether `using namespace std` is written anywhere in the unit's own text.
bool usesNamespaceStd(const Unit &U);

} // namespace cuda_migrate
