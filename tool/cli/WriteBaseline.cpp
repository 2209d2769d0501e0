#include "matchers/model/Failure.h"
#include "tool/cli/Commands.h"
#include "tool/engine/Survey.h"
#include "tool/project/Printable.h"
#include "tool/report/Summary.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// The path may be a source file's, given by mistake.
Expected<Baseline> baselineToReplace(const std::string &Path, StringRef Root) {
  uint64_t Size = 0;
  if (!sys::fs::exists(Path) || (!sys::fs::file_size(Path, Size) && Size == 0))
    return Baseline();
  Expected<Baseline> Old = Baseline::read(Path, Root);
  if (!Old)
    return failure("{0} is not overwritten, since {1}; delete it, or name another file", Path,
                   toString(Old.takeError()));
  return Old;
}

Error checkComplete(const Survey &Seen, const Scope &Wanted, Omissions &Skipped) {
  addFailedParses(Seen.P, Wanted, Skipped);
  for (const auto &[File, Cause] : Seen.Breakdowns)
    Skipped.Errors.insert(formatv("{0} was not checked: {1}; --exclude leaves it out",
                                  Seen.P.displayPath(File), Cause));
  Error Problems = Error::success();
  for (const std::string &Problem : Skipped.Errors)
    Problems = joinErrors(std::move(Problems), failure("{0}", Problem));
  if (Problems)
    return joinErrors(std::move(Problems), failure("the baseline was not written"));
  return Problems;
}

} // namespace

Expected<ExitStatus> writeBaseline(const Options &Given) {
  Scope Wanted;
  Baseline Known;
  Omissions Skipped;
  Survey Seen;
  std::unique_ptr<Session> Tools;
  if (Error Stuck = Scope::create(Given.Operands, Given.Excluded).moveInto(Wanted))
    return Stuck;
  if (Error Stuck = baselineToReplace(Given.NewBaseline, Wanted.Root).moveInto(Known))
    return Stuck;
  if (Error Stuck = loadTree(Wanted, Skipped).moveInto(Seen.P))
    return Stuck;
  if (Error Stuck = Session::open(Given, Wanted).moveInto(Tools))
    return Stuck;
  if (Error Stuck = survey(*Tools, Given, Wanted, Seen.P, /*CompileAll=*/true).moveInto(Seen))
    return Stuck;
  if (Error Stuck = checkComplete(Seen, Wanted, Skipped))
    return Stuck;

  // What this run has not looked at stays known.
  std::erase_if(Known.Entries, [&](const KnownFinding &Old) {
    bool IsOff = any_of(Given.RulesOff, [&](const Rule *Next) { return Next->Name == Old.Rule; });
    return !sys::fs::exists(Old.File) || (Wanted.covers(Old.File) && !IsOff);
  });
  size_t Kept = Known.Entries.size();
  for (const Finding &Found : Seen.Findings)
    Known.Entries.emplace_back(Seen.P, Found);
  if (Error Stuck = Known.write(Given.NewBaseline, Wanted.Root))
    return Stuck;

  Skipped.Notes.merge(Tools->notesOn(Seen.P));
  printNotes(errs(), Skipped.Notes, Given.Verbose);
  errs() << "wrote " << counted(Seen.Findings.size(), "finding") << " to "
         << printable(Seen.P.displayPath(Given.NewBaseline));
  if (Kept)
    errs() << ", and kept " << Kept << " of other files or rules";
  errs() << "\nto hide them, pass the file with --baseline, or set 'baseline' in "
         << ConfigurationName << '\n';
  return Clean;
}

} // namespace cuda_migrate
