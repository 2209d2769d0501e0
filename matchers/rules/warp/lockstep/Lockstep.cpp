#include "matchers/rules/warp/lockstep/Lockstep.h"

#include "matchers/rules/warp/lockstep/DevicePass.h"
#include "matchers/rules/warp/lockstep/Exchanges.h"
#include "matchers/source/Suppressions.h"

using namespace llvm;

namespace cuda_migrate::lockstep {
namespace {

constexpr Release SyncwarpAdded = 9000;

class LockstepPlanner {
public:
  explicit LockstepPlanner(Planner &Planning) : Plan(Planning), P(Planning.program()) {}

  void run() {
    gather();
    if (!Found.empty() && Plan.options().Versions.first() >= SyncwarpAdded)
      Masks = masks();
    for (const LockstepCode &Code : make_second_range(Found))
      report(Code);
  }

  void gather() {
    for (const Span &Use : Plan.ownSpellings("__shared__", Pass::Device))
      askFor(Use);
    gatherRuns();
    gatherCode();
  }

  std::map<Span, Mask> masks() {
    std::map<Span, Mask> Planned = planForBarriers();
    while (dropUnfixableCode(Planned))
      Planned = planForBarriers();
    return Planned;
  }

private:
  std::map<Span, Mask> planForBarriers() {
    Variables.clear();
    ScopedNames.clear();
    auto IsWanted = [&](const WarpSite &Next) {
      return Next.What == WarpSite::Barrier ? Barriers.contains(Next.Where) : Plan.isOn(CallRule);
    };
    return planMasks(Plan, IsWanted, [&](const Span &Site, StringRef Lanes, Votes &Around) {
      write(Barriers.at(Site), Lanes, Around);
    });
  }

  /// The votes, parameters and other barriers of a function that is left would join its callers'
  /// fixes, and serve nothing.
  bool dropUnfixableCode(const std::map<Span, Mask> &Planned) {
    auto LacksMask = [&](const Barrier &Next) {
      auto Lanes = Planned.find(Next.Site);
      return Barriers.contains(Next.Site) &&
             (Lanes == Planned.end() || Lanes->second.Text == ActiveLanes);
    };
    std::set<Span> Wanted;
    for (const LockstepCode &Code : make_second_range(Found)) {
      if (auto First = find_if(Code.Barriers, LacksMask); First != Code.Barriers.end())
        WithoutMask.try_emplace(&Code, First->Site);
      if (!WithoutMask.contains(&Code))
        for (const Barrier &Next : Code.Barriers)
          Wanted.insert(Next.Site);
    }
    return std::erase_if(Barriers, [&](const auto &Next) { return !Wanted.contains(Next.first); });
  }

  void askFor(const Span &Use) {
    const SourceFile &File = P.file(Use.File);
    if (Assumptions Needed; Plan.isOurs(Use, Pass::Device) &&
                            File.assumeReached(Use.Begin, Needed) && !Needed.empty() &&
                            !forcesConstant(Needed))
      Plan.needParsedAsCuda(Use);
  }

  void gatherRuns() {
    for (const Parse &Done : P.Parses)
      for (KernelRuns &Next : Done.Index->Facts.all<KernelRuns>()) {
        Runs.Entered.merge(Next.Entered);
        Runs.GivenShared.merge(Next.GivenShared);
        for (const Span &Use : Next.Skipped)
          askFor(Use);
        for (const Span &Name : Next.Unfinished)
          Plan.note(Name.File,
                    formatv("{0}: '{1}' is too long to be checked for warp-synchronous code",
                            P.displayPlace(Name), P.text(Name)));
      }
  }

  bool counts(const LockstepCode &Code) const {
    if (Code.CalledBy == LockstepCode::OtherUnit)
      return Runs.GivenShared.contains(Code.Root);
    return Code.CalledBy == LockstepCode::Launch || !Runs.Entered.contains(Code.Root);
  }

  void gatherCode() {
    for (ParseId Id : P.parseIds())
      for (const LockstepCode &Code : P.index(Id).Facts.all<LockstepCode>()) {
        if (!Code.Where.valid() || !counts(Code) || !Plan.isOurs(Code.Where, Pass::Device) ||
            hasDeviceTwin(Plan, Id))
          continue;
        LockstepCode &Known =
            Found.try_emplace({Code.Function, Code.Function.empty() ? Code.Where : Span()}, Code)
                .first->second;
        if (Code.IsRead == Known.IsRead)
          Known.Where = std::min(Known.Where, Code.Where);
        append_range(Known.Barriers, Code.Barriers);
      }
    for (const LockstepCode &Code : make_second_range(Found))
      if (const SourceFile &File = P.file(Code.Where.File);
          !Suppressions(File).silences(File.lineOf(Code.Where.Begin), BarrierRule))
        for (const Barrier &Next : Code.Barriers)
          Barriers.try_emplace(Next.Site, Next);
    // Splits share a variable only if their types agree in every instance.
    std::map<Span, std::string> Types;
    for (const Parse &Done : P.Parses)
      for (const Barrier &Reading : Done.Index->Facts.all<Barrier>())
        Types[Reading.Site] += Reading.Type + ";";
    for (auto &[Site, Next] : Barriers)
      if (!Next.Type.empty())
        Next.Type =
            is_contained(split(StringRef(Types[Site]).drop_back(), ';'), "") ? "" : Types[Site];
  }

