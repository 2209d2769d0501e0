#pragma once

#include "matchers/ast/Syntax.h"

namespace cuda_migrate {

/// The project's device functions that a call may run beside the one that this parse chose: in
/// an instance of its template that is not made here, or in another build.
class CallTargets {
public:
  explicit CallTargets(const Unit &Parsed);

  /// Each as it is written. Empty for any node but a call.
  llvm::SmallVector<const clang::FunctionDecl *> othersOf(const clang::Stmt *Node) const;

private:
  bool mayResolveOtherwise(const clang::CallExpr *Call) const;
  bool mayReplace(const clang::FunctionDecl *Other, const clang::FunctionDecl *Callee) const;

  const Unit &U;
  llvm::DenseMap<clang::DeclarationName, llvm::SetVector<const clang::FunctionDecl *>> ByName;
  /// Where the calls end that a template leaves to its instances.
  llvm::DenseSet<clang::SourceLocation> Dependent;
  /// The identifiers in the branches of an `#if` that are off.
  mutable std::optional<llvm::DenseSet<llvm::StringRef>> Skipped;
};

/// Whether no call suits both: one takes a plain struct where the other takes a number.
bool areApart(const clang::FunctionDecl *Own, const clang::FunctionDecl *Other);

} // namespace cuda_migrate
