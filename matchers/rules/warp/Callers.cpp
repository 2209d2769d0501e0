#include "matchers/rules/warp/Callers.h"

#include "matchers/rules/warp/OffBranches.h"
#include "matchers/rules/warp/Votes.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

auto keyOf(const WarpSite &Next) {
  static const std::set<std::string> Any;
  return std::tie(Next.Where, Next.Macros, Next.Function, Next.Where.valid() ? Any : Next.Callees);
}

} // namespace

/// What all parses know of the device functions, whichever sites are wanted.
class Callers::JoinedFacts {
public:
  explicit JoinedFacts(Planner &Planning) : Plan(Planning) {
    for (const Parse &Done : Plan.program().Parses) {
      SitesIn.push_back(Done.Index->Facts.all<WarpSite>());
      CalledIn.emplace_back();
      for (WarpFunction &Next : Done.Index->Facts.all<WarpFunction>())
        add(std::move(Next));
    }
    Calls = merged([](const WarpSite &Next) { return Next.What == WarpSite::Call; });
    distrustArguments();
    findReached();
  }

  /// One for all the readings of each site, in order.
  std::vector<WarpSite> merged(function_ref<bool(const WarpSite &)> IsWanted) const {
    std::vector<std::pair<const WarpSite *, ParseId>> Readings;
    for (ParseId Id : Plan.program().parseIds())
      for (const WarpSite &Next : SitesIn[Id])
        if (IsWanted(Next) && (!Next.Where.valid() || Plan.isOurs(Next.Where, Pass::Device)))
          Readings.emplace_back(&Next, Id);
    std::ranges::sort(Readings, {}, [](const auto &Next) {
      return std::tuple(keyOf(*Next.first), Next.second, Next.first);
    });
    std::vector<WarpSite> Sites;
    for (auto [Next, Id] : Readings) {
      if (Sites.empty() || keyOf(Sites.back()) != keyOf(*Next))
        Sites.push_back({.What = Next->What,
                         .Where = Next->Where,
                         .Macros = Next->Macros,
                         .Function = Next->Function,
                         .FollowsWholeWarpTest = true});
      absorb(Sites.back(), *Next, Id);
    }
    for (WarpSite &Next : Sites)
      completeGuards(Next);
    return Sites;
  }

  std::map<std::string, WarpFunction> Functions;
  std::vector<WarpSite> Calls;
  /// The functions that the project itself can run.
  StringSet<> Reached;

private:
  void add(WarpFunction Next) {
    if (Next.IsCalled)
      CalledIn.back().insert(Next.Id), CalledSomewhere.insert(Next.Id);
    auto [Entry, IsNew] = Functions.try_emplace(Next.Id);
    WarpFunction &Known = Entry->second;
    if (IsNew) {
      Known = std::move(Next);
      return;
    }
    Known.Declarations.merge(Next.Declarations);
    Known.CanTakeMask &= Next.CanTakeMask;
    Known.IsCalledUnseen |= Next.IsCalledUnseen;
    Known.TrustsArguments |= Next.TrustsArguments;
    Known.GetsVaryingArguments |= Next.GetsVaryingArguments;
    Known.Definitions.merge(Next.Definitions);
    Known.Guarded.merge(Next.Guarded);
    if (Known.Assumption.empty())
      Known.Assumption = Next.Assumption;
  }

  void absorb(WarpSite &Known, const WarpSite &Next, ParseId Id) const {
    Known.FollowsWholeWarpTest &= Next.FollowsWholeWarpTest;
    Known.Callees.insert(Next.Callees.begin(), Next.Callees.end());
    // A unit that does not call a function knows nothing of its arguments.
    if (CalledIn[Id].contains(Next.Function) || !CalledSomewhere.contains(Next.Function) ||
        (!Next.Guards.empty() && Next.Guards[0].Where.File == Plan.program().command(Id).File))
      for (const Guard &Branch : Next.Guards)
        if (!is_contained(Known.Guards, Branch))
          Known.Guards.push_back(Branch);
    append_range(Known.GuardsInMacro, Next.GuardsInMacro);
  }

  void completeGuards(WarpSite &Next) const {
    const Span &Place = placeInFunction(Next);
    if (auto Holder = Functions.find(Next.Function);
        Next.What == WarpSite::Barrier && Holder != Functions.end())
      for (const auto &[Under, Branch] : Holder->second.Guarded)
        // A barrier after a statement that jumps is the first thing that the jump guards.
        if ((Under.contains(Place) && Under != Place) ||
            (Under.start() == Place.finish() && Place.contains(Branch.Where)))
          Next.Guards.push_back(Branch);
    std::ranges::sort(Next.Guards, {}, [](const Guard &Branch) {
      return std::tuple(Branch.Where.Begin, ~Branch.Where.End, Branch);
    });
    Next.Guards.erase(llvm::unique(Next.Guards), Next.Guards.end());
    for (auto [Before, After] : zip(Next.Guards, drop_begin(Next.Guards)))
      if (Before.Where == After.Where)
        After.What = Guard::Unknown;
  }

  /// No guard is known for a test of a parameter that was taken for uniform and is not. That holds
  /// in the functions that it may be handed on to as well.
  void distrustArguments() {
    std::vector<WarpFunction *> Misled;
    for (WarpFunction &Next : make_second_range(Functions))
      if (Next.GetsVaryingArguments)
        Misled.push_back(&Next);
    while (!Misled.empty()) {
      WarpFunction &Next = *Misled.back();
      Misled.pop_back();
      if (!std::exchange(Next.TrustsArguments, false))
        continue;
      Next.IsCalledUnseen = true;
      for (const WarpSite &Call : Calls)
        if (Call.Function == Next.Id)
          for (const std::string &Callee : Call.Callees)
            if (auto Found = Functions.find(Callee); Found != Functions.end())
              Misled.push_back(&Found->second);
    }
  }

