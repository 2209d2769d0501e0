#include "matchers/ast/Matching.h"
#include "matchers/plan/Planner.h"
#include "matchers/rules/runtime/ValueFlow.h"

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
    {80, "NvlinkUncorrectable"},
    {81, "JitCompilerNotFound"},
    {LastOldErrorCode, "CooperativeLaunchTooLarge"},
};
constexpr int64_t NumbersInUseToday[] = {1, 4, 5, 6, 7, 8, 34, 36};

constexpr Era ChangedErrorCodeVersions{10010};

/// A value is compared with a number, or used in another way that rests on the old numbers.
struct StatusUse {
  Proposal Found;
  Origins Used;
  /// Zero where there is no one number.
  int64_t Number = 0;
  /// Another instance or another use of the macro may compare other things with the same text.
  bool IsShared = false;
};

/// A status is compared with an integer that is no constant.
struct Counterpart {
  Origins Compared;
};

/// Empty unless the code has another number today.
std::string oldNameOf(int64_t Number) {
  const auto *Old = std::ranges::find(OldCodes, Number, &std::pair<int64_t, StringRef>::first);
  return Old == std::end(OldCodes) ? "" : ("cudaError" + Old->second).str();
}

bool isInUseToday(int64_t Number) { return llvm::is_contained(NumbersInUseToday, Number); }

void assume(Proposal &Found, StringRef More) {
  Found.Assumption += (Found.Assumption.empty() ? "" : ", and that ") + More.str();
}

/// Before: 11    After: cudaErrorInvalidValue
Proposal naming(const Span &Where, int64_t Number) {
  std::string Name = oldNameOf(Number);
  Proposal Found{
      Where,
      llvm::formatv("error code {0} was {1} until CUDA 10.1 renumbered the codes", Number, Name),
      ChangedErrorCodeVersions,
      {{Where, Name}}};
  if (isInUseToday(Number))
    assume(Found,
           "the number was written for a toolkit before 10.1; it means a different error today");
  return Found;
}

/// A literal, or a name that the project gives to a number.
std::optional<int64_t> numberOf(const Unit &U, const Expr *Value) {
  const Expr *Inner = Value->IgnoreParenCasts();
  const auto *Name = dyn_cast<DeclRefExpr>(Inner);
  if (!isa<IntegerLiteral>(Inner) &&
      (!Name || isStatus(Inner) || !U.inProject(Name->getDecl()->getLocation())))
    return std::nullopt;
  return isUnderstood(U, Value) ? constantOf(U, Inner) : std::nullopt;
}

class StatusUses {
public:
  explicit StatusUses(Unit &Parsed) : U(Parsed), Values(Parsed) {}

  void compare(const Match &M, const Expr *Status, const Expr *Other) {
    std::optional<int64_t> Number = numberOf(U, Other);
    if (!Number && isStatus(Status) && !isStatus(Other))
      U.record(Counterpart{Values.originsOf(Other)});
    if (!Number || oldNameOf(*Number).empty())
      return;
    const Expr *Written = Other->IgnoreParenCasts();
    Origins Used = Values.originsOf(Status);
    bool IsShared =
        isKnown(Status->getType()) && (Written->getBeginLoc().isMacroID() || isInInstance(M));
    if (!IsShared && !mayBeStatus(Used))
      return;
    Proposal Found = naming(writtenSpan(U, Written), *Number);
    if (hasOrigin(Used, Origin::Status) || IsShared)
      if (isa_and_present<SubstNonTypeTemplateParmExpr>(parentOf(U, Written)))
        Found.Reason = "it is a template argument; give the template " + oldNameOf(*Number);
    U.recordOnce(StatusUse{std::move(Found), std::move(Used), *Number, IsShared});
  }

  /// `return (cudaError_t)11`. A comparison with it is judged by what is compared.
  void convert(const ExplicitCastExpr *Cast) {
    const auto *Written = dyn_cast<IntegerLiteral>(bare(Cast->getSubExpr()));
    if (!Written || !isNamed(Cast->getType(), "cudaError"))
      return;
    std::optional<int64_t> Number = numberOf(U, Written);
    if (!Number || oldNameOf(*Number).empty() || isInUseToday(*Number))
      return;
    const Stmt *User = userOf(U, Cast);
    const auto *Test = dyn_cast_if_present<BinaryOperator>(User);
    if ((Test && Test->isComparisonOp()) || isa_and_present<CaseStmt, ConstantExpr>(User))
      return;
    Proposal Found = naming(writtenSpan(U, Written), *Number);
    assume(Found, "it is a CUDA error code, not one of the project's own");
    U.recordOnce(StatusUse{std::move(Found), {{Origin::Status}}, *Number});
  }

  /// A bound above the codes that kept their numbers parts the errors in another way now.
  void order(const Expr *Status, const Expr *Other) {
    constexpr int64_t FirstMoved = 4;
    if (std::optional<int64_t> Number = numberOf(U, Other);
        Number && *Number >= FirstMoved && *Number <= LastOldErrorCode)
      leave(Status, Other, "this range of error codes covers different errors since CUDA 10.1",
            "test for each code by its name");
  }

