#include "tool/engine/Settle.h"

#include "matchers/model/Failure.h"
#include "matchers/source/Litter.h"
#include "tool/engine/Disproof.h"

#include "llvm/ADT/SetOperations.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

constexpr unsigned MaxRounds = 24;

bool collide(const Edit &Left, const Edit &Right) {
  return Left != Right && Left.Where.File == Right.Where.File &&
         (Left.Where == Right.Where ||
          (Left.Where.Begin < Right.Where.End && Right.Where.Begin < Left.Where.End));
}

bool collides(const Edit &Change, const std::set<Edit> &Others) {
  auto Next = Others.lower_bound(Change);
  if (Next != Others.begin() && collide(Change, *std::prev(Next)))
    return true;
  if (Next != Others.end() && *Next == Change)
    ++Next;
  return Next != Others.end() && collide(Change, *Next);
}

/// A fix that moves text waits for the one inside that text, which would else be moved unfixed.
bool waitsFor(const Finding &Outer, const Finding &Inner) {
  if (Inner.Rule != Outer.Rule || !Inner.Remedy || !Inner.Remedy->safe() ||
      Inner.Remedy == Outer.Remedy)
    return false;
  return any_of(Outer.Remedy->Edits, [&](const Edit &Around) {
    return Around.Where.contains(Inner.Where) &&
           all_of(Inner.Remedy->Edits, [&](const Edit &Change) {
             return Around.Where.contains(Change.Where) && Around.Where != Change.Where;
           });
  });
}

/// Picks fixes that can be applied together. The others are planned again in the next round.
SetVector<const Fix *> chooseFixes(std::vector<Finding> &Findings, bool AllowUnsafe,
                                   const std::set<const Fix *> &Declined, Fix &Whole) {
  SetVector<const Fix *> Chosen;
  for (Finding &Found : Findings) {
    const Fix *Next = Found.Remedy.get();
    if (!Next || Chosen.contains(Next) || Declined.contains(Next) || !(Next->safe() || AllowUnsafe))
      continue;
    const Finding *Inner = &Found == &Findings.back() ? nullptr : std::next(&Found);
    if (Inner && !Declined.contains(Inner->Remedy.get()) && waitsFor(Found, *Inner))
      continue;
    // A fix may insert several things at one point, where their order does not matter.
    if (any_of(Next->Edits, [&](const Edit &Change) {
          return Change.Where.Begin != Change.Where.End && collides(Change, Next->Edits);
        })) {
      Found.leave("its uses need different edits of the same text");
    } else if (none_of(Next->Edits,
                       [&](const Edit &Change) { return collides(Change, Whole.Edits); })) {
      Chosen.insert(Next);
      Whole.absorb(*Next);
    }
  }
  return Chosen;
}

void refuse(Settled &State, const std::map<FindingKey, std::string> &Refused) {
  std::map<std::shared_ptr<const Fix>, std::string> Reasons;
  for (const Finding &Found : State.Left.Findings)
    if (auto Why = Refused.find(keyOf(Found, State.Made)); Found.Remedy && Why != Refused.end())
      Reasons[Found.Remedy] = Why->second;
  for (Finding &Found : State.Left.Findings)
    if (auto Why = Reasons.find(Found.Remedy); Why != Reasons.end())
      Found.leave(Why->second);
}

void recordApplied(Settled &State, const SetVector<const Fix *> &Chosen, const Changes &Made) {
  size_t First = State.Applied.size();
  std::map<const Fix *, size_t> Entries;
  for (const Fix *Next : Chosen) {
    Entries[Next] = State.Applied.size();
    AppliedFix &Entry = State.Applied.emplace_back(AppliedFix{.Assumption = Next->Assumption});
    for (const Span &Place : placesOf(*Next))
      Entry.Places.push_back(unshifted(State.Made, Place));
  }
  for (const Finding &Found : State.Left.Findings)
    if (auto Entry = Entries.find(Found.Remedy.get()); Entry != Entries.end()) {
      ++State.Fixed[Found.Rule];
      State.Applied[Entry->second].Findings.push_back(keyOf(Found, State.Made));
    }
  FixRound &Round = State.Rounds.emplace_back(FixRound{Made});
  for (auto [Next, Entry] : zip_equal(Chosen, drop_begin(State.Applied, First)))
    for (const Span &Place : placesOf(*Next))
      Round.Rules.emplace(Place, Entry.Findings[0].first);
}

