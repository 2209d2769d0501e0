#pragma once

#include "matchers/source/Tokens.h"

#include "clang/AST/Decl.h"

namespace cuda_migrate {

/// Whether a project's atomicAdd, __ldg or shuffle has one of the bodies that are known to do what
/// CUDA's does. It goes by the tokens, since the parser drops the body of a redefinition.
bool hasUsualBody(const clang::FunctionDecl *Own, Tokens Body);

} // namespace cuda_migrate
