#include "matchers/rules/warp/Masks.h"

#include "llvm/ADT/EquivalenceClasses.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

constexpr StringRef ActiveLanes = "__activemask()";

/// Gives a function whose callers differ a last parameter, and a macro a first one.
class MaskPlanner {
public:
  MaskPlanner(Planner &Planning, ArrayRef<WarpSite::Kind> Kinds)
      : Plan(Planning), P(Planning.program()) {
    gather(Kinds);
    findNeeds();
    passOnAssumptions();
  }

  std::map<Span, Mask> run() {
    std::map<Span, std::vector<const WarpSite *>> BySpelling;
    for (const WarpSite &Next : Sites)
      if (Next.Where.valid() && (Next.What != WarpSite::Call || passesMask(Next)))
        BySpelling[Next.Where].push_back(&Next);
    std::map<Span, std::pair<std::string, std::string>> Texts;
    for (const auto &[Where, Readings] : BySpelling) {
      std::string Key = formatv("{0}:{1}", Where.File, Where.Begin);
      Texts[Where] = {Key, maskAt(Where, Readings, Key)};
      for (const WarpSite *Next : Readings)
        if (const std::string &Assumed = Functions[Next->Function].Assumption; !Assumed.empty())
          Changes[Key].Assumption = Assumed;
      if (Readings[0]->What == WarpSite::Call)
        Changes[Key].Edits.insert(
            {Where.start(),
             (tokenBefore(P.file(Where.File), Where).is(clang::tok::l_paren) ? "" : ", ") +
                 Texts[Where].second});
    }
    for (const auto &[Id, Written] : Branches)
      Written.writeTo(Changes[Id]);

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
  void gather(ArrayRef<WarpSite::Kind> Kinds) {
    std::set<std::string> CalledSomewhere;
    std::vector<std::set<std::string>> CalledIn(P.Parses.size());
    for (ParseId Id : P.parseIds())
      for (const WarpFunction &Next : P.index(Id).Facts.all<WarpFunction>()) {
        WarpFunction &Known = Functions.try_emplace(Next.Id, Next).first->second;
        Known.Declarations.insert(Next.Declarations.begin(), Next.Declarations.end());
        Known.CanTakeMask &= Next.CanTakeMask;
        Known.IsCalledUnseen |= Next.IsCalledUnseen;
        if (Known.Assumption.empty())
          Known.Assumption = Next.Assumption;
        if (Next.IsCalled)
          CalledIn[Id].insert(Next.Id), CalledSomewhere.insert(Next.Id);
      }
    std::map<std::tuple<Span, std::vector<Span>, std::string, std::set<std::string>>, WarpSite>
        Merged;
    for (ParseId Id : P.parseIds())
      for (const WarpSite &Next : P.index(Id).Facts.all<WarpSite>()) {
        bool IsCall = Next.What == WarpSite::Call;
        if ((!IsCall && !is_contained(Kinds, Next.What)) ||
            (Next.Where.valid() && !Plan.isOurs(Next.Where, Pass::Device)))
          continue;
        WarpSite &Known =
            Merged
                .try_emplace({Next.Where, Next.Macros, Next.Function,
                              Next.Where.valid() ? std::set<std::string>() : Next.Callees},
                             WarpSite{Next.What, Next.Where, Next.Macros, Next.Function})
                .first->second;
        Known.Callees.insert(Next.Callees.begin(), Next.Callees.end());
        // A unit that does not call a function knows nothing of its arguments.
        if (CalledIn[Id].contains(Next.Function) || !CalledSomewhere.contains(Next.Function) ||
            !isInHeader(Id, Next))
          append_range(Known.Guards, Next.Guards);
      }
    for (WarpSite &Next : make_second_range(Merged)) {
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

  bool isInHeader(ParseId Id, const WarpSite &Next) const {
    return Next.Guards.empty() || Next.Guards[0].Where.File != P.command(Id).File;
  }

  void findNeeds() {
    auto CallsNeedy = [&](const WarpSite &Next) {
      return any_of(Next.Callees, [&](const std::string &Id) { return Needy.contains(Id); });
    };
    for (size_t Known = -1; std::exchange(Known, Needy.size()) != Needy.size();)
      for (const WarpSite &Next : Sites)
        if (Next.What != WarpSite::Call || CallsNeedy(Next))
          Needy.insert(Next.Function);
    std::erase_if(Sites, [&](const WarpSite &Next) {
      return Next.What == WarpSite::Call && !CallsNeedy(Next);
    });
    bool Retrying = any_of(Sites, [&](const WarpSite &Next) {
      return Next.What != WarpSite::Call && Plan.wasWithdrawn(Next.Where);
    });
    for (const std::string &Id : Needy) {
      const WarpFunction &Function = Functions[Id];
      for (const Span &Use : Plan.ownSpellings(Function.Name, Pass::Device))
        if (callAt(P.file(Use.File), Use) || tokenAfter(P.file(Use.File), Use).is(clang::tok::less))
          Plan.needParsedAsCuda(Use);
      bool IsSpelled = all_of(Function.Declarations, [&](const auto &Declared) {
        return Declared.first.valid() && callAt(P.file(Declared.first.File), Declared.first) &&
               !Function.Declarations.contains({Declared.first, !Declared.second});
      });
      if (!Function.CanTakeMask || !IsSpelled || Retrying)
        Closed.insert(Id);
      if (Function.IsCalledUnseen)
        Closed.insert(Id), Partial.insert(Id);
    }
    for (size_t Known = -1;
         std::exchange(Known, Partial.size() + Closed.size()) != Partial.size() + Closed.size();)
      for (const WarpSite &Next : Sites)
        if (Next.What == WarpSite::Call && !isFull(Next)) {
          Partial.insert(Next.Callees.begin(), Next.Callees.end());
          if (!Next.Where.valid() || any_of(Next.Callees, [&](const std::string &Id) {
                return Closed.contains(Id) || !Needy.contains(Id);
              }))
            Closed.insert(Next.Callees.begin(), Next.Callees.end());
        }
  }

  /// The lanes of a function are those that its callers bring.
  void passOnAssumptions() {
    for (bool Changed = true; std::exchange(Changed, false);)
      for (const WarpSite &Call : Sites)
        for (const std::string &Callee : Call.Callees)
          if (Functions[Callee].Assumption.empty() &&
              !Functions[Call.Function].Assumption.empty()) {
            Functions[Callee].Assumption = Functions[Call.Function].Assumption;
            Changed = true;
          }
  }

  bool isFull(const WarpSite &Next) const {
    return Next.Guards.empty() && !Partial.contains(Next.Function);
  }
  bool passesMask(const WarpSite &Call) const {
    return !isFull(Call) && !Closed.contains(*Call.Callees.begin());
  }
  bool isKnown(const WarpSite &Next) const {
    return !(Partial.contains(Next.Function) && Closed.contains(Next.Function)) &&
           none_of(Next.Guards, [](const Guard &Branch) { return Branch.What == Guard::Unknown; });
  }

  void join(const std::string &Left, const std::string &Right) {
    Together.unionSets(Keys.insert(Left).first->getKey(), Keys.insert(Right).first->getKey());
  }

  /// Before: int sum(int v)    After: int sum(int v, unsigned lanes = 0xffffffff)
  const std::string &parameterOf(const std::string &Id) {
    auto [Entry, IsNew] = Parameters.try_emplace(Id);
    if (IsNew) {
      const WarpFunction &Function = Functions[Id];
      auto Defining = find_if(
          Sites, [&](const WarpSite &Next) { return Next.Function == Id && Next.Where.valid(); });
      std::string File =
          Defining == Sites.end()
              ? Function.Declarations.begin()->first.File
              : (Defining->Macros.empty() ? Defining->Where : Defining->Macros.back()).File;
      Entry->second = Branches.try_emplace(Id, P).first->second.freshName(File, "lanes");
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
    if (isFull(Next))
      return AllLanes.str();
    join(Key, Next.Function);
    std::string Lanes =
        Partial.contains(Next.Function) ? parameterOf(Next.Function) : AllLanes.str();
    for (const Guard &Branch : Next.Guards)
      Lanes = Branches.try_emplace(Next.Function, P).first->second.past(Branch, Lanes);
    return Lanes;
  }

  /// Whether each macro on the way out can take an argument, and all its uses are known.
  bool canPassThroughMacros(const Span &Where, ArrayRef<const WarpSite *> Readings,
                            size_t Depth) const {
    const MacroDefinition *Macro = P.file(Where.File).macroAround(Where.Begin);
    if (!Macro)
      return all_of(Readings, [&](const WarpSite *Next) { return Next->Macros.size() == Depth; });
    return all_of(P.spellingsOf(Macro->Name), [&](const Span &Use) {
      const SourceFile &File = P.file(Use.File);
      if (File.inDirective(Use.Begin))
        return tokenBefore(File, Use).Text != "define" ||
               File.text().substr(Use.End).starts_with("(");
      std::vector<const WarpSite *> Through = readingsThrough(Use, Readings, Depth);
      return !Through.empty() && callAt(File, Use) && canPassThroughMacros(Use, Through, Depth + 1);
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
    if (all_of(Readings, [&](const WarpSite *Next) { return isFull(*Next); }))
      return AllLanes.str();
    if (all_of(Readings, [&](const WarpSite *Next) { return isKnown(*Next); }) &&
        canPassThroughMacros(Where, Readings, 0))
      return passThroughMacros(Where, Readings, 0, Key);
    Changes[Key].Assumption =
        "the lanes that reach " + P.displayPlace(Where) +
        " get there together; no vote can tell which they are, so the mask is __activemask()";
    return ActiveLanes.str();
  }

  Planner &Plan;
  const Program &P;
  std::vector<WarpSite> Sites;
  std::map<std::string, WarpFunction> Functions;
  /// Functions that hold or reach a site; that only some lanes call; that cannot be told which.
  std::set<std::string> Needy, Partial, Closed;
  std::map<std::string, std::string> Parameters;
  std::map<std::string, Votes> Branches;
  /// By function or by site.
  std::map<std::string, Fix> Changes;
  StringSet<> Keys;
  EquivalenceClasses<StringRef> Together;
};

} // namespace

std::map<Span, Mask> planMasks(Planner &Plan, ArrayRef<WarpSite::Kind> Kinds) {
  return MaskPlanner(Plan, Kinds).run();
}

} // namespace cuda_migrate
