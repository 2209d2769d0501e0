#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/IntrusiveRefCntPtr.h"
#include "llvm/Support/xxhash.h"

#include <array>

namespace cuda_migrate::lockstep {

inline constexpr unsigned LaneCount = 32;

/// One number for all lanes, or one for each. Copies share the numbers, since the
/// interpreter copies far more often than it computes.
class LaneNumbers {
public:
  explicit LaneNumbers(int64_t ForAll = 0) : Common(ForAll) {}

  template <class Function> static LaneNumbers byLane(Function NumberOf) {
    LaneNumbers Made;
    Made.Each = new Lanes;
    for (unsigned Lane = 0; Lane < LaneCount; ++Lane)
      Made.Each->Numbers[Lane] = NumberOf(Lane);
    return Made;
  }

  /// The lanes may still agree if it is false.
  bool isSingle() const { return !Each; }
  int64_t operator[](unsigned Lane) const { return Each ? Each->Numbers[Lane] : Common; }
  llvm::ArrayRef<int64_t> all() const {
    return Each ? llvm::ArrayRef<int64_t>(Each->Numbers) : llvm::ArrayRef(Common);
  }
  /// The function is given each of `all()`, and its lane.
  template <class Function> LaneNumbers mapped(Function Change) const {
    if (!Each)
      return LaneNumbers(Change(Common, 0));
    return byLane(
        [&, From = Each->Numbers.data()](unsigned Lane) { return Change(From[Lane], Lane); });
  }
  uint64_t hash() const {
    if (Each && !Each->Hash)
      Each->Hash = llvm::xxh3_64bits(llvm::ArrayRef(
          reinterpret_cast<const uint8_t *>(Each->Numbers.data()), sizeof Each->Numbers));
    return Each ? Each->Hash : Common;
  }

  bool operator==(const LaneNumbers &Other) const {
    return Each && Other.Each ? Each == Other.Each || Each->Numbers == Other.Each->Numbers
                              : Each == Other.Each && Common == Other.Common;
  }

private:
  struct Lanes : llvm::RefCountedBase<Lanes> {
    std::array<int64_t, LaneCount> Numbers;
    /// 0 until it is asked for.
    uint64_t Hash = 0;

    /// Each operation on addresses makes one, and most die at once.
    static void *operator new(size_t Size) {
      return Unused ? std::exchange(Unused, *static_cast<void **>(Unused)) : ::operator new(Size);
    }
    static void operator delete(void *Block) {
      *static_cast<void **>(Block) = std::exchange(Unused, Block);
    }
    static inline void *Unused = nullptr;
  };

  int64_t Common;
  llvm::IntrusiveRefCntPtr<Lanes> Each;
};

} // namespace cuda_migrate::lockstep
