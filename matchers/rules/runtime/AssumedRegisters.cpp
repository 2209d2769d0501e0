#include "matchers/ast/Launches.h"
#include "matchers/ast/Matching.h"
#include "matchers/plan/Planner.h"
#include "matchers/project/CompilerFlags.h"
#include "matchers/rules/runtime/ValueFlow.h"

#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace cuda_migrate {
namespace {

/// What one thread can have. Other divisors are units, such as 1024.
constexpr int64_t FewestRegisters = 8, MostRegisters = 255;
/// ptxas raises a limit that is lower.
constexpr int64_t LowestLimit = 24;
constexpr int64_t WarpSize = 32;
/// The largest block, and what each of its threads can have.
constexpr int64_t MostThreads = 1024, RegistersInFullBlock = 64;

struct AssumedCount {
  Span Where;
  int64_t Registers = 0;
  Origins Dividend;
};

/// The unit launches a kernel without `__launch_bounds__` with `MostThreads`.
struct FullBlock {
  bool Holds = true;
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

/// The constant of `60` or of `60 * threads`. Zero if there is none.
int64_t registersIn(const Unit &U, const Expr *Divisor) {
  if (std::optional<int64_t> Count = constantOf(U, Divisor))
    return *Count;
  const auto *Product = dyn_cast<BinaryOperator>(bare(Divisor));
  if (!Product || Product->getOpcode() != BO_Mul)
    return 0;
  int64_t Factor = std::max(constantOf(U, Product->getLHS()).value_or(0),
                            constantOf(U, Product->getRHS()).value_or(0));
  // The other factor may be the registers, and this one the threads.
  return llvm::isPowerOf2_64(Factor) || Factor % WarpSize == 0 ? 0 : Factor;
}

void recordFullBlocks(Unit &U) {
  if (!U.context().getLangOpts().CUDA)
    return;
  for (const auto &[Kernel, Launches] : launchesIn(U))
    if (!Kernel->hasAttr<CUDALaunchBoundsAttr>() &&
        llvm::any_of(Launches, [](const Launch &Next) { return Next.threads() == MostThreads; }))
      return U.record(FullBlock());
}

void matchAssumedRegisters(Finder &Find) {
  recordFullBlocks(Find.unit());
  auto Stored = expr(satisfies<Expr>([](const Expr &Value) { return storageOf(&Value); }));
  Find.on(binaryOperator(hasOperatorName("/"), hasLHS(Stored)), [&Values = Find.state<Tracer>()](
                                                                    const Match &M) {
    const auto *Quotient = M.get<BinaryOperator>();
    int64_t Count = registersIn(M.U, Quotient->getRHS());
    if (Count < FewestRegisters || Count > MostRegisters)
      return;
    Origins Dividend = Values.originsOf(Quotient->getLHS());
    Span Where = M.U.expansion(Quotient->getLHS()->IgnoreParenCasts()->getExprLoc());
    if ((hasOrigin(Dividend, Origin::RegistersPerBlock) || hasOrigin(Dividend, Origin::Carrier)) &&
        Where.valid() && !isPrinted(M.U, Quotient))
      M.U.record(AssumedCount{Where, Count, std::move(Dividend)});
  });
}

/// The command's `-maxrregcount`, or the most that a thread can have.
int64_t registerLimit(const BuildCommand &Command) {
  int64_t Lowest = MostRegisters;
  SmallVector<StringRef> Parts;
  for (const Word &Next : Command.Words)
    llvm::SplitString(Next.Text, Parts, " ,=");
  for (auto [Option, Value] : llvm::zip(Parts, llvm::drop_begin(Parts, !Parts.empty())))
    if (int64_t Limit = 0; Option.ltrim('-') == "maxrregcount" && llvm::to_integer(Value, Limit))
      Lowest = std::min(Lowest, std::max(Limit, LowestLimit));
  return Lowest;
}

/// What all kernels keep to. Flags that name no sources may be for any.
int64_t registerLimit(const Program &P) {
  int64_t Highest = 0, OfFlags = MostRegisters, OfAny = MostRegisters;
  for (const BuildCommand &Command : P.Builds.Commands) {
    int64_t Limit = registerLimit(Command);
    OfAny = std::min(OfAny, Limit);
    if (Command.What == BuildCommand::Loose)
      OfFlags = std::min(OfFlags, Limit);
    else if (llvm::any_of(compiledBy(P, Command),
                          [](StringRef Source) { return Source.ends_with(".cu"); }))
      Highest = std::max(Highest, Limit);
  }
  return Highest ? std::min(Highest, OfFlags) : OfAny;
}

/// Only ptxas knows the count, and it differs with the GPU, so this is no finding.
void noteDebugBuild(Planner &Plan) {
  const Program &P = Plan.program();
  std::set<std::string> Sources;
  for (const Parse &Done : P.Parses)
    if (!Done.Index->Facts.all<FullBlock>().empty())
      Sources.insert(Done.Command.File);
  if (Sources.empty() || registerLimit(P) <= RegistersInFullBlock)
    return;
  for (const BuildCommand &Command : P.Builds.Commands)
    if (llvm::any_of(Command.Words, [](const Word &Next) {
          return Next.Text == "-G" || Next.Text == "--device-debug";
        }))
      for (const std::string &Source : compiledBy(P, Command))
        if (Sources.contains(Source))
          return Plan.note(
              Source,
              llvm::formatv(
                  "{0} is built with -G and launches blocks of {1} threads, for which a kernel may "
                  "then need too many registers; if a launch fails, add -maxrregcount={2}",
                  P.displayPath(Source), MostThreads, RegistersInFullBlock));
}

void planAssumedRegisters(Planner &Plan) {
  noteDebugBuild(Plan);
  std::map<Span, int64_t> Counts;
  ValueFlows Flows(Plan.program());
  for (const Parse &Done : Plan.program().Parses)
    for (const AssumedCount &Count : Done.Index->Facts.all<AssumedCount>())
      if (Flows.mayHold(Count.Dividend, Origin::RegistersPerBlock) && Plan.isOurs(Count.Where))
        Counts.emplace(Count.Where, Count.Registers);
  int64_t Limit = Counts.empty() ? 0 : registerLimit(Plan.program());
  for (const auto &[Where, Registers] : Counts) {
    if (Registers >= Limit)
      continue;
    std::string Advice = "divide by the numRegs from cudaFuncGetAttributes";
    if (Registers >= LowestLimit)
      Advice += llvm::formatv(", or compile the kernels with -maxrregcount={0}", Registers);
    Plan.leave(Where,
               llvm::formatv("this assumes {0} registers per thread, and today's nvcc may use more",
                             Registers),
               Advice);
  }
}

const RuleRegistration AssumedRegistersRule({
    .Name = "assumed-registers",
    .Summary = "a block size assumes the register count that an old compiler gave a kernel",
    .Harm = Severity::WrongResult,
    .Needed = from<7000>,
    .ReadsHostUnits = true,
    .FaultCompiles = true,
    .Match = matchAssumedRegisters,
    .Collect = collectValueFlows,
    .Plan = planAssumedRegisters,
    .Symptoms =
        {{.Pattern = "too many resources requested for launch|cudaErrorLaunchOutOfResources|"
                     "CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES",
          .Cause = "Today's nvcc may give a kernel more registers than its block size allows. "
                   "Give the kernel __launch_bounds__, or compile with -maxrregcount=64.",
          .Command = Symptom::Manual}},
});

} // namespace
} // namespace cuda_migrate
