#include "matchers/rules/warp/Callers.h"

#include "matchers/rules/warp/OffBranches.h"
#include "matchers/rules/warp/Votes.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// What all parses know of the device functions, whichever sites are wanted.
struct JoinedFacts {
  explicit JoinedFacts(Planner &Plan) {
    for (const Parse &Done : Plan.program().Parses) {
      SitesIn.push_back(Done.Index->Facts.all<WarpSite>());
      CalledIn.emplace_back();
      for (const WarpFunction &Next : Done.Index->Facts.all<WarpFunction>())
        add(Next);
    }
  }

  void add(const WarpFunction &Next) {
    WarpFunction &Known = Functions.try_emplace(Next.Id, Next).first->second;
    Known.Declarations.insert(Next.Declarations.begin(), Next.Declarations.end());
    Known.CanTakeMask &= Next.CanTakeMask;
    Known.IsCalledUnseen |= Next.IsCalledUnseen;
    Known.Definitions.insert(Next.Definitions.begin(), Next.Definitions.end());
    Known.Guarded.insert(Next.Guarded.begin(), Next.Guarded.end());
    if (Known.Assumption.empty())
      Known.Assumption = Next.Assumption;
    if (Next.IsCalled)
      CalledIn.back().insert(Next.Id), CalledSomewhere.insert(Next.Id);
  }

  std::map<std::string, WarpFunction> Functions;
  std::set<std::string> CalledSomewhere;
  /// By the parse.
  std::vector<std::set<std::string>> CalledIn;
  std::vector<std::vector<WarpSite>> SitesIn;
};

} // namespace

const Span &placeInFunction(const WarpSite &Next) {
  return Next.Macros.empty() ? Next.Where : Next.Macros.back();
}

Callers::Callers(Planner &Planning, function_ref<bool(const WarpSite &)> IsWanted)
    : Plan(Planning), P(Planning.program()) {
  gather(IsWanted);

  findReached();
  findNeeds();
  passOnAssumptions();
}

bool Callers::isUnreached(const WarpSite &Next) const {
  // The lanes that it brings to a function that the project runs must be passed on.
  return !Reached.contains(Next.Function) &&
         none_of(Next.Callees, [&](const std::string &Id) { return Reached.contains(Id); });
}

bool Callers::isKnown(const WarpSite &Next) const {
  return !(dependsOnCallers(Next) && Closed.contains(Next.Function)) &&
         all_of(Next.Guards,
                [&](const Guard &Branch) { return canVote(P, Branch, placeInFunction(Next)); });
}

void Callers::gather(function_ref<bool(const WarpSite &)> IsWanted) {
  const auto &[AllFunctions, CalledSomewhere, CalledIn, SitesIn] = Plan.shared<JoinedFacts>();
  Functions = AllFunctions;
  std::map<std::tuple<Span, std::vector<Span>, std::string, std::set<std::string>>, WarpSite>
      Merged;
  for (ParseId Id : P.parseIds())
    for (const WarpSite &Next : SitesIn[Id]) {
      bool IsCall = Next.What == WarpSite::Call;
      if ((!IsCall && !IsWanted(Next)) ||
          (Next.Where.valid() && !Plan.isOurs(Next.Where, Pass::Device)))
        continue;
      WarpSite &Known =
          Merged
              .try_emplace({Next.Where, Next.Macros, Next.Function,
                            Next.Where.valid() ? std::set<std::string>() : Next.Callees},
                           WarpSite{.What = Next.What,
                                    .Where = Next.Where,
                                    .Macros = Next.Macros,
                                    .Function = Next.Function,
                                    .FollowsWholeWarpTest = true})
              .first->second;
      Known.FollowsWholeWarpTest &= Next.FollowsWholeWarpTest;
      Known.Callees.insert(Next.Callees.begin(), Next.Callees.end());
      // A unit that does not call a function knows nothing of its arguments.
      if (CalledIn[Id].contains(Next.Function) || !CalledSomewhere.contains(Next.Function) ||
          (!Next.Guards.empty() && Next.Guards[0].Where.File == P.command(Id).File))
        append_range(Known.Guards, Next.Guards);

      append_range(Known.GuardsInMacro, Next.GuardsInMacro);
    }
  for (WarpSite &Next : make_second_range(Merged)) {
    const Span &Place = placeInFunction(Next);
    if (Next.What == WarpSite::Barrier)
      for (const auto &[Under, Branch] : Functions[Next.Function].Guarded)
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
    Sites.push_back(std::move(Next));
  }
}

void Callers::findReached() {
  for (const auto &[Id, Function] : Functions)
    if (Function.HasNoOutsideCallers || Function.IsCalledUnseen || !Function.Assumption.empty())
      Reached.insert(Id);
  for (size_t Known = -1; std::exchange(Known, Reached.size()) != Reached.size();)
    for (const WarpSite &Next : Sites)
      if (Reached.contains(Next.Function))
        Reached.insert(Next.Callees.begin(), Next.Callees.end());
}

void Callers::findNeeds() {
  auto CallsNeedy = [&](const WarpSite &Next) {
    return any_of(Next.Callees, [&](const std::string &Id) { return Needy.contains(Id); });
  };
  for (size_t Known = -1; std::exchange(Known, Needy.size()) != Needy.size();)
    for (const WarpSite &Next : Sites)
      if (Next.What != WarpSite::Call || CallsNeedy(Next)) {
        Needy.insert(Next.Function);
        // The instances of a template may call different functions, which get the same arguments.
        Needy.insert(Next.Callees.begin(), Next.Callees.end());
      }
  std::erase_if(Sites, [&](const WarpSite &Next) {
    return Next.What == WarpSite::Call && !CallsNeedy(Next);
  });
  // Where a fix was taken back, the next try adds no parameters.
  std::set<std::string> Retried;
  for (size_t Known = -1; std::exchange(Known, Retried.size()) != Retried.size();)
    for (const WarpSite &Next : Sites)
      if ((Next.What != WarpSite::Call && Plan.wasWithdrawn(Next.Where)) ||
          any_of(Next.Callees, [&](const std::string &Id) { return Retried.contains(Id); }))
        Retried.insert(Next.Function);
  for (const std::string &Id : Needy) {
    WarpFunction &Function = Functions[Id];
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
    if (!Function.CanTakeMask || !IsSpelled || Retried.contains(Id))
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