  void findReached() {
    for (const auto &[Id, Function] : Functions)
      if (Function.HasNoOutsideCallers || Function.IsCalledUnseen || !Function.Assumption.empty())
        Reached.insert(Id);
    for (size_t Known = -1; std::exchange(Known, Reached.size()) != Reached.size();)
      for (const WarpSite &Next : Calls)
        if (Reached.contains(Next.Function))
          Reached.insert_range(Next.Callees);
  }

  Planner &Plan;
  StringSet<> CalledSomewhere;
  /// By the parse.
  std::vector<StringSet<>> CalledIn;
  std::vector<std::vector<WarpSite>> SitesIn;
};

const Span &placeInFunction(const WarpSite &Next) {
  return Next.Macros.empty() ? Next.Where : Next.Macros.back();
}

Callers::Callers(Planner &Planning, function_ref<bool(const WarpSite &)> IsWanted)
    : Plan(Planning), P(Planning.program()), Joined(Plan.shared<JoinedFacts>()) {
  gather(IsWanted);
  findNeeds();
  passOnAssumptions();
}

WarpFunction &Callers::changeable(const std::string &Id) {
  auto [Own, IsNew] = Functions.try_emplace(Id);
  if (IsNew && Joined.Functions.contains(Id))
    Own->second = Joined.Functions.at(Id);
  return Own->second;
}

bool Callers::isUnreached(const WarpSite &Next) const {
  // The lanes that it brings to a function that the project runs must be passed on.
  return !Joined.Reached.contains(Next.Function) &&
         none_of(Next.Callees, [&](const std::string &Id) { return Joined.Reached.contains(Id); });
}

bool Callers::isKnown(const WarpSite &Next) const {
  return !(dependsOnCallers(Next) && Closed.contains(Next.Function)) &&
         all_of(Next.Guards,
                [&](const Guard &Branch) { return canVote(P, Branch, placeInFunction(Next)); });
}

void Callers::gather(function_ref<bool(const WarpSite &)> IsWanted) {
  Sites = Joined.merged(
      [&](const WarpSite &Next) { return Next.What != WarpSite::Call && IsWanted(Next); });
  for (const WarpSite &Next : Sites)
    Needy.insert(Next.Function);
  auto CallsNeedy = [&](const WarpSite &Call) {
    return any_of(Call.Callees, [&](const std::string &Id) { return Needy.contains(Id); });
  };
  for (size_t Known = 0; std::exchange(Known, Needy.size()) != Needy.size();)
    for (const WarpSite &Call : make_filter_range(Joined.Calls, CallsNeedy)) {
      Needy.insert(Call.Function);
      // The instances of a template may call different functions, which get the same arguments.
      Needy.insert(Call.Callees.begin(), Call.Callees.end());
    }
  copy_if(Joined.Calls, std::back_inserter(Sites), CallsNeedy);
  std::ranges::sort(Sites, {},
                    [](const WarpSite &Next) { return std::pair(keyOf(Next), Next.What); });
}

void Callers::findNeeds() {
  // Where a fix was taken back, the next try adds no parameters.
  std::set<std::string> Retried;
  for (size_t Known = -1; std::exchange(Known, Retried.size()) != Retried.size();)
    for (const WarpSite &Next : Sites)
      if ((Next.What != WarpSite::Call && Plan.wasWithdrawn(Next.Where)) ||
          any_of(Next.Callees, [&](const std::string &Id) { return Retried.contains(Id); }))
        Retried.insert(Next.Function);
  for (const std::string &Id : Needy) {
    WarpFunction &Function = changeable(Id);
    if (const std::optional<Span> &Unparsed = Plan.shared<OffBranches>().askFor(Function))
      Function.Assumption = "the code at " + P.displayPlace(*Unparsed) +
                            ", which was not parsed, does not make the threads of a warp diverge";
    for (const Span &Use : Plan.ownSpellings(Function.Name, Pass::Device))
      if (callAt(P.file(Use.File), Use) || tokenAfter(P.file(Use.File), Use).is(clang::tok::less))
        Plan.needParsedAsCuda(Use);
    bool IsSpelled = all_of(Function.Declarations, [&](const auto &Declared) {
      return Declared.first.valid() && callAt(P.file(Declared.first.File), Declared.first) &&
             !Function.Declarations.contains({Declared.first, !Declared.second});
    });
    if (!Function.CanTakeMask || !IsSpelled || Function.Definitions.empty() || Retried.contains(Id))
      Closed.insert(Id);
    if (Function.IsCalledUnseen)
      Closed.insert(Id), Partial.insert(Id);
  }
  for (size_t Known = -1;
       std::exchange(Known, Partial.size() + Closed.size()) != Partial.size() + Closed.size();)
    for (const WarpSite &Next : Sites)
      if (Next.What == WarpSite::Call && !isFull(Next) && !isUnreached(Next)) {
        Partial.insert(Next.Callees.begin(), Next.Callees.end());
        if (!Next.Where.valid() ||
            any_of(Next.Callees, [&](const std::string &Id) { return Closed.contains(Id); }))
          Closed.insert(Next.Callees.begin(), Next.Callees.end());
      }
}

/// The lanes of a function are those that its callers bring.
void Callers::passOnAssumptions() {
  for (bool Changed = true; std::exchange(Changed, false);)
    for (const WarpSite &Call : Sites)
      for (const std::string &Callee : Call.Callees)
        if (Functions[Callee].Assumption.empty() && !Functions[Call.Function].Assumption.empty()) {
          Functions[Callee].Assumption = Functions[Call.Function].Assumption;
          Changed = true;
        }
}

} // namespace cuda_migrate
