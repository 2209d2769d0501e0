#pragma once

#include "matchers/ast/Unit.h"

/// In CUDA, Clang breaks a tie between two overloads by where each can run, and so takes the
/// project's `clamp` over the constexpr one of std. To nvcc such a call is ambiguous.
namespace cuda_migrate {

/// Those of std's templates that the unit calls by name, if it is CUDA.
std::vector<llvm::StringRef> namesThatMayTie(const Unit &U);

/// Whether the call is of a template of the project that one of std, also visible there, matches in
/// the types of all its parameters.
bool tiesWithStd(const Unit &U, const clang::CallExpr *Call);

} // namespace cuda_migrate
