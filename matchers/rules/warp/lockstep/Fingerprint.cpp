#include "matchers/rules/warp/lockstep/Fingerprint.h"

#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace cuda_migrate::lockstep {

Fingerprint::Fingerprint(const Unit &Parsed, Traits &Summaries, const FunctionDecl *Root)
    : U(Parsed), Code(Summaries) {
  addDecl(Root);
  for (size_t Next = 1; Next < Nodes.size(); ++Next)
    describe(Nodes[Next]);
}

void Fingerprint::addType(QualType Type) {
  note(Type.isNull());
  if (Type.isNull())
    return;
  Type = Type.getCanonicalType();
  auto [Entry, IsNew] = TypeNumbers.try_emplace(Type.getTypePtr(), TypeNumbers.size());
  note(Entry->second, Type.getCVRQualifiers());
  if (!IsNew)
    return;
  note(Type->getTypeClass(), Type->getDependence(), Type->isIncompleteType());
  if (const auto *Array = dyn_cast<ArrayType>(Type)) {
    note(isa<ConstantArrayType>(Array) ? cast<ConstantArrayType>(Array)->getZExtSize() : 0);
    addType(Array->getElementType());
  } else if (Type->isPointerOrReferenceType()) {
    addType(Type->getPointeeType());
  } else if (const RecordDecl *Record = Type->getAsRecordDecl()) {
    addRecord(Record);
  } else if (const EnumDecl *Enumeration = Type->getAsEnumDecl()) {
    addType(Enumeration->getIntegerType());
  } else if (!Type->isFunctionType()) {
    note(Type.getUnqualifiedType().getAsString());
  }
}

void Fingerprint::addRecord(const RecordDecl *Record) {
  addDecl(Record);
  // The interpreter knows cooperative groups by their namespace, and a tile by its size.
  if (!U.inProject(Record->getLocation()))
    note(QualType(U.context().getCanonicalTagType(Record)).getAsString());
  Record = Record->getDefinition();
  if (!Record || Record->isInvalidDecl())
    return;
  bool HasLayout = !Record->isDependentType();
  note(Record->isUnion(),
       HasLayout ? U.context().getTypeSize(U.context().getCanonicalTagType(Record)) : 0);
  for (const FieldDecl *Field : Record->fields()) {
    addDecl(Field);
    note(HasLayout && !Field->isInvalidDecl() ? U.context().getFieldOffset(Field) : 0);
  }
  if (const auto *Class = dyn_cast<CXXRecordDecl>(Record)) {
    for (const CXXBaseSpecifier &Base : Class->bases()) {
      note(Base.isVirtual());
      addType(Base.getType());
    }
    const CXXDestructorDecl *Destructor =
        Class->hasUserDeclaredDestructor() ? Class->getDestructor() : nullptr;
    addDecl(Destructor ? Destructor->getDefinition() : nullptr);
  }
}

void Fingerprint::addDecl(const NamedDecl *Declared) {
  auto [Entry, IsNew] = DeclNumbers.try_emplace(Declared, Decls.size());
  note(Entry->second);
  if (!IsNew)
    return;
  Decls.push_back(Declared);
  note(Declared->getKind(), Declared->getIdentifier() ? Declared->getName().str() : "",
       Declared->isInvalidDecl(), Declared->isImplicit(), U.inProject(Declared->getLocation()),
       Declared->getDeclContext()->getRedeclContext()->isTranslationUnit(),
       Declared->hasAttr<CUDASharedAttr>());
  if (const auto *Value = dyn_cast<ValueDecl>(Declared))
    addType(Value->getType());
  if (const auto *Variable = dyn_cast<VarDecl>(Declared)) {
    note(Variable->hasLocalStorage(), Variable->hasExternalStorage());
    addDecl(Variable->getCanonicalDecl());
  } else if (const auto *Binding = dyn_cast<BindingDecl>(Declared)) {
    addNode(Binding->getBinding());
  } else if (const auto *Function = dyn_cast<FunctionDecl>(Declared)) {
    addBody(Function);
  }
}

void Fingerprint::addBody(const FunctionDecl *Function) {
  note(Code.canFollow(Function), Function->hasBody(), Function->isUserProvided(),
       Function->getOverloadedOperator(), Function->getNumParams());
  addType(Function->getReturnType());
  for (const ParmVarDecl *Parameter : Function->parameters())
    addDecl(Parameter);
  if (const auto *Method = dyn_cast<CXXMethodDecl>(Function))
    addType(U.context().getCanonicalTagType(Method->getParent()));
  if (!Code.canFollow(Function))
    return;
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Function))
    for (const CXXCtorInitializer *Initializer : Constructor->inits()) {
      addDecl(Initializer->getMember());
      addNode(Initializer->getInit());
    }
  addNode(Function->getBody());
}

