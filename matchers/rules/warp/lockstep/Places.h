#pragma once

#include "matchers/rules/warp/lockstep/Exchanges.h"

namespace cuda_migrate::lockstep {

/// A place for a barrier, while the AST is alive.
struct BarrierPlace {
  Barrier::Kind What = Barrier::After;
  /// For `Before`, the body of a branch, a loop or a function, which may be a block.
  const clang::Stmt *Statement = nullptr;
};

/// The text to edit, in the file or in a macro's body.
struct WrittenBarrier {
  Barrier Text;
  /// A token of the level that is edited.
  clang::SourceLocation Token;
  /// A statement that the same lanes reach. Null if there is none.
  const clang::Stmt *Beside = nullptr;
};

WrittenBarrier writtenBarrier(const Unit &U, const BarrierPlace &Place);

/// The innermost assignment of `a = b[i] = c` that stores to memory, if the statement is such.
const clang::Expr *storeIn(const clang::Stmt *Statement);
/// Its target and its right side.
std::pair<const clang::Expr *, const clang::Expr *> sidesOf(const clang::Expr *Assignment);
/// Whether a jump may take a lane past the statement's end.
bool mayJumpOut(const clang::Stmt *Statement);
bool mayContinue(const clang::Stmt *Body);

} // namespace cuda_migrate::lockstep
