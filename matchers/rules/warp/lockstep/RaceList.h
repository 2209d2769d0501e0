#pragma once

#include "matchers/rules/warp/lockstep/WarpState.h"

namespace cuda_migrate::lockstep {

/// Two accesses of different lanes that only lockstep keeps in order.
struct Race {
  const Access *Earlier, *Later;
};

/// The races of one trial. Unrolled loops would give millions, so it keeps the first of each kind:
/// the same two pieces of code, with the same statement around both.
class RaceList {
public:
  /// Adds the access to the state, and to the list the new kinds of race that it is the later of.
  void add(Access &Later, WarpState &State);

  std::vector<Race> Races;

private:
  llvm::DenseMap<std::tuple<uint64_t, const clang::Expr *, uint64_t>, unsigned> Kinds;
  /// By the kind of the later access and then of the earlier, a bit for the depth of each common
  /// point.
  std::vector<std::vector<uint64_t>> Depths;
};

} // namespace cuda_migrate::lockstep
