#include "matchers/rules/warp/lockstep/Traits.h"

using namespace clang;

namespace cuda_migrate::lockstep {
namespace {

/// Whether the function writes `a[i]` and reads `a[j]`.
bool readsBesideWrite(const Unit &U, const FunctionDecl *Function) {
  llvm::DenseSet<const Expr *> Targets;
  llvm::DenseMap<const VarDecl *, std::set<unsigned>> Indices;
  llvm::DenseSet<const VarDecl *> Written;
  for (const Stmt *Node : nodesOf(U, Function)) {
    if (const auto *Assignment = dyn_cast<BinaryOperator>(Node);
        Assignment && Assignment->isAssignmentOp())
      Targets.insert(bare(Assignment->getLHS()));
    const auto *Unary = dyn_cast<UnaryOperator>(Node);
    if (!isa<ArraySubscriptExpr>(Node) && !(Unary && Unary->getOpcode() == UO_Deref))
      continue;
    const auto *Element = cast<Expr>(Node);
    const VarDecl *Array = memoryOf(Element);
    if (!Array || (Array->hasLocalStorage() && Array->getType()->isArrayType()))
      continue;
    llvm::FoldingSetNodeID Index;
    Element->Profile(Index, U.context(), /*Canonical=*/true);
    if (Targets.contains(Element))
      Written.insert(Array);
    Indices[Array].insert(Index.ComputeHash());
  }
  return llvm::any_of(Written, [&](const VarDecl *Array) { return Indices[Array].size() > 1; });
}

bool isScaling(BinaryOperatorKind Operation) {
  return BinaryOperator::isShiftOp(Operation) || Operation == BO_Mul || Operation == BO_Div;
}

bool scales(const BinaryOperator *Assignment) {
  if (Assignment->isCompoundAssignmentOp())
    return isScaling(BinaryOperator::getOpForCompoundAssignment(Assignment->getOpcode())) &&
           !Assignment->getType()->isFloatingType();
  const auto *Value = dyn_cast<BinaryOperator>(bare(Assignment->getRHS()));
  const VarDecl *Counter = variableOf(Assignment->getLHS());
  return Counter && Value && isScaling(Value->getOpcode()) && !usesIn(Value, Counter).empty();
}

} // namespace

const FunctionDecl *targetOf(const Stmt *Call) {
  const auto *Made = dyn_cast<CallExpr>(Call);
  const auto *Overloads = Made ? dyn_cast<OverloadExpr>(bare(Made->getCallee())) : nullptr;
  if (!Overloads || Overloads->getNumDecls() != 1 || isa<CXXOperatorCallExpr>(Call))
    return calledBy(Call);
  const FunctionDecl *Only = Overloads->decls_begin()->getUnderlyingDecl()->getAsFunction();
  return Only && Only->getDefinition() ? Only->getDefinition() : Only;
}

bool isWarpCollective(StringRef Name) { return Name.starts_with("__") && Name.ends_with("_sync"); }

bool isAtomicFunction(StringRef Name) { return Name.starts_with("atomic"); }

bool isLibraryBarrier(const Unit &U, const Stmt *Node) {
  if (const auto *Assembly = dyn_cast<GCCAsmStmt>(Node)) {
    std::string Text = Assembly->getAsmString();
    return StringRef(Text).contains("barrier.") ||
           StringRef(Text).count("bar.") > StringRef(Text).count("membar.");
  }
  StringRef Name = calleeName(Node);
  const FunctionDecl *Callee = targetOf(Node);
  if (Name.empty() || isWarpCollective(Name) || Name.ends_with("_async") ||
      (Callee && !Callee->isImplicit() && U.inProject(Callee->getLocation())))
    return false;
  // CUB's block-wide algorithms wait for the block.
  if (const auto *Method = dyn_cast_if_present<CXXMethodDecl>(Callee);
      Method && Method->getParent()->getName().starts_with("Block"))
    return true;
  return Name.contains_insensitive("sync") || Name.contains("wait") || Name.contains("_bar");
}

bool Traits::canFollow(const FunctionDecl *Function) {
  if (!Function || !Function->getBody() || !U.inProject(Function->getLocation()))
    return false;
  auto [Entry, IsNew] = Followed.try_emplace(Function);
  if (IsNew)
    Entry->second =
        U.index().AbsentHeaders.empty() || isUnderstood(U, U.expansion(Function->getSourceRange()));
  return Entry->second;
}

bool Traits::waitsForOtherThreads(const Stmt *Loop, const Expr *Condition) {
  if (auto [Entry, IsNew] = Waiting.try_emplace(Loop); !IsNew || has(Loop, Barrier))
    return Entry->second;
  std::vector<const Stmt *> Polls;
  std::vector<const VarDecl *> Counters;
  for (const Stmt *Node : descendants(Loop)) {
    const auto *Binary = dyn_cast<BinaryOperator>(Node);
    const auto *Unary = dyn_cast<UnaryOperator>(Node);
    if ((Binary && Binary->isAssignmentOp()) || (Unary && Unary->isIncrementDecrementOp())) {
      const VarDecl *Target = variableOf(Binary ? Binary->getLHS() : Unary->getSubExpr());
      if (!Target || !Target->hasLocalStorage())
        return false;
      if (Unary || Binary->isCompoundAssignmentOp())
        Counters.push_back(Target);
    }
    const auto *Value = dyn_cast<Expr>(Node);
    if (canFollow(targetOf(Node)) && has(Node, Memory) && !has(Node, Lock))
      return false;
    if (Value && !Value->getType().isNull() && Value->getType().isVolatileQualified())
      Polls.push_back(Node);
  }
  bool IsAtomic =
      has(Loop, Lock) || (has(Condition, AtomicOperation) && !has(Condition, CompareAndSwap));
  if (Polls.empty() && !IsAtomic)
    return false;
  Polls.push_back(Condition);
  return Waiting[Loop] = llvm::none_of(Counters, [&](const VarDecl *Counter) {
           return llvm::any_of(Polls,
                               [&](const Stmt *Poll) { return !usesIn(Poll, Counter).empty(); });
         });
}

bool Traits::givesDynamicSharedMemory(const Expr *Value) {
  const auto *Call = dyn_cast_if_present<CallExpr>(Value);
  if (const auto *Member =
          Call ? dyn_cast<CXXDependentScopeMemberExpr>(Call->getCallee()) : nullptr;
      Member && !Member->isImplicitAccess())
    Value = Member->getBase();
  // The `(a, b)` after a variable of a dependent type has no type.
  const auto *Type = Value && Value->isTypeDependent() && !Value->getType().isNull()
                         ? Value->getType()->getAs<TemplateSpecializationType>()
                         : nullptr;
  const auto *Template = dyn_cast_if_present<ClassTemplateDecl>(
      Type ? Type->getTemplateName().getAsTemplateDecl() : nullptr);
  return Template &&
         llvm::any_of(Template->getTemplatedDecl()->methods(), [&](const CXXMethodDecl *Method) {
           return Method->getReturnType()->isPointerType() && canFollow(Method) &&
                  has(Method, Exchanges);
         });
}

std::optional<int64_t> Traits::constantAt(const Expr *Node) {
  const auto *Use = dyn_cast<DeclRefExpr>(Node);
  const auto *Member = dyn_cast<MemberExpr>(Node);
  const ValueDecl *Named = Use ? Use->getDecl() : Member ? Member->getMemberDecl() : nullptr;
  const auto *Variable = dyn_cast_if_present<VarDecl>(Named);
  bool IsGlobal = Variable && !Variable->hasLocalStorage();
  if (!IsGlobal && !isa_and_present<EnumConstantDecl>(Named) &&
      !isa<CXXBoolLiteralExpr, CharacterLiteral, UnaryExprOrTypeTraitExpr, TypeTraitExpr>(Node))
    return std::nullopt;
  auto [Entry, IsNew] = Constants.try_emplace(Node);
  if (!IsNew)
    return Entry->second;
  if (Expr::EvalResult Result; (!Variable || Variable->getType().isConstQualified()) &&
                               !Node->isValueDependent() &&
                               Node->EvaluateAsInt(Result, U.context()))
    Entry->second = Result.Val.getInt().tryExtValue().value_or(-1);
  else if (IsGlobal && Variable->getIdentifier() && Variable->getName() == "warpSize")
    Entry->second = LaneCount;
  return Entry->second;
}

unsigned Traits::ofOne(const Stmt *Node) {
  if (isLibraryBarrier(U, Node))
    return Barrier;
  if (const FunctionDecl *Callee = targetOf(Node)) {
    StringRef Name = calleeName(Node);
    if (canFollow(Callee))
      return of(Callee);
    if ((Name.starts_with("atomicCAS") || Name.starts_with("atomicExch")) &&
        cast<CallExpr>(Node)->getNumArgs() > 1 && constantOf(U, cast<CallExpr>(Node)->getArg(1)))
      return Memory | AtomicOperation | Lock;
    if (isAtomicFunction(Name))
      return Memory | AtomicOperation | (Name.starts_with("atomicCAS") ? CompareAndSwap : Memory);
    return Name == "thread_rank" ? ThreadIndex : Name == "thread_index" ? OtherAxes : None;
  }
  const auto *Value = dyn_cast<Expr>(Node);
  if (!Value || Value->getType().isNull())
    return 0;
  if (auto [Variable, Axis] = builtinAxis(Value); Variable == "threadIdx")
    return ThreadIndex | (Axis == "x" ? ThreadIndex : OtherAxes);
  if (const auto *Assignment = dyn_cast<BinaryOperator>(Value))
    return Assignment->isAssignmentOp() && scales(Assignment) ? Scaling : None;
  if (const auto *Use = dyn_cast<DeclRefExpr>(Value))
    return Use->getDecl()->hasAttr<CUDASharedAttr>() ? Exchanges | Memory : None;
  const auto *Unary = dyn_cast<UnaryOperator>(Value);
  if (isa<ArraySubscriptExpr, MemberExpr>(Value) || (Unary && Unary->getOpcode() == UO_Deref))
    return Memory | (Value->getType().isVolatileQualified() ? Exchanges : Memory);
  return 0;
}

unsigned Traits::of(const Stmt *Node) {
  if (auto Found = Known.find(Node); Found != Known.end())
    return Found->second;
  unsigned All = 0;
  for (const Stmt *Part : descendants(Node))
    All |= ofOne(Part);
  return Known[Node] = All;
}

unsigned Traits::of(const FunctionDecl *Function) {
  // The entry ends a recursion.
  if (auto [Entry, IsNew] = Known.try_emplace(Function); !IsNew)
    return Entry->second;
  unsigned All = 0;
  for (const Stmt *Node : nodesOf(U, Function))
    All |= ofOne(Node);
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Function))
    for (const CXXCtorInitializer *Initializer : Constructor->inits())
      All |= of(Initializer->getInit());
  if ((All & Memory) && !(All & Exchanges) && readsBesideWrite(U, Function))
    All |= Exchanges;
  return Known[Function] = All;
}

} // namespace cuda_migrate::lockstep
