#include "matchers/api/Table.h"
#include "matchers/ast/Matching.h"
#include "matchers/plan/Planner.h"
#include "matchers/rules/runtime/Retyping.h"

using namespace clang;

namespace cuda_migrate {
namespace {

constexpr Era NarrowIntegerVersions{3020};
constexpr StringRef Size = "size_t", Address = "CUdeviceptr";

/// An argument through which a function stores 64 bits.
struct Result {
  StringRef Function;
  unsigned Position;
  StringRef Type = Size;
  Era Changed = NarrowIntegerVersions;
};

constexpr Result Results[] = {
    {"cudaMemGetInfo", 0},
    {"cudaMemGetInfo", 1},
    {"cuMemGetInfo", 0},
    {"cuMemGetInfo", 1},
    {"cudaMallocPitch", 1},
    {"cudaGetSymbolSize", 0},
    {"cuDeviceTotalMem", 0},
    {"cuModuleGetGlobal", 0, Address},
    {"cuModuleGetGlobal", 1},
    {"cuMemAlloc", 0, Address},
    {"cuMemAllocPitch", 0, Address},
    {"cuMemAllocPitch", 1},
    {"cuMemGetAddressRange", 0, Address},
    {"cuMemGetAddressRange", 1},
    {"cuMemHostGetDevicePointer", 0, Address},
    {"cuTexRefSetAddress", 0},
    {"cuGLMapBufferObject", 0, Address},
    {"cuGLMapBufferObject", 1},
    {"cuGraphicsResourceGetMappedPointer", 0, Address},
    {"cuGraphicsResourceGetMappedPointer", 1},
};

/// Each function of NPP that gives the size of a buffer does so through its last pointer.
std::optional<Result> nppResultOf(StringRef Function) {
  if (!Function.starts_with("npp") || !Function.contains("Size"))
    return std::nullopt;
  for (const ApiChange *Row : apiChangesFor(Function))
    for (auto Position = unsigned(Row->Before.size()); Position-- > 0;)
      if (Row->Before[Position] == "pointer")
        return Result{Row->Name, Position, Size, Row->Versions};
  return std::nullopt;
}

bool isNarrow(const Unit &U, QualType Type) {
  return isKnown(Type) && Type->isIntegerType() && !Type->isBooleanType() &&
         U.context().getTypeSize(Type) <= 32 && isUnderstood(U, Type);
}

/// The pointers to narrow integers through which functions store one type.
struct NarrowResults {
  Unit &U;
  StringRef Type;
  std::vector<std::pair<const Expr *, Result>> Narrow;