  /// Before: s[t] += s[t + 1];    After: auto exchanged = s[t + 1]; __syncwarp(); s[t] +=
  /// exchanged;
  void writeSplit(const Barrier &Next, const std::string &Call, Votes &Around) {
    StatementEdits &Edits = Around.edits();
    Span Opening{Next.Statement.File, Next.Statement.Begin, Next.Value.Begin};
    std::string Name, Declaration;
    if (Next.Holder.valid()) {
      Name = P.text(Next.Holder);
    } else if (Next.Type.empty()) {
      Name =
          Next.NeedsBraces ? scopedName(Next, Around) : Around.freshName(Opening.File, "exchanged");
      Declaration = "const auto " + Name + " = ";
    } else {
      std::string &Shared =
          Variables[{Next.Block, Next.Type, P.file(Opening.File).conditionsAt(Opening.Begin)}];
      Declaration = Shared.empty() ? "auto " : "";
      Name = Shared = Shared.empty() ? Around.freshName(Opening.File, "exchanged") : Shared;
      Declaration += Name + " = ";
    }
    std::string Break = Edits.separatorIn(Next.Statement);
    Edits.replace(Opening, Declaration);
    Edits.surround(Next.Value, "", ";" + Break + Call + Break + P.text(Opening).str() + Name);
  }

  /// One name serves all the splits that have braces of their own.
  const std::string &scopedName(const Barrier &Next, Votes &Around) {
    std::string &Name = ScopedNames[&Around];
    return Name.empty() ? Name = Around.freshName(Next.Site.File, "exchanged") : Name;
  }

  void write(const Barrier &Next, StringRef Lanes, Votes &Around) {
    std::string Call = "__syncwarp(" + (Lanes == AllLanes ? "" : Lanes.str()) + ");";
    if (Next.NeedsBraces)
      Around.edits().enclose(Next.Statement);
    switch (Next.What) {
    case Barrier::After:
      return Around.edits().after(Next.Statement, Call);
    case Barrier::Before:
      return Around.edits().before(Next.Statement, Call);
    case Barrier::AfterCondition:
      return Around.afterCondition(Next.Test, Call);
    case Barrier::Split:
      return writeSplit(Next, Call, Around);
    }
  }

  void report(const LockstepCode &Code) {
    const char *Message = "another thread of the warp writes this element with no barrier in "
                          "between, and since Volta a warp need not run in lockstep";
    const char *Advice = "put __syncwarp() between each write and another thread's next read, and "
                         "between each read and its next write";
    if (Plan.options().Versions.first() < SyncwarpAdded)
      return Plan.leave(Code.Where, Message,
                        formatv("__syncwarp() needs CUDA 9; raise --oldest, or {0}", Advice));
    if (Code.Barriers.empty())
      return Plan.leave(Code.Where, Message, Advice);
    auto LeaveFor = [&](const Span &Site) {
      Plan.leave(Code.Where, Message,
                 formatv("cannot tell which threads of the warp reach {0}; {1}",
                         P.displayPlace(Site), Advice));
    };
    if (WithoutMask.contains(&Code))
      return LeaveFor(WithoutMask.at(&Code));
    // Functions that share a macro or a caller's votes are fixed together.
    SetVector<const Fix *> Parts;
    for (const Barrier &Next : Code.Barriers) {
      auto Lanes = Masks.find(Next.Site);
      if (Lanes == Masks.end())
        return LeaveFor(Next.Site);
      Parts.insert(Lanes->second.Change.get());
    }
    if (Parts.size() == 1)
      return Plan.report(Code.Where, Message, Masks.at(Code.Barriers[0].Site).Change);
    Fix Whole;
    for (const Fix *Part : Parts) {
      Whole.absorb(*Part);
      if (!Part->safe())
        Whole.Assumption = Part->Assumption;
    }
    Plan.report(Code.Where, Message, std::move(Whole));
  }

  Planner &Plan;
  const Program &P;
  KernelRuns Runs;
  /// By the function that gets the barriers, or where there are none by the place.
  std::map<std::pair<std::string, Span>, LockstepCode> Found;
  std::map<Span, Barrier> Barriers;
  std::map<Span, Mask> Masks;
  /// For code that is left, the first barrier whose lanes no vote can tell.
  std::map<const LockstepCode *, Span> WithoutMask;
  std::map<std::tuple<Span, std::string, std::vector<std::string>>, std::string> Variables;
  std::map<const Votes *, std::string> ScopedNames;
};

const RuleRegistration LockstepRule({
    .Name = BarrierRule,
    .Summary = "threads of a warp exchange values through memory without __syncwarp()",
    .Harm = Severity::WrongResult,
    .Needed = from<SyncwarpAdded>,
    .FaultCompiles = true,
    .Collect = collectWarpCode,
    .Plan = [](Planner &Plan) { LockstepPlanner(Plan).run(); },
});

} // namespace

std::map<Span, Mask> planAllMasks(Planner &Plan) {
  LockstepPlanner Both(Plan);
  if (Plan.isOn(BarrierRule))
    Both.gather();
  return Both.masks();
}

} // namespace cuda_migrate::lockstep
