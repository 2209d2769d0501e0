#include "matchers/ast/WordSize.h"

#include "matchers/ast/Matching.h"
#include "matchers/ast/WideTypes.h"
#include "matchers/ast/WordLayout.h"

using namespace clang;

namespace cuda_migrate {
namespace {

class ArithmeticChecker {
public:
  explicit ArithmeticChecker(Unit &Searched) : U(Searched) {}

  /// `x == 0xFFFFFFFF` for a wide -1, and `at == string::npos` for a narrow one.
  void checkEquality(const Expr *Value, const Expr *Limit) {
    QualType Type = bare(Value)->getType();
    std::optional<uint64_t> Bits = bitsOf(Limit);
    if (!Bits || !isKnown(Type) || !Type->isIntegerType() || bitsOf(Value))
      return;
    if (Widening Kind = wideningOf(U, Value); *Bits == UINT32_MAX && Kind >= Widening::Size)
      recordWordSize(U, Value->getExprLoc(), Kind, "-1 as a '{0}' no longer equals this constant",
                     Type);
    if (*Bits == UINT64_MAX && isWord(U, Type) && Type->isUnsignedIntegerType() &&
        wideningOf(U, Limit) >= Widening::Size)
      recordWordSize(U, Value->getExprLoc(), Widening::Size,
                     "this '{0}' can no longer equal the largest size_t", Type);
  }

  void checkArithmetic(const BinaryOperator *Operation) {
    if (Operation->isEqualityOp()) {
      checkEquality(Operation->getLHS(), Operation->getRHS());
      checkEquality(Operation->getRHS(), Operation->getLHS());
    }
    Widening Kind = wideningOf(U, Operation);
    if (Kind < Widening::Size)
      return;
    BinaryOperatorKind Operator = Operation->getOpcode();
    if (Operation->isCompoundAssignmentOp())
      Operator = BinaryOperator::getOpForCompoundAssignment(Operator);
    std::optional<uint64_t> Left = bitsOf(Operation->getLHS()), Right = bitsOf(Operation->getRHS());
    if (Left && Right)
      return;
    uint64_t Constant = Left.value_or(Right.value_or(0));
    bool IsUnsigned = Operation->getType()->isUnsignedIntegerType(), IsLong = Kind > Widening::Size;
    bool IsLarge = Constant > UINT16_MAX && Constant % 8 != 0 && Constant <= UINT32_MAX;
    bool Wraps = false;
    if (Operator == BO_Shl)
      Wraps = IsLong && !Left && (IsUnsigned || Right >= 24 || feedsItself(Operation));
    else if (Operator == BO_Mul)
      Wraps = IsLarge || (IsLong && IsUnsigned && feedsItself(Operation));
    else if (Operator == BO_Add)
      Wraps = IsLong && IsUnsigned && (IsLarge || (!Constant && feedsItself(Operation)));
    else if (Operator == BO_Shr)
      Wraps = IsUnsigned && Right == 31U && isDifference(Operation->getLHS());
    else if (Operator == BO_Xor)
      Wraps = !IsLong && feedsItself(Operation);
    if (Operator == BO_Div && Right && *Right >= INT64_MAX)
      recordWordSize(U, Operation->getExprLoc(), Kind,
                     "the largest '{0}' is no longer the 32-bit maximum", Operation->getType());
    if (Wraps && !isCutTo32Bits(Operation))
      recordWordSize(U, Operation->getExprLoc(), Kind,
                     "this arithmetic on '{0}' no longer wraps at 32 bits", Operation->getType(),
                     isRotation(Operation));
  }

  void checkComplement(const UnaryOperator *Operation) {
    Widening Kind = wideningOf(U, Operation->getSubExpr());
    if (Kind < Widening::Long || isCutTo32Bits(Operation))
      return;
    const auto *Mask = dyn_cast_if_present<BinaryOperator>(userOf(U, Operation));
    if (!Mask || !llvm::is_contained({BO_And, BO_AndAssign}, Mask->getOpcode()))
      recordWordSize(U, Operation->getExprLoc(), Kind,
                     "this now sets 64 bits of an '{0}' instead of 32", Operation->getType());
  }

  void checkCast(const CastExpr *Cast) {
    const Expr *Source = Cast->getSubExpr();
    QualType To = Cast->getType();
    if (!isKnown(To) || !isKnown(Source->getType()))
      return;
    const auto *Explicit = dyn_cast<ExplicitCastExpr>(Source->IgnoreParens());
    const CastExpr *Address = Cast->getCastKind() == CK_IntegralCast ? Explicit : Cast;
    // A `void *` often carries a number, such as a thread's.
    if (Address && Address->getCastKind() == CK_PointerToIntegral && isWord(U, To) &&
        !elementOf(Address->getSubExpr()).isNull() && !isCutTo32Bits(Cast, /*ByMask=*/true))
      recordWordSize(U, Cast->getExprLoc(), Widening::Pointer,
                     "this truncates a pointer to the 32 bits of an '{0}'", To);
    // `x = 0x80000000` and `x = -1` made the same `long`.
    if (Cast->getCastKind() != CK_IntegralCast || wideningOf(U, To) < Widening::Long)
      return;
    std::optional<uint64_t> Value = bitsOf(Source);
    if (!Value && To->isSignedIntegerType() && isDifference(Source) &&
        Source->getType()->isUnsignedIntegerType() && isWord(U, Source->getType()))
      recordWordSize(U, Cast->getExprLoc(), wideningOf(U, To),
                     "this unsigned difference is no longer negative as a '{0}'", To);
    if (Value && To->isSignedIntegerType() && *Value > INT32_MAX && *Value <= UINT32_MAX &&
        !isCutTo32Bits(Cast, /*ByMask=*/true))
      recordWordSize(U, Cast->getExprLoc(), wideningOf(U, To),
                     "this constant is no longer negative as a '{0}'", To);
  }

private:
  static bool isDifference(const Expr *Value) {
    const auto *Operation = dyn_cast<BinaryOperator>(bare(Value));
    return Operation && Operation->getOpcode() == BO_Sub;
  }

