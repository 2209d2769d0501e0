#include "matchers/rules/symbols/FlowVisitor.h"

#include "matchers/ast/DeviceSymbols.h"
#include "matchers/rules/symbols/Arguments.h"
#include "matchers/rules/symbols/Carriers.h"
#include "matchers/rules/symbols/Containers.h"

#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace cuda_migrate {
namespace {

bool loopsOverAddresses(const VarDecl *Variable) {
  return Variable->isCXXForRangeDecl() && Variable->getInit() &&
         holdsAddresses(withoutConversions(Variable->getInit())->getType());
}

bool takesNames(const Unit &U, const FunctionDecl *Function) {
  return U.inProject(Function->getLocation()) &&
         llvm::any_of(Function->parameters(), [](const ParmVarDecl *Parameter) {
           return canCarryName(Parameter->getType());
         });
}

} // namespace

bool FlowVisitor::TraverseDecl(Decl *Declared) {
  llvm::SaveAndRestore<const Decl *> RestoreScope(Finder.Scope, Declared);
  llvm::SaveAndRestore RestoreFunction(Returning);
  if (const auto *Function = dyn_cast_if_present<FunctionDecl>(Declared))
    Returning = Function;
  return DynamicRecursiveASTVisitor::TraverseDecl(Declared);
}

bool FlowVisitor::TraverseLambdaExpr(LambdaExpr *Lambda) {
  llvm::SaveAndRestore<const Decl *> RestoreScope(Finder.Scope, Lambda->getCallOperator());
  llvm::SaveAndRestore<const FunctionDecl *> RestoreFunction(Returning, Lambda->getCallOperator());
  return DynamicRecursiveASTVisitor::TraverseLambdaExpr(Lambda);
}

bool FlowVisitor::TraverseConstructorInitializer(CXXCtorInitializer *Initializer) {
  if (const FieldDecl *Field = Initializer->getAnyMember(); Field && Initializer->isWritten())
    flow(carrierId(U, Field), Field->getType(), Initializer->getInit());
  return DynamicRecursiveASTVisitor::TraverseConstructorInitializer(Initializer);
}

bool FlowVisitor::dataTraverseStmtPre(Stmt *Statement) {
  Ancestors.push_back(Statement);
  return true;
}

bool FlowVisitor::dataTraverseStmtPost(Stmt *) {
  Ancestors.pop_back();
  return true;
}

void FlowVisitor::flow(const std::string &Into, QualType Type, const Expr *Value, bool IsArgument) {
  if (Into.empty() || !Value || Value->isDefaultArgument() || isa<CXXDefaultInitExpr>(Value))
    return;
  bool Carries = canCarryName(Type);
  if (!Carries && !Type.getNonReferenceType()->isPointerType())
    return;
  Flow Moved{Into, Finder.sourcesOf(Value), IsArgument ? Finder.written(Value) : Span()};
  QualType Given = withoutConversions(Value)->getType();
  // An array or a kernel decays unless it is bound to a reference. A list in a template has no
  // type.
  bool Decays = !Given.isNull() &&
                (Given->isArrayType() || isFunctionAddress(Given) || isAddressContainer(Given));
  for (Source &From : Moved.Sources) {
    if (From.What == Source::Symbol && (!Type->isReferenceType() || isAddressContainer(Type)))
      From.What = Decays || From.InChoice ? Source::Address : Source::Opaque;
    if (From.What == Source::Carrier && !Carries)
      U.recordOnce(CarrierRead{From.Value});
  }
  // Other pointers matter only if they hold a symbol's address.
  if (!Carries)
    std::erase_if(Moved.Sources, [](const Source &From) {
      return From.What != Source::Address && From.What != Source::Symbol;
    });
  if (!Moved.Sources.empty())
    U.record(Moved);

  // What is stored through a reference or an iterator lands in the container.
  if (isAddressContainer(Given) && holdsAddresses(Type)) {
    if (!Type.getNonReferenceType().isConstQualified())
      for (const Source &From : Moved.Sources)
        if (From.What == Source::Carrier)
          flowFrom(From.Value, Source::Carrier, Into);
    return;
  }
  if (allowsWrites(Type) && canCarryName(Given) &&
      (Type->isReferenceType() || Given->isArrayType() || !isText(Given)) &&
      !Given->isVoidPointerType())
    for (const Source &From : Moved.Sources)
      if (From.What == Source::Carrier)
        escape(From.Value, isText(Type) ? Given : QualType());
}

