#pragma once

#include "matchers/model/Span.h"

#include "clang/AST/Expr.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"

#include <set>

namespace cuda_migrate {

class Unit;

/// A name in an expression, also one that the toolkit no longer declares.
struct NameUse {
  const clang::Expr *Node = nullptr;
  clang::SourceLocation Name;
  /// Null if it was not found, or if a template's instance is to decide.
  const clang::NamedDecl *Target = nullptr;
  const clang::FunctionDecl *In = nullptr;
  /// For a member: what it is a member of, or a pointer to that.
  const clang::Expr *Object = nullptr;
  /// Where it is called: the call, and the arguments that are written.
  const clang::Expr *Call = nullptr;
  std::vector<const clang::Expr *> Arguments;
};

/// The declarations that a parse did not understand.
struct UnknownNames {
  llvm::StringSet<> Types, Values;
  /// Where the values are declared, and where the AST refers to them.
  std::set<Span> Mentions;
};

/// The expressions and functions of a unit's own files, with those of template instances.
struct UnitCode {
  llvm::StringMap<std::vector<NameUse>> ByName;
  std::vector<const clang::FunctionDecl *> Definitions;
  /// What Recovery.h has worked out so far.
  mutable llvm::DenseMap<const clang::Decl *, bool> Understood;
  mutable std::optional<UnknownNames> Unknown;
};

UnitCode listCode(const Unit &U);

} // namespace cuda_migrate
