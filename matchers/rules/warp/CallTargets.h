#pragma once

#include "matchers/ast/Syntax.h"

namespace cuda_migrate {

/// The project's device functions that a call may run beside the one that this parse chose: in
/// an instance of its template that is not made here, or in another build.
class CallTargets {
public:
  struct Found {
    /// Each as it is written.
    llvm::SmallVector<const clang::FunctionDecl *> Functions;
    /// The call runs no other function, and passes all their arguments, so it can pass one more.
    bool AreCertain = true;
  };

  explicit CallTargets(const Unit &Parsed);

  /// In a template, a use of an object also counts as a call of its constructors and operators.
  Found othersOf(const clang::Stmt *Node) const;

private:
  Found ofOpenCall(const clang::CallExpr *Call) const;
  Found ofObjectIn(const clang::Stmt *Node) const;
  bool mayResolveOtherwise(const clang::CallExpr *Call) const;
  bool mayReplace(const clang::FunctionDecl *Other, const clang::FunctionDecl *Callee) const;

  const Unit &U;
  llvm::DenseMap<clang::DeclarationName, llvm::SetVector<const clang::FunctionDecl *>> ByName;
  /// By the class: its constructors, conversions and operators, but for `operator()`.
  llvm::DenseMap<const clang::Decl *, llvm::SetVector<const clang::FunctionDecl *>> Unnamed;
  /// Where the calls end that a template leaves to its instances.
  llvm::DenseSet<clang::SourceLocation> Dependent;
  /// The identifiers in the branches of an `#if` that are off.
  mutable std::optional<llvm::DenseSet<llvm::StringRef>> Skipped;
};

/// Whether no call suits both: one takes a plain struct where the other takes a number.
bool areApart(const clang::FunctionDecl *Own, const clang::FunctionDecl *Other);

} // namespace cuda_migrate
