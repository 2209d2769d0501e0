#include "matchers/rules/runtime/CapabilityEvaluator.h"

using namespace clang;

namespace cuda_migrate {
namespace {

using Number = std::optional<int64_t>;

Number combine(BinaryOperatorKind Operator, Number Left, Number Right) {
  if (Operator == BO_LAnd && (Left == 0 || Right == 0))
    return 0;
  if (Operator == BO_LOr && (Left.value_or(0) || Right.value_or(0)))
    return 1;
  if (!Left || !Right || !llvm::isInt<32>(*Left) || !llvm::isUInt<31>(*Right))
    return std::nullopt;
  switch (Operator) {
  case BO_Add:
    return *Left + *Right;
  case BO_Sub:
    return *Left - *Right;
  case BO_Mul:
    return *Left * *Right;
  case BO_Shl:
    return *Right < 32 ? Number(*Left << *Right) : std::nullopt;
  case BO_Or:
    return *Left | *Right;
  case BO_LAnd:
  case BO_LOr:
    return Operator == BO_LAnd;
  case BO_EQ:
  case BO_NE:
    return (*Left == *Right) == (Operator == BO_EQ);
  case BO_LT:
  case BO_GE:
    return (*Left < *Right) == (Operator == BO_LT);
  case BO_GT:
  case BO_LE:
    return (*Left > *Right) == (Operator == BO_GT);
  default:
    return std::nullopt;
  }
}

} // namespace

/// Of a local variable that is set once, or of a function with one `return`.
const Expr *CapabilityEvaluator::onlyValueOf(const Expr *Value) const {
  std::vector<const Expr *> Values;
  const auto *Call = dyn_cast<CallExpr>(Value);
  if (const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
      Callee && Callee->getBody() && U.inProject(Callee->getLocation()))
    for (const Stmt *Node : descendants(Callee->getBody()))
      if (const auto *Return = dyn_cast<ReturnStmt>(Node))
        Values.push_back(Return->getRetValue());
  if (const VarDecl *Local = variableOf(Value); Local && Local->isLocalVarDecl()) {
    if (Local->hasInit())
      Values.push_back(Local->getInit());
    for (const NameUse &Use : U.usesOf(identifierOf(Local)))
      if (Use.Target == Local && mayWrite(U, Use.Node))
        Values.push_back(assignedAt(U, Use.Node));
  }
  return Values.size() == 1 ? Values[0] : nullptr;
}

Number CapabilityEvaluator::on(unsigned Capability, const Expr *Value, unsigned Depth) {
  constexpr unsigned MaxDepth = 12;
  if (!Value || Depth == MaxDepth || Value->isInstantiationDependent())
    return std::nullopt;
  Value = Value->IgnoreParenCasts();
  if (const auto *Binary = dyn_cast<BinaryOperator>(Value))
    return combine(Binary->getOpcode(), on(Capability, Binary->getLHS(), Depth + 1),
                   on(Capability, Binary->getRHS(), Depth + 1));
  if (const auto *Unary = dyn_cast<UnaryOperator>(Value); Unary && Unary->getOpcode() == UO_LNot)
    return combine(BO_EQ, on(Capability, Unary->getSubExpr(), Depth + 1), 0);
  if (Number Constant = constantOf(U, Value))
    return Constant;
  VersionFormula::Kind Part = Reader.partOf(Value);
  if (Part == VersionFormula::Major) {
    Origins From = Reader.originsOf(Value);
    // As in `if (major > 2) major = 2;`
    if (llvm::any_of(From, [](const Origin &Next) { return Next.Value > 0; }))
      return std::nullopt;
    Major.merge(From);
  }
  if (Part != VersionFormula::Other)
    return Part == VersionFormula::Major ? Capability / 10 : Capability % 10;
  auto [Only, IsNew] = OnlyValues.try_emplace(Value);
  if (IsNew)
    Only->second = onlyValueOf(Value);
  return on(Capability, Only->second, Depth + 1);
}

} // namespace cuda_migrate