void FlowVisitor::flowFrom(const std::string &Into, Source::Kind What, std::string Value) {
  U.record(Flow{Into, {{.What = What, .Value = std::move(Value)}}});
}

void FlowVisitor::escape(const std::string &Id, QualType Type) {
  // What lands in a `char *` through its address is as likely to come from cudaMalloc.
  if (isText(Type) && !Type->isPointerType())
    flowFrom(Id, Source::Pattern, "*");
  else
    flowFrom(Id, Source::Opaque);
}

bool FlowVisitor::VisitVarDecl(VarDecl *Variable) {
  if (isDeviceSymbol(Variable) || !Variable->getInit() || loopsOverAddresses(Variable))
    return true;
  QualType Type = Variable->getType();
  if (canCarryName(Type) || Type->isPointerType())
    flow(carrierId(U, Variable), Type, Variable->getInit());
  return true;
}

bool FlowVisitor::VisitCXXForRangeStmt(CXXForRangeStmt *Loop) {
  const VarDecl *Element = Loop->getLoopVariable();
  if (loopsOverAddresses(Element))
    flow(carrierId(U, Element), Element->getType(), Loop->getRangeInit());
  return true;
}

bool FlowVisitor::VisitFieldDecl(FieldDecl *Field) {
  if (Field->getInClassInitializer())
    flow(carrierId(U, Field), Field->getType(), Field->getInClassInitializer());
  return true;
}

bool FlowVisitor::VisitFunctionDecl(FunctionDecl *Function) {
  if (Function->isMain() && Function->getNumParams() > 1)
    flowFrom(parameterId(U, Function, 1), Source::Pattern, "*");
  const auto *Method = dyn_cast<CXXMethodDecl>(Function);
  if (!Method)
    return true;
  for (const CXXMethodDecl *Base : Method->overridden_methods()) {
    bool Foreign = !U.inProject(Base->getLocation());
    for (auto [Index, Parameter] : enumerate(Method->parameters()))
      if (!Foreign && canCarryName(Parameter->getType()))
        flowFrom(parameterId(U, Method, Index), Source::Carrier, parameterId(U, Base, Index));
    if (Foreign)
      openToAnyCaller(Method);
    else if (canCarryName(Method->getReturnType()))
      flowFrom(carrierId(U, Base), Source::Carrier, carrierId(U, Method));
  }
  return true;
}

/// Lists without braces, and calls of constructors, exist only in a list's semantic form, which is
/// not traversed.
void FlowVisitor::visitUnwritten(Expr *Element) {
  Element = Element ? Element->IgnoreImplicit() : nullptr;
  if (auto *Inner = dyn_cast_if_present<InitListExpr>(Element); Inner && !Inner->isExplicit()) {
    VisitInitListExpr(Inner);
  } else if (auto *Library = dyn_cast_if_present<CXXStdInitializerListExpr>(Element)) {
    if (auto *Array = dyn_cast<InitListExpr>(Library->getSubExpr()->IgnoreImplicit()))
      VisitInitListExpr(Array);
  } else if (auto *Built = dyn_cast_if_present<CXXConstructExpr>(Element);
             Built && !isa<CXXTemporaryObjectExpr>(Built)) {
    VisitCXXConstructExpr(Built);
    for (Expr *Argument : Built->arguments())
      visitUnwritten(Argument);
  }
}

