#include "tool/tidy/UnitFindings.h"

#include "tool/engine/Session.h"

#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using clang::tooling::Replacement;

namespace cuda_migrate {
namespace {

Expected<Options> optionsOf(const TidyUnit &Unit) {
  std::vector<std::string> Arguments;
  if (!Unit.SignatureLimit.empty())
    Arguments = {"--signature-limit", Unit.SignatureLimit};
  Arguments.emplace_back("--");
  append_range(Arguments, Unit.CompilerFlags);
  Expected<Options> Given = optionsFor(Unit.File, Arguments);
  if (!Given)
    return Given;
  std::vector<const Rule *> Rules;
  for (const Rule &Next : allRules())
    if (auto On = Unit.Rules.find(Next.Name.str());
        On != Unit.Rules.end() && (On->second || (is_contained(Given->Rules, &Next) &&
                                                  !Given->ForRules.HintsOnly.contains(Next.Name))))
      Rules.push_back(&Next);
  Given->Rules = Rules;
  Given->ForRules.HintsOnly.clear();
  return Given;
}

bool takesPart(const Fix &Remedy, const Replacement &Change) {
  Span Changed{Change.getFilePath().str(), Change.getOffset(),
               Change.getOffset() + Change.getLength()};
  auto IsInside = [&](const auto &Part) { return Changed.contains(Part.Where); };
  return any_of(Remedy.Edits, IsInside) || any_of(Remedy.Helpers, IsInside);
}

/// clang-tidy drops fixes that overlap, so findings that share an edit have all theirs on the
/// first.
void shareOut(const Settled &Done, MutableArrayRef<TidyFinding> Shown) {
  ArrayRef<Finding> Findings = Done.Tried.Findings;
  auto IsApplied = [](const Finding &Found) { return Found.Remedy && Found.Remedy->safe(); };
  IntEqClasses Groups(Findings.size());
  std::vector<std::pair<Replacement, unsigned>> Owned;
  bool AnyUnclaimed = false;
  for (const auto &Replaced : make_second_range(Done.Made))
    for (const Replacement &Change : Replaced) {
      std::optional<unsigned> Owner;
      for (auto [Index, Found] : enumerate(Findings))
        if (IsApplied(Found) && takesPart(*Found.Remedy, Change))
          Owner = Groups.join(Owner.value_or(Index), Index);
      AnyUnclaimed |= !Owner;
      Owned.emplace_back(Change, Owner.value_or(find_if(Findings, IsApplied) - Findings.begin()));
    }
  // An edit of a later round may depend on any of the first.
  for (auto [Index, Found] : enumerate(Findings))
    if (AnyUnclaimed && IsApplied(Found))
      Groups.join(Owned[0].second, Index);
  for (const auto &[Change, Owner] : Owned)
    Shown[Groups.findLeader(Owner)].FixIts.push_back(Change);
  for (auto [Index, Next] : enumerate(Shown))
    if (unsigned Leader = Groups.findLeader(Index); Leader != Index)
      Next.Message +=
          "; its fix is part of the one at " + Done.Tried.P.displayPlace(Shown[Leader].Where);
}

} // namespace

Expected<std::vector<TidyFinding>> findInUnit(const TidyUnit &Unit) {
  Options Given;
  Scope Wanted;
  std::unique_ptr<Session> Tools;
  if (Error Wrong = optionsOf(Unit).moveInto(Given))
    return Wrong;
  if (Error Wrong = Scope::create({Unit.File}, Given.Excluded).moveInto(Wanted))
    return Wrong;
  // The driver's own folders are among these, and the analysis has its own.
  for (const std::string &Dir : Unit.SystemDirs)
    if (std::string Path = pathFrom(Wanted.WorkingDir, Dir);
        isWithin(Path, Wanted.Root) && !Path.ends_with("/no-toolkit"))
      Given.Extra.IncludeDirs.push_back(Path);
  Omissions Skipped;
  Program Start = readTree(Wanted, Skipped);
  if (Error Stuck = Session::open(Given, Wanted).moveInto(Tools))
    return Stuck;
  Wanted.Paths = Unit.Reported;
  Wanted.OneUnit = Unit.Read;
  Expected<Settled> Done = settle(Tools->analyser(), std::move(Start), {});
  if (!Done)
    return Done.takeError();
  addFailedParses(Done->Result, Wanted, Skipped);
  if (!Skipped.Errors.empty())
    return createStringError(join(Skipped.Errors, "; "));

  std::vector<TidyFinding> Shown;
  for (const Finding &Found : Done->Tried.Findings) {
    std::string Advice = Found.Remedy ? "" : "; no fix: " + Found.Reason;
    if (Found.Remedy && !Found.Remedy->safe())
      Advice =
          "; 'cuda-migrate fix --unsafe-fixes' fixes it, assuming that " + Found.Remedy->Assumption;
    Shown.push_back({Found.Rule, Found.Where, Found.Message + Advice});
  }
  shareOut(*Done, Shown);
  return Shown;
}

} // namespace cuda_migrate