/// `Later` was settled from the program that the findings are in.
void leaveUnkept(std::vector<Finding> &Findings, const Settled &Later) {
  std::map<FindingKey, std::string> Reasons;
  for (const Finding &Found : Later.Left.Findings)
    if (!Found.Remedy)
      Reasons[keyOf(Found, Later.Made)] = Found.Reason;
  for (const AppliedFix &Kept : Later.Applied)
    for (const FindingKey &Key : Kept.Findings)
      Reasons.erase(Key);
  for (Finding &Found : Findings)
    if (auto Why = Reasons.find(keyOf(Found, {})); Found.Remedy && Why != Reasons.end())
      Found.leave(Why->second);
}

/// Whether a parse skipped all that is replaced, and no directive can have come or gone.
bool skippedAll(const Program &P, const UnitIndex &Index, const Changes &Made) {
  return all_of(Made, [&](const auto &Changed) {
    const auto &[Path, Replaced] = Changed;
    if (!Index.Files.contains(Path))
      return P.has(Path) || none_of(Index.MissingHeaders, [&](StringRef Header) {
               return sys::path::filename(Header) == sys::path::filename(Path);
             });
    const SourceFile &File = P.file(Path);
    return all_of(Replaced, [&](const clang::tooling::Replacement &Next) {
      unsigned Begin = Next.getOffset(), End = Begin + Next.getLength();
      return !File.text().slice(Begin, End).contains('#') &&
             !Next.getReplacementText().contains('#') && !File.inDirective(Begin) &&
             !Index.covers({Path, Begin}) && !Index.covers({Path, End + 1});
    });
  });
}

/// The program with these fixes, parsed without the rules. Nothing unless that confirms them all.
Expected<std::optional<Program>> confirmedResult(Analyser &Analysing, const Program &Before,
                                                 const Changes &Made,
                                                 ArrayRef<const Fix *> Chosen) {
  Program Next = withChanges(Before, Made);
  for (auto [Old, New] : zip_equal(Before.Parses, Next.Parses))
    if (!New.Index && Old.Command.Flags == New.Command.Flags &&
        skippedAll(Before, *Old.Index, Made))
      New.Index = Old.Index;
  if (Error Stuck = Analysing.parseWithoutRules(Next))
    return Stuck;
  // A rule may explain a new error.
  for (ParseId Id : parsesWithNewErrors(Before, Next, Made))
    Next.Parses[Id].Index = nullptr;
  if (Error Stuck = Analysing.parse(Next))
    return Stuck;
  return confirms(Before, Next, Made, Chosen) ? std::optional(std::move(Next)) : std::nullopt;
}

/// Most often one round takes the fixes of all these findings, and its result needs no analysis.
Expected<bool> oneRoundKeeps(Analyser &Analysing, const Settled &Done,
                             ArrayRef<const Fix *> Sought) {
  std::vector<Finding> Findings = Done.Left.Findings;
  Fix Whole;
  SetVector<const Fix *> Chosen = chooseFixes(Findings, /*AllowUnsafe=*/true, {}, Whole);
  if (!set_is_subset(Sought, Chosen))
    return false;
  if (Sought.empty())
    return true;
  auto Next = confirmedResult(Analysing, Done.Result,
                              changesOf(Done.Result, withoutLitter(Done.Result, Whole)),
                              Chosen.getArrayRef());
  return Next ? Expected<bool>(Next->has_value()) : Next.takeError();
}

/// The fixes that are left for the findings of the program as it was, apart from those chosen.
std::vector<const Fix *> waitingFixes(const Settled &State, const SetVector<const Fix *> &Chosen) {
  std::set<FindingKey> First;
  for (const Finding &Found : State.Tried.Findings)
    if (Found.Remedy)
      First.insert(keyOf(Found, {}));
  std::vector<const Fix *> Waiting;
  for (const Finding &Found : State.Left.Findings)
    if (Found.Remedy && !Chosen.contains(Found.Remedy.get()) &&
        First.contains(keyOf(Found, State.Made)))
      Waiting.push_back(Found.Remedy.get());
  return Waiting;
}

void advance(Settled &State, const SetVector<const Fix *> &Chosen, const Changes &Made,
             Program Next) {
  recordApplied(State, Chosen, Made);
  for (const auto &[File, Replaced] : Made)
    State.Made[File] = State.Made[File].merge(Replaced);
  dropParsesWithOldFlags(State.Result, Next);
  State.Result = std::move(Next);
}

