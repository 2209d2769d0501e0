#include "matchers/ast/GivenValues.h"

using namespace clang;

namespace cuda_migrate {

std::vector<const Expr *> valuesGivenTo(const Unit &U, const VarDecl *Local) {
  const auto *Owner = dyn_cast_if_present<FunctionDecl>(Local->getParentFunctionOrMethod());
  if (!Owner || !Local->hasLocalStorage())
    return {};
  std::vector<const Expr *> Values;
  if (Local->getInit())
    Values.push_back(Local->getInit());
  for (const Stmt *Node : nodesOf(U, Owner))
    if (const auto *Store = dyn_cast<BinaryOperator>(Node);
        Store && Store->getOpcode() == BO_Assign && variableOf(Store->getLHS()) == Local &&
        !Local->getType()->isReferenceType())
      Values.push_back(Store->getRHS());
  const auto *Parameter = dyn_cast<ParmVarDecl>(Local);
  if (Parameter && Owner->getIdentifier() && !Owner->hasAttr<CUDAGlobalAttr>())
    for (const NameUse &Use : U.usesOf(Owner->getName()))
      if (Use.Call && calledBy(Use.Call) == Owner &&
          Parameter->getFunctionScopeIndex() < Use.Arguments.size())
        Values.push_back(Use.Arguments[Parameter->getFunctionScopeIndex()]);
  return Values;
}

} // namespace cuda_migrate
