#include "matchers/rules/warp/ImplicitCalls.h"

#include "clang/AST/ASTLambda.h"

using namespace clang;

namespace cuda_migrate {
namespace {

DynTypedNode holderOf(const Unit &U, const DynTypedNode &Part) {
  // The tree has a parameter below the type of its function.
  if (const auto *Parameter = Part.get<ParmVarDecl>())
    return DynTypedNode::create(*cast<Decl>(Parameter->getDeclContext()));
  return Part.get<Stmt>() ? U.tree().parentOf(Part.get<Stmt>())
                          : U.tree().parentOf(Part.get<Decl>());
}

bool isImplicitPart(const DynTypedNode &Whole, const Stmt *Part) {
  if (const auto *List = Whole.get<InitListExpr>())
    return (List->isSemanticForm() ? List : List->getSemanticForm())->getArrayFiller() == Part;
  if (const auto *Loop = Whole.get<CXXForRangeStmt>())
    return Part != Loop->getBody() && Part != Loop->getInit() && Part != Loop->getRangeStmt();
  return Whole.get<ParmVarDecl>() || Whole.get<CXXDefaultArgExpr>() ||
         Whole.get<CXXDefaultInitExpr>();
}

/// Those that a node calls with no expression that names them.
const FunctionDecl *unnamedCalleeOf(const Stmt *Node) {
  if (const auto *Inherited = dyn_cast<CXXInheritedCtorInitExpr>(Node))
    return Inherited->getConstructor();
  if (const auto *New = dyn_cast<CXXNewExpr>(Node))
    return New->getOperatorNew();
  const auto *Delete = dyn_cast<CXXDeleteExpr>(Node);
  return Delete ? Delete->getOperatorDelete() : nullptr;
}

bool passesOnlyNumbers(const Unit &U, const Stmt *Call) {
  return llvm::all_of(
      llvm::drop_begin(Call->children(), isa<CallExpr>(Call)),
      [&](const Stmt *Given) { return constantOf(U, cast<Expr>(Given)).has_value(); });
}

} // namespace

bool runsImplicitly(const Unit &U, const Stmt *Node) {
  bool IsImplicit = false;
  for (DynTypedNode Part = DynTypedNode::create(*Node), Whole;; Part = Whole) {
    Whole = holderOf(U, Part);
    if (Whole.getNodeKind().isNone())
      return false;
    // It runs wherever its class is made.
    if (Whole.get<FieldDecl>())
      return true;
    IsImplicit |= isImplicitPart(Whole, Part.get<Stmt>());
    const auto *Function = Whole.get<FunctionDecl>();
    if (runsOnDevice(Function))
      return IsImplicit;
    // Clang marks what the compiler writes, and `constexpr` functions, for the device.
    if (Function && !isLambdaCallOperator(Function))
      return Function->isImplicit() || Function->hasAttr<CUDADeviceAttr>();
  }
}

ImplicitCallees implicitCallees(const Unit &U) {
  ImplicitCallees Found;
  for (const Stmt *Node : U.tree().statements()) {
    const FunctionDecl *Named = calledBy(Node), *Callee = Named ? Named : unnamedCalleeOf(Node);
    if (runsOnDevice(Callee) && !Callee->hasAttr<CUDAGlobalAttr>() &&
        U.inProject(Callee->getLocation()) && (!Named || runsImplicitly(U, Node)))
      Found[Callee->getDefinition() ? Callee->getDefinition() : Callee] |=
          !Named || !passesOnlyNumbers(U, Node);
  }
  return Found;
}

} // namespace cuda_migrate
