#pragma once

#include "matchers/ast/Syntax.h"

namespace cuda_migrate {

/// The `a` of `a`, and of `a[i]` if that is an array.
const clang::VarDecl *variableOrArrayOf(const clang::Expr *Node);

/// Gives a 32-bit variable, or the elements of an array, a 64-bit type, and fixes the formats that
/// print it. `MayPointTo` tells the uses of its address that want the new type. Sets the reason if
/// it cannot.
void widen(const Unit &U, const clang::VarDecl *Variable, llvm::StringRef Type,
           llvm::function_ref<bool(const clang::Expr *)> MayPointTo, Proposal &Found);

} // namespace cuda_migrate
