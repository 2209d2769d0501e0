#pragma once

#include "matchers/ast/Unit.h"

namespace cuda_migrate {

/// Clang drops an argument that it cannot parse, and the others move up. This puts each back in its
/// place, with null for those that were dropped.
std::vector<const clang::Expr *> inWrittenPlaces(const Unit &U, const clang::Expr *Callee,
                                                 llvm::ArrayRef<const clang::Expr *> Kept);

} // namespace cuda_migrate
