#include "matchers/ast/Matching.h"
#include "matchers/plan/Planner.h"

#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace cuda_migrate {
namespace {

/// What one thread can have. Other divisors are units, such as 1024.
constexpr int64_t FewestRegisters = 8, MostRegisters = 255;
/// ptxas raises a limit that is lower.
constexpr int64_t LowestLimit = 24;

struct AssumedCount {
  Span Where;
  int64_t Registers = 0;
};

const Stmt *userPastCasts(const Unit &U, const Stmt *Value) {
  do
    Value = userOf(U, Value);
  while (isa_and_present<CastExpr>(Value));
  return Value;
}

bool isPrinted(const Unit &U, const Expr *Value) {
  const Stmt *User = userPastCasts(U, Value);
  if (const auto *Operator = dyn_cast_if_present<CXXOperatorCallExpr>(User))
    return Operator->getOperator() == OO_LessLess;
  // An unknown function, or an operator of an unknown stream, may print it too.
  const auto *Whole = dyn_cast_if_present<Expr>(User);
  const auto *Binary = dyn_cast_if_present<BinaryOperator>(User);
  if (Whole && Whole->containsErrors() && (!Binary || Binary->getOpcode() == BO_Shl))
    return true;
  return calleeName(User).ends_with("printf");
}

void match(Finder &Find) {
  auto Registers = ignoringParenCasts(
      memberExpr(member(allOf(hasName("regsPerBlock"), unless(isInProject())))).bind("field"));
  Find.on(binaryOperator(hasOperatorName("/"), hasLHS(Registers)), [](const Match &M) {
    const auto *Quotient = M.get<BinaryOperator>();
    int64_t Count = constantOf(M.U, Quotient->getRHS()).value_or(0);
    Span Where = M.U.expansion(M.get<MemberExpr>("field")->getMemberLoc());
    if (Count >= FewestRegisters && Count <= MostRegisters && Where.valid() &&
        !isPrinted(M.U, Quotient))
      M.U.record(AssumedCount{Where, Count});
  });
}

/// The lowest `-maxrregcount` of any command, or the most that a thread can have.
int64_t registerLimit(const Program &P) {
  int64_t Lowest = MostRegisters;
  for (const BuildCommand &Command : P.Builds.Commands) {
    SmallVector<StringRef> Parts;
    for (const Word &Next : Command.Words)
      llvm::SplitString(Next.Text, Parts, " ,=");
    for (auto [Option, Value] : llvm::zip(Parts, llvm::drop_begin(Parts, !Parts.empty())))
      if (int64_t Limit = 0; Option.ltrim('-') == "maxrregcount" && llvm::to_integer(Value, Limit))
        Lowest = std::min(Lowest, std::max(Limit, LowestLimit));
  }
  return Lowest;
}

void plan(Planner &Plan) {
  std::map<Span, int64_t> Counts;
  for (const Parse &Done : Plan.program().Parses)
    for (const AssumedCount &Count : Done.Index->Facts.all<AssumedCount>())
      if (Plan.isOurs(Count.Where))
        Counts.emplace(Count.Where, Count.Registers);
  int64_t Limit = Counts.empty() ? 0 : registerLimit(Plan.program());
  for (const auto &[Where, Registers] : Counts) {
    if (Registers >= Limit)
      continue;
    std::string Advice = "divide by the numRegs of cudaFuncGetAttributes";
    if (Registers >= LowestLimit)
      Advice += llvm::formatv(", or compile the kernels with -maxrregcount={0}", Registers);
    Plan.leave(Where,
               llvm::formatv("this counts on {0} registers a thread, and today's nvcc may use more",
                             Registers),
               Advice);
  }
}

const RuleRegistration AssumedRegistersRule({
    .Name = "assumed-registers",
    .Summary = "a block is sized for the registers that an old compiler gave a kernel",
    .Needed = from<7000>,
    .ReadsHostUnits = true,
    .FaultCompiles = true,
    .Mentions = {"regsPerBlock"},
    .Match = match,
    .Plan = plan,
});

} // namespace
} // namespace cuda_migrate
