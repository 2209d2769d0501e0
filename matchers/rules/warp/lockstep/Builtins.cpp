#include "matchers/rules/warp/lockstep/Interpreter.h"

#include "clang/AST/DeclTemplate.h"
#include "llvm/ADT/StringSwitch.h"

#include <bit>
#include <cmath>

using namespace clang;

namespace cuda_migrate::lockstep {
namespace {

using IntegerFunction = int64_t (*)(int64_t, int64_t);
using RealFunction = double (*)(double, double);

/// Those that indices are made with.
IntegerFunction integerFunction(StringRef Name) {
  using Number = int64_t;
  return llvm::StringSwitch<IntegerFunction>(Name)
      .Cases({"min", "umin"}, [](Number A, Number B) { return std::min(A, B); })
      .Cases({"max", "umax"}, [](Number A, Number B) { return std::max(A, B); })
      .Case("abs", [](Number A, Number) { return std::abs(A); })
      .Case("__popc", [](Number A, Number) -> Number { return std::popcount(uint32_t(A)); })
      .Case("__clz", [](Number A, Number) -> Number { return std::countl_zero(uint32_t(A)); })
      .Case("__ffs",
            [](Number A, Number) -> Number { return A ? std::countr_zero(uint32_t(A)) + 1 : 0; })
      .Case("__brev", [](Number A, Number) -> Number { return llvm::reverseBits(uint32_t(A)); })
      .Default(nullptr);
}

RealFunction realFunction(StringRef Name) {
  Name.consume_front("__");
  Name.consume_back("f");
  return llvm::StringSwitch<RealFunction>(Name)
      .Case("pow", [](double A, double B) { return std::pow(A, B); })
      .Case("ceil", [](double A, double) { return std::ceil(A); })
      .Case("floor", [](double A, double) { return std::floor(A); })
      .Case("sqrt", [](double A, double) { return std::sqrt(A); })
      .Case("log2", [](double A, double) { return std::log2(A); })
      .Case("exp2", [](double A, double) { return std::exp2(A); })
      .Default(nullptr);
}

/// The 16 of `thread_block_tile<16>`.
std::optional<int64_t> tileSize(const CXXRecordDecl *Group) {
  const auto *Tile = dyn_cast_if_present<ClassTemplateSpecializationDecl>(Group);
  if (!Tile || Tile->getTemplateArgs()[0].getKind() != TemplateArgument::Integral)
    return std::nullopt;
  return Tile->getTemplateArgs()[0].getAsIntegral().getExtValue();
}

} // namespace

LaneValue Interpreter::threadNumber() const {
  return LaneValue::byLane([&](unsigned Lane) { return Setting.Warp * LaneCount + Lane; },
                           LaneValue::Thread);
}

LaneValue Interpreter::builtin(StringRef Variable, unsigned Axis) const {
  const std::array<int64_t, 3> &Block = Setting.Given.Block;
  if (Variable != "threadIdx")
    return LaneValue::uniform(Variable == "blockDim" ? Block[Axis] : Variable == "gridDim",
                              LaneValue::Launch);
  int64_t Stride = Axis == 0 ? 1 : Axis == 1 ? Block[0] : Block[0] * Block[1];
  return LaneValue::byLane(
      [&](unsigned Lane) { return (Setting.Warp * LaneCount + Lane) / Stride % Block[Axis]; },
      LaneValue::Thread);
}

LaneValue Interpreter::triple(const void *Key, StringRef Variable) {
  LaneValue Start = region(Key, Space::Local);
  QualType Type = U.context().UnsignedIntTy;
  for (unsigned Axis = 0; Axis < 3; ++Axis)
    store(advance(Start, LaneValue::uniform(Axis), Type), builtin(Variable, Axis), Type, nullptr);
  return Start;
}

/// A cooperative group is a tile, or else is taken for the block.
std::optional<LaneValue> Interpreter::groupProperty(const CallExpr *Call, const Expr *Group) {
  StringRef Name = calleeName(Call);
  const auto *Member = dyn_cast<MemberExpr>(bare(Call->getCallee()));
  if (!Group && Member)
    Group = Member->getBase();
  const CXXRecordDecl *Class = Group ? bare(Group)->getType()->getAsCXXRecordDecl() : nullptr;
  if (!Class || Call->getNumArgs() ||
      !StringRef(Class->getQualifiedNameAsString()).starts_with("cooperative_groups::"))
    return std::nullopt;
  LaneValue Threads = LaneValue::uniform(Setting.Given.threads(), LaneValue::Launch);
  LaneValue Size = tileSize(Class) ? LaneValue::uniform(*tileSize(Class)) : Threads;
  if (Name == "thread_rank")
    return calculate(BO_Rem, threadNumber(), Size);
  if (Name == "size" || Name == "num_threads")
    return Size;
  if (Name == "meta_group_rank" || Name == "meta_group_size")
    return calculate(BO_Div, Name.ends_with("rank") ? threadNumber() : Threads, Size);
  StringRef Variable = llvm::StringSwitch<StringRef>(Name)
                           .Case("thread_index", "threadIdx")
                           .Case("group_index", "blockIdx")
                           .Cases({"group_dim", "dim_threads"}, "blockDim")
                           .Default("");
  return Variable.empty() ? std::nullopt : std::optional(triple(Call, Variable));
}

std::optional<LaneValue> Interpreter::collective(StringRef Name, ArrayRef<LaneValue> Given) {
  if (isWarpCollective(Name) && !Given.empty()) {
    Name.consume_back("_sync");
    Given = Given.drop_front();
    // The lanes have read the test of a loop before they vote on it.
    if (isa<ForStmt, WhileStmt, DoStmt>(At->Statement))
      State.synchronizeActive(
          [&](const Access &Made) { return Made.What == Access::Read && Made.At == At; });
  }
  if (Name == "__shfl" && Given.size() == 2)
    if (std::optional<int64_t> Lane = Given[1].commonTo(State.Active))
      return hasLane(Given[0].Unsure, *Lane & (LaneCount - 1))
                 ? LaneValue::uniform(Setting.Guess, LaneValue::Guess)
                 : LaneValue::uniform(Given[0][*Lane & (LaneCount - 1)], Given[0].Sources);
  if (!llvm::is_contained({"__ballot", "__any", "__all"}, Name) || Given.size() != 1)
    return std::nullopt;
  if (Given[0].Unsure & State.Active)
    return Name == "__ballot" ? fresh() : LaneValue::uniform(1, LaneValue::Guess);
  LaneMask Votes = 0;
  for (unsigned Lane = 0; Lane < LaneCount; ++Lane)
    Votes |= LaneMask(hasLane(State.Active, Lane) && Given[0][Lane]) << Lane;
  return LaneValue::uniform(Name == "__ballot" ? Votes
                            : Name == "__any"  ? Votes != 0
                                               : Votes == State.Active,
                            Given[0].Sources);
}

std::optional<LaneValue> Interpreter::intrinsic(const CallExpr *Call, ArrayRef<LaneValue> Given) {
  StringRef Name = calleeName(Call);
  if (Given.empty())
    return std::nullopt;
  NumberType Result = numberType(Call->getType());
  if (Name == "__mul24" || Name == "__umul24")
    return calculate(BO_Mul, Given.front(), Given.back(), Result);
  if (Name == "__builtin_expect")
    return Given.front();
  if (IntegerFunction Function = integerFunction(Name); Function && !Result.IsReal)
    return combine(Given.front(), Given.back(), Function);
  if (RealFunction Function = realFunction(Name); Function && Result.IsReal) {
    auto AsReal = [&](size_t Index) {
      return convert(Given[Index], numberType(Call->getArg(Index)->getType()), Result);
    };
    return combine(AsReal(0), AsReal(Given.size() - 1), [&](int64_t A, int64_t B) {
      return std::bit_cast<int64_t>(Function(std::bit_cast<double>(A), std::bit_cast<double>(B)));
    });
  }
  if (const RecordDecl *Vector = Call->getType()->getAsRecordDecl();
      Vector && Name.starts_with("make_") && Vector->getNumFields() == Given.size()) {
    LaneValue Start = region(Call, Space::Local);
    for (auto [Field, Value] : llvm::zip(Vector->fields(), Given))
      store(calculate(BO_Add, Start, LaneValue::uniform(offsetOf(Field))), Value, Field->getType(),
            Call);
    return Start;
  }
  return collective(Name, Given);
}

} // namespace cuda_migrate::lockstep
