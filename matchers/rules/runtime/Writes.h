#pragma once

#include "matchers/ast/Syntax.h"
#include "matchers/rules/runtime/Origin.h"

#include "llvm/ADT/MapVector.h"

/// The places where a function gives values to integers.
namespace cuda_migrate {

struct Write {
  const clang::Stmt *At = nullptr;
  /// What is written: an expression, or what a callee stores through its parameter, or a kind.
  const clang::Expr *Value = nullptr;
  const clang::ParmVarDecl *Through = nullptr;
  Origin::Kind What = Origin::Other;
  /// Nothing of the earlier value is left.
  bool Replaces = false;
  /// It is given to a parameter of another function.
  bool IsArgument = false;
};

/// By variable or field. A function stands for its result.
using Writes = llvm::MapVector<const clang::ValueDecl *, std::vector<Write>>;

/// In a function, or in the initialiser of a global variable.
Writes writesIn(const Unit &U, const clang::Decl *Owner);
/// Of the writes to a local integer, those whose value a use of it may see.
std::vector<const Write *> writesReaching(const Unit &U, const clang::Expr *Use,
                                          llvm::ArrayRef<Write> All);

/// The integer variable or field of `x`, `x[i]`, `*x` and `&x`. An array counts as one value.
const clang::ValueDecl *storageOf(const clang::Expr *Value);
/// The `value` of `Target = value`. Null for any other use.
const clang::Expr *assignedAt(const Unit &U, const clang::Expr *Target);
/// The next statement of the same block, if there is one.
const clang::Stmt *statementAfter(const Unit &U, const clang::Stmt *Statement);
/// Whether it is a pointer or a reference through which a value can be stored.
bool isWritable(clang::QualType Type);
/// Whether it is a `cudaError_t`, under any casts.
bool isStatus(const clang::Expr *Value);
/// Empty for an operator, a constructor, and what has no name.
llvm::StringRef identifierOf(const clang::Decl *Declared);

} // namespace cuda_migrate