  void add(const NameUse &Use, const Result &Stored);
  void finish();
};

void NarrowResults::add(const NameUse &Use, const Result &Stored) {
  Type = Stored.Type;
  if (hasLostArgument(U, Use))
    return noteUnchecked(U, Use.Name);
  if (Stored.Position >= Use.Arguments.size())
    return;
  const Expr *Pointer = Use.Arguments[Stored.Position]->IgnoreParenCasts();
  if (!isUnderstood(U, Pointer))
    noteUnchecked(U, Use.Name);
  else if (isKnown(Pointer->getType()) && Pointer->getType()->isPointerType() &&
           isNarrow(U, Pointer->getType()->getPointeeType()))
    Narrow.emplace_back(Pointer, Stored);
}

void NarrowResults::finish() {
  auto IsResult = [&](const Expr *Use) {
    return llvm::any_of(Narrow, [&](const auto &Entry) { return addressed(Entry.first) == Use; });
  };
  for (auto [Pointer, Stored] : Narrow) {
    Proposal Found{U.expansion(Pointer->getSourceRange()),
                   llvm::formatv("{0} stores a {1} here, which is wider than this integer",
                                 Stored.Function, Type),
                   Stored.Changed};
    if (Span Spelled = writtenSpan(U, Pointer); Spelled.valid())
      Found.Where = Spelled;
    if (const VarDecl *Variable = variableOrArrayOf(addressed(Pointer)))
      widen(U, Variable, Type, IsResult, Found);
    else
      Found.Reason = ("make what it points to a " + Type +
                      "; with a cast, the call would overwrite adjacent memory")
                         .str();
    U.propose(Found);
  }
}

/// Arithmetic gives a plain integer type, and `p + 4` is an address all the same.
bool isDeviceAddress(const Expr *Value) {
  const auto *Sum = dyn_cast<BinaryOperator>(bare(Value));
  if (!Sum)
    return isNamed(bare(Value)->getType(), Address);
  return Sum->isAdditiveOp() && isDeviceAddress(Sum->getLHS()) != isDeviceAddress(Sum->getRHS());
}

void onTruncation(const Match &M) {
  Unit &U = M.U;
  const auto *Cast = M.get<CastExpr>();
  const FunctionDecl *Function = M.function();
  // The conversion does not show which typedef gave its type.
  if (!Function || !isNarrow(U, Cast->getType()) ||
      !isStatementUnderstood(U, U.expansion(Cast->getSourceRange())) ||
      !isUnderstood(U, Function->getReturnType()))
    return;
  const auto *Explicit =
      isa<ExplicitCastExpr>(Cast) ? Cast : dyn_cast_if_present<ExplicitCastExpr>(parentOf(U, Cast));
  // The low bits are enough to test an alignment.
  if (const auto *Arithmetic =
          dyn_cast_if_present<BinaryOperator>(userOf(U, Explicit ? Explicit : Cast));
      Arithmetic && !Arithmetic->isAssignmentOp())
    return;
  const auto *Call = Explicit ? dyn_cast_if_present<CallExpr>(userOf(U, Explicit)) : nullptr;
  bool IsHandedOn = Call && !isa<CXXOperatorCallExpr>(Call) && Call->getDirectCallee() &&
                    !Call->getDirectCallee()->isVariadic();
  if (Explicit && !receiverOf(U, Explicit) && !IsHandedOn)
    return;
  Proposal Found{writtenSpan(U, Cast), "a CUdeviceptr is 64 bits wide, and is truncated to 32 here",
                 NarrowIntegerVersions};
  const auto *Variable = dyn_cast_if_present<VarDecl>(receiverOf(U, Cast));
  if (Variable && !Explicit)
    widen(U, Variable, Address, [](const Expr *) { return false; }, Found);
  else
    Found.Reason = "keep it in a CUdeviceptr; for a kernel parameter, use cuParamSetv";
  U.propose(Found);
}

void matchNarrowInteger(Finder &Find) {
  auto &Sizes = Find.state<NarrowResults>(), &Addresses = Find.state<NarrowResults>();
  std::vector<Result> Known(std::begin(Results), std::end(Results));
  for (StringRef Name : Find.unit().code().Names.names())
    if (std::optional<Result> Stored = nppResultOf(Name))
      Known.push_back(*Stored);
  for (const Result &Stored : Known)
    if (Find.unit().mentionsAny(Stored.Function))
      Find.on(callOf(Stored.Function), [Stored, &Into = Stored.Type == Size ? Sizes : Addresses](
                                           const Match &M) { Into.add(M.use(), Stored); });
  auto IsAddress = satisfies<Expr>([](const Expr &Value) { return isDeviceAddress(&Value); });
  Find.on(castExpr(hasCastKind(CK_IntegralCast), hasSourceExpression(IsAddress)), onTruncation);
}

void planNarrowInteger(Planner &Plan) {
  for (const Result &Stored : Results)
    for (const Span &Use : Plan.ownSpellings(Stored.Function))
      Plan.needParsed(Use);
  reportProposals(Plan);
}

const RuleRegistration NarrowIntegerRule({
    .Name = "narrow-integer",
    .Summary = "a size or a device address is kept in 32 bits",
    .Harm = Severity::WrongResult,
    .Needed = from<NarrowIntegerVersions.Ended>,
    .ReadsHostUnits = true,
    .Match = matchNarrowInteger,
    .Plan = planNarrowInteger,
    .Symptoms = {{.Pattern = "convert '(unsigned )?(int|long) ?[*]' to '(size_t|CUdeviceptr) "
                             "?[*]'|type '(unsigned )?(int|long) [*]' is incompatible with "
                             "parameter of type '(size_t|CUdeviceptr) [*]'",
                  .Cause = "Sizes and device addresses are 64 bits wide since CUDA 3.2, and NPP's "
                           "buffer sizes since 12.4."}},
});

} // namespace
} // namespace cuda_migrate
