#include "matchers/ast/Matching.h"
#include "matchers/plan/Planner.h"

using namespace clang;

namespace cuda_migrate {
namespace {

/// The numbers until CUDA 10.0, where they differ from today's.
constexpr std::pair<int64_t, StringRef> OldCodes[] = {
    {1, "MissingConfiguration"},
    {4, "LaunchFailure"},
    {5, "PriorLaunchFailure"},
    {6, "LaunchTimeout"},
    {7, "LaunchOutOfResources"},
    {8, "InvalidDeviceFunction"},
    {10, "InvalidDevice"},
    {11, "InvalidValue"},
    {14, "MapBufferObjectFailed"},
    {15, "UnmapBufferObjectFailed"},
    {29, "CudartUnloading"},
    {30, "Unknown"},
    {33, "InvalidResourceHandle"},
    {34, "NotReady"},
    {36, "SetOnActiveProcess"},
    {38, "NoDevice"},
    {39, "ECCUncorrectable"},
    {40, "SharedObjectSymbolNotFound"},
    {41, "SharedObjectInitFailed"},
    {42, "UnsupportedLimit"},
    {47, "InvalidKernelImage"},
    {48, "NoKernelImageForDevice"},
    {50, "PeerAccessAlreadyEnabled"},
    {51, "PeerAccessNotEnabled"},
    {54, "DeviceAlreadyInUse"},
    {55, "ProfilerDisabled"},
    {59, "Assert"},
    {60, "TooManyPeers"},
    {61, "HostMemoryAlreadyRegistered"},
    {62, "HostMemoryNotRegistered"},
    {63, "OperatingSystem"},
    {64, "PeerAccessUnsupported"},
    {70, "NotPermitted"},
    {71, "NotSupported"},
    {72, "HardwareStackError"},
    {73, "IllegalInstruction"},
    {74, "MisalignedAddress"},
    {75, "InvalidAddressSpace"},
    {76, "InvalidPc"},
    {77, "IllegalAddress"},
    {78, "InvalidPtx"},
    {79, "InvalidGraphicsContext"},
};
constexpr int64_t NumbersInUseToday[] = {1, 4, 5, 6, 7, 8, 34, 36};

/// Also a local integer that is only ever given one.
bool holdsStatus(const Unit &U, const Expr *Value, const FunctionDecl *Function) {
  auto IsStatus = [](const Expr *Node) {
    return isNamed(Node->IgnoreParenCasts()->getType(), "cudaError");
  };
  const VarDecl *Local = variableOf(Value);
  if (IsStatus(Value) || !Local || !Local->isLocalVarDecl() || !Local->getType()->isIntegerType())
    return IsStatus(Value);
  if (hasLostInitializer(U, Local) || hasLostUse(U, Function, Local->getName()))
    return false;
  std::vector<const Expr *> Sources;
  if (Local->getInit() && constantOf(U, Local->getInit()) != 0)
    Sources.push_back(Local->getInit());
  for (const DeclRefExpr *Use : usesIn(Function->getBody(), Local))
    if (const auto *Assignment = dyn_cast_if_present<BinaryOperator>(userOf(U, Use));
        mayWrite(U, Use))
      Sources.push_back(Assignment && Assignment->getOpcode() == BO_Assign ? Assignment->getRHS()
                                                                           : Use);
  return !Sources.empty() && llvm::all_of(Sources, IsStatus);
}

/// Before: status == 11    After: status == cudaErrorInvalidValue
void onNumber(const Match &M) {
  Unit &U = M.U;
  const auto *Number = M.get<IntegerLiteral>("number");
  const auto *Old =
      std::ranges::find(OldCodes, int64_t(Number->getValue().getLimitedValue(INT_MAX)),
                        &std::pair<int64_t, StringRef>::first);
  if (Old == std::end(OldCodes) || !M.function())
    return;
  Span Where = writtenSpan(U, Number);
  if (const auto *Status = M.get<Expr>("status"); !holdsStatus(U, Status, M.function())) {
    // Another instance or another use of the macro may compare a status with the same text.
    if (isKnown(Status->getType()) &&
        (M.function()->isTemplateInstantiation() || Number->getLocation().isMacroID()))
      U.propose({Where});
    return;
  }
  std::string Name = ("cudaError" + Old->second).str();
  Proposal Found{Where,
                 llvm::formatv("error code {0} was {1} until CUDA 10.1 renumbered the codes",
                               Old->first, Name),
                 {10010}};
  if (llvm::is_contained(NumbersInUseToday, Old->first))
    Found.Assumption =
        "the number was written for a toolkit before 10.1; it has another meaning today";
  if (isa_and_present<SubstNonTypeTemplateParmExpr>(parentOf(U, Number)))
    Found.Reason = "it is a template's argument; give the template " + Name;
  M.propose(Found, changeTo(written("number"), cat(Name)));
}

void onConfigurationTest(const Match &M) {
  const NameUse &Use = M.use("code");
  auto IsNear = [&](const NameUse &Other) { return Other.In == Use.In; };
  if (!hasLostUse(M.U, Use.In, "cudaErrorInvalidValue") &&
      llvm::none_of(M.U.usesOf("cudaErrorInvalidValue"), IsNear))
    M.propose(
        {.Where = M.U.nameSpan(Use.Name),
         .Message =
             "a launch with an empty grid or too large a block now gives cudaErrorInvalidValue",
         .Versions = {13000},
         .Reason = "test for both codes, or check the sizes before the launch"});
}

void match(Finder &Find) {
  auto IsEquality = hasAnyOperatorName("==", "!=");
  auto Number = expr(ignoringParenCasts(integerLiteral().bind("number")), isUnderstoodExpr());
  auto Status = expr().bind("status");
  Find.on(binaryOperator(IsEquality, hasOperands(Number, Status)), onNumber);
  Find.on(switchStmt(hasCondition(Status), forEachSwitchCase(caseStmt(hasCaseConstant(Number)))),
          onNumber);
  auto Code = ignoringParenImpCasts(expr(nameUse({"cudaErrorInvalidConfiguration"})).bind("code"));
  Find.on(binaryOperator(IsEquality, hasEitherOperand(Code)), onConfigurationTest);
}

const RuleRegistration ChangedErrorCodeRule({
    .Name = "changed-error-code",
    .Summary = "a status is compared with a number or a code that has changed",
    .Needed = from<10010>,
    .ReadsHostUnits = true,
    .FaultCompiles = true,
    .Match = match,
    .Plan = reportProposals,
});

} // namespace
} // namespace cuda_migrate