void Fingerprint::addNode(const Stmt *Node) {
  auto [Entry, IsNew] = NodeNumbers.try_emplace(Node, Nodes.size());
  note(Entry->second);
  if (IsNew)
    Nodes.push_back(Node);
}

void Fingerprint::describe(const Stmt *Node) {
  note(Node->getStmtClass(), std::distance(Node->child_begin(), Node->child_end()));
  for (const Stmt *Part : Node->children())
    addNode(Part);
  if (const auto *Value = dyn_cast<Expr>(Node)) {
    addValue(Value);
  } else if (const auto *Declaration = dyn_cast<DeclStmt>(Node)) {
    for (const Decl *Declared : Declaration->decls())
      if (const auto *Local = dyn_cast<VarDecl>(Declared)) {
        addDecl(Local);
        addNode(Local->getInit());
        note(Code.givesDynamicSharedMemory(Local->getInit()),
             !U.index().Errors.empty() && hasLostInitializer(U, Local));
      }
  } else if (const auto *Branch = dyn_cast<IfStmt>(Node)) {
    note(Branch->hasInitStorage(), Branch->hasVarStorage(), Branch->getStatementKind());
  } else if (const auto *Jump = dyn_cast<GotoStmt>(Node)) {
    addNode(Jump->getLabel()->getStmt());
  } else if (const auto *Assembly = dyn_cast<GCCAsmStmt>(Node)) {
    note(Assembly->getAsmString(), Assembly->getNumOutputs());
  }
}

void Fingerprint::addValue(const Expr *Value) {
  note(Value->getValueKind(), Value->getDependence());
  addType(Value->getType());
  if (Expr::EvalResult Result;
      isa<DeclRefExpr, MemberExpr, CXXBoolLiteralExpr, CharacterLiteral, IntegerLiteral,
          UnaryExprOrTypeTraitExpr, TypeTraitExpr>(Value) &&
      !Value->isValueDependent() && !Value->getType().isNull() &&
      (Value->isPRValue() || Value->getType().isConstQualified()) &&
      Value->EvaluateAsInt(Result, U.context()))
    note(Result.Val.getInt().extOrTrunc(64).getZExtValue());

  if (const auto *Real = dyn_cast<FloatingLiteral>(Value))
    note(Real->getValueAsApproximateDouble());
  else if (const auto *Binary = dyn_cast<BinaryOperator>(Value))
    note(Binary->getOpcode());
  else if (const auto *Unary = dyn_cast<UnaryOperator>(Value))
    note(Unary->getOpcode());
  else if (const auto *Cast = dyn_cast<CastExpr>(Value))
    note(Cast->getCastKind());
  else if (const auto *Use = dyn_cast<DeclRefExpr>(Value))
    addDecl(Use->getDecl());
  else if (const auto *Member = dyn_cast<MemberExpr>(Value))
    addDecl(Member->getMemberDecl());
  else if (const auto *Property = dyn_cast<MSPropertyRefExpr>(Value))
    addDecl(Property->getPropertyDecl());
  else if (const auto *Unknown = dyn_cast<CXXDependentScopeMemberExpr>(Value))
    note(Unknown->getMember().getAsString(), Unknown->isArrow());
  else if (const auto *Qualified = dyn_cast<DependentScopeDeclRefExpr>(Value))
    note(Qualified->getDeclName().getAsString());
  else if (const auto *Overloads = dyn_cast<OverloadExpr>(Value))
    note(Overloads->getName().getAsString());
  else if (const auto *Argument = dyn_cast<CXXDefaultArgExpr>(Value))
    addNode(Argument->getExpr());
  else if (const auto *Default = dyn_cast<CXXDefaultInitExpr>(Value))
    addNode(Default->getExpr());
  else if (const auto *Opaque = dyn_cast<OpaqueValueExpr>(Value))
    addNode(Opaque->getSourceExpr());
  else if (const auto *List = dyn_cast<InitListExpr>(Value))
    addDecl(List->getInitializedFieldInUnion());
  else if (const auto *Lambda = dyn_cast<LambdaExpr>(Value))
    for (const LambdaCapture &Capture : Lambda->captures()) {
      note(Capture.getCaptureKind());
      addDecl(Capture.capturesVariable() ? Capture.getCapturedVar() : nullptr);
      addNode(Lambda->isInitCapture(&Capture) ? cast<VarDecl>(Capture.getCapturedVar())->getInit()
                                              : nullptr);
    }
  if (isa<CallExpr, CXXConstructExpr, RecoveryExpr>(Value)) {
    note(calleeName(Value).str());
    addDecl(targetOf(Value));
  }
}

} // namespace cuda_migrate::lockstep
