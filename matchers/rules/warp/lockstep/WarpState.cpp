#include "matchers/rules/warp/lockstep/WarpState.h"

#include "llvm/Support/MathExtras.h"

#include <bit>
#include <numeric>

namespace cuda_migrate::lockstep {
namespace {

constexpr size_t MaxPendingAccesses = 256;

/// Whether the bytes of two lanes may overlap.
bool mayOverlap(const Access &One, unsigned OneLane, const Access &Other, unsigned OtherLane) {
  const LaneValue &First = One.Address, &Second = Other.Address;
  bool FirstIsUnsure = hasLane(First.Unsure, OneLane);
  bool SecondIsUnsure = hasLane(Second.Unsure, OtherLane);
  int64_t Distance = Second[OtherLane] - First[OneLane];
  int64_t FirstSpread = FirstIsUnsure ? First.Spread : 0;
  int64_t SecondSpread = SecondIsUnsure ? Second.Spread : 0;
  if (std::max(FirstSpread, SecondSpread) < LaneValue::Unbounded &&
      (Distance >= FirstSpread + One.Size || -Distance >= SecondSpread + Other.Size))
    return false;
  int64_t Step = std::gcd(FirstIsUnsure ? First.Step : 0, SecondIsUnsure ? Second.Step : 0);
  if (Step == 0)
    return true;
  int64_t Remainder = llvm::mod(Distance, Step);
  return Remainder < One.Size || Step - Remainder < Other.Size;
}

/// Whether the order of the two can change a result, were they to meet.
bool orderMatters(const Access &Earlier, const Access &Later) {
  bool IsExact = Earlier.isExact() && Later.isExact();
  bool IsGuessed = (Earlier.Address.Sources | Later.Address.Sources) & LaneValue::Guess;
  if (Earlier.What == Later.What)
    // Lanes that scatter results, or raise one flag, do not care who is last.
    return Later.What == Access::Write && Later.IsShared && IsExact && !IsGuessed &&
           Earlier.Node != Later.Node && (!Later.Stored || Earlier.Stored != Later.Stored);
  if ((Earlier.What == Access::Atomic && Later.IsPeek) ||
      (Later.What == Access::Atomic && Earlier.IsPeek))
    return false;
  return Later.IsShared || (Earlier.What != Access::Atomic && Later.What != Access::Atomic);
}

/// Whether the lane comes back to an element that it used itself. Only `volatile` makes the
/// compiler look whether another lane's value won.
bool revisitsOwnElement(const Access &Earlier, const Access &Later, unsigned Lane) {
  const LaneValue &First = Earlier.Address, &Second = Later.Address;
  bool IsUnsure = hasLane(First.Unsure | Second.Unsure, Lane);
  if (!hasLane(Earlier.Lanes, Lane) || First[Lane] != Second[Lane] ||
      (IsUnsure && (First.Id != Second.Id || First.Unsure != Second.Unsure)))
    return false;
  if (Earlier.What == Access::Write)
    return Later.What == Access::Read && (!Later.IsVolatile || Earlier.Stored);
  return IsUnsure && Earlier.What == Access::Read && Earlier.Lanes == Later.Lanes &&
         (!Later.IsVolatile || Earlier.Node == Later.Node);
}

/// Whether both use the same rising addresses.
bool keepToOwnElements(const Access &Earlier, const Access &Later) {
  llvm::ArrayRef<int64_t> Addresses = Later.Address.Base.all();
  int64_t Size = std::max(Earlier.Size, Later.Size);
  return Earlier.isExact() && Later.isExact() && Addresses.size() == LaneCount &&
         Earlier.Address.Base == Later.Address.Base &&
         std::ranges::adjacent_find(Addresses, [&](int64_t One, int64_t Next) {
           return Next - One < Size;
         }) == Addresses.end();
}

/// With equal strides, a lane can meet only those at a fixed distance. Bit 32 stands for itself.
uint64_t lanesInReach(const Access &Earlier, const Access &Later) {
  if (!Later.Stride || Earlier.Stride != Later.Stride)
    return keepToOwnElements(Earlier, Later) ? 0 : UINT64_MAX;
  int64_t Distance = Later.Address[0] - Earlier.Address[0], Farthest = LaneCount - 1;
  int64_t First = llvm::divideFloorSigned(Distance - Earlier.Size, Later.Stride) + 1;
  int64_t Last = llvm::divideCeilSigned(Distance + Later.Size, Later.Stride) - 1;
  uint64_t Reach = 0;
  for (int64_t Apart = std::max(First, -Farthest); Apart <= std::min(Last, Farthest); ++Apart)
    Reach |= uint64_t(Apart != 0) << (LaneCount + Apart);
  return Reach;
}

bool meet(const Access &Earlier, llvm::ArrayRef<LaneMask> Unordered, LaneMask Bypassing,
          const Access &Later) {
  uint64_t Reach = lanesInReach(Earlier, Later);
  for (LaneMask Rest = Reach ? Later.Lanes : 0; Rest; Rest &= Rest - 1) {
    unsigned Lane = std::countr_zero(Rest);
    LaneMask Others = (Unordered.empty() ? Earlier.Lanes : Unordered[Lane]) &
                      ~(LaneMask(1) << Lane) & LaneMask(Reach >> (LaneCount - Lane));
    if (!Others || (!hasLane(Bypassing, Lane) && revisitsOwnElement(Earlier, Later, Lane)))
      continue;
    // Most lanes of an exact access lie outside the other's range.
    if (!hasLane(Later.Address.Unsure, Lane) &&
        (Later.Address[Lane] >= Earlier.High || Later.Address[Lane] + Later.Size <= Earlier.Low))
      continue;
    for (; Others; Others &= Others - 1)
      if (mayOverlap(Earlier, std::countr_zero(Others), Later, Lane))
        return true;
  }
  return false;
}

int64_t strideOf(const LaneNumbers &Addresses) {
  llvm::ArrayRef<int64_t> All = Addresses.all();
  uint64_t Stride = uint64_t(All.back()) - uint64_t(All[All.size() - 1 - (All.size() > 1)]);
  uint64_t Uneven = Stride >> 32;
  for (size_t Lane = 1; Lane < All.size(); ++Lane)
    Uneven |= uint64_t(All[Lane]) - uint64_t(All[Lane - 1]) - Stride;
  return Uneven ? 0 : int64_t(Stride);
}

} // namespace

void Access::findRange() {
  keepToSlices(Address, Lanes);
  Stride = isExact() ? strideOf(Address.Base) : 0;
  if (Stride && Lanes) {
    Low = Address[std::countr_zero(Lanes)];
    High = std::max(High, Address[std::bit_width(Lanes) - 1] + Size);
    return;
  }
  Low = INT64_MAX;
  for (LaneMask Rest = Lanes; Rest; Rest &= Rest - 1) {
    unsigned Lane = std::countr_zero(Rest);
    int64_t First = Address[Lane], Spread = hasLane(Address.Unsure, Lane) ? Address.Spread : 0;
    if (Spread == LaneValue::Unbounded) {
      First = int64_t(regionOf(First) << OffsetBits);
      Spread = (int64_t(1) << OffsetBits) - Size;
    }
    Low = std::min(Low, First);
    High = std::max(High, First + Spread + Size);
  }
}

const LaneValue *Variable::at(int64_t Address) const {
  for (const auto &[Where, Value] : Cells)
    if (Where == Address)
      return &Value;
  return nullptr;
}

const Variable *WarpState::variable(size_t Region) const {
  return Region < Variables.size() ? Variables[Region].get() : nullptr;
}

Variable &WarpState::overwrite(int64_t Low, int64_t High) {
  if (Variables.size() <= regionOf(Low))
    Variables.resize(regionOf(Low) + 1);
  llvm::IntrusiveRefCntPtr<Variable> &Held = Variables[regionOf(Low)];
  if (!Held)
    Held = llvm::makeIntrusiveRefCnt<Variable>();
  else if (Held.useCount() > 1)
    Held = llvm::makeIntrusiveRefCnt<Variable>(*Held);
  llvm::erase_if(Held->Cells,
                 [&](const auto &Cell) { return Low <= Cell.first && Cell.first < High; });
  return *Held;
}

WarpState WarpState::divide(const LaneValue &Truth) {
  LaneMask True = Truth.Unsure, False = Truth.Unsure;
  if (Truth.Base.isSingle())
    (Truth[0] ? True : False) = WholeWarp;
  else
    for (unsigned Lane = 0; Lane < LaneCount; ++Lane)
      (Truth[Lane] ? True : False) |= LaneMask(1) << Lane;
  if (!(Active & False))
    return {};
  if (!(Active & True))
    return std::exchange(*this, {});
  WarpState Other = *this;
  Active &= True;
  Other.Active &= False;
  return Other;
}

void WarpState::merge(WarpState Other) {
  if (!Other.Active)
    return;
  if (!Active) {
    *this = std::move(Other);
    return;
  }
  mergeVariables(Other);
  mergeAccesses(Other);
  Active |= Other.Active;
}

void WarpState::mergeVariables(const WarpState &Other) {
  Variables.resize(std::min(Variables.size(), Other.Variables.size()));
  for (auto [Mine, Theirs] : llvm::zip(Variables, Other.Variables)) {
    if (Mine == Theirs)
      continue;
    if (!Mine || !Theirs) {
      Mine = nullptr;
      continue;
    }
    auto Both = llvm::makeIntrusiveRefCnt<Variable>();
    Both->IsUniform = Mine->IsUniform && Theirs->IsUniform;
    for (const auto &[Where, Value] : Mine->Cells)
      if (const LaneValue *Instead = Theirs->at(Where))
        Both->Cells.emplace_back(Where, lockstep::merge(Value, Active, *Instead, Other.Active));
    Mine = Both;
  }
}

WarpState::PendingAccess WarpState::mergeAccess(PendingAccess *Mine, PendingAccess *Theirs,
                                                LaneMask TheirLanes) const {
  LaneMask Bypassing =
      (Mine ? Mine->Bypassing : Active) | (Theirs ? Theirs->Bypassing : TheirLanes);
  PendingAccess &Either = Mine ? *Mine : *Theirs;
  if ((Mine ? Mine->Waited.get() : nullptr) != (Theirs ? Theirs->Waited.get() : nullptr)) {
    auto Both = llvm::makeIntrusiveRefCnt<Waits>();
    // The lanes of a path that lacks the access did not wait for it.
    for (auto [Known, Lanes] : {std::pair(Mine, Active), std::pair(Theirs, TheirLanes)})
      for (unsigned Lane = 0; Lane < LaneCount; ++Lane)
        if (!hasLane(Active | TheirLanes, Lane) || hasLane(Lanes, Lane))
          Both->Unordered[Lane] |= Known ? Known->unorderedFor(Lane) : Either.Made->Lanes;
    Either.Waited = std::move(Both);
  }
  Either.Bypassing = Bypassing;
  return std::move(Either);
}

void WarpState::mergeAccesses(WarpState &Other) {
  // Most are from before the paths parted.
  size_t Common = 0;
  for (auto [Mine, Theirs] : llvm::zip(Pending, Other.Pending)) {
    if (Mine.Serial != Theirs.Serial || Mine.Waited != Theirs.Waited)
      break;
    Mine.Bypassing |= Theirs.Bypassing;
    ++Common;
  }
  auto Mine = llvm::MutableArrayRef(Pending).drop_front(Common);
  auto Theirs = llvm::MutableArrayRef(Other.Pending).drop_front(Common);
  std::vector<PendingAccess> Merged;
  Merged.reserve(Mine.size() + Theirs.size());
  auto NextOf = [](llvm::ArrayRef<PendingAccess> List) {
    return List.empty() ? UINT_MAX : List[0].Serial;
  };
  while (!Mine.empty() || !Theirs.empty()) {
    unsigned Serial = std::min(NextOf(Mine), NextOf(Theirs));
    PendingAccess *One = NextOf(Mine) == Serial ? &Mine.consume_front() : nullptr;
    PendingAccess *Two = NextOf(Theirs) == Serial ? &Theirs.consume_front() : nullptr;
    Merged.push_back(mergeAccess(One, Two, Other.Active));
  }
  Pending.erase(Pending.begin() + ptrdiff_t(Common), Pending.end());
  std::ranges::move(Merged, std::back_inserter(Pending));
}

void WarpState::inherit(const WarpState &Returned, unsigned First) {
  for (const PendingAccess &Next : Returned.Pending)
    if (Active && Next.Serial >= First && Next.Made->What == Access::Write &&
        !(Next.Made->Lanes & Active) &&
        !llvm::is_contained(llvm::map_range(Pending, std::mem_fn(&PendingAccess::Made)), Next.Made))
      Pending.push_back({Next.Made});
  std::ranges::sort(Pending, {}, [](const PendingAccess &Next) { return Next.Serial; });
}

void WarpState::add(const Access &Later, llvm::function_ref<bool(const Access &)> IsKnown,
                    llvm::function_ref<void(const Access &)> Meets) {
  // A barrier after this one will also be after its like, unless that chose who gets here.
  auto IsReplaced = [&](const PendingAccess &Old) {
    return Old.Low == Later.Low && Old.High == Later.High && Old.Made->What == Later.What &&
           Old.Made->Lanes == Later.Lanes && Old.Made->IsPeek == Later.IsPeek &&
           !llvm::isa<clang::IfStmt>(Old.Made->At->Statement) && Old.Made->Stride == Later.Stride &&
           (Later.Stride ? Old.Made->Address[0] == Later.Address[0]
                         : Old.Made->Address.Base == Later.Address.Base) &&
           Old.Made->Address.Unsure == Later.Address.Unsure &&
           Old.Made->Address.Step == Later.Address.Step;
  };
  auto FirstReplaced = Pending.end();
  for (auto Old = Pending.begin(); Old != Pending.end(); ++Old) {
    if (Old->High <= Later.Low || Later.High <= Old->Low)
      continue;
    if (orderMatters(*Old->Made, Later) && !IsKnown(*Old->Made) &&
        meet(*Old->Made, Old->Waited ? Old->Waited->Unordered : llvm::ArrayRef<LaneMask>(),
             Old->Bypassing, Later))
      Meets(*Old->Made);
    if (FirstReplaced == Pending.end() && IsReplaced(*Old))
      FirstReplaced = Old;
  }
  Pending.erase(std::remove_if(FirstReplaced, Pending.end(), IsReplaced), Pending.end());
  if (Pending.size() >= MaxPendingAccesses)
    Pending.erase(Pending.begin());
  Pending.push_back({&Later});
}

void WarpState::synchronizeActive(llvm::function_ref<bool(const Access &)> IsOrdered) {
  for (PendingAccess &Next : Pending) {
    if (!IsOrdered(*Next.Made))
      continue;
    LaneMask Left = ~Active;
    for (unsigned Lane = 0; Lane < LaneCount; ++Lane)
      if (hasLane(Active, Lane))
        Left &= Next.unorderedFor(Lane);
    auto After = llvm::makeIntrusiveRefCnt<Waits>();
    for (unsigned Lane = 0; Lane < LaneCount; ++Lane)
      After->Unordered[Lane] = hasLane(Active, Lane) ? Left : Next.unorderedFor(Lane);
    Next.Waited = std::move(After);
  }
}

} // namespace cuda_migrate::lockstep
