#include "matchers/model/CompileError.h"
#include "matchers/project/Readers.h"
#include "matchers/source/ProjectStyle.h"
#include "tool/cli/Commands.h"
#include "tool/cli/LastReport.h"
#include "tool/cli/Prompt.h"
#include "tool/engine/Survey.h"
#include "tool/project/SavedText.h"
#include "tool/report/Diff.h"
#include "tool/report/Mailbox.h"
#include "tool/report/NextSteps.h"
#include "tool/report/Outcome.h"
#include "tool/report/Report.h"
#include "tool/report/Summary.h"
#include "tool/report/Text.h"
#include "tool/write/Journal.h"

#include "llvm/Support/BuryPointer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

Error write(const Settled &Done) {
  std::vector<FileChange> Files;
  const Program &P = Done.Result;
  for (const auto &[Path, Replaced] : Done.Made)
    Files.push_back({Path, P.OnDisk.at(Path),
                     cantFail(clang::tooling::applyAllReplacements(textOnDisk(P, Path),
                                                                   asSaved(P, Path, Replaced)))});
  return Files.empty() ? Error::success() : writeChanges(P.Root, Files);
}

void printDiff(raw_ostream &Out, Settled &Done) {
  const Program &P = Done.Result;
  // git apply takes no path that leaves its folder.
  bool Below =
      all_of(Done.Made, [&](const auto &File) { return isWithin(File.first, P.WorkingDir); });
  if (!Below)
    Done.Left.Notes.insert("apply the patch in " + P.displayPath(P.Root));
  printPatch(Out, P, Done.Made, Below ? P.WorkingDir : P.Root);
}

void printWritten(raw_ostream &Out, const Settled &Done) {
  const Program &P = Done.Result;
  std::vector<std::string> Edited, New;
  for (const std::string &Path : make_first_range(Done.Made))
    (P.OnDisk.at(Path) ? Edited : New).push_back(printable(P.displayPath(Path)));
  if (!Edited.empty())
    Out << "  wrote: " << firstFew(Edited) << '\n';
  if (!New.empty())
    Out << "  new:   " << firstFew(New) << '\n';
  printFixedAndLeft(Out, Done.Left.Findings, Done.Fixed);
}

/// One `check`, `diff` or `fix`.
class Migration {
public:
  Migration(const Options &Chosen, Scope Asked) : Given(Chosen), Wanted(std::move(Asked)) {}

  Error work() {
    std::unique_ptr<Session> Tools;
    if (Error Stuck = loadTree(Wanted, Skipped).moveInto(Done.Result))
      return Stuck;
    if (Error Stuck = Session::open(Given, Wanted).moveInto(Tools))
      return Stuck;
    if (!Given.Since.empty())
      if (Error Stuck = narrowToChanges(*Tools, Given, Wanted, Done.Result))
        return Stuck;
    Approvals Answers(askAbout, Given.UnsafeFixes);
    FixChoice Choice{.AllowUnsafe = Given.UnsafeFixes || Given.Interactive,
                     .Review = Given.Interactive ? &Answers : nullptr,
                     .OnlyToConfirm = !needsSettledText() && !Tools->parsesPlainly()};
    if (Error Stuck = settle(Tools->analyser(), Done.Result, Choice).moveInto(Done))
      return Stuck;
    Answers.close();
    if (Given.runs(CompileErrorRule))
      if (Error Stuck = Tools->judge(Given, Wanted, Done, isFix() ? &Choice : nullptr)
                            .moveInto(Seen.Compiled))
        return Stuck;
    if (Error Stuck = dropUnkeptFixes(Tools->analyser(), Done))
      return Stuck;
    noteOmissions();
    Done.Left.Notes.merge(Tools->notesOn(Done.Result));
    addMissingHeaders(Done.Result, Done.Left.Notes, Given.Verbose);
    measureCoverage();
    return isFix() ? write(Done) : Error::success();
  }

  Expected<ExitStatus> report() {
    if (Given.Verbose)
      printParses(Err, Done.Result);
    // Unlike other notes, these are never left out for lack of room.
    std::vector<std::string> Cautions;
    if (Given.Command != "check")
      Cautions = describeAssumptions(Done);
    if (Done.Left.InBaseline)
      Cautions.push_back("the baseline hides " + counted(Done.Left.InBaseline, "known finding"));
    if (!isFix() && wasInterrupted(Wanted))
      Cautions.emplace_back("a fix or an undo was interrupted, or still runs, so the files may not "
                            "fit together; 'cuda-migrate fix' puts that right");
    std::vector<std::string> States = describeVerdict(
        Done.Result, Seen, /*AfterFixes=*/!isFix() && !Done.Made.empty(), Given.Verbose);
    std::set<std::string> Notes = Done.Left.Notes;
    Notes.insert(Cautions.begin(), Cautions.end());
    for (StringRef Line : States)
      Notes.insert(Line.ltrim().str());
    if (Error Stuck = printResult(Notes, States))
      return Stuck;
    outs().flush();

    if (Given.Command == "check" && !Done.Made.empty())
      Done = {.Result = Done.Tried.P, .Left = {Done.Tried.Findings, Done.Left.Notes}};
    printNotes(Err, Done.Left.Notes, Given.Verbose);
    for (const std::string &Line : Cautions)
      Err << "note: " << printableMessage(Line) << '\n';
    if (Given.Statistics)
      printStatistics(Err, Done.Left.Findings, Done.Fixed);
    for (const std::string &Line : States)
      Err << printable(Line) << '\n';
    Err << describeFindings(Done, Seen, isFix()) << '\n';
    if (isFix() && !Done.Made.empty())
      printWritten(Err, Done);
    if (hasNextStep())
      printNextSteps(Err, Given, Done.Result, Done.Left.Findings);
    for (const std::string &Problem : Skipped.Errors)
      WithColor::error(Err, "cuda-migrate") << printableMessage(Problem) << '\n';
    if (!Skipped.Errors.empty())
      return Failed;
    bool IsClean = Given.Command == "diff" ? Done.Made.empty() : Done.Left.Findings.empty();
    return IsClean || Given.ExitZero ? Clean : Attention;
  }

