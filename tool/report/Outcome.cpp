#include "tool/report/Outcome.h"

#include "tool/report/Summary.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// So that the summary fits a screen.
constexpr size_t MaxCauses = 5;

std::string countsOf(const Verdict &Given) {
  size_t Good = Given.count(FileVerdict::Compiles), Bad = Given.count(FileVerdict::HasErrors);
  size_t ByClang = count_if(make_second_range(Given.Files), [](const FileVerdict &File) {
    return File.State == FileVerdict::Compiles && !File.Compiled;
  });
  std::string Who =
      ByClang == Good ? " (by Clang's parse)" : formatv(" ({0} by Clang's parse)", ByClang).str();
  return formatv("{0} {1}{2}, {3} {4} errors, {5} not checked", counted(Good, "file"),
                 Good == 1 ? "compiles" : "compile", ByClang ? Who : "", Bad,
                 Bad == 1 ? "has" : "have", Given.count(FileVerdict::NotChecked));
}

} // namespace

std::vector<std::string> describeVerdict(const Program &P, const Coverage &Seen, bool AfterFixes,
                                         bool All) {
  if (!Seen.Compiled)
    return {"no file was compiled, since the rule compile-error is off"};
  const Verdict &Given = *Seen.Compiled;
  std::vector<std::string> Lines = {
      formatv("{0}{1}{2}; linking and running are for 'cuda-migrate verify'",
              AfterFixes ? "after the fixes, " : "",
              Given.Setting.empty() ? "" : "built with " + Given.Setting + ", ", countsOf(Given))};
  auto Listed = [&](ArrayRef<std::string> Files) {
    return All ? join(Files, ", ") : firstFew(Files);
  };
  std::vector<std::string> Failing;
  std::map<std::string, std::vector<std::string>> ByCause;
  for (const auto &[File, Judged] : Given.Files)
    if (Judged.State != FileVerdict::Compiles)
      (Judged.State == FileVerdict::HasErrors ? Failing : ByCause[Judged.Cause])
          .push_back(P.displayPath(File));
  if (!Failing.empty())
    Lines.push_back("  errors in: " + Listed(Failing));
  std::vector<std::pair<std::string, std::vector<std::string>>> Causes(ByCause.begin(),
                                                                       ByCause.end());
  std::ranges::sort(Causes, std::greater(),
                    [](const auto &Entry) { return std::pair(Entry.second.size(), Entry.first); });
  size_t Shown = All ? Causes.size() : std::min(Causes.size(), MaxCauses);
  for (const auto &[Cause, Files] : ArrayRef(Causes).take_front(Shown))
    Lines.push_back(formatv("  not checked: {0} ({1})", Listed(Files), Cause));
  if (Shown < Causes.size())
    Lines.push_back("  not checked: --verbose shows " +
                    counted(Causes.size() - Shown, "more cause"));
  if (Given.TakenBack)
    Lines.push_back(formatv("  taken back: {0} {1} after which a file no longer compiled",
                            Given.TakenBack, Given.TakenBack == 1 ? "fix" : "fixes"));
  return Lines;
}

std::vector<std::string> describeAssumptions(const Settled &Done) {
  std::map<std::pair<std::string, std::string>, std::vector<std::string>> Places;
  for (const AppliedFix &Next : Done.Applied)
    if (!Next.Assumption.empty())
      for (const auto &[Rule, Where] : Next.Findings)
        Places[{Rule, Next.Assumption}].push_back(
            Done.Result.displayPlace(shifted(Done.Made, Where)));
  std::vector<std::string> Lines;
  Lines.reserve(Places.size());
  for (const auto &[Key, At] : Places)
    Lines.push_back(formatv("the unsafe fix of {0} at {1} assumes that {2}", Key.first,
                            firstFew(At), Key.second));
  return Lines;
}

std::string describeFindings(const Settled &Done, const Coverage &Seen, bool Written) {
  ArrayRef<Finding> Left = Done.Left.Findings;
  std::string Limits = Seen.Limits.empty() ? "" : " (" + join(Seen.Limits, ", ") + ")";
  if (Done.Made.empty())
    return Left.empty() ? "no findings in " + counted(Seen.Sources, "source file") + Limits
                        : tally(Left);
  size_t Fixed = 0;
  for (size_t Count : make_second_range(Done.Fixed))
    Fixed += Count;
  bool AllCompile =
      Seen.Compiled && Seen.Compiled->count(FileVerdict::Compiles) == Seen.Compiled->Files.size();
  std::string Rest =
      AllCompile && Limits.empty() ? "nothing is left" : "no finding is left" + Limits;
  return formatv("{0} {1} in {2}; {3}", Written ? "fixed" : "the patch fixes",
                 counted(Fixed, "finding"), counted(Done.Made.size(), "file"),
                 Left.empty() ? Rest : "left: " + tally(Left));
}

} // namespace cuda_migrate
