#pragma once

#include "matchers/ast/Unit.h"

namespace cuda_migrate {

/// Tells whether a qualified name needs a leading `::` to mean its declaration. In doubt it does:
/// after a parse error, or behind an `#if`, the AST lacks declarations that a compiler would see.
class Hiding {
public:
  explicit Hiding(Unit &Parsed) : U(Parsed) {}

  bool atFileScope(const clang::NamedDecl *Target);
  /// `Scope` is the innermost declaration around the location.
  bool at(const clang::NamedDecl *Target, const clang::Decl *Scope, clang::SourceLocation Where);

private:
  using Locals = std::multimap<const clang::IdentifierInfo *, clang::SourceRange>;

  bool inFunction(const clang::NamedDecl *Name, const clang::FunctionDecl *Function,
                  clang::SourceLocation Where);
  bool inClass(const clang::NamedDecl *Name, const clang::CXXRecordDecl *Class);
  bool inNamespace(const clang::NamedDecl *Name, const clang::DeclContext *Namespace);
  bool mayDeclare(const clang::NamedDecl *Name, const Span &Text);

  Unit &U;
  std::map<const clang::FunctionDecl *, Locals> LocalsByFunction;
};

} // namespace cuda_migrate
