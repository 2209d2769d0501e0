#include "matchers/ast/Launches.h"

#include "clang/AST/ExprCXX.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace clang;

namespace cuda_migrate {
namespace {

constexpr int64_t MaxThreads = 1024;

/// The initialiser of a local variable that nothing changes.
const Expr *lastingValue(const Unit &U, const Expr *Use) {
  const VarDecl *Variable = variableOf(Use);
  if (!Variable || !Variable->getInit() || isa<ParmVarDecl>(Variable) ||
      !usesIn(Variable->getInit(), Variable).empty())
    return nullptr;
  bool Lasts = Variable->getType().isConstQualified() ||
               (Variable->isLocalVarDecl() && Variable->getIdentifier() &&
                llvm::none_of(U.usesOf(Variable->getName()), [&](const NameUse &Other) {
                  return Other.Target == Variable && mayWrite(U, Other.Node);
                }));
  return Lasts ? Variable->getInit() : nullptr;
}

std::optional<int64_t> resultOf(BinaryOperatorKind Operation, int64_t Left, int64_t Right) {
  switch (Operation) {
  case BO_Add:
    return llvm::checkedAdd(Left, Right);
  case BO_Sub:
    return llvm::checkedSub(Left, Right);
  case BO_Mul:
    return llvm::checkedMul(Left, Right);
  case BO_Div:
  case BO_Rem:
    if (Right <= 0)
      return std::nullopt;
    return Operation == BO_Div ? Left / Right : Left % Right;
  default:
    if (Right < 0 || Right > 63)
      return std::nullopt;
    return Operation == BO_Shl ? Left << Right : Left >> Right;
  }
}

std::optional<int64_t> numberOf(const Unit &U, const Expr *Value) {
  if (Value->getType().isNull() || !Value->getType()->isIntegralOrEnumerationType())
    return std::nullopt;
  if (std::optional<int64_t> Constant = constantOf(U, Value))
    return Constant;
  if (const Expr *Initial = lastingValue(U, Value))
    return numberOf(U, Initial);
  const auto *Operation = dyn_cast<BinaryOperator>(bare(Value));
  if (!Operation ||
      !(Operation->isAdditiveOp() || Operation->isMultiplicativeOp() || Operation->isShiftOp()))
    return std::nullopt;
  std::optional<int64_t> Left = numberOf(U, Operation->getLHS());
  std::optional<int64_t> Right = numberOf(U, Operation->getRHS());
  return Left && Right ? resultOf(Operation->getOpcode(), *Left, *Right) : std::nullopt;
}

std::array<int64_t, 3> blockOf(const Unit &U, const Expr *Size) {
  Size = Size->IgnoreImplicit()->IgnoreParenCasts();
  if (const Expr *Initial = lastingValue(U, Size))
    return blockOf(U, Initial);
  const auto *Construction = dyn_cast<CXXConstructExpr>(Size);
  if (Construction && Construction->getNumArgs() == 1)
    return blockOf(U, Construction->getArg(0));
  std::array<int64_t, 3> Block = {};
  if (!Construction || Construction->getNumArgs() != Block.size())
    return {};
  for (auto [Extent, Given] : llvm::zip(Block, Construction->arguments())) {
    Extent = numberOf(U, Given).value_or(0);
    if (Extent < 1 || Extent > MaxThreads)
      return {};
  }
  return Block;
}

} // namespace

llvm::DenseMap<const FunctionDecl *, std::set<Launch>> launchesIn(const Unit &U) {
  llvm::DenseMap<const FunctionDecl *, std::set<Launch>> Launches;
  for (auto [Function, Call] : U.code().Launches) {
    if (!Function || Function->isDependentContext() || !calledBy(Call) || !Call->getConfig() ||
        Call->getConfig()->getNumArgs() < 2)
      continue;
    Launch Found{blockOf(U, Call->getConfig()->getArg(1))};
    if (Found.threads() > MaxThreads)
      Found.Block = {};
    for (const Expr *Given : Call->arguments())
      Found.Arguments.push_back(numberOf(U, Given));
    Launches[calledBy(Call)].insert(std::move(Found));
  }
  return Launches;
}

} // namespace cuda_migrate
