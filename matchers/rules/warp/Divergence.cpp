#include "matchers/rules/warp/Divergence.h"

#include "matchers/ast/Indexer.h"
#include "matchers/rules/warp/BlockShapes.h"

using namespace clang;

namespace cuda_migrate {
namespace {

constexpr int64_t WarpSize = 32, WarpBits = 5;

/// The `x` of `threadIdx.x`; empty for anything else.
StringRef threadAxis(const Expr *Value) {
  auto [Variable, Axis] = builtinAxis(Value);
  return Variable == "threadIdx" ? Axis : "";
}

bool readsMemory(const Expr *Value) {
  const auto *Unary = dyn_cast<UnaryOperator>(Value);
  const auto *Member = dyn_cast<MemberExpr>(Value);
  const VarDecl *Variable = isa<DeclRefExpr>(Value) ? variableOf(Value) : nullptr;
  return !Value->getType()->isArrayType() &&
         (isa<ArraySubscriptExpr>(Value) || (Unary && Unary->getOpcode() == UO_Deref) ||
          (Member && Member->isArrow()) ||
          (Variable && (!Variable->hasLocalStorage() || Variable->getType()->isReferenceType())));
}

/// What is read through the new pointer seems not to change.
bool addsConst(const Expr *Value) {
  const auto *Cast = dyn_cast<CastExpr>(Value);
  if (!Cast || !Cast->getType()->isPointerType() || Cast->getSubExpr()->getType().isNull())
    return false;
  QualType From = Cast->getSubExpr()->getType()->getPointeeType();
  return !From.isNull() && !From.isConstQualified() &&
         Cast->getType()->getPointeeType().isConstQualified();
}

/// Whether memory can be written through a part of the object, even if that is `const`.
bool holdsPointer(QualType Type) {
  if (Type->isPointerOrReferenceType())
    return !Type->getPointeeType().isConstQualified();
  const CXXRecordDecl *Class = Type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  return Class && Class->hasDefinition() &&
         (llvm::any_of(Class->fields(),
                       [](const FieldDecl *Field) { return holdsPointer(Field->getType()); }) ||
          llvm::any_of(Class->bases(),
                       [](const CXXBaseSpecifier &Base) { return holdsPointer(Base.getType()); }));
}

/// The `a` of `a.b.c`, of `++a` and of `(a = b)`.
const DeclRefExpr *rootOf(const Expr *Place) {
  Place = bare(Place);
  const auto *Member = dyn_cast<MemberExpr>(Place);
  const auto *Unary = dyn_cast<UnaryOperator>(Place);
  const auto *Binary = dyn_cast<BinaryOperator>(Place);
  if ((Member && !Member->isArrow()) || (Unary && Unary->isPrefix()) ||
      (Binary && Binary->isAssignmentOp()))
    return rootOf(cast<Expr>(*Place->child_begin()));
  return dyn_cast<DeclRefExpr>(Place);
}

/// Whether another build, or another instance of a template, may give a constant another value.
bool mayBeConfigured(const Unit &U, const Expr *Constant) {
  auto IsOptional = [&](SourceLocation Token) {
    Span Text = U.spelling(Token);
    return !Text.valid() || !U.file(Text.File).conditionsAt(Text.Begin).empty();
  };
  return llvm::any_of(descendants(Constant), [&](const Stmt *Node) {
    for (SourceLocation Token = Node->getBeginLoc(); Token.isMacroID();
         Token = U.sources().getImmediateMacroCallerLoc(Token))
      if (IsOptional(Token))
        return true;
    const auto *Use = dyn_cast<DeclRefExpr>(Node);
    if (!Use)
      return isa<SubstNonTypeTemplateParmExpr, UnaryExprOrTypeTraitExpr, CallExpr>(Node);
    const auto *Enumerator = dyn_cast<EnumConstantDecl>(Use->getDecl());
    const Expr *Initial = Enumerator        ? Enumerator->getInitExpr()
                          : variableOf(Use) ? variableOf(Use)->getAnyInitializer()
                                            : nullptr;
    return !Initial || IsOptional(Use->getDecl()->getLocation()) ||
           !usesIn(Initial, Use->getDecl()).empty() || mayBeConfigured(U, Initial);
  });
}

} // namespace

const Decl *Divergence::outermostFunction(const Decl *Declared) {
  while (const DeclContext *Outer = Declared->getParentFunctionOrMethod())
    Declared = cast<Decl>(Outer);
  return isa<FunctionDecl>(Declared) ? Declared->getCanonicalDecl() : nullptr;
}

Divergence::Divergence(const Unit &Parsed, const ImplicitCallees &CalledImplicitly) : U(Parsed) {
  for (auto [Function, GetsVariables] : CalledImplicitly) {
    Called.insert(Function);
    if (GetsVariables)
      Varying.insert_range(Function->parameters());
  }
  llvm::DenseSet<const FunctionDecl *> Instantiated;
  for (const FunctionDecl *Function : U.code().Definitions)
    if (asWritten(Function) != Function && !Function->isInvalidDecl())
      Instantiated.insert(asWritten(Function));
  for (const FunctionDecl *Function : U.code().Definitions) {
    if (!runsOnDevice(Function) || Instantiated.contains(Function))
      continue;
    Functions.push_back(Function);
    if (!Function->hasAttr<CUDAGlobalAttr>())
      Namesakes[Function->getDeclName()][asWritten(Function)].push_back(Function);
    for (const Stmt *Node : nodesOf(U, Function)) {
      if (const FunctionDecl *Callee = calledBy(Node))
        Called.insert(Callee);
      if (const auto *Use = dyn_cast<DeclRefExpr>(Node); Use && isa<VarDecl>(Use->getDecl()) &&
                                                         !Reassigned.contains(Use->getDecl()) &&
                                                         mayWrite(U, Use))
        Reassigned.insert(Use->getDecl());
    }
  }
  for (const FunctionDecl *Function : Functions) {
    if (!Function->hasAttr<CUDAGlobalAttr>() &&
        (!isCalled(Function) || mayBeCalledByOtherUnits(U, Function)))
      Varying.insert_range(Function->parameters());
    if (!U.index().Errors.empty())
      distrustDroppedCode(Function);
    distrustSkippedCode(Function);
    distrustDiscardedCode(Function);
    findChangedMemory(Function);
  }
  BlocksAreLinear = warpsFollowFirstAxis(U);
  learnAll();
  for (const FunctionDecl *Function : Functions)
    findSplitBarriers(Function);
}

void Divergence::learnAll() {
  Unsettled.insert(nullptr);
  while (!Unsettled.empty()) {
    llvm::DenseSet<const Decl *> Due = std::exchange(Unsettled, {});
    for (const FunctionDecl *Function : Functions)
      if (const Decl *Owner = outermostFunction(Function);
          Due.contains(nullptr) || Due.contains(Owner) || Unsettled.contains(Owner))
        walk(Function, [&](const Stmt *Node, ArrayRef<Fork>) { learn(Node); });
  }
}

void Divergence::mark(const Decl *Declared) {
  if (!Varying.insert(Declared).second)
    return;
  Unsettled.insert(outermostFunction(Declared));
  Unsettled.insert_range(Trusting.lookup(Declared));
}

/// What the parser dropped may have given each lane a value of its own.
void Divergence::distrustDroppedCode(const FunctionDecl *Function) {
  bool HasFailedCall = Function->getIdentifier() && !Function->hasAttr<CUDAGlobalAttr>() &&
                       llvm::any_of(U.usesOf(Function->getName()), [](const NameUse &Use) {
                         return Use.Call && Use.Call->containsErrors();
                       });
  if (HasFailedCall || hasLostCall(U, Function))
    Varying.insert_range(Function->parameters());
  if (isUnderstood(U, U.expansion(Function->getSourceRange())))
    return;
  Varying.insert(Function);
  for (const Decl *Declared : Function->decls())
    if (const auto *Local = dyn_cast<VarDecl>(Declared);
        Local && Local->getIdentifier() &&
        (hasLostInitializer(U, Local) || hasLostUse(U, Function, Local->getName()))) {
      Varying.insert(Local);
      Reassigned.insert(Local);
    }
}

/// So may the branch of an `#if` that is off. `OffBranches` has those parsed that lie around a
/// site.
void Divergence::distrustSkippedCode(const FunctionDecl *Function) {
  for (Tokens Rest : skippedIn(U, Function))
    for (; Rest.size() > 1; Rest = Rest.drop_front()) {
      auto GivesConstant = [&](size_t Skipped) {
        return Rest.size() > Skipped + 1 && Rest[Skipped].is(tok::numeric_constant) &&
               Rest[Skipped + 1].is(tok::semi);
      };
      if (!Rest[0].isIdentifier())
        continue;
      if (Rest[0].Text == "return" && (!GivesConstant(1) || spellsBranch(U, Function)))
        Varying.insert(Function);
      bool Assigns = Rest[1].Text.ends_with("=") &&
                     !llvm::is_contained({"==", "!=", "<=", ">="}, Rest[1].Text);
      for (const Decl *Declared : Function->decls()) {
        const auto *Local = dyn_cast<VarDecl>(Declared);
        if (!Local || !Local->getIdentifier() || Local->getName() != Rest[0].Text)
          continue;
        // Any other use may write it too, and so change the result.
        if (!Assigns || (GivesConstant(2) && spellsBranch(U, Function)))
          Varying.insert(Function);
        if (Assigns && !GivesConstant(2)) {
          Varying.insert(Local);
          Reassigned.insert(Local);
        }
      }
    }
}

/// And so may the arm of an `if constexpr` that this instance lacks, and another build's has.
void Divergence::distrustDiscardedCode(const FunctionDecl *Function) {
  if (asWritten(Function) == Function)
    return;
  llvm::DenseSet<SourceLocation> Written;
  for (const Stmt *Node : nodesOf(U, asWritten(Function)))
    if (const auto *Choice = dyn_cast<IfStmt>(Node); Choice && Choice->isConstexpr())
      for (const Stmt *Part : descendants(Choice)) {
        if (isa<ReturnStmt>(Part))
          Varying.insert(Function);
        else if (const auto *Use = dyn_cast<DeclRefExpr>(Part); Use && mayWrite(U, Use))
          Written.insert(Use->getDecl()->getLocation());
      }
  for (const Decl *Declared : Function->decls())
    if (Written.contains(Declared->getLocation())) {
      Varying.insert(Declared);
      Reassigned.insert(Declared);
    }
}

void Divergence::findChangedMemory(const FunctionDecl *Function) {
  for (const Stmt *Node : nodesOf(U, Function)) {
    const auto *Binary = dyn_cast<BinaryOperator>(Node);
    const auto *Unary = dyn_cast<UnaryOperator>(Node);
    if (Binary && Binary->isAssignmentOp() && !variableOf(Binary->getLHS()))
      WrittenThrough.insert(memoryOf(Binary->getLHS()));
    else if (Unary && (Unary->isIncrementDecrementOp() || Unary->getOpcode() == UO_AddrOf) &&
             !variableOf(Unary->getSubExpr()))
      WrittenThrough.insert(memoryOf(Unary->getSubExpr()));
    if (!isa<CallExpr, CXXConstructExpr, DeclStmt, InitListExpr, LambdaExpr>(Node) &&
        !(Binary && Binary->isAssignmentOp()))
      continue;
    // A pointer or a reference that is handed on may be written through under another name.
    for (const Stmt *Part : Node->children())
      if (const auto *Given = dyn_cast_if_present<Expr>(Part); Given && !Given->getType().isNull())
        if (QualType Type =
                Given->isGLValue() ? Given->getType() : Given->getType()->getPointeeType();
            !Type.isNull() && (!Type.isConstQualified() || holdsPointer(Type)) &&
            !(Binary && Given == Binary->getLHS()))
          WrittenThrough.insert(memoryOf(Given));
  }
}

/// Lanes that read at different times, or their own write, may see different values.
bool Divergence::mayChange(const VarDecl *Memory) const {
  if (!Memory || Memory->hasAttr<CUDASharedAttr>())
    return true;
  if (Memory->hasLocalStorage() && !isa<ParmVarDecl>(Memory))
    return Memory->getType()->isPointerOrReferenceType() || WrittenThrough.contains(Memory);
  const auto *Owner = dyn_cast<FunctionDecl>(Memory->getDeclContext());
  return WrittenThrough.contains(Memory) ||
         (!Memory->hasLocalStorage() && Reassigned.contains(Memory) &&
          !Memory->hasAttr<CUDAConstantAttr>()) ||
         (isa<ParmVarDecl>(Memory) && !(Owner && Owner->hasAttr<CUDAGlobalAttr>()));
}

bool Divergence::isThreadNumber(const Expr *Value) const {
  Value = Value->IgnoreParenCasts();
  const VarDecl *Copy = variableOf(Value);
  if (Copy && BlocksAreLinear && Copy->isLocalVarDecl() && Copy->getInit() &&
      !Reassigned.contains(Copy) &&
      !isa<BinaryOperator, CallExpr>(Copy->getInit()->IgnoreParenCasts()) &&
      usesIn(Copy->getInit(), Copy).empty())
    return isThreadNumber(Copy->getInit());
  return BlocksAreLinear && threadAxis(Value) == "x";
}

/// As `threadIdx.x / 32` and `threadIdx.x < 64` do.
bool Divergence::picksWholeWarps(const BinaryOperator *Operation) const {
  if (Operation->getLHS()->getType()->isFloatingType() || !isThreadNumber(Operation->getLHS()))
    return false;
  const VarDecl *Named = variableOf(Operation->getRHS());
  std::optional<int64_t> Number =
      Named && Named->getName() == "warpSize" && !U.inProject(Named->getLocation()) ? WarpSize
      : mayBeConfigured(U, Operation->getRHS())                                     ? std::nullopt
                                                : constantOf(U, Operation->getRHS());
  return Number && keepsWarpsWhole(Operation->getOpcode(), *Number);
}

bool Divergence::keepsWarpsWhole(BinaryOperatorKind Operation, int64_t Right) {
  switch (Operation) {
  case BO_Div:
  case BO_LT:
  case BO_GE:
  case BO_And:
    return Right % WarpSize == 0;
  case BO_LE:
  case BO_GT:
    return Right % WarpSize == WarpSize - 1;
  default:
    return Operation == BO_Shr && Right >= WarpBits;
  }
}

bool Divergence::varies(const Expr *Value) const {
  if (!Value || Value->getType().isNull() || isa<UnaryExprOrTypeTraitExpr>(Value))
    return false;
  if (const auto *Default = dyn_cast<CXXDefaultArgExpr>(Value))
    return varies(Default->getExpr());
  if (const auto *Default = dyn_cast<CXXDefaultInitExpr>(Value))
    return varies(Default->getExpr());
  if (isa<PseudoObjectExpr>(Value))
    return llvm::is_contained({"", "threadIdx"}, builtinAxis(Value).first);
  if (Value->getType().isVolatileQualified() ||
      isa<CXXThisExpr, RecoveryExpr, StmtExpr, LambdaExpr, OpaqueValueExpr, CXXNewExpr,
          CXXDependentScopeMemberExpr>(Value))
    return true;
  if ((readsMemory(Value) && !Value->getType().isConstQualified()) || addsConst(Value))
    if (mayChange(memoryOf(Value)))
      return true;
  if (const auto *Use = dyn_cast<DeclRefExpr>(Value)) {
    if (isa<BindingDecl>(Use->getDecl()))
      return true;
    const auto *Variable = dyn_cast<VarDecl>(Use->getDecl());
    return Variable && (Variable->getName() == "threadIdx" || Varying.contains(Variable) ||
                        (Variable->hasLocalStorage() && Variable->getType()->isArrayType()));
  }
  if (isa<CallExpr, CXXConstructExpr>(Value))
    return callVaries(Value);
  if (const auto *Operation = dyn_cast<BinaryOperator>(Value);
      Operation && picksWholeWarps(Operation))
    return false;
  return llvm::any_of(Value->children(),
                      [&](const Stmt *Part) { return varies(dyn_cast_if_present<Expr>(Part)); });
}

void Divergence::learn(const Stmt *Node) {
  const auto *Binary = dyn_cast<BinaryOperator>(Node);
  const auto *Unary = dyn_cast<UnaryOperator>(Node);
  if ((Binary && Binary->isAssignmentOp()) || (Unary && Unary->isIncrementDecrementOp())) {
    if (const DeclRefExpr *Root = rootOf(Binary ? Binary->getLHS() : Unary->getSubExpr())) {
      Assigned.insert(Root);
      if (isa<VarDecl>(Root->getDecl()) && cast<VarDecl>(Root->getDecl())->hasLocalStorage() &&
          !Varying.contains(Root->getDecl()) &&
          ((Binary && varies(Binary->getRHS())) || Root->refersToEnclosingVariableOrCapture() ||
           (cast<Expr>(Node)->isLValue() && mayWrite(U, cast<Expr>(Node))) ||
           Around.size() > DepthOf.lookup(Root->getDecl())))
        mark(Root->getDecl());
    }
  } else if (const auto *Use = dyn_cast<DeclRefExpr>(Node)) {
    const VarDecl *Variable = variableOf(Use);
    if (Variable && Variable->hasLocalStorage() && !Varying.contains(Variable) &&
        !Assigned.contains(Use) && mayWrite(U, Use))
      mark(Variable);
  } else if (const auto *Lambda = dyn_cast<LambdaExpr>(Node)) {
    for (const LambdaCapture &Capture : Lambda->captures())
      if (Lambda->isInitCapture(&Capture))
        mark(Capture.getCapturedVar());
  } else if (const auto *Declaration = dyn_cast<DeclStmt>(Node)) {
    for (const Decl *Declared : Declaration->decls()) {
      DepthOf[Declared] = Around.size();
      if (const auto *Variable = dyn_cast<VarDecl>(Declared);
          Variable && Variable->hasLocalStorage() && !Varying.contains(Variable) &&
          (varies(Variable->getInit()) || Variable->isInvalidDecl()))
        mark(Variable);
    }
  } else if (const auto *Result = dyn_cast<ReturnStmt>(Node)) {
    if (!Around.empty() || varies(Result->getRetValue()))
      mark(Current);
  } else if (const FunctionDecl *Callee = calledBy(Node);
             Callee && !Callee->hasAttr<CUDAGlobalAttr>()) {
    learnCall(Node, Callee);
  } else if (const auto *Call = dyn_cast<CallExpr>(Node);
             Call && !Callee && Call->isTypeDependent() && !Call->containsErrors()) {
    learnOpenCall(Call);
  }
  for (const FunctionDecl *Other : Targets.othersOf(Node).Functions)
    learnOtherTarget(Node, Other);
}

} // namespace cuda_migrate
