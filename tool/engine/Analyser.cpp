#include "tool/engine/Analyser.h"

#include "matchers/model/Profile.h"
#include "matchers/source/Suppressions.h"
#include "tool/engine/Schedule.h"
#include "tool/project/Progress.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

bool readsSyntax(const Rule &Planning) {
  return Planning.Match || Planning.Collect || !Planning.Watched.empty();
}

bool isOnChangedLine(const Program &P, const Span &Where) {
  auto Lines = P.ChangedLines->find(Where.File);
  return Lines != P.ChangedLines->end() && any_of(Lines->second, [&](const Span &Changed) {
           return Changed.Begin <= Where.End && Where.Begin < Changed.End;
         });
}

/// Returns the fixes of the silenced findings, each with the place of one.
std::map<const Fix *, Span> dropSilenced(const Program &P, const Scope &Wanted, Analysis &Result) {
  std::map<std::string, Suppressions> ByFile;
  std::map<const Fix *, Span> Silenced;
  bool AnyInScope = false;
  std::erase_if(Result.Findings, [&](const Finding &Found) {
    const SourceFile &File = P.file(Found.Where.File);
    if (!ByFile.try_emplace(File.path(), File)
             .first->second.silences(File.lineOf(Found.Where.Begin), Found.Rule))
      return false;
    Silenced.try_emplace(Found.Remedy.get(), Found.Where);
    AnyInScope |= Wanted.covers(File.path());
    return true;
  });
  if (AnyInScope)
    Result.Notes.insert("NOLINT comments silence some findings");
  return Silenced;
}

/// Why a fix may not be applied, if it may not.
std::string obstacleTo(const Program &P, const Scope &Wanted, const Fix &Remedy,
                       const std::map<const Fix *, Span> &Silenced) {
  if (auto Found = Silenced.find(&Remedy); Found != Silenced.end())
    return "the fix would also change " + P.displayPlace(Found->second) + ", which has a NOLINT";
  for (const std::string &File : Remedy.files()) {
    if (!Wanted.mayEdit(File) || P.Converted.contains(File))
      return "the fix would change " + P.displayPath(File) + ", which is " +
             (P.Converted.contains(File) ? "UTF-16"
              : Wanted.isExcluded(File)  ? "excluded"
                                         : "ignored by Git, generated, or in another repository");
    if (Wanted.OneUnit && !Wanted.OneUnit->contains(File))
      return "the fix would change " + P.displayPath(File) +
             ", outside this translation unit; run 'cuda-migrate fix'";
  }
  return "";
}

} // namespace

void Analyser::keepWanted(const Program &P, Analysis &Result) const {
  std::map<const Fix *, Span> Silenced = dropSilenced(P, Wanted, Result);
  std::erase_if(Result.Findings,
                [&](const Finding &Found) { return !Wanted.covers(Found.Where.File); });
  Result.InBaseline = Known.dropKnown(P, Result.Findings);
  auto IsChanged = [&](const Finding &Found) { return isOnChangedLine(P, Found.Where); };
  if (P.ChangedLines && BeforeChange)
    BeforeChange->dropKnown(P, Result.Findings, IsChanged);
  else if (P.ChangedLines)
    std::erase_if(Result.Findings, std::not_fn(IsChanged));
  for (Finding &Found : Result.Findings)
    if (std::string Obstacle = Found.Remedy ? obstacleTo(P, Wanted, *Found.Remedy, Silenced) : "";
        !Obstacle.empty())
      Found.leave(Obstacle);
}

Expected<Analysis> Analyser::analyse(Program &P, const std::function<bool()> &IsStale) {
  TimedStep Timing("schedule");
  P.SystemDirs = Settings.SystemDirs;
  P.Replacements = Options.Replacements;
  Schedule Parses(P, Settings);
  Parses.addCovered(
      Wanted, any_of(Frontend.rules(), [](const Rule *Next) { return Next->ReadsHostUnits; }));
  for (;;) {
    if (Error Stuck = Frontend.complete(P, IsStale))
      return Stuck;
    if (IsStale && IsStale())
      return Analysis();
    Progress Shown("planning the fixes");
    Shown.show(0, "");
    Planner Plan(P, Options);
    Plan.run(Frontend.rules(), readsSyntax);
    if (Parses.grant(Plan.requests(), Plan.findings()))
      continue;
    // The others seldom ask for a parse, and would else evaluate the builds in each turn.
    Plan.run(Frontend.rules(), std::not_fn(readsSyntax));
    if (Parses.grant(Plan.requests(), Plan.findings()))
      continue;
    Analysis Result{Plan.takeFindings()};
    Result.Unfiltered = Result.Findings;
    keepWanted(P, Result);
    for (const auto &[File, Note] : Plan.notes())
      if (Wanted.covers(File))
        Result.Notes.insert(Note);
    if (const std::set<std::string> &Unbuilt = Parses.unbuilt(); !Unbuilt.empty())
      Result.Notes.insert(formatv("sources of submodules that the build does not compile, such as "
                                  "{0}, were not checked; name one to check it",
                                  P.displayPath(*Unbuilt.begin())));
    for (const PlannedUnit &Unit : Parses.units())
      if (Unit.HasUnparsedWays && Wanted.covers(Unit.Command.File))
        Result.PartlyParsed.insert(Unit.Command.File);
    return Result;
  }
}

} // namespace cuda_migrate
