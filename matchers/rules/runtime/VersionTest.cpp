#include "matchers/ast/Matching.h"
#include "matchers/plan/Planner.h"
#include "matchers/rules/runtime/CapabilityLadders.h"
#include "matchers/rules/runtime/CudnnVersion.h"
#include "matchers/rules/runtime/VersionReader.h"

using namespace clang;

namespace cuda_migrate {
namespace {

/// The highest major number of a compute capability.
constexpr int64_t NewestDevice = 12;

/// The whole condition that a comparison is a part of.
const Expr *conditionAround(const Unit &U, const Expr *Test) {
  for (const Stmt *User; (User = userOf(U, Test)); Test = cast<Expr>(User)) {
    const auto *Binary = dyn_cast<BinaryOperator>(User);
    const auto *Unary = dyn_cast<UnaryOperator>(User);
    if (Binary ? !Binary->isLogicalOp() : !Unary || Unary->getOpcode() != UO_LNot)
      break;
  }
  return Test;
}

bool mayHaveMinor(const Unit &U) {
  return llvm::any_of(U.identifiers(),
                      [](const Identifier &Next) {
                        return Next.Name.contains_insensitive("minor") ||
                               Next.Name.ends_with("Version") || Next.Name.ends_with("Capability");
                      }) ||
         llvm::any_of(llvm::make_first_range(U.index().Files), [&](const std::string &Path) {
           return U.file(Path).text().contains("_MINOR");
         });
}

void matchVersionTest(Finder &Find) {
  matchCapabilityLadders(Find);
  matchCudnnVersion(Find);
  if (!mayHaveMinor(Find.unit()))
    return;
  auto &Reader = Find.state<VersionReader>();
  auto Record = [&Reader](Unit &U, const Expr *Test) {
    const Expr *Condition = conditionAround(U, Test);
    VersionFormula Whole{VersionFormula::All,
                         {Reader.conditionsAt(Condition), Reader.read(Condition, Test)}};
    if (Whole.judged())
      U.record(Whole);
  };
  Find.on(binaryOperator(isComparisonOperator()), [&Reader, Record](const Match &M) {
    const auto *Test = M.get<BinaryOperator>();
    if (Reader.partOf(Test->getLHS()) == VersionFormula::Minor ||
        Reader.partOf(Test->getRHS()) == VersionFormula::Minor)
      Record(M.U, Test);
  });
  Find.on(binaryOperator(hasAnyOperatorName("&&", "||")), [&Reader, Record](const Match &M) {
    for (const Stmt *Side : M.get<BinaryOperator>()->children())
      if (const Expr *Value = bare(cast<Expr>(Side)); Reader.partOf(Value) == VersionFormula::Minor)
        Record(M.U, Value);
  });
}

/// Without the project's definitions, and without the macros that only a build can give.
bool isToolkitMacro(Planner &Plan, StringRef Macro) {
  return Plan.definitionsOf(Macro).empty() &&
         (Macro.starts_with("__") ||
          llvm::none_of(Plan.program().OtherFiles,
                        [&](const auto &File) { return File.second->text().contains(Macro); }));
}

/// The names of the two macros differ only in the part.
bool areOfOneVersion(StringRef Major, StringRef Minor) {
  return Major.split("_MAJOR") == Minor.split("_MINOR") ||
         (Major == "__GNUC__" && Minor == "__GNUC_MINOR__");
}

bool isReadBySource(Planner &Plan, const std::string &File) {
  return llvm::any_of(Plan.readersOf(File),
                      [&](ParseId Id) { return !Plan.program().command(Id).Standalone; });
}

/// Before: major >= 1 && minor >= 3    After: major >= 1 && (major > 1 || minor >= 3)
std::optional<Proposal> judgeVersionTest(Planner &Plan, ValueFlows &Flows,
                                         const VersionFormula &Whole) {
  const VersionFormula &Minor = *Whole.judged();
  const Version &Target = Plan.options().Versions.Target;
  bool IsMacro = !Minor.Macro.empty();
  bool IsOfDevice = !IsMacro && Flows.mayHold(Minor.From, Origin::DeviceMinor);
  if (!Minor.Whole.valid() || !Plan.program().has(Minor.Whole.File) ||
      (!IsMacro && !IsOfDevice && !Flows.mayHold(Minor.From, Origin::ToolkitMinor)))
    return std::nullopt;
  // The unused headers of a bundled library test GCC's version, which is nothing to CUDA.
  if (Minor.Macro == "__GNUC_MINOR__" && !isReadBySource(Plan, Minor.Whole.File))
    return std::nullopt;
  // Whoever handed it on may have tested the major number.
  if (!IsMacro && hasOrigin(Minor.From, Origin::Carrier) && !Whole.has(VersionFormula::Major))
    return std::nullopt;
  int64_t Newest = IsMacro ? newestMajorOf(Minor.Macro, Target) : Target.getMajor();
  std::optional<int64_t> Failing =
      IsOfDevice ? firstMisjudgedMajor(Whole, oldestArchitecture(Target) / 100, NewestDevice)
                 : firstMisjudgedMajor(Whole, Newest, Newest);
  if (!Failing)
    return std::nullopt;

  Proposal Found{Minor.Whole, llvm::formatv("the minor version is tested regardless of the major "
                                            "version, so a newer {0} can count as too old",
                                            IsOfDevice ? "GPU" : "release")};
  const VersionFormula *Major = partnerOfJudged(Whole);
  if (Major && (IsMacro ? areOfOneVersion(Major->Macro, Minor.Macro)
                        : Flows.mayHold(Major->From,
                                        IsOfDevice ? Origin::DeviceMajor : Origin::ToolkitMajor)))
    Found.Edits = tieToMajor(Plan.program(), Minor, *Major);
  if (Found.Edits.empty())
    Found.Reason =
        "compare major * 100 + minor, or test the minor version for one major version only";
  else if (IsMacro && !isToolkitMacro(Plan, Minor.Macro))
    Found.Assumption = Major->Macro + " and " + Minor.Macro + " are the parts of one version";
  return Found;
}

bool spellsMinorMacro(const SourceFile &File) {
  return File.text().contains("_MINOR") && llvm::any_of(File.tokens(), [](const RawToken &Token) {
           return Token.isIdentifier() && Token.Text.contains("_MINOR") &&
                  partNamedBy(Token.Text) == VersionFormula::Minor;
         });
}

void planVersionTest(Planner &Plan) {
  const Program &P = Plan.program();
  std::vector<VersionFormula> Tests;
  for (const auto &File : llvm::make_second_range(P.Files))
    if (spellsMinorMacro(*File))
      llvm::append_range(Tests, readVersionDirectives(*File));
  for (const Parse &Done : P.Parses)
    llvm::append_range(Tests, Done.Index->Facts.all<VersionFormula>());
  ValueFlows Flows(P);
  std::map<Span, std::vector<Proposal>> Readings;
  for (const VersionFormula &Test : Tests)
    if (std::optional<Proposal> Found = judgeVersionTest(Plan, Flows, Test))
      Readings[Found->Where].push_back(*Found);
  for (const auto &All : llvm::make_second_range(Readings))
    Plan.report(agree(All));
  reportCapabilityLadders(Plan, Flows);
  reportCudnnVersion(Plan);
}

const RuleRegistration VersionTestRule({
    .Name = "version-test",
    .Summary = "a version or compute capability check fails for newer ones",
    .Harm = Severity::WrongResult,
    .Needed = from<3000>,
    .ReadsHostUnits = true,
    .FaultCompiles = true,
    .Match = matchVersionTest,
    .Collect = collectValueFlows,
    .Plan = planVersionTest,
});

} // namespace
} // namespace cuda_migrate
