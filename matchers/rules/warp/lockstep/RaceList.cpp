#include "matchers/rules/warp/lockstep/RaceList.h"

namespace cuda_migrate::lockstep {
namespace {

/// All that decides whether the trials count a race of this access.
uint64_t circumstancesOf(const Access &Made) {
  return regionOf(Made.Low) << 16 | Made.Address.Sources << 4 | Made.What << 2 |
         Made.IsVolatile << 1 | Made.IsShared;
}

/// The points around an access, of which one is common with each earlier access.
class Surroundings {
public:
  explicit Surroundings(const Access &Later) : Innermost(Later.At) {}

  /// The accesses must come oldest first. 0 for a race that is always listed: one from the common
  /// statement itself, which a call may take back.
  uint64_t depthBitOf(const Access &Earlier) {
    if (Path.empty())
      for (const Point *Next = Innermost; Next; Next = Next->Parent)
        Path.push_back(Next);
    while (Path.size() > 1 && Path.end()[-2]->FirstAccess <= Earlier.Serial)
      Path.pop_back();
    const Point *Common = Path.back();
    return Earlier.At == Common || Common->Depth >= 64 ? 0 : uint64_t(1) << Common->Depth;
  }

private:
  const Point *Innermost;
  llvm::SmallVector<const Point *, 32> Path;
};

} // namespace

void RaceList::add(Access &Later, WarpState &State) {
  Later.Like = Kinds.try_emplace({Later.At->Key, Later.Node, circumstancesOf(Later)}, Kinds.size())
                   .first->second;
  Depths.resize(Kinds.size());
  std::vector<uint64_t> &Known = Depths[Later.Like];
  Surroundings Around(Later);
  auto IsKnown = [&](const Access &Earlier) {
    return Earlier.Like < Known.size() && Known[Earlier.Like] &&
           (Known[Earlier.Like] & Around.depthBitOf(Earlier));
  };
  State.add(Later, IsKnown, [&](const Access &Earlier) {
    Known.resize(std::max<size_t>(Known.size(), Earlier.Like + 1));
    Known[Earlier.Like] |= Around.depthBitOf(Earlier);
    Races.push_back({&Earlier, &Later});
  });
}

} // namespace cuda_migrate::lockstep
