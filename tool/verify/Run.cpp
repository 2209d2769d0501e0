#include "tool/verify/Run.h"

#include "matchers/model/Failure.h"
#include "tool/explain/Log.h"
#include "tool/project/Tree.h"
#include "tool/report/Text.h"
#include "tool/verify/Outputs.h"
#include "tool/verify/Races.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

constexpr unsigned SecondsForDriver = 60;
constexpr size_t MaxErrorsShown = 10, MaxLinesOfOneError = 8;

Expected<bool> hasGpu(BuildSite &Site) {
  Expected<Ending> List =
      Site.runFreely({Site.Files.scratch(), {"nvidia-smi", "-L"}, true, SecondsForDriver});
  if (!List)
    return List.takeError();
  return any_of(split(List->Output, '\n'), [](StringRef Line) { return Line.starts_with("GPU "); });
}

/// A program's first CUDA call has a setuid helper load this module, which cannot work where the
/// project is read-only.
Error loadDriver(BuildSite &Site) {
  if (sys::fs::exists("/dev/nvidia-uvm"))
    return Error::success();
  return Site
      .runFreely({Site.Files.scratch(), {"nvidia-modprobe", "-u", "-c=0"}, false, SecondsForDriver})
      .takeError();
}

Expected<std::string> findSanitizer() {
  constexpr StringRef Name = "compute-sanitizer";
  if (ErrorOr<std::string> OnPath = sys::findProgramByName(Name))
    return *OnPath;
  SmallString<128> Nvcc;
  if (ErrorOr<std::string> Link = sys::findProgramByName("nvcc");
      Link && !sys::fs::real_path(*Link, Nvcc))
    if (ErrorOr<std::string> Beside = sys::findProgramByName(Name, sys::path::parent_path(Nvcc)))
      return *Beside;
  return failure("the program was not run: compute-sanitizer, which finds the errors that it "
                 "ignores, is not on PATH; install it with the CUDA Toolkit");
}

void printErrors(const Copy &Work, ArrayRef<std::string> Errors) {
  for (const std::string &Record : Errors.take_front(MaxErrorsShown)) {
    std::string Text = Work.translate(Record);
    SmallVector<StringRef> Lines;
    StringRef(Text).rtrim().split(Lines, '\n');
    printLines(outs(), join(ArrayRef(Lines).take_front(MaxLinesOfOneError), "\n"));
    printCause(outs(), Lines[0]);
  }
  if (Errors.size() > MaxErrorsShown)
    outs() << "and " << Errors.size() - MaxErrorsShown << " other errors; --verbose prints all\n";
}

/// The runs of the user's command, one for each tool of the sanitizer.
class SanitizedRuns {
public:
  SanitizedRuns(const Options &Chosen, BuildSite &Place, std::string Program, StringRef Folder)
      : Given(Chosen), Site(Place), Work(Place.Files), Sanitizer(std::move(Program)),
        Dir(Work.of(Folder)) {}

  /// What the old code prints. Its errors are no fault, but make a difference less telling.
  Expected<std::string> oldOutput() {
    errs() << "running the old code: " << printable(Given.Verify.Run) << '\n';
    if (Error Stuck = run(SanitizerTool::Memcheck))
      return Stuck;
    if (Given.Verbose || !Result.Failure.empty())
      printLines(errs(), Work.translate(Result.Errors + (Given.Verbose ? Log : "")));
    if (!Report.Refusal.empty())
      return failure("the old code was not run; compute-sanitizer says: {0}", Report.Refusal);
    if (StringRef(Log).contains("NoKernelImageForDevice") ||
        StringRef(Log).contains("NO_BINARY_FOR_GPU"))
      return failure("the old build made no code that this GPU can run; give --old-build a command "
                     "that keeps PTX, as nvcc's -arch does");
    if (!Report.Errors.empty())
      errs() << "note: the old code had CUDA errors, so its output may be wrong: "
             << printable(StringRef(Work.translate(Report.Errors[0])).split('\n').first) << '\n';
    if (!Result.Failure.empty() || Report.Crashed)
      return failure("nothing was compared: the old code {0}{1}",
                     Report.Crashed ? "crashed" : Result.Failure,
                     Result.TimedOut ? " (see --timeout)" : "");
    if (StringRef(Result.Output).trim().empty())
      return failure(
          "nothing was compared: the old code printed nothing on stdout; let --run print "
          "the results, as in './demo && cat results.txt'");
    return Work.translate(Result.Output);
  }

  Error checkErrors(const std::optional<std::string> &ExpectedOutput,
                    const std::optional<std::string> &OldOutput) {
    errs() << "running under compute-sanitizer: " << printable(Given.Verify.Run) << '\n';
    if (Error Stuck = run(SanitizerTool::Memcheck))
      return Stuck;
    if (!ExpectedOutput && !OldOutput)
      printLines(outs(), Result.Output);
    outs().flush();
    printLines(errs(), Work.translate(Result.Errors + (Given.Verbose ? Log : "")));
    if (Error Unchecked = judge("the run was not checked", "it "))
      return Unchecked;
    std::optional<double> Tolerance = Given.Verify.Tolerance;
    if (auto Found = ExpectedOutput ? firstDifference(*ExpectedOutput, Result.Output, Tolerance)
                                    : std::nullopt) {
      outs() << formatv("{0}:{1}: the output differs\n  expected: {2}\n  printed:  {3}\n",
                        printable(Given.Verify.Expect), Found->Line, Found->Wanted, Found->Printed);
      Faults.emplace_back("its output is not what was expected");
    }
    // The two copies have different paths.
    if (auto Found = OldOutput
                         ? firstDifference(*OldOutput, Work.translate(Result.Output), Tolerance)
                         : std::nullopt) {
      outs() << formatv("line {0} of the output differs\n  old: {1}\n  new: {2}\n", Found->Line,
                        Found->Wanted, Found->Printed);
      Faults.emplace_back("its output differs from that of the old code");
    }
    outs().flush();
    return Error::success();
  }