/// Ends the settling, if this round and one with the unsafe fixes confirm all that `Tried` offers.
Expected<bool> confirmLastRound(Analyser &Analysing, Settled &State,
                                const SetVector<const Fix *> &Chosen, const Changes &Made) {
  std::vector<const Fix *> Waiting = waitingFixes(State, Chosen);
  if (any_of(Waiting, std::mem_fn(&Fix::safe)))
    return false;
  if (Expected<bool> Kept = oneRoundKeeps(Analysing, State, Waiting); !Kept || !*Kept)
    return Kept;
  auto Next = confirmedResult(Analysing, State.Result, Made, Chosen.getArrayRef());
  if (!Next || !*Next)
    return Next ? Expected<bool>(false) : Next.takeError();
  leaveUnkept(State.Tried.Findings, State);
  advance(State, Chosen, Made, std::move(**Next));
  State.Left.Findings.clear();
  return true;
}

} // namespace

Error dropUnkeptFixes(Analyser &Analysing, Settled &Done) {
  std::vector<const Fix *> Left;
  for (const Finding &Found : Done.Left.Findings)
    if (Found.Remedy)
      Left.push_back(Found.Remedy.get());
  Expected<bool> AllAreKept = oneRoundKeeps(Analysing, Done, Left);
  if (!AllAreKept)
    return AllAreKept.takeError();
  if (!*AllAreKept) {
    FixChoice Unsafe{.AllowUnsafe = true};
    for (const Finding &Found : Done.Left.Findings)
      if (!Found.Remedy)
        Unsafe.Refused[keyOf(Found, {})] = Found.Reason;
    Expected<Settled> Further = settle(Analysing, Done.Result, Unsafe);
    if (!Further)
      return Further.takeError();
    leaveUnkept(Done.Left.Findings, *Further);
  }
  leaveUnkept(Done.Tried.Findings, Done);
  return Error::success();
}

Expected<Settled> settle(Analyser &Analysing, Program Start, const FixChoice &Wanted) {
  Settled State{std::move(Start)};
  // A turn that only withdraws is no round: each finding is withdrawn twice at most.
  for (unsigned Round = 0;;) {
    std::set<std::string> Notes = std::move(State.Left.Notes);
    if (Error Stuck = Analysing.analyse(State.Result).moveInto(State.Left))
      return Stuck;
    State.Left.Notes.merge(Notes);
    if (const Finding *Only = Wanted.Only)
      std::erase_if(State.Left.Findings, [&](const Finding &Found) {
        return Found.Rule != Only->Rule || Found.Where != Only->Where;
      });
    refuse(State, Wanted.Refused);
    std::set<const Fix *> Declined;
    if (Wanted.Review)
      Declined = Wanted.Review->declinedIn(State.Left.Findings, State.Made);
    Fix Whole;
    SetVector<const Fix *> Chosen =
        chooseFixes(State.Left.Findings, Wanted.AllowUnsafe, Declined, Whole);
    if (State.Made.empty())
      State.Tried = {State.Result, State.Left.Findings};
    if (Chosen.empty())
      return State;
    if (Round == MaxRounds) {
      const Finding &Restless = *find_if(State.Left.Findings, [&](const Finding &Found) {
        return Chosen.contains(Found.Remedy.get());
      });
      return failure(
          "{0}: the fixes do not come to an end, so nothing was changed; pass --ignore {1}",
          State.Result.displayPlace(Restless.Where), Restless.Rule);
    }

    Changes Made = changesOf(State.Result, withoutLitter(State.Result, Whole));
    if (Wanted.OnlyToConfirm) {
      Expected<bool> IsLast = confirmLastRound(Analysing, State, Chosen, Made);
      if (!IsLast)
        return IsLast.takeError();
      if (*IsLast)
        return State;
    }
    Program Next = withChanges(State.Result, Made);
    if (Error Stuck = Analysing.parse(Next))
      return Stuck;
    std::map<const Fix *, std::string> Disproved;
    if (Error Stuck =
            disprove(Analysing, State.Result, Next, Made, Chosen.getArrayRef()).moveInto(Disproved))
      return Stuck;
    auto Earlier = State.Result.Withdrawn;
    for (const Finding &Found : State.Left.Findings) {
      std::pair Key(Found.Rule, Found.Where.start());
      if (auto Why = Disproved.find(Found.Remedy.get()); Why != Disproved.end())
        State.Result.Withdrawn[Key] = {Why->second, Earlier.contains(Key)};
    }
    if (!Disproved.empty())
      continue;
    // Without a declined fix, the others must be confirmed again.
    if (Wanted.Review && !Wanted.Review->approve(State.Result, State.Left.Findings, State.Made,
                                                 Chosen.getArrayRef()))
      continue;
    ++Round;
    advance(State, Chosen, Made, std::move(Next));
    if (Wanted.Only)
      return State;
  }
}

} // namespace cuda_migrate
