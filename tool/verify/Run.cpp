#include "tool/verify/Run.h"

#include "matchers/model/Failure.h"
#include "tool/explain/Log.h"
#include "tool/project/Tree.h"
#include "tool/report/Text.h"
#include "tool/verify/Sanitizer.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

constexpr unsigned SecondsForDriver = 60;
constexpr size_t MaxErrorsShown = 10, MaxLinesOfOneError = 8;

Expected<bool> hasGpu(const Copy &Work, const Runner &Running) {
  Expected<Ending> List =
      Running.run({Work.scratch(), {"nvidia-smi", "-L"}, true, SecondsForDriver});
  if (!List)
    return List.takeError();
  return any_of(split(List->Output, '\n'), [](StringRef Line) { return Line.starts_with("GPU "); });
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

/// Prints the first line that differs. Line ends do not count.
bool differs(StringRef Printed, StringRef Wanted, StringRef File) {
  auto Shown = [](StringRef Rest) {
    return Rest.empty() ? "(the end)" : printable(Rest.split('\n').first.rtrim('\r'));
  };
  Wanted.consume_front("\xEF\xBB\xBF");
  Printed.consume_front("\xEF\xBB\xBF");
  for (unsigned Line = 1; !Printed.empty() || !Wanted.empty(); ++Line) {
    if (Printed.empty() || Wanted.empty() ||
        Printed.split('\n').first.rtrim('\r') != Wanted.split('\n').first.rtrim('\r')) {
      outs() << formatv("{0}:{1}: the output differs\n  expected: {2}\n  printed:  {3}\n",
                        printable(File), Line, Shown(Wanted), Shown(Printed));
      return true;
    }
    Printed = Printed.split('\n').second;
    Wanted = Wanted.split('\n').second;
  }
  return false;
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

} // namespace

Expected<ExitStatus> runOnGpu(const Options &Given, const Copy &Work, const Runner &Running,
                              const std::string &Dir,
                              const std::optional<std::string> &ExpectedOutput) {
  Expected<bool> HasGpu = hasGpu(Work, Running);
  if (!HasGpu)
    return HasGpu.takeError();
  if (!*HasGpu) {
    errs() << "the run was skipped: nvidia-smi lists no GPU\n";
    return Clean;
  }
  std::string Sanitizer, LogFile = Work.scratch() + "/sanitizer.log";
  if (Error Missing = findSanitizer().moveInto(Sanitizer))
    return Missing;

  errs() << "running under compute-sanitizer: " << printable(Given.Verify.Run) << '\n';
  Ending Result;
  if (Error Stuck = Running
                        .run({Work.of(Dir), underSanitizer(Sanitizer, LogFile, Given.Verify.Run),
                              /*SplitsOutput=*/true, Given.Verify.Timeout})
                        .moveInto(Result))
    return Stuck;
  std::string Log = expectedToOptional(readBytes(LogFile)).value_or("");
  SanitizerReport Report = readSanitizerLog(Log);
  if (!ExpectedOutput)
    printLines(outs(), Result.Output);
  outs().flush();
  printLines(errs(), Work.translate(Result.Errors + (Given.Verbose ? Log : "")));
  if (!Report.Refusal.empty())
    return failure("the run was not checked; compute-sanitizer says: {0}", Report.Refusal);
  if (Log.empty() && !Result.TimedOut)
    return failure("the run was not checked: compute-sanitizer wrote no log{0}",
                   Result.Failure.empty() ? "" : ", and " + Result.Failure);

  std::vector<std::string> Faults;
  printErrors(Work, Report.Errors);
  if (!Report.Errors.empty())
    Faults.emplace_back("it had CUDA errors");
  if (!Result.Failure.empty() && !(Report.SawNoCuda && Result.Errors.empty()))
    Faults.push_back("it " + Result.Failure + (Result.TimedOut ? " (see --timeout)" : ""));
  if (Report.Crashed)
    Faults.emplace_back("it crashed under the sanitizer");
  if (Report.SawNoCuda)
    Faults.emplace_back("it made no CUDA call");
  if (ExpectedOutput && differs(Result.Output, *ExpectedOutput, Given.Verify.Expect))
    Faults.emplace_back("its output is not what was expected");
  outs().flush();
  if (Faults.empty() && !Report.Finished)
    return failure("the run was not checked: compute-sanitizer's log ends before its summary");
  if (Faults.empty())
    errs() << "the run passed: no CUDA error" << (ExpectedOutput ? ", and the expected output" : "")
           << '\n';
  else
    errs() << "the run failed: " << join(Faults, "; ") << '\n';
  return Faults.empty() ? Clean : Attention;
}

} // namespace cuda_migrate