bool FlowVisitor::VisitInitListExpr(InitListExpr *List) {
  if (!List->isSemanticForm())
    List = List->getSemanticForm();
  const RecordDecl *Record = List->getType()->getAsRecordDecl();
  ArrayRef<Expr *> Values = List->inits();
  for (Expr *Value : Values)
    visitUnwritten(Value);
  if (!Record || List->isTransparent())
    return true;
  if (const auto *Class = dyn_cast<CXXRecordDecl>(Record))
    Values = Values.drop_front(std::min<size_t>(Class->getNumBases(), Values.size()));
  for (const FieldDecl *Field : Record->fields()) {
    if (Values.empty())
      break;
    if (Field->isUnnamedBitField() ||
        (Record->isUnion() && Field != List->getInitializedFieldInUnion()))
      continue;
    if (canCarryName(Field->getType()))
      flow(carrierId(U, Field), Field->getType(), Values[0]);
    Values = Values.drop_front();
  }
  return true;
}

void FlowVisitor::assign(const Expr *Target, const Expr *Value) {
  auto [Declared, Use] = accessedDecl(Target);
  if (!Declared || isDeviceSymbol(Declared) || isa<FunctionDecl>(Declared))
    return;
  Finder.claim(Use);
  flow(carrierId(U, Declared), Target->getType(), Value);
}

bool FlowVisitor::VisitBinaryOperator(BinaryOperator *Operator) {
  QualType Type = Operator->getLHS()->getType();
  if (Operator->getOpcode() != BO_Assign || !(canCarryName(Type) || Type->isPointerType()))
    return true;
  assign(Operator->getLHS(), Operator->getRHS());
  const Stmt *User = Ancestors.size() > 1 ? Ancestors[Ancestors.size() - 2] : nullptr;
  if (const ValueDecl *Target = accessedDecl(Operator->getLHS()).first;
      Target && isa_and_present<Expr, ReturnStmt, DeclStmt>(User) && !isa<FullExpr>(User))
    U.recordOnce(CarrierRead{carrierId(U, Target)});
  return true;
}

bool FlowVisitor::VisitReturnStmt(ReturnStmt *Return) {
  if (Returning &&
      (canCarryName(Returning->getReturnType()) || Returning->getReturnType()->isPointerType()))
    flow(carrierId(U, Returning), Returning->getReturnType(), Return->getRetValue());
  return true;
}

void FlowVisitor::passArguments(const FunctionDecl *Callee, Arguments Given, bool InParentheses) {
  if (const auto *Built = dyn_cast<CXXConstructorDecl>(Callee);
      Built && Built->isInheritingConstructor())
    Callee = Built->getInheritedConstructor().getConstructor();
  if (!U.inProject(Callee->getLocation()))
    return passToLibrary(Callee, Given);
  for (auto [Index, Argument] : enumerate(Given)) {
    if (Index >= Callee->getNumParams() && Callee->hasPrototype())
      break;
    if (!Argument) {
      if (Index < Callee->getNumParams() && canCarryName(Callee->getParamDecl(Index)->getType()))
        flowFrom(parameterId(U, Callee, Index), Source::Opaque);
      continue;
    }
    QualType Type = Index < Callee->getNumParams() ? Callee->getParamDecl(Index)->getType()
                                                   : Argument->getType();
    if (canCarryName(Type) || Type.getNonReferenceType()->isPointerType())
      flow(parameterId(U, Callee, Index), Type, Argument, InParentheses);
  }
}

void FlowVisitor::passToCandidates(const Expr *Callee, Arguments Given) {
  Callee = Callee->IgnoreParenImpCasts();
  Callees.insert(Callee);
  SmallVector<const NamedDecl *> Candidates;
  if (const auto *Overloads = dyn_cast<OverloadExpr>(Callee))
    append_range(Candidates, Overloads->decls());
  else if (const auto *Use = dyn_cast<DeclRefExpr>(Callee))
    Candidates.push_back(Use->getDecl());
  else if (const auto *Member = dyn_cast<MemberExpr>(Callee))
    Candidates.push_back(Member->getMemberDecl());
  for (const NamedDecl *Candidate : Candidates)
    if (const FunctionDecl *Function = Candidate->getUnderlyingDecl()->getAsFunction();
        Function && Function->getMinRequiredArguments() <= Given.size() &&
        (Given.size() <= Function->getNumParams() || Function->isVariadic() ||
         !Function->hasPrototype()))
      passArguments(Function, Given, /*InParentheses=*/true);
}

