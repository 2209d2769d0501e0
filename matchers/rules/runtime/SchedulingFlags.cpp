#include "matchers/ast/Matching.h"
#include "matchers/plan/Planner.h"
#include "matchers/rules/runtime/Writes.h"

using namespace clang;

namespace cuda_migrate {
namespace {

/// The same in the runtime and in the driver.
constexpr int64_t Spin = 1, Yield = 2, Blocking = 4;

bool isOtherWay(StringRef Name) {
  return llvm::is_contained({"cudaDeviceScheduleSpin", "cudaDeviceScheduleYield",
                             "CU_CTX_SCHED_SPIN", "CU_CTX_SCHED_YIELD"},
                            Name);
}

bool isKeptFlag(StringRef Name) {
  return llvm::is_contained(
      {"cudaDeviceScheduleBlockingSync", "cudaDeviceBlockingSync", "cudaDeviceScheduleAuto",
       "cudaDeviceMapHost", "cudaDeviceLmemResizeToMax", "CU_CTX_SCHED_BLOCKING_SYNC",
       "CU_CTX_BLOCKING_SYNC", "CU_CTX_SCHED_AUTO", "CU_CTX_MAP_HOST", "CU_CTX_LMEM_RESIZE_TO_MAX"},
      Name);
}

/// Empty unless the text is only the toolkit's names and `|`, which mean the same in every build.
std::set<Edit> removeOtherWays(const Unit &U, const Span &Flags) {
  std::vector<RawToken> Names;
  for (const RawToken &Token : U.file(Flags.File).tokensIn(Flags.Begin, Flags.End))
    if (isOtherWay(Token.Text) || isKeptFlag(Token.Text))
      Names.push_back(Token);
  SmallVector<StringRef> Parts;
  U.text(Flags).split(Parts, '|');
  if (!llvm::all_of_zip(Parts, Names, [](StringRef Part, const RawToken &Name) {
        return Part.trim() == Name.Text;
      }))
    return {};
  std::set<Edit> Edits;
  bool FollowsKept = false;
  for (auto [Index, Name] : llvm::enumerate(Names))
    if (!isOtherWay(Name.Text))
      FollowsKept = true;
    else if (FollowsKept)
      Edits.insert({{Flags.File, Names[Index - 1].end(), Name.end()}, ""});
    else if (Index + 1 < Names.size())
      Edits.insert({{Flags.File, Name.Begin, Names[Index + 1].Begin}, ""});
  return Edits;
}

constexpr StringRef Blockers[] = {"cudaDeviceScheduleBlockingSync", "cudaDeviceBlockingSync",
                                  "CU_CTX_SCHED_BLOCKING_SYNC", "CU_CTX_BLOCKING_SYNC"};
constexpr StringRef Combined =
    "the BlockingSync scheduling flag can no longer be combined with Spin or Yield";
constexpr StringRef KeepOne = "keep only one of the scheduling flags Spin, Yield and BlockingSync";

/// A flag's name, with all that `|` joins it to.
const Expr *unionAround(const Unit &U, const Expr *Flag) {
  for (const Stmt *User; (User = userOf(U, Flag)); Flag = cast<Expr>(User)) {
    const auto *Binary = dyn_cast<BinaryOperator>(User);
    const auto *Choice = dyn_cast<ConditionalOperator>(User);
    if (Binary ? Binary->getOpcode() != BO_Or : !Choice || bare(Choice->getCond()) == Flag)
      break;
  }
  return Flag;
}

/// The ways to wait that the value may hold at once, as far as it names them.
std::set<int64_t> modesOf(const Unit &U, const Expr *Value) {
  Value = bare(Value);
  if (const auto *Choice = dyn_cast<ConditionalOperator>(Value)) {
    std::set<int64_t> Either = modesOf(U, Choice->getTrueExpr());
    Either.merge(modesOf(U, Choice->getFalseExpr()));
    return Either;
  }
  const auto *Union = dyn_cast<BinaryOperator>(Value);
  if (!Union || Union->getOpcode() != BO_Or)
    return {constantOf(U, Value).value_or(0) & (Spin | Yield | Blocking)};
  std::set<int64_t> Both, Right = modesOf(U, Union->getRHS());
  for (int64_t One : modesOf(U, Union->getLHS()))
    for (int64_t Other : Right)
      Both.insert(One | Other);
  return Both;
}

bool mayHave(const Unit &U, const Expr *Value, int64_t Modes) {
  return llvm::any_of(modesOf(U, Value), [&](int64_t Next) { return Next & Modes; });
}

bool mayCombine(const Unit &U, const Expr *Value) {
  return llvm::any_of(modesOf(U, Value),
                      [](int64_t Next) { return (Next & Blocking) && Next != Blocking; });
}

/// Whether two statements are in different arms of a choice, or under tests for different values.
bool areExclusive(const Unit &U, const Stmt *One, const Stmt *Other) {
  std::vector<const Stmt *> Around[2];
  for (auto [Node, Path] : {std::pair(One, &Around[0]), std::pair(Other, &Around[1])})
    for (; Node; Node = parentOf(U, Node))
      Path->push_back(Node);
  const Stmt *Shared = nullptr;
  for (; !Around[0].empty() && !Around[1].empty() && Around[0].back() == Around[1].back();
       Around[0].pop_back(), Around[1].pop_back())
    Shared = Around[0].back();
  auto TestsForValue = [](ArrayRef<const Stmt *> Path) {
    const auto *Choice = Path.empty() ? nullptr : dyn_cast<IfStmt>(Path.back());
    const auto *Test = Choice ? dyn_cast<BinaryOperator>(bare(Choice->getCond())) : nullptr;
    return Test && Test->getOpcode() == BO_EQ;
  };
  return !Shared || isa<IfStmt>(Shared) || isa_and_present<SwitchStmt>(parentOf(U, Shared)) ||
         (TestsForValue(Around[0]) && TestsForValue(Around[1]));
}

/// `flags = Spin; flags |= Blocking;`, in either order.
bool isCombinedInVariable(const Unit &U, const FunctionDecl *In, const Expr *Blocker) {
  auto IsAdded = [](const Write &Step) {
    return isa<CompoundAssignOperator>(Step.At) && Step.Value;
  };
  for (const auto &[Stored, Steps] : writesIn(U, In)) {
    auto Own = llvm::find_if(Steps, [&](const Write &Step) {
      return Step.Value && !Step.IsArgument && bare(Step.Value) == Blocker;
    });
    // `flags &= ~cudaDeviceScheduleMask` takes the other way out.
    if (Own == Steps.end() || llvm::any_of(Steps, [](const Write &Step) {
          const auto *Change = dyn_cast<BinaryOperator>(Step.At);
          return Change && Change->getOpcode() == BO_AndAssign;
        }))
      continue;
    for (auto Other = Steps.begin(); Other != Steps.end(); ++Other)
      if (Other != Own && Other->Value && IsAdded(*std::max(Own, Other)) &&
          mayHave(U, Other->Value, Spin | Yield) && !areExclusive(U, Own->At, Other->At))
        return true;
  }
  return false;
}

bool isFlagsOfCall(const Unit &U, const Expr *Value) {
  const Stmt *User = userOf(U, Value);
  const NameUse *Call = User ? U.useAt(User) : nullptr;
  return Call && llvm::is_contained({"cudaSetDeviceFlags", "cuCtxCreate"}, Call->Identifier);
}

/// Flags that get to the call through a variable or a function.
void onBlocker(const Match &M) {
  Unit &U = M.U;
  const Expr *Union = unionAround(U, M.get<Expr>());
  const Stmt *User = userOf(U, Union);
  const auto *Binary = dyn_cast_if_present<BinaryOperator>(User);
  bool IsMask = isa_and_present<UnaryOperator>(User) ||
                (Binary && !llvm::is_contained({BO_Assign, BO_OrAssign}, Binary->getOpcode()));
  if (!IsMask && !isFlagsOfCall(U, Union) &&
      (mayCombine(U, Union) || (M.function() && isCombinedInVariable(U, M.function(), Union))))
    U.propose({.Where = U.expansion(Union->getSourceRange()),
               .Message = Combined.str(),
               .Reason = KeepOne.str()});
}

void checkFlags(const Match &M, size_t Position) {
  Unit &U = M.U;
  const NameUse &Use = M.use();
  if (hasLostArgument(U, Use))
    return;
  const Expr *Flags = Use.Arguments[Position];
  Span Where = U.expansion(Flags->getSourceRange());
  if (modesOf(U, Flags).contains(Spin | Yield))
    return U.propose({.Where = Where,
                      .Message = "the scheduling flags Spin and Yield cannot be combined",
                      .Reason = KeepOne.str()});
  if (!mayCombine(U, Flags) || !Where.valid())
    return;
  Proposal Found{Where, Combined.str()};
  if (std::optional<WrittenCall> Call = writtenCall(U, Use))
    Found.Edits = removeOtherWays(U, Call->Arguments[Position]);
  if (Found.Edits.empty())
    Found.Reason = KeepOne;
  U.propose(std::move(Found));
}

void matchSchedulingFlags(Finder &Find) {
  Find.on(stmt(callOf({"cudaSetDeviceFlags"}), writtenArgumentCountIs(1)),
          [](const Match &M) { checkFlags(M, 0); });
  // CUDA 13 put a parameter before the flags.
  Find.on(stmt(callOf({"cuCtxCreate"}), hasWrittenArgument(2, anything())),
          [](const Match &M) { checkFlags(M, M.use().Arguments.size() - 2); });
  // The runtime's names are macros.
  auto IsBlocker = satisfies<Expr>([&U = Find.unit()](const Expr &Value) {
    const auto *Number = dyn_cast<IntegerLiteral>(&Value);
    if (!Number || Number->getValue() != Blocking || !Number->getLocation().isMacroID())
      return false;
    return llvm::is_contained(Blockers,
                              U.preprocessor().getImmediateMacroName(Number->getLocation()));
  });
  Find.on(integerLiteral(IsBlocker), onBlocker);
  Find.on(nameUse(Blockers), onBlocker);
}

const RuleRegistration SchedulingFlagsRule({
    .Name = "scheduling-flags",
    .Summary = "cudaDeviceScheduleBlockingSync is combined with cudaDeviceScheduleSpin or Yield",
    .Harm = Severity::WrongResult,
    .Needed = from<7000>,
    .ReadsHostUnits = true,
    .FaultCompiles = true,
    .Match = matchSchedulingFlags,
    .Plan = reportProposals,
});

} // namespace
} // namespace cuda_migrate
