#include "tool/engine/Survey.h"

#include "matchers/model/CompileError.h"
#include "matchers/project/IncludeGuards.h"
#include "matchers/project/Readers.h"
#include "tool/engine/Utf8.h"
#include "tool/project/Git.h"
#include "tool/project/SavedText.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

Program programBefore(const Program &P, const Difference &Changed, const Scope &Wanted) {
  Program Old = P;
  // A generated header was there before, though Git never had it.
  for (const std::string &Path : Changed.Added)
    if (Wanted.mayEdit(Path)) {
      Old.Files.erase(Path);
      Old.OtherFiles.erase(Path);
      Old.OnDisk.erase(Path);
    }
  for (const auto &[Path, Bytes] : Changed.OldTexts) {
    bool IsCode = P.has(Path) ? P.Files.contains(Path) : !isBuildOrFortran(Path);
    // The parser takes the text of the files listed here from memory.
    Old.OnDisk.try_emplace(Path, P.has(Path) ? std::optional(Bytes) : std::nullopt);
    FileMap &Files = IsCode ? Old.Files : Old.OtherFiles;
    Files[Path] = withLineFeeds(Old, Path, decodeUtf16(Bytes).value_or(Bytes));
  }
  Old.Builds = readBuilds(Old);
  tellGuardsFromSwitches(Old);
  return Old;
}

} // namespace

Expected<Survey> survey(Session &Tools, const Options &Given, const Scope &Wanted, Program P,
                        bool CompileAll) {
  Settled Seen{std::move(P)};
  if (Error Stuck = Tools.analyser().analyse(Seen.Result).moveInto(Seen.Left))
    return Stuck;
  FixChoice Choice;
  Verdict Compiled;
  if (Given.runs(CompileErrorRule))
    if (Error Stuck =
            Tools.judge(Given, Wanted, Seen, CompileAll ? &Choice : nullptr).moveInto(Compiled))
      return Stuck;
  return Survey{std::move(Seen.Result), std::move(Seen.Left.Findings), Compiled.Breakdowns};
}

Error narrowToChanges(Session &Tools, const Options &Given, Scope &Wanted, Program &P) {
  Expected<Difference> Changed = changedSince(P, Given.Since);
  if (!Changed)
    return Changed.takeError();
  Program Old = programBefore(P, *Changed, Wanted);
  P.ChangedLines = std::move(Changed->Lines);
  if (Old.Files == P.Files && Old.OtherFiles == P.OtherFiles)
    return Error::success();

  SaveAndRestore Paths(Wanted.Paths);
  for (const auto &[From, To] : Changed->Renamed)
    if (Wanted.covers(To) && !Wanted.covers(From))
      Wanted.Paths.push_back(From);
  Expected<Survey> Before = survey(Tools, Given, Wanted, std::move(Old), Given.Command == "fix");
  if (!Before)
    return Before.takeError();
  Baseline Earlier;
  for (const Finding &Found : Before->Findings) {
    KnownFinding &Known = Earlier.Entries.emplace_back(Before->P, Found);
    if (auto Moved = Changed->Renamed.find(Found.Where.File); Moved != Changed->Renamed.end())
      Known.File = asUtf8(Moved->second);
  }
  Tools.analyser().BeforeChange = std::move(Earlier);
  return Error::success();
}

} // namespace cuda_migrate
