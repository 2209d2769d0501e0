#pragma once

#include "matchers/rules/warp/Guards.h"
#include "matchers/rules/warp/lockstep/Traits.h"

namespace cuda_migrate::lockstep {

/// A `__syncwarp` that is to be written.
struct Barrier {
  enum Kind {
    /// After a statement, or after the brace that opens a block.
    After,
    /// Before the only statement of a branch or a loop.
    Before,
    /// Between the condition of an `if` and its arms.
    AfterCondition,
    /// Between the right side of an assignment and its store.
    Split,
  };

  /// What its `WarpSite` is known by. Invalid if the barrier cannot be written.
  Span Site;
  Kind What = After;
  Span Statement;
  bool NeedsBraces = false;
  /// For a split: the right side, and the variable that holds it in `s[t] = sum = sum + s[t + 1]`.
  Span Value, Holder;
  /// For a split: its block and the type of its value. Splits that agree on both share a variable.
  Span Block;
  std::string Type;
  LaneTest Test;

  auto operator<=>(const Barrier &) const = default;
};

/// The races of one kernel that barriers in one function would end, or one that none would.
struct LockstepCode {
  enum Caller {
    Launch,
    /// It was run by itself, which counts only if no unit launches or calls it.
    None,
    /// The same, and only if another unit gives it shared memory.
    OtherUnit,
  };

  Span Where;
  bool IsRead = true;
  std::string Function, Root;
  Caller CalledBy = Launch;
  std::vector<Barrier> Barriers;
};

/// What the kernels of one unit did.
struct KernelRuns {
  std::set<std::string> Entered, GivenShared;
  /// Uses of shared memory in `#if` branches that are off.
  std::set<Span> Skipped;
  /// Functions that were too long to run to their end.
  std::set<Span> Unfinished;
};

/// Whether another unit may call it with a pointer to shared memory.
bool mayBeGivenShared(const clang::FunctionDecl *Function);
void collectLockstepCode(Unit &U, Divergence &Lanes, Traits &Code);

} // namespace cuda_migrate::lockstep