  Error checkHazards(SanitizerTool Tool) {
    bool IsRacecheck = Tool == SanitizerTool::Racecheck;
    errs() << "looking for " << (IsRacecheck ? "races" : "bad barriers") << " with " << nameOf(Tool)
           << '\n';
    if (Error Stuck = run(Tool))
      return Stuck;
    if (Given.Verbose)
      printLines(errs(), Work.translate(Result.Errors + Log));
    return judge(IsRacecheck ? "the run was not checked for races"
                             : "the run was not checked for bad barriers",
                 "under " + nameOf(Tool).str() + " it ");
  }

  /// A command that hangs, or never reaches the GPU, would do so again.
  bool isWorthRepeating() const { return !Result.TimedOut && !Report.SawNoCuda; }

  std::vector<std::string> Faults;

private:
  Error run(SanitizerTool Tool) {
    std::string LogFile = formatv("{0}/{1}.log", Work.scratch(), nameOf(Tool));
    if (Error Stuck = Site.run({Dir, underSanitizer(Sanitizer, Tool, LogFile, Given.Verify.Run),
                                /*SplitsOutput=*/true, Given.Verify.Timeout})
                          .moveInto(Result))
      return Stuck;
    Log = expectedToOptional(readBytes(LogFile)).value_or("");
    Report = readSanitizerLog(Log);
    return Error::success();
  }

  /// `Unchecked` starts an error, and `It` a fault.
  Error judge(StringRef Unchecked, const std::string &It) {
    if (!Report.Refusal.empty())
      return failure("{0}; compute-sanitizer says: {1}", Unchecked, Report.Refusal);
    if (Log.empty() && !Result.TimedOut)
      return failure("{0}: compute-sanitizer wrote no log{1}", Unchecked,
                     Result.Failure.empty() ? "" : ", and " + Result.Failure);
    size_t Earlier = Faults.size();
    printErrors(Work, Report.Errors);
    printHazards(Work, Report);
    outs().flush();
    if (!Report.Errors.empty())
      Faults.push_back(It + "had CUDA errors");
    if (!Report.Races.empty())
      Faults.emplace_back("it has races");
    if (!Report.Barriers.empty())
      Faults.emplace_back("it has bad barriers");
    if (!Result.Failure.empty() && !(Report.SawNoCuda && Result.Errors.empty()))
      Faults.push_back(It + Result.Failure + (Result.TimedOut ? " (see --timeout)" : ""));
    if (Report.Crashed)
      Faults.push_back(It + "crashed under the sanitizer");
    if (Report.SawNoCuda)
      Faults.push_back(It + "made no CUDA call");
    if (Faults.size() == Earlier && !Report.Finished)
      return failure("{0}: compute-sanitizer's log ends before its summary", Unchecked);
    return Error::success();
  }

  const Options &Given;
  BuildSite &Site;
  const Copy &Work;
  std::string Sanitizer, Dir;
  /// Of the last run.
  Ending Result;
  std::string Log;
  SanitizerReport Report;
};

} // namespace

Expected<ExitStatus> runOnGpu(const Options &Given, BuildSite &New, BuildSite *Old,
                              const std::string &Dir,
                              const std::optional<std::string> &ExpectedOutput) {
  Expected<bool> HasGpu = hasGpu(New);
  if (!HasGpu)
    return HasGpu.takeError();
  if (!*HasGpu) {
    errs() << "the run was skipped" << (Given.Verify.Races ? ", and races were not checked" : "")
           << (Old ? ", and nothing was compared" : "") << ": nvidia-smi lists no GPU\n";
    return Clean;
  }
  Expected<std::string> Sanitizer = findSanitizer();
  if (!Sanitizer)
    return Sanitizer.takeError();
  if (Error Stuck = loadDriver(New))
    return Stuck;
  std::optional<std::string> OldOutput;
  if (Old)
    if (Error Stuck = SanitizedRuns(Given, *Old, *Sanitizer, Dir).oldOutput().moveInto(OldOutput))
      return Stuck;
  SanitizedRuns Runs(Given, New, *Sanitizer, Dir);
  if (Error Unchecked = Runs.checkErrors(ExpectedOutput, OldOutput))
    return Unchecked;
  for (SanitizerTool Tool : {SanitizerTool::Racecheck, SanitizerTool::Synccheck})
    if (Given.Verify.Races && Runs.isWorthRepeating())
      if (Error Unchecked = Runs.checkHazards(Tool))
        return Unchecked;
  if (!Runs.Faults.empty()) {
    errs() << "the run failed: " << join(Runs.Faults, "; ") << '\n';
    return Attention;
  }
  errs() << "the run passed: no CUDA error"
         << (Given.Verify.Races ? ", no race in shared memory, no bad barrier" : "")
         << (ExpectedOutput ? ", and the expected output" : "")
         << (Old ? ", and the output of the old code" : "")
         << (Given.Verify.Tolerance ? ", within the tolerance" : "") << '\n';
  return Clean;
}

} // namespace cuda_migrate
