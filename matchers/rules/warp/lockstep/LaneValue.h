#pragma once

#include "matchers/rules/warp/lockstep/LaneNumbers.h"

#include "clang/AST/OperationKinds.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"

#include <optional>

namespace cuda_migrate::lockstep {

using LaneMask = uint32_t;
inline constexpr LaneMask WholeWarp = UINT32_MAX;

inline bool hasLane(LaneMask Lanes, unsigned Lane) { return (Lanes >> Lane) & 1; }

struct NumberType {
  unsigned Bits = 64;
  bool IsSigned = true, IsReal = false;
};

/// A number or an address in each lane of a warp. A real number is kept as the bits of a double.
struct LaneValue {
  enum Source : unsigned {
    None = 0,
    Thread = 1,
    /// The block's size and index, and constants that a launch passes.
    Launch = 2,
    /// A value that is the same in all lanes, and that only a run would tell.
    Guess = 4,
    /// Code that the parser did not understand.
    Error = 8,
    Uninitialised = 16,
  };
  static constexpr int64_t Unbounded = int64_t(1) << 50;

  LaneNumbers Base = LaneNumbers(0);
  /// These lanes have `Base` plus a multiple of `Step`: from 0 to `Spread`, or any if unbounded.
  LaneMask Unsure = WholeWarp;
  int64_t Step = 1, Spread = Unbounded;
  /// Equal for values whose unsure parts were computed alike.
  uint64_t Id = 0;
  unsigned Sources = 0;

  static LaneValue uniform(int64_t Number, unsigned Sources = 0) {
    return {.Base = LaneNumbers(Number), .Unsure = 0, .Sources = Sources};
  }
  static LaneValue byLane(llvm::function_ref<int64_t(unsigned)> NumberOf, unsigned Sources);
  static LaneValue unknown(uint64_t Id, unsigned Sources = 0) {
    return {.Id = Id, .Sources = Sources};
  }

  int64_t operator[](unsigned Lane) const { return Base[Lane]; }
  bool isBounded() const { return Spread < Unbounded; }
  /// The value, if all these lanes are known to have the same.
  std::optional<int64_t> commonTo(LaneMask Lanes) const;
  uint64_t hash() const;

  bool operator==(const LaneValue &) const = default;
};

LaneValue calculate(clang::BinaryOperatorKind Operation, const LaneValue &Left,
                    const LaneValue &Right, NumberType Operands = {});
LaneValue convert(LaneValue Value, NumberType From, NumberType To);
/// Applies a function to the lanes in which both values are known.
LaneValue combine(const LaneValue &Left, const LaneValue &Right,
                  llvm::function_ref<int64_t(int64_t, int64_t)> Function);
/// The value where two paths meet. A lane that may have taken both may have either.
LaneValue merge(const LaneValue &One, LaneMask InOne, const LaneValue &Other, LaneMask InOther);

/// An address is the number of a variable or an allocation, and an offset from its middle.
inline constexpr unsigned OffsetBits = 38;
inline int64_t startOf(unsigned Region) { return (2 * int64_t(Region) + 1) << (OffsetBits - 1); }
inline size_t regionOf(int64_t Address) { return uint64_t(Address) >> OffsetBits; }

/// Where lanes start several elements apart, bounds an offset from data to each lane's own slice.
void keepToSlices(LaneValue &Address, LaneMask Lanes);

} // namespace cuda_migrate::lockstep
