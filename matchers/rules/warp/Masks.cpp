#include "matchers/rules/warp/Masks.h"

#include "matchers/rules/warp/Callers.h"

#include "llvm/ADT/EquivalenceClasses.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// Gives a function whose callers differ a last parameter, and a macro a first one.
class MaskPlanner {
public:
  MaskPlanner(Planner &Planning, function_ref<bool(const WarpSite &)> IsWanted)
      : Plan(Planning), P(Planning.program()), Calls(Plan, IsWanted), Sites(Calls.sites()) {}

  std::map<Span, Mask> run(SiteWriter Write) {
    std::map<Span, std::vector<const WarpSite *>> BySpelling;
    for (const WarpSite &Next : Sites)
      if (Next.Where.valid() && (Next.What != WarpSite::Call || Calls.passesMask(Next)))
        BySpelling[Next.Where].push_back(&Next);
    std::map<Span, std::pair<std::string, std::string>> Texts;
    for (const auto &[Where, Readings] : BySpelling) {
      std::string Key = formatv("{0}:{1}", Where.File, Where.Begin);
      Texts[Where] = {Key, maskAt(Where, Readings, Key)};
      for (const WarpSite *Next : Readings)
        if (const std::string &Assumed = Calls.function(Next->Function).Assumption;
            !Assumed.empty())
          Changes[Key].Assumption = Assumed;
      if (Readings[0]->What == WarpSite::Call)
        Changes[Key].Edits.insert(
            {Where.start(),
             (tokenBefore(P.file(Where.File), Where).is(clang::tok::l_paren) ? "" : ", ") +
                 Texts[Where].second});
      else if (Readings[0]->What == WarpSite::Barrier && Texts[Where].second != ActiveLanes)
        Write(Where, Texts[Where].second, votesAround(*Readings[0], Key));
    }
    for (auto &[Owner, Written] : Branches)
      Written.writeTo(Changes[Owner.first]);

    std::map<StringRef, std::shared_ptr<Fix>> Groups;
    auto GroupOf = [&](const std::string &Key) {
      std::shared_ptr<Fix> &Group =
          Groups[Together.getOrInsertLeaderValue(Keys.insert(Key).first->getKey())];
      return Group ? Group : Group = std::make_shared<Fix>();
    };
    for (const auto &[Key, Part] : Changes) {
      GroupOf(Key)->absorb(Part);
      if (!Part.safe())
        GroupOf(Key)->Assumption = Part.Assumption;
    }
    std::map<Span, Mask> Masks;
    for (const auto &[Where, Text] : Texts)
      Masks[Where] = {Text.second, GroupOf(Text.first)};
    return Masks;
  }

private:
  void join(const std::string &Left, const std::string &Right) {
    Together.unionSets(Keys.insert(Left).first->getKey(), Keys.insert(Right).first->getKey());
  }

  static VoteNames namesFor(bool IsMacro) {
    return IsMacro ? VoteNames{"innerLanes", "innerTaken"} : VoteNames{"lanes", "taken", "leaving"};
  }

  /// Those of the definition that holds a place.
  Votes &votesIn(const std::string &Function, const Span &Place) {
    const std::set<Span> &All = Calls.function(Function).Definitions;
    auto Around = find_if(All, [&](const Span &Definition) { return Definition.contains(Place); });
    Span Definition = Around == All.end() ? Span{Place.File} : *Around;
    return Branches.try_emplace({Function, Definition}, P, Definition, namesFor(/*IsMacro=*/false))
        .first->second;
  }

  /// Those of the macro that spells the site, or else of its function.
  Votes &votesAround(const WarpSite &Next, const std::string &Key) {
    const MacroDefinition *Macro = P.file(Next.Where.File).macroAround(Next.Where.Begin);
    std::string Id = Macro ? "#" + Macro->Name : Next.Function;
    join(Key, Id);
    return Macro ? Branches.try_emplace({Id, Macro->Whole}, P, Span(), namesFor(/*IsMacro=*/true))
                       .first->second
                 : votesIn(Id, Next.Where);
  }

  /// Before: int sum(int v)    After: int sum(int v, unsigned lanes = 0xffffffff)
  const std::string &parameterOf(const std::string &Id) {
    auto [Entry, IsNew] = Parameters.try_emplace(Id);
    if (IsNew) {
      const WarpFunction &Function = Calls.function(Id);
      auto Defining = find_if(
          Sites, [&](const WarpSite &Next) { return Next.Function == Id && Next.Where.valid(); });
      Span Place = Defining == Sites.end() ? Function.Declarations.begin()->first
                                           : placeInFunction(*Defining);
      Entry->second = votesIn(Id, Place).freshName(Place.File, namesFor(/*IsMacro=*/false).Lanes);
      for (const Span &Definition : Function.Definitions)
        votesIn(Id, Definition).reserve(Entry->second);
      for (const auto &[Name, IsFirst] : Function.Declarations) {
        WrittenCall List = *callAt(P.file(Name.File), Name);
        std::string Text = "unsigned " + Entry->second + (IsFirst ? " = " + AllLanes.str() : "");
        if (List.Arguments.size() == 1 && P.text(List.Arguments[0]) == "void")
          Changes[Id].Edits.insert({List.Arguments[0], Text});
        else
          Changes[Id].Edits.insert(List.Arguments.empty()
                                       ? Edit{List.Close.start(), Text}
                                       : Edit{List.Arguments.back().finish(), ", " + Text});
      }
    }
    return Entry->second;
  }

