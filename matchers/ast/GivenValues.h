#pragma once

#include "matchers/ast/Syntax.h"

namespace cuda_migrate {

/// What a local variable is initialised with or assigned by `=`, and what the unit's calls pass for
/// a parameter, unless that is a kernel's. Empty for any other variable.
std::vector<const clang::Expr *> valuesGivenTo(const Unit &U, const clang::VarDecl *Local);

} // namespace cuda_migrate
