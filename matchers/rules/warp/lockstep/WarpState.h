#pragma once

#include "matchers/rules/warp/lockstep/LaneValue.h"

#include "clang/AST/Expr.h"
#include "llvm/ADT/IntrusiveRefCntPtr.h"

namespace cuda_migrate::lockstep {

/// One execution of a statement or a call, below those that it is a part of.
struct Point {
  const Point *Parent = nullptr;
  const clang::Stmt *Statement = nullptr;
  const clang::FunctionDecl *Function = nullptr;
  bool IsCall = false;
  unsigned Depth = 0;
  /// The same in each turn of the loops around it.
  uint64_t Key = 0;
  /// The `Serial` of the next access when it began.
  unsigned FirstAccess = 0;
};

/// What some lanes do to memory that the others can reach.
struct Access {
  enum Kind { Read, Write, Atomic };

  Kind What = Read;
  const clang::Expr *Node = nullptr;
  const Point *At = nullptr;
  LaneValue Address;
  int64_t Size = 0;
  LaneMask Lanes = 0;
  bool IsShared = false, IsVolatile = false;
  /// A read that only prepares an atomic operation, which is right with a stale value too.
  bool IsPeek = false;
  /// What all lanes write, if that is known.
  std::optional<int64_t> Stored;
  /// The bytes that it may touch lie from `Low` to before `High`.
  int64_t Low = 0, High = 0;
  unsigned Serial = 0;
  /// Equal for the accesses of a trial that `RaceList` need not tell apart.
  unsigned Like = 0;
  /// If it is exact and the addresses rise evenly from lane to lane, by how much. Else 0.
  int64_t Stride = 0;

  void findRange();
  bool isExact() const { return !(Address.Unsure & Lanes); }
};

/// The values of a local variable, by the offset of each number in it.
struct Variable : llvm::RefCountedBase<Variable> {
  llvm::SmallVector<std::pair<int64_t, LaneValue>, 1> Cells;
  /// What has no cell is the same in all lanes.
  bool IsUniform = false;

  const LaneValue *at(int64_t Address) const;
};

/// Where the lanes on one path through a kernel stand. Values of other lanes mean nothing.
class WarpState {
public:
  /// A lane that a branch on data may send either way is on both paths.
  LaneMask Active = 0;

  const Variable *variable(size_t Region) const;
  /// A copy that no other path shares, without the cells from `Low` to before `High`.
  Variable &overwrite(int64_t Low, int64_t High);

  /// Keeps the lanes for which the value may be true, and returns those for which it may be false.
  WarpState divide(const LaneValue &Truth);
  void merge(WarpState Other);

  /// Takes over what other lanes did, from the access with this number on, before they returned.
  void inherit(const WarpState &Returned, unsigned First);

  /// Tells of the earlier accesses that it meets in another lane with no barrier between, oldest
  /// first.
  void add(const Access &Later, llvm::function_ref<bool(const Access &)> IsKnown,
           llvm::function_ref<void(const Access &)> Meets);
  /// A barrier for all lanes that have not exited.
  void synchronizeAll() { Pending.clear(); }
  /// A barrier among the active lanes, for the accesses that the test picks.
  void synchronizeActive(llvm::function_ref<bool(const Access &)> IsOrdered);

private:
  /// For each lane, those whose part in an access it has not waited for.
  struct Waits : llvm::RefCountedBase<Waits> {
    std::array<LaneMask, LaneCount> Unordered{};
  };

  /// It repeats a part of the access, since each new access is compared with all.
  struct PendingAccess {
    const Access *Made = nullptr;
    int64_t Low = Made->Low, High = Made->High;
    unsigned Serial = Made->Serial;
    /// Lanes that may have got here on a path without the access.
    LaneMask Bypassing = 0;
    /// Null as long as no lane has waited.
    llvm::IntrusiveRefCntPtr<const Waits> Waited = nullptr;

    LaneMask unorderedFor(unsigned Lane) const {
      return Waited ? Waited->Unordered[Lane] : Made->Lanes;
    }
  };

  void mergeVariables(const WarpState &Other);
  void mergeAccesses(WarpState &Other);
  /// Null stands for a path that lacks the access.
  PendingAccess mergeAccess(PendingAccess *Mine, PendingAccess *Theirs, LaneMask TheirLanes) const;

  std::vector<llvm::IntrusiveRefCntPtr<Variable>> Variables;
  /// Oldest first.
  std::vector<PendingAccess> Pending;
};

} // namespace cuda_migrate::lockstep
