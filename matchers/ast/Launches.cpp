#include "matchers/ast/Launches.h"

#include "clang/AST/ExprCXX.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace clang;

namespace cuda_migrate {
namespace {

constexpr int64_t MaxThreads = 1024;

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

class LaunchReader {
public:
  explicit LaunchReader(const Unit &Parsed) : U(Parsed) {}

  std::optional<int64_t> numberOf(const Expr *Value);
  std::array<int64_t, 3> blockOf(const Expr *Size);

private:
  /// The initialiser of a local variable that nothing changes.
  const Expr *lastingValue(const Expr *Use);

  const Unit &U;
  /// The instances of a template have many variables of one name.
  llvm::DenseSet<StringRef> SearchedNames;
  llvm::DenseSet<const NamedDecl *> Written;
};

const Expr *LaunchReader::lastingValue(const Expr *Use) {
  const VarDecl *Variable = variableOf(Use);
  if (!Variable || !Variable->getInit() || isa<ParmVarDecl>(Variable) ||
      !usesIn(Variable->getInit(), Variable).empty())
    return nullptr;
  if (Variable->getType().isConstQualified())
    return Variable->getInit();
  if (!Variable->isLocalVarDecl() || !Variable->getIdentifier())
    return nullptr;
  if (SearchedNames.insert(Variable->getName()).second)
    for (const NameUse &Other : U.usesOf(Variable->getName()))
      if (Other.Target && mayWrite(U, Other.Node))
        Written.insert(Other.Target);
  return Written.contains(Variable) ? nullptr : Variable->getInit();
}

std::optional<int64_t> LaunchReader::numberOf(const Expr *Value) {
  if (Value->getType().isNull() || !Value->getType()->isIntegralOrEnumerationType())
    return std::nullopt;
  if (std::optional<int64_t> Constant = constantOf(U, Value))
    return Constant;
  if (const Expr *Initial = lastingValue(Value))
    return numberOf(Initial);
  const auto *Operation = dyn_cast<BinaryOperator>(bare(Value));
  if (!Operation ||
      !(Operation->isAdditiveOp() || Operation->isMultiplicativeOp() || Operation->isShiftOp()))
    return std::nullopt;
  std::optional<int64_t> Left = numberOf(Operation->getLHS());
  std::optional<int64_t> Right = numberOf(Operation->getRHS());
  return Left && Right ? resultOf(Operation->getOpcode(), *Left, *Right) : std::nullopt;
}

std::array<int64_t, 3> LaunchReader::blockOf(const Expr *Size) {
  Size = Size->IgnoreImplicit()->IgnoreParenCasts();
  if (const Expr *Initial = lastingValue(Size))
    return blockOf(Initial);
  const auto *Construction = dyn_cast<CXXConstructExpr>(Size);
  if (Construction && Construction->getNumArgs() == 1)
    return blockOf(Construction->getArg(0));
  std::array<int64_t, 3> Block = {};
  if (!Construction || Construction->getNumArgs() != Block.size())
    return {};
  for (auto [Extent, Given] : llvm::zip(Block, Construction->arguments())) {
    Extent = numberOf(Given).value_or(0);
    if (Extent < 1 || Extent > MaxThreads)
      return {};
  }
  return Block;
}

} // namespace

llvm::DenseMap<const FunctionDecl *, std::set<Launch>> launchesIn(const Unit &U) {
  llvm::DenseMap<const FunctionDecl *, std::set<Launch>> Launches;
  LaunchReader Reader(U);
  for (auto [Function, Call] : U.code().Launches) {
    if (!Function || Function->isDependentContext() || !calledBy(Call) || !Call->getConfig() ||
        Call->getConfig()->getNumArgs() < 2)
      continue;
    Launch Found{Reader.blockOf(Call->getConfig()->getArg(1))};
    if (Found.threads() > MaxThreads)
      Found.Block = {};
    for (const Expr *Given : Call->arguments())
      Found.Arguments.push_back(Reader.numberOf(Given));
    Launches[calledBy(Call)].insert(std::move(Found));
  }
  return Launches;
}

} // namespace cuda_migrate
