#include "matchers/rules/warp/lockstep/LaneValue.h"

#include "clang/AST/Expr.h"
#include "llvm/Support/MathExtras.h"

#include <bit>
#include <cmath>
#include <numeric>

using namespace clang;

namespace cuda_migrate::lockstep {
namespace {

constexpr int64_t Unbounded = LaneValue::Unbounded;
constexpr int64_t ElementsOfSlice = 4;

int64_t wrapped(uint64_t Number, NumberType Type) {
  if (Type.Bits == 1)
    return Number != 0;
  return Type.IsSigned ? llvm::SignExtend64(Number, Type.Bits)
                       : int64_t(Number & llvm::maskTrailingOnes<uint64_t>(Type.Bits));
}

template <class Number> bool compare(BinaryOperatorKind Operation, Number Left, Number Right) {
  switch (Operation) {
  case BO_LT:
    return Left < Right;
  case BO_GT:
    return Left > Right;
  case BO_LE:
    return Left <= Right;
  case BO_GE:
    return Left >= Right;
  case BO_EQ:
    return Left == Right;
  default:
    return Left != Right;
  }
}

int64_t realResult(BinaryOperatorKind Operation, double Left, double Right) {
  if (BinaryOperator::isComparisonOp(Operation))
    return compare(Operation, Left, Right);
  return std::bit_cast<int64_t>(Operation == BO_Add   ? Left + Right
                                : Operation == BO_Sub ? Left - Right
                                : Operation == BO_Mul ? Left * Right
                                                      : Left / Right);
}

[[gnu::always_inline]] inline uint64_t integerResult(BinaryOperatorKind Operation, int64_t Left,
                                                     int64_t Right, bool IsSigned) {
  uint64_t First = Left, Second = Right;
  bool Divides = Right != 0 && Right != -1;
  switch (Operation) {
  case BO_Add:
    return First + Second;
  case BO_Sub:
    return First - Second;
  case BO_Mul:
    return First * Second;
  case BO_Div:
    return Divides ? Left / Right : First * Second;
  case BO_Rem:
    return Divides ? Left % Right : 0;
  case BO_Shl:
    return Second < 64 ? First << Second : 0;
  case BO_Shr:
    return Second >= 64 ? 0 : IsSigned ? Left >> Second : First >> Second;
  case BO_And:
    return First & Second;
  case BO_Or:
    return First | Second;
  case BO_Xor:
    return First ^ Second;
  default:
    return IsSigned ? compare(Operation, Left, Right) : compare(Operation, First, Second);
  }
}

/// True only if `wrapped` would change none.
bool fits(const LaneNumbers &Numbers, NumberType Type) {
  if (Type.Bits == 64)
    return true;
  uint64_t Bits = 0;
  for (int64_t Number : Numbers.all())
    Bits |= Number;
  return Bits >> (Type.Bits - 1) == 0;
}

int64_t stepOf(const LaneValue &Value) { return Value.Unsure ? Value.Step : 0; }
int64_t spreadOf(const LaneValue &Value) { return Value.Unsure ? Value.Spread : 0; }

/// Cheaper than `hash_combine`, and each operation on data needs one.
uint64_t mixed(uint64_t One, uint64_t Other) {
  constexpr uint64_t Golden = 0x9e3779b97f4a7c15;
  auto Stir = [](uint64_t Bits) { return (Bits ^ (Bits >> 32)) * Golden; };
  return Stir(Stir(Stir(One + Golden)) + Other);
}

template <class Function>
LaneValue lanewise(const LaneValue &Left, const LaneValue &Right, Function Compute) {
  LaneValue Result{.Unsure = Left.Unsure | Right.Unsure, .Sources = Left.Sources | Right.Sources};
  if (Right.Base.isSingle())
    Result.Base = Left.Base.mapped(
        [&, Other = Right[0]](int64_t One, unsigned) { return Compute(One, Other); });
  else
    Result.Base =
        Right.Base.mapped([&](int64_t Other, unsigned Lane) { return Compute(Left[Lane], Other); });
  return Result;
}

/// The operations of addresses get loops of their own, without a choice in each turn.
LaneValue integerLanes(BinaryOperatorKind Operation, const LaneValue &Left, const LaneValue &Right,
                       bool IsSigned, NumberType Kept) {
  auto With = [&](auto Chosen) {
    return lanewise(Left, Right, [=](int64_t One, int64_t Other) {
      return wrapped(integerResult(Chosen, One, Other, IsSigned), Kept);
    });
  };
  if (Operation == BO_Add)
    return With(std::integral_constant<BinaryOperatorKind, BO_Add>());
  if (Operation == BO_Mul)
    return With(std::integral_constant<BinaryOperatorKind, BO_Mul>());
  return With(Operation);
}

/// Gives the unsure lanes the multiples of `Step` from 0 to `Spread`.
void forget(LaneValue &Value, int64_t Step = 1, int64_t Spread = Unbounded) {
  Value.Step = Step;
  Value.Spread = Spread;
  Value.Base = Value.Unsure == WholeWarp ? LaneNumbers(0) : LaneNumbers::byLane([&](unsigned Lane) {
    return hasLane(Value.Unsure, Lane) ? 0 : Value[Lane];
  });
}

std::optional<int64_t> smallFactor(const LaneValue &Value) {
  std::optional<int64_t> Number = Value.commonTo(WholeWarp);
  return Number > 0 && Number <= INT32_MAX ? Number : std::nullopt;
}

/// For `x | y`, where `y` has only bits that are clear in every value of `x`.
bool fillsLowBits(const LaneValue &High, const LaneValue &Low) {
  int64_t Limit = High.Step & -High.Step;
  return !Low.Unsure && llvm::all_of(llvm::seq(LaneCount), [&](unsigned Lane) {
    return Low[Lane] >= 0 && Low[Lane] < Limit && !(High[Lane] & Low[Lane]);
  });
}

/// What is still known of the unsure lanes, whose `Base` is the result for the operands' own.
void bound(LaneValue &Result, BinaryOperatorKind Operation, const LaneValue &Left,
           const LaneValue &Right) {
  std::optional<int64_t> Factor = smallFactor(Right);
  if (!Factor && (Operation == BO_Mul || Operation == BO_And) && smallFactor(Left))
    return bound(Result, Operation, Right, Left);
  if (Operation == BO_Shl)
    Factor = Factor && *Factor < 31 ? std::optional(int64_t(1) << *Factor) : std::nullopt;
  if (Operation == BO_Or && (fillsLowBits(Left, Right) || fillsLowBits(Right, Left)))
    Operation = BO_Add;

  if (BinaryOperator::isAdditiveOp(Operation)) {
    Result.Step = std::gcd(stepOf(Left), stepOf(Right));
    Result.Spread = std::min(spreadOf(Left) + spreadOf(Right), Unbounded);
    if (Operation == BO_Sub && Right.Unsure && Result.isBounded())
      Result.Base = LaneNumbers::byLane([&](unsigned Lane) {
        return Result[Lane] - (hasLane(Right.Unsure, Lane) ? Right.Spread : 0);
      });
  } else if ((Operation == BO_Mul || Operation == BO_Shl) && Factor && Left.Step <= INT32_MAX) {
    Result.Step = Left.Step * *Factor;
    Result.Spread =
        Left.Spread > INT32_MAX ? Unbounded : std::min(Left.Spread * *Factor, Unbounded);
  } else if (Operation == BO_And && Factor) {
    forget(Result, *Factor & -*Factor, *Factor);
  } else if (Operation == BO_Rem && Factor) {
    forget(Result, 1, *Factor - 1);
  } else {
    forget(Result, 1, BinaryOperator::isComparisonOp(Operation) ? 1 : Unbounded);
  }
}

} // namespace

LaneValue LaneValue::byLane(llvm::function_ref<int64_t(unsigned)> NumberOf, unsigned Sources) {
  return {.Base = LaneNumbers::byLane(NumberOf), .Unsure = 0, .Sources = Sources};
}

std::optional<int64_t> LaneValue::commonTo(LaneMask Lanes) const {
  if (!Lanes || (Unsure & Lanes))
    return std::nullopt;
  int64_t First = Base[std::countr_zero(Lanes)];
  for (; !Base.isSingle() && Lanes; Lanes &= Lanes - 1)
    if (Base[std::countr_zero(Lanes)] != First)
      return std::nullopt;
  return First;
}

uint64_t LaneValue::hash() const { return mixed(Unsure ? Id : 0, Base.hash()); }

LaneValue combine(const LaneValue &Left, const LaneValue &Right,
                  llvm::function_ref<int64_t(int64_t, int64_t)> Function) {
  LaneValue Result = lanewise(Left, Right, Function);
  if (Result.Unsure) {
    forget(Result);
    Result.Id = mixed(Left.hash(), Right.hash());
  }
  return Result;
}

LaneValue calculate(BinaryOperatorKind Operation, const LaneValue &Left, const LaneValue &Right,
                    NumberType Operands) {
  if (Operands.IsReal)
    return combine(Left, Right, [&](int64_t One, int64_t Other) {
      return realResult(Operation, std::bit_cast<double>(One), std::bit_cast<double>(Other));
    });
  // The base of an unsure value may be negative where the value is not.
  NumberType Kept = Left.Unsure | Right.Unsure ? NumberType() : Operands;
  LaneValue Result = integerLanes(Operation, Left, Right, Operands.IsSigned, Kept);
  if (Result.Unsure) {
    bound(Result, Operation, Left, Right);
    Result.Id = mixed(mixed(Operation, Left.hash()), Right.hash());
  }
  return Result;
}

LaneValue convert(LaneValue Value, NumberType From, NumberType To) {
  if (From.IsReal && To.IsReal)
    return Value;
  auto Converted = [&](int64_t Number, unsigned Lane) -> int64_t {
    if (double Real = std::bit_cast<double>(Number); From.IsReal)
      return To.Bits == 1                         ? Real != 0
             : std::abs(Real) < double(Unbounded) ? wrapped(int64_t(Real), To)
                                                  : 0;
    if (To.IsReal)
      return std::bit_cast<int64_t>(double(Number));
    return hasLane(Value.Unsure, Lane) ? Number : wrapped(Number, To);
  };
  if (From.IsReal || To.IsReal || !fits(Value.Base, To))
    Value.Base = Value.Base.mapped(Converted);
  if (Value.Unsure && (From.IsReal || To.IsReal || To.Bits == 1))
    forget(Value, 1, To.Bits == 1 ? 1 : Unbounded);
  return Value;
}

LaneValue merge(const LaneValue &One, LaneMask InOne, const LaneValue &Other, LaneMask InOther) {
  // A pointer that is null or not set is not used.
  auto IsUnused = [](const LaneValue &Value, const LaneValue &Instead) {
    return (Value.Sources & LaneValue::Uninitialised) ||
           (Value.commonTo(WholeWarp) == 0 && Instead[0] > 0 && Instead[0] < (Unbounded << 8) &&
            regionOf(Instead[0]) > 0);
  };
  if (One == Other || IsUnused(Other, One))
    return One;
  if (IsUnused(One, Other))
    return Other;
  LaneValue Result{.Unsure = (One.Unsure & InOne) | (Other.Unsure & InOther),
                   .Step = 0,
                   .Spread = 0,
                   .Id = mixed(One.hash(), Other.hash()),
                   .Sources = One.Sources | Other.Sources};
  for (auto [Side, Lanes] : {std::pair(&One, InOne), std::pair(&Other, InOther)})
    if (Side->Unsure & Lanes) {
      Result.Step = std::gcd(Result.Step, Side->Step);
      Result.Spread = std::max(Result.Spread, Side->Spread);
    }
  int64_t Widest = 0;
  auto Merged = [&](unsigned Lane) {
    if (!hasLane(InOne & InOther, Lane) || One[Lane] == Other[Lane])
      return hasLane(InOther, Lane) ? Other[Lane] : One[Lane];
    int64_t Least = std::min(One[Lane], Other[Lane]);
    int64_t Distance =
        std::min<uint64_t>(uint64_t(std::max(One[Lane], Other[Lane])) - uint64_t(Least), Unbounded);
    Result.Unsure |= LaneMask(1) << Lane;
    Result.Step = std::gcd(Result.Step, Distance < Unbounded ? Distance : 1);
    Widest = std::max(Widest, Distance);
    return Least;
  };
  Result.Base = One.Base == Other.Base ? One.Base : LaneNumbers::byLane(Merged);
  Result.Spread = std::min(Result.Spread + Widest, Unbounded);
  Result.Step = std::max<int64_t>(Result.Step, 1);
  if (llvm::all_equal(Result.Base.all()))
    Result.Base = LaneNumbers(Result[0]);
  else if (InOne != InOther)
    Result.Sources |= LaneValue::Thread;
  return Result;
}

void keepToSlices(LaneValue &Address, LaneMask Lanes) {
  if (!(Address.Unsure & Lanes) || Address.isBounded() || Address.Base.isSingle())
    return;
  llvm::SmallVector<int64_t, LaneCount> Starts;
  for (unsigned Lane = 0; Lane < LaneCount; ++Lane)
    if (hasLane(Lanes, Lane))
      Starts.push_back(Address[Lane]);
  llvm::sort(Starts);
  int64_t Gap = Unbounded;
  for (auto [Start, Next] : llvm::zip(Starts, llvm::drop_begin(Starts)))
    Gap = std::min(Gap, Next - Start);
  if (Gap < Unbounded && Gap / ElementsOfSlice >= Address.Step)
    Address.Spread = 0;
}

} // namespace cuda_migrate::lockstep