  void index(const ArraySubscriptExpr *Element) {
    const auto *Table =
        U.context().getAsConstantArrayType(Element->getBase()->IgnoreParenImpCasts()->getType());
    constexpr uint64_t UnknownError = 999;
    if (Table && Table->getLimitedSize() <= UnknownError && isStatus(Element->getIdx()))
      leave(Element->getIdx(), Element->getIdx(),
            "this table is indexed by an error code, which since CUDA 10.1 can be as high as 999",
            "use a switch over the names of the codes, or cudaGetErrorString");
  }

private:
  static bool mayBeStatus(const Origins &Used) {
    return hasOrigin(Used, Origin::Status) || hasOrigin(Used, Origin::Carrier);
  }

  static bool isInInstance(const Match &M) {
    return M.function() && M.function()->isTemplateInstantiation();
  }

  void leave(const Expr *Status, const Expr *At, StringRef Message, StringRef Reason) {
    if (Origins Used = Values.originsOf(Status); mayBeStatus(Used))
      U.recordOnce(StatusUse{{.Where = writtenSpan(U, At),
                              .Message = Message.str(),
                              .Versions = ChangedErrorCodeVersions,
                              .Reason = Reason.str()},
                             std::move(Used)});
  }

  Unit &U;
  Tracer Values;
};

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

void matchChangedErrorCode(Finder &Find) {
  auto &Uses = Find.state<StatusUses>();
  Find.on(binaryOperator(isComparisonOperator()), [&Uses](const Match &M) {
    const auto *Test = M.get<BinaryOperator>();
    for (auto [Status, Other] :
         {std::pair(Test->getLHS(), Test->getRHS()), std::pair(Test->getRHS(), Test->getLHS())})
      if (Test->isEqualityOp())
        Uses.compare(M, Status, Other);
      else
        Uses.order(Status, Other);
  });
  Find.on(switchStmt(forEachSwitchCase(caseStmt().bind("case"))), [&Uses](const Match &M) {
    Uses.compare(M, M.get<SwitchStmt>()->getCond(), M.get<CaseStmt>("case")->getLHS());
  });
  Find.on(explicitCastExpr(hasType(hasCanonicalType(enumType()))),
          [&Uses](const Match &M) { Uses.convert(M.get<ExplicitCastExpr>()); });
  Find.on(arraySubscriptExpr(),
          [&Uses](const Match &M) { Uses.index(M.get<ArraySubscriptExpr>()); });
  auto Code = ignoringParenImpCasts(expr(nameUse({"cudaErrorInvalidConfiguration"})).bind("code"));
  Find.on(binaryOperator(hasAnyOperatorName("==", "!="), hasEitherOperand(Code)),
          onConfigurationTest);
  Find.on(caseStmt(hasCaseConstant(ignoringImplicit(Code))), onConfigurationTest);
}

/// What one parse's use comes to, now that all that it may hold is known. Nothing if it is no use
/// of a status.
std::optional<Proposal> judgeErrorCode(Planner &Plan, ValueFlows &Flows, StatusUse Use) {
  if (!Flows.mayHold(Use.Used, Origin::Status))
    return std::nullopt;
  Origins All = Flows.resolve(Use.Used);
  bool IsOwnCode = false, IsMixed = false;
  for (const Origin &Next : All) {
    IsOwnCode |= Next.What == Origin::Constant && Next.Value == Use.Number;
    IsMixed |= !llvm::is_contained({Origin::Status, Origin::Carrier, Origin::Constant}, Next.What);
  }
  // Small numbers are everybody's codes.
  if (hasOrigin(All, Origin::Unknown) || (IsOwnCode && isInUseToday(Use.Number)) ||
      (IsMixed && Use.Number <= 1))
    return std::nullopt;
  // Zero and negative numbers are no errors of CUDA's, and cannot be taken for one.
  for (const Origin &Next : All)
    IsMixed |= Next.Value > 0 || (!Next.Name.empty() && Plan.unseenSpelling(Next.Name));
  if (Use.Found.Reason.empty() && IsMixed)
    assume(Use.Found,
           "the number is a CUDA error code, though the compared integer holds other values too");
  return Use.Found;
}

void planChangedErrorCode(Planner &Plan) {
  const Program &P = Plan.program();
  ValueFlows Flows(P);
  std::map<Span, std::vector<Proposal>> Readings;
  for (const Parse &Done : P.Parses) {
    for (const StatusUse &Use : Done.Index->Facts.all<StatusUse>())
      if (std::optional<Proposal> Found = judgeErrorCode(Plan, Flows, Use); Found || Use.IsShared)
        Readings[Use.Found.Where].push_back(Found.value_or(Proposal{Use.Found.Where}));
    for (const Counterpart &Test : Done.Index->Facts.all<Counterpart>())
      for (const Origin &Next : Flows.resolve(Test.Compared))
        if (Next.Where.valid() && !oldNameOf(Next.Value).empty()) {
          Proposal &Found = Readings[Next.Where].emplace_back(naming(Next.Where, Next.Value));
          assume(Found, "the number is only used for comparison with a CUDA error code");
        }
  }
  for (const auto &[Where, All] : Readings)
    if (Where.valid() && P.has(Where.File))
      Plan.report(agree(All));
  reportProposals(Plan);
}

const RuleRegistration ChangedErrorCodeRule({
    .Name = "changed-error-code",
    .Summary = "a cudaError_t is compared with a number or an error code that has changed",
    .Harm = Severity::WrongResult,
    .Needed = from<ChangedErrorCodeVersions.Ended>,
    .ReadsHostUnits = true,
    .FaultCompiles = true,
    .Match = matchChangedErrorCode,
    .Collect = collectValueFlows,
    .Plan = planChangedErrorCode,
});

} // namespace
} // namespace cuda_migrate