bool FlowVisitor::VisitCallExpr(CallExpr *Call) {
  Arguments Given(Call->getArgs(), Call->getNumArgs());
  const FunctionDecl *Callee = Call->getDirectCallee();
  const auto *Operator = dyn_cast<CXXOperatorCallExpr>(Call);
  visitContainerCall(Call);
  visitMemoryFunction(Call);
  visitVariadicArguments(Call);
  if (Operator && Operator->getOperator() == OO_Equal && isStdString(Given[0]->getType())) {
    assign(Given[0], Given[1]);
  } else if (Operator && Callee) {
    Callees.insert(Call->getCallee()->IgnoreParenImpCasts());
    passArguments(Callee, Given.drop_front(isa<CXXMethodDecl>(Callee)), /*InParentheses=*/false);
  } else if (!visitTextFunction(Call)) {
    if (Callee && !takesNames(U, Callee))
      passToCandidates(Call->getCallee(), Given);
    else
      passToCandidates(Call->getCallee(), inWrittenPlaces(U, Call->getCallee(), Given));
  }
  visitOtherUse(Call);
  return true;
}

bool FlowVisitor::VisitRecoveryExpr(RecoveryExpr *Broken) {
  ArrayRef<Expr *> Parts = Broken->subExpressions();
  if (Parts.size() > 1)
    passToCandidates(Parts[0], inWrittenPlaces(U, Parts[0], Parts.drop_front()));
  return true;
}

bool FlowVisitor::VisitCXXConstructExpr(CXXConstructExpr *Built) {
  passArguments(Built->getConstructor(), {Built->getArgs(), Built->getNumArgs()},
                Built->getParenOrBraceRange().isValid());
  return true;
}

void FlowVisitor::takeAddress(const FunctionDecl *Function) {
  if (!U.inProject(Function->getLocation()))
    return;
  openToAnyCaller(Function);
  U.recordOnce(CarrierRead{carrierId(U, Function)});
}

bool FlowVisitor::VisitDeclRefExpr(DeclRefExpr *Use) {
  if (const auto *Function = dyn_cast<FunctionDecl>(Use->getDecl());
      Function && !Callees.contains(Use))
    takeAddress(Function);
  // `&Entry::name`
  if (const auto *Field = dyn_cast<FieldDecl>(Use->getDecl()); Field && !Use->isNonOdrUse())
    openField(Field);
  visitOtherUse(Use);
  return true;
}

bool FlowVisitor::VisitMemberExpr(MemberExpr *Use) {
  if (const auto *Method = dyn_cast<CXXMethodDecl>(Use->getMemberDecl());
      Method && Method->isStatic() && !Callees.contains(Use))
    takeAddress(Method);
  // A lambda becomes a pointer.
  if (const auto *Conversion = dyn_cast<CXXConversionDecl>(Use->getMemberDecl());
      Conversion && Conversion->getParent()->isLambda()) {
    openCallOperators(Conversion->getParent());
    takeAddress(Conversion->getParent()->getLambdaCallOperator());
  }
  visitOtherUse(Use);
  return true;
}

bool FlowVisitor::VisitCastExpr(CastExpr *Cast) {
  visitReinterpretation(Cast);
  QualType From = Cast->getSubExpr()->getType();
  if (isa<ExplicitCastExpr>(Cast) && isText(Cast->getType()) && Finder.isSymbolAddress(Cast))
    U.record(AddressAsText{Finder.written(Cast)});
  recordNameAsPointer(Cast);
  // `fread(&record, ...)` fills the record's text fields without naming them.
  if (Cast->getCastKind() != CK_BitCast || !From->isPointerType() || !allowsWrites(Cast->getType()))
    return true;
  if (const RecordDecl *Record = From->getPointeeType()->getAsRecordDecl())
    for (const FieldDecl *Field : Record->fields())
      if (Field->getType()->isArrayType() && isText(Field->getType()) &&
          U.inProject(Field->getLocation()))
        escape(carrierId(U, Field), Field->getType());
  return true;
}

} // namespace cuda_migrate
