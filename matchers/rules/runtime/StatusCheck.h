#pragma once

#include "matchers/ast/Syntax.h"

/// What a check does with the status of a call, be the check a macro, a function or an `if`.
namespace cuda_migrate {

struct CheckOutcome {
  /// Some path gets to the code that follows, or jumps elsewhere. With neither, the program ends.
  bool GoesOn = false, Jumps = false;
  bool Throws = false;
  /// It calls a function of the project's that has no result and no body here, and may not return.
  bool MayEndElsewhere = false;
  bool HasEffect = false;
  /// Of an expression, if all paths give the same.
  std::optional<int64_t> Value;
};

/// Runs the code as if the call did nothing but give this status.
CheckOutcome runCheck(const Unit &U, const clang::Stmt *Code, const clang::Expr *Call,
                      int64_t Status);

} // namespace cuda_migrate
