#pragma once

#include "matchers/rules/warp/Divergence.h"

namespace cuda_migrate {

/// How the lanes of one function hand values to each other through shared memory, with no barrier.
struct Exchanges {
  /// The first read of what another lane has just written. Null if there is none.
  const clang::Expr *FirstRead = nullptr;
  /// Statements that a barrier must follow.
  std::vector<const clang::Stmt *> Unfenced;
  /// Statements that read a neighbour's element and write their own.
  std::vector<const clang::Stmt *> Racing;
  /// The forks around each of those.
  llvm::DenseMap<const clang::Stmt *, std::vector<Fork>> Around;
};

class ExchangeFinder {
public:
  ExchangeFinder(const Unit &Parsed, Divergence &Analysis);
  Exchanges findIn(const clang::FunctionDecl *Function);

private:
  struct Access;

  bool isBarrier(const clang::Stmt *Node) const;
  bool pointsToShared(const clang::Expr *Pointer) const;
  std::optional<Access> accessAt(const clang::Stmt *Node, llvm::ArrayRef<Fork> Around) const;
  bool isNeighbour(const Access &Write, const Access &Read) const;
  bool canOverlap(const Access &Read) const;

  const Unit &U;
  Divergence &Lanes;
  /// Functions that hold a barrier, and pointers into shared memory.
  llvm::DenseSet<const clang::Decl *> Fenced, Shared;
  /// Functions with code of a header that was not found, which may be a barrier.
  llvm::DenseSet<const clang::Decl *> Unknown;
};

} // namespace cuda_migrate