  Recording Out{outs()}, Err{errs()};

private:
  bool isFix() const { return Given.Command == "fix"; }

  bool needsSettledText() const {
    return Given.Command != "check" || Given.runs(CompileErrorRule) || Given.Format == "html" ||
           Given.Format == "markdown";
  }

  bool hasNextStep() const {
    if (isFix())
      return !Done.Made.empty();
    // A clean check of a part of the project says nothing of its build.
    return Given.Command == "check" && (!Done.Left.Findings.empty() || Seen.Limits.empty());
  }

  void noteOmissions() {
    const Program &P = Done.Result;
    addFailedParses(P, Wanted, Skipped);
    std::map<std::string, std::string> Cut;
    if (Seen.Compiled)
      Cut = Seen.Compiled->Breakdowns;
    for (const std::string &File : Done.Left.PartlyParsed)
      Cut[File] = formatv("it is built with more than {0} sets of flags", MaxWaysForOneFile);
    for (const auto &[File, Cause] : Cut) {
      Skipped.Errors.insert(
          formatv("{0} was not checked: {1}; --exclude leaves it out", P.displayPath(File), Cause));
      if (Seen.Compiled && Seen.Compiled->Files[File].State == FileVerdict::Compiles)
        Seen.Compiled->Files[File] = {FileVerdict::NotChecked, Cause};
    }
    for (const std::string &File : Skipped.Configurations)
      if (File != Given.ConfigurationFile)
        Skipped.Notes.insert(P.displayPath(File) +
                             " was not used: a run reads the one above all its paths");
    std::set<StringRef> Folders;
    for (const std::string &File : make_first_range(Done.Made))
      if (P.Files.contains(File) && Folders.insert(sys::path::parent_path(File)).second)
        if (Error Unusable = projectStyleFor(File).takeError())
          Skipped.Notes.insert("a .clang-format was not used: " + toString(std::move(Unusable)));
    Done.Left.Notes.merge(Skipped.Notes);
  }

  void measureCoverage() {
    const Program &P = Done.Tried.P;
    bool LeavesFilesOut = false;
    for (const std::string &File :
         concat<const std::string>(make_first_range(P.Files), make_first_range(P.OtherFiles))) {
      Seen.Sources += (P.Files.contains(File) || isFortran(File)) && Wanted.covers(File);
      LeavesFilesOut |=
          !Wanted.covers(File) && (Wanted.mayEdit(File) || !Wanted.ExcludedGlobs.empty());
    }
    bool HasSilenced =
        any_of(Done.Left.Notes, [](StringRef Note) { return Note.starts_with("NOLINT"); });
    for (auto [Applies, Limit] :
         {std::pair(!Given.RulesOff.empty(), "some rules are off"),
          {!Given.Since.empty(), "only changed lines count, and what they cause"},
          {Done.Left.InBaseline > 0, "some are in the baseline"},
          {LeavesFilesOut, "other files were left out"},
          {HasSilenced, "some are silenced"},
          {!Skipped.Errors.empty(), "some files could not be checked"}})
      if (Applies)
        Seen.Limits.emplace_back(Limit);
  }

  /// `fix` reports what is left. The others change nothing, and report on the project as it is.
  Error printResult(const std::set<std::string> &Notes, ArrayRef<std::string> States) {
    if (Given.Command == "diff" && Given.Format == "text") {
      printDiff(Out, Done);
      return Error::success();
    }
    if (Given.Format == "mbox") {
      printMailbox(Out, Done, Given.ForRules.Versions.Target);
      return Error::success();
    }
    const Verdict *Compiled = Seen.Compiled ? &*Seen.Compiled : nullptr;
    if (isFix() || Done.Made.empty())
      return printReport(
          Out,
          {Done.Result, Done.Left.Findings, {}, Notes, Skipped.Errors, Compiled, States, Given});
    return printReport(Out, {Done.Tried.P, Done.Tried.Findings, Done.Made, Notes, Skipped.Errors,
                             Compiled, States, Given});
  }

  const Options &Given;
  Scope Wanted;
  Settled Done;
  Omissions Skipped;
  Coverage Seen;
};

} // namespace

Expected<ExitStatus> migrate(const Options &Given) {
  Expected<Scope> Wanted = Scope::create(Given.Operands, Given.Excluded);
  if (!Wanted)
    return Wanted.takeError();
  if (Error Stuck = Given.Command == "fix" ? beginFix(Wanted->Root) : Error::success())
    return Stuck;
  LastReport Last(Given, *Wanted);
  if (std::optional<ExitStatus> Status = Last.repeat())
    return *Status;
  // Freeing what was parsed of a large project would take a second.
  auto Owner = std::make_unique<Migration>(Given, *Wanted);
  Migration &Run = *Owner;
  BuryPointer(std::move(Owner));
  if (Error Stuck = Run.work())
    return Stuck;
  Expected<ExitStatus> Status = Run.report();
  if (Status)
    Last.keep(Run.Out, Run.Err, *Status);
  return Status;
}

} // namespace cuda_migrate
