#pragma once

#include "matchers/ast/Unit.h"

/// Name lookup at a point of a unit, for the names that the parser could not resolve or dropped.
namespace cuda_migrate {

/// What a scope declares under a name, by the end of the unit.
std::vector<const clang::NamedDecl *> lookUp(const Unit &U, const clang::DeclContext *Scope,
                                             llvm::StringRef Name);
std::vector<const clang::NamedDecl *> lookUpGlobal(const Unit &U, llvm::StringRef Name);
/// The members of this name in the classes and templates that a class derives from.
std::vector<const clang::NamedDecl *>
inheritedMembers(const Unit &U, const clang::CXXRecordDecl *Class, llvm::StringRef Name);
bool stdDeclares(const Unit &U, llvm::StringRef Name);
/// Whether `using namespace std` is written anywhere in the unit's own text.
bool usesNamespaceStd(const Unit &U);

/// The scopes in which an unqualified name is sought, innermost first, with those that
/// using-directives add.
std::vector<const clang::DeclContext *> scopesAt(const Unit &U, clang::SourceLocation Where);
/// What the first of them declares under the name. Null if none does.
const clang::NamedDecl *lookUpAt(const Unit &U, clang::SourceLocation Where, llvm::StringRef Name);

/// As users write it: `a::b::Name`, without inline and unnamed namespaces.
std::string qualify(const clang::DeclContext *Scope, llvm::StringRef Name);

} // namespace cuda_migrate