  std::string lanesAt(const WarpSite &Next, const std::string &Key) {
    if (Calls.isFull(Next))
      return AllLanes.str();
    join(Key, Next.Function);
    std::string Lanes = Calls.dependsOnCallers(Next) ? parameterOf(Next.Function) : AllLanes.str();
    for (const Guard &Branch : Next.Guards)
      Lanes =
          votesIn(Next.Function, placeInFunction(Next)).past(Branch, Lanes, placeInFunction(Next));
    return Lanes;
  }

  /// Whether all uses of each macro on the way out are known, and can take an argument if need be.
  bool canPassThroughMacros(const Span &Where, ArrayRef<const WarpSite *> Readings, size_t Depth,
                            bool NeedsArgument) const {
    const MacroDefinition *Macro = P.file(Where.File).macroAround(Where.Begin);
    if (!Macro)
      return all_of(Readings, [&](const WarpSite *Next) { return Next->Macros.size() == Depth; });
    return all_of(P.spellingsOf(Macro->Name), [&](const Span &Use) {
      const SourceFile &File = P.file(Use.File);
      if (File.inDirective(Use.Begin))
        return !NeedsArgument || tokenBefore(File, Use).Text != "define" ||
               File.text().substr(Use.End).starts_with("(");
      std::vector<const WarpSite *> Through = readingsThrough(Use, Readings, Depth);
      return !Through.empty() && (!NeedsArgument || callAt(File, Use)) &&
             canPassThroughMacros(Use, Through, Depth + 1, NeedsArgument);
    });
  }

  static std::vector<const WarpSite *>
  readingsThrough(const Span &Use, ArrayRef<const WarpSite *> Readings, size_t Depth) {
    std::vector<const WarpSite *> Through;
    copy_if(Readings, back_inserter(Through), [&](const WarpSite *Next) {
      return Depth < Next->Macros.size() && Next->Macros[Depth] == Use;
    });
    return Through;
  }

  std::string passThroughMacros(const Span &Where, ArrayRef<const WarpSite *> Readings,
                                size_t Depth, const std::string &Key) {
    const MacroDefinition *Macro = P.file(Where.File).macroAround(Where.Begin);
    if (!Macro)
      return lanesAt(*Readings[0], Key);
    join(Key, "#" + Macro->Name);
    std::string Parameter = Plan.freshName("mask of a macro", "warpLanes");
    for (const Span &Use : P.spellingsOf(Macro->Name)) {
      const SourceFile &File = P.file(Use.File);
      bool IsDefinition = File.inDirective(Use.Begin);
      if (IsDefinition && tokenBefore(File, Use).Text != "define")
        continue;
      Span Open = spanOf(File, tokenAfter(File, Use));
      std::string Text =
          IsDefinition
              ? Parameter
              : passThroughMacros(Use, readingsThrough(Use, Readings, Depth), Depth + 1, Key);
      Changes[Key].Edits.insert(
          {Open, "(" + Text + (tokenAfter(File, Open).is(clang::tok::r_paren) ? "" : ", ")});
    }
    return Parameter;
  }

  std::string maskAt(const Span &Where, std::vector<const WarpSite *> Readings,
                     const std::string &Key) {
    if (Readings[0]->What == WarpSite::Call) {
      for (const std::string &Callee : Readings[0]->Callees)
        parameterOf(Callee), join(Key, Callee);
      // The other uses of its macro must pass a mask too.
      for (const WarpSite &Other : Sites)
        if (Other.Where == Where && !is_contained(Readings, &Other))
          Readings.push_back(&Other);
    }
    // Nothing tells which lanes the users of a library bring, and the old call took those there.
    if (all_of(Readings, [&](const WarpSite *Next) { return Calls.isUnreached(*Next); }))
      return ActiveLanes.str();
    std::set<Guard> InMacro;
    for (const WarpSite *Next : Readings)
      InMacro.insert(Next->GuardsInMacro.begin(), Next->GuardsInMacro.end());
    bool IsFull = all_of(Readings, [&](const WarpSite *Next) { return Calls.isFull(*Next); });
    // New statements in a macro run for each use of it, also for one that no reading shows.
    bool NeedsAllUses = !IsFull || !InMacro.empty() || Readings[0]->What == WarpSite::Barrier;
    if (!all_of(Readings, [&](const WarpSite *Next) { return Calls.isKnown(*Next); }) ||
        (NeedsAllUses && !canPassThroughMacros(Where, Readings, 0, !IsFull))) {
      Changes[Key].Assumption = "the threads that reach " + P.displayPlace(Where) +
                                " are converged there; __ballot_sync cannot tell which they are, "
                                "so the mask is __activemask()";
      return ActiveLanes.str();
    }
    std::string Lanes = IsFull ? AllLanes.str() : passThroughMacros(Where, Readings, 0, Key);
    for (const Guard &Branch : InMacro)
      Lanes = votesAround(*Readings[0], Key).past(Branch, Lanes, Where);
    return Lanes;
  }

  Planner &Plan;
  const Program &P;
  Callers Calls;
  ArrayRef<WarpSite> Sites;
  std::map<std::string, std::string> Parameters;
  std::map<std::pair<std::string, Span>, Votes> Branches;
  /// By function or by site.
  std::map<std::string, Fix> Changes;
  StringSet<> Keys;
  EquivalenceClasses<StringRef> Together;
};

} // namespace

std::map<Span, Mask> planMasks(Planner &Plan, function_ref<bool(const WarpSite &)> IsWanted,
                               SiteWriter Write) {
  return MaskPlanner(Plan, IsWanted).run(Write);
}

} // namespace cuda_migrate