  std::optional<uint64_t> bitsOf(const Expr *Value) const {
    Expr::EvalResult Result;
    if (Value->isValueDependent() || !Value->EvaluateAsInt(Result, U.context()))
      return std::nullopt;
    return Result.Val.getInt().extOrTrunc(64).getZExtValue();
  }

  /// Whether the upper bits of a value are dropped before anything can see them.
  bool isCutTo32Bits(const Expr *Value, bool ByMask = false) const {
    for (const Stmt *User = parentOf(U, Value); User; User = parentOf(U, User)) {
      if (const auto *Cast = dyn_cast<CastExpr>(User)) {
        if (!Cast->getType()->isIntegerType() || Cast->getType()->isBooleanType())
          return false;
        if (!ByMask && U.context().getTypeSize(Cast->getType()) <= 32)
          return true;
      } else if (const auto *Binary = dyn_cast<BinaryOperator>(User)) {
        std::optional<uint64_t> Right = bitsOf(Binary->getRHS()), Left = bitsOf(Binary->getLHS());
        if (Binary->getOpcode() == BO_And &&
            Right.value_or(Left.value_or(UINT64_MAX)) <= UINT32_MAX)
          return true;
        if (Binary->getOpcode() == BO_Rem)
          return Right && llvm::isPowerOf2_64(*Right);
        if (!Binary->isAdditiveOp() && !Binary->isBitwiseOp() && Binary->getOpcode() != BO_Mul)
          return false;
      } else if (!isa<ParenExpr>(User)) {
        return false;
      }
    }
    return false;
  }

  /// As in `h = h * 33 + c`, which grows until it wraps.
  bool feedsItself(const BinaryOperator *Operation) const {
    if (Operation->isAssignmentOp())
      return true;
    const Stmt *User = userOf(U, Operation);
    while (isa_and_present<BinaryOperator>(User) && !cast<BinaryOperator>(User)->isAssignmentOp())
      User = userOf(U, User);
    const auto *Store = dyn_cast_if_present<BinaryOperator>(User);
    return Store && llvm::any_of(descendants(Operation), [&](const Stmt *Node) {
             return isa<Expr>(Node) &&
                    Expr::isSameComparisonOperand(cast<Expr>(Node), Store->getLHS());
           });
  }

  /// `x << n | x >> (32 - n)`
  bool isRotation(const BinaryOperator *Shift) const {
    const auto *Both = dyn_cast_if_present<BinaryOperator>(userOf(U, Shift));
    if (Shift->getOpcode() != BO_Shl || !Both || Both->getOpcode() != BO_Or)
      return false;
    const auto *Back = dyn_cast<BinaryOperator>(
        bare(bare(Both->getLHS()) == Shift ? Both->getRHS() : Both->getLHS()));
    if (!Back || Back->getOpcode() != BO_Shr ||
        !Expr::isSameComparisonOperand(Back->getLHS(), Shift->getLHS()))
      return false;
    auto IsFrom32 = [&](const Expr *Count) {
      const auto *Difference = dyn_cast<BinaryOperator>(bare(Count));
      return Difference && Difference->getOpcode() == BO_Sub && bitsOf(Difference->getLHS()) == 32U;
    };
    return IsFrom32(Back->getRHS()) || IsFrom32(Shift->getRHS()) ||
           bitsOf(Back->getRHS()).value_or(0) + bitsOf(Shift->getRHS()).value_or(0) == 32;
  }

  Unit &U;
};

} // namespace

void matchWordSizeUses(Finder &Find) {
  if (!Find.isFirstTo(matchWordSizeUses))
    return;
  auto &Uses = Find.state<ArithmeticChecker>();
  auto IsResolved =
      satisfies<Expr>([](const Expr &Node) { return !Node.isInstantiationDependent(); });
  // Most operators of a kernel are on real numbers, and a match costs more than this test.
  auto MayBeWide = satisfies<BinaryOperator>([](const BinaryOperator &Node) {
    return !Node.isInstantiationDependent() && !Node.getType()->isRealFloatingType();
  });
  Find.on(binaryOperator(MayBeWide),
          [&Uses](const Match &M) { Uses.checkArithmetic(M.get<BinaryOperator>()); });
  Find.on(unaryOperator(hasOperatorName("~"), IsResolved),
          [&Uses](const Match &M) { Uses.checkComplement(M.get<UnaryOperator>()); });
  Find.on(
      castExpr(anyOf(hasCastKind(CK_IntegralCast), hasCastKind(CK_PointerToIntegral)), IsResolved),
      [&Uses](const Match &M) { Uses.checkCast(M.get<CastExpr>()); });
  matchWordLayouts(Find);
}

std::vector<WordSizeUse> wordSizeUsesIn(const Program &P, StringRef Folder) {
  std::map<Span, WordSizeUse> ByPlace;
  for (const Parse &Done : P.Parses)
    if (isWithin(Done.Command.File, Folder))
      for (const WordSizeUse &Use : Done.Index->Facts.all<WordSizeUse>())
        ByPlace.try_emplace(Use.Where, Use);
  auto Uses = llvm::make_second_range(ByPlace);
  return {Uses.begin(), Uses.end()};
}

} // namespace cuda_migrate
