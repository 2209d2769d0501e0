#pragma once

#include "matchers/ast/Syntax.h"

/// Whether control can run off the end of a function.
namespace cuda_migrate {

struct FunctionEnd {
  bool IsReached = false;
  /// For each way there, the function of another unit that it calls last, which may never return.
  /// Empty for a way without one.
  std::set<std::string> LastCalls;
};

FunctionEnd endOf(const Unit &U, const clang::FunctionDecl *Function);

/// Whether it is declared so, or has no `return` and ends by throwing or by calling such a
/// function.
bool neverReturns(const clang::FunctionDecl *Function);

} // namespace cuda_migrate
