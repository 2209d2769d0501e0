#include "tool/report/NextSteps.h"

#include "tool/project/Printable.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// A hook may name a hundred files.
constexpr size_t MaxRepeatedBytes = 100;

struct NextStep {
  std::string Command;
  StringRef Purpose;
};

/// Each word after a space, in quotes if a shell would read more into it.
std::string forShell(ArrayRef<std::string> Words) {
  std::string Line;
  for (StringRef Word : Words) {
    bool IsPlain = !Word.empty() && all_of(Word, [](char Next) {
      return isAlnum(Next) || StringRef("-_./,=+:@").contains(Next);
    });
    Line += IsPlain ? " " + Word.str() : " '" + join(split(Word, '\''), "'\\''") + "'";
  }
  return Line.size() > MaxRepeatedBytes ? " (with the same arguments)" : printable(Line);
}

std::vector<NextStep> stepsAfter(const Options &Given, const Program &P,
                                 ArrayRef<Finding> Findings) {
  bool AnyApplies = false, AnyUnsafe = false, AnyManual = false;
  for (const Finding &Found : Findings)
    if (!Found.Remedy)
      AnyManual = true;
    else
      (Found.Remedy->safe() || Given.UnsafeFixes ? AnyApplies : AnyUnsafe) = true;
  std::string Same = forShell(Given.Selection);
  std::string Project = isWithin(P.WorkingDir, P.Root) ? "" : forShell({P.displayPath(P.Root)});
  bool IsFix = Given.Command == "fix";

  std::vector<NextStep> Steps;
  if (AnyApplies && !IsFix) {
    Steps.push_back({"diff" + Same, "show the patch"});
    Steps.push_back({"fix" + Same, "apply it, and compile the result"});
  }
  if (IsFix && Given.Interactive && (AnyApplies || AnyUnsafe))
    Steps.push_back({"fix --interactive" + Same, "go through the rest"});
  else if (AnyUnsafe && IsFix)
    Steps.push_back({"fix --unsafe-fixes" + Same, "apply the rest, if the assumptions above hold"});
  else if (AnyUnsafe)
    Steps.push_back({"fix --interactive" + Same, "decide on each fix, the unsafe ones too"});
  if (AnyManual)
    Steps.push_back({"explain RULE", "how to make a manual change"});
  if (IsFix || Findings.empty())
    Steps.push_back({"verify" + Project, "build a copy, and explain its errors"});
  if (IsFix)
    Steps.push_back({"undo" + Project, "take it all back"});
  return Steps;
}

} // namespace

void printNextSteps(raw_ostream &Out, const Options &Given, const Program &P,
                    ArrayRef<Finding> Findings) {
  std::vector<NextStep> Steps = stepsAfter(Given, P, Findings);
  size_t Width = 0;
  for (const NextStep &Step : Steps)
    Width = std::max(Width, Step.Command.size());
  Out << "next:\n";
  for (const NextStep &Step : Steps)
    Out << "  cuda-migrate " << left_justify(Step.Command, Width) << "   " << Step.Purpose << '\n';
}

} // namespace cuda_migrate
