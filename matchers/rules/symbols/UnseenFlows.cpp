#include "matchers/ast/Syntax.h"
#include "matchers/rules/symbols/Carriers.h"
#include "matchers/rules/symbols/FlowVisitor.h"

#include "clang/AST/DeclTemplate.h"
#include "llvm/ADT/SetVector.h"

using namespace clang;

/// The ways in which a name may reach a carrier with no call or assignment to show it.
namespace cuda_migrate {
namespace {

using TypeSet = llvm::SetVector<QualType>;

void addTypes(ArrayRef<TemplateArgument> Given, TypeSet &Types) {
  for (const TemplateArgument &Next : Given)
    if (Next.getKind() == TemplateArgument::Pack)
      addTypes(Next.pack_elements(), Types);
    else if (Next.getKind() == TemplateArgument::Type)
      Types.insert(Next.getAsType().getNonReferenceType());
}

/// With all that their templates are made of, as `P` is of `std::vector<std::pair<int, P>>`.
TypeSet withParts(TypeSet Types) {
  for (size_t Next = 0; Next < Types.size(); ++Next)
    if (const auto *Class = dyn_cast_if_present<ClassTemplateSpecializationDecl>(
            Types[Next]->getPointeeOrArrayElementType()->getAsCXXRecordDecl()))
      addTypes(Class->getTemplateArgs().asArray(), Types);
  return Types;
}

const RecordDecl *recordBehind(const Expr *Pointer) {
  QualType Type = Pointer->IgnoreParenCasts()->getType();
  return Type.isNull() ? nullptr : Type->getPointeeOrArrayElementType()->getAsRecordDecl();
}

bool callsLibrary(const Unit &U, const Expr *Value) {
  const FunctionDecl *Callee = calledBy(Value);
  return Callee && (Callee->isImplicit() || !U.inProject(Callee->getLocation()));
}

} // namespace

void FlowVisitor::passToLibrary(const FunctionDecl *Callee, Arguments Given) {
  TypeSet Parameters, Passed;
  if (const TemplateArgumentList *Own = Callee->getTemplateSpecializationArgs())
    addTypes(Own->asArray(), Parameters);
  if (const auto *Class = dyn_cast<ClassTemplateSpecializationDecl>(Callee->getDeclContext()))
    addTypes(Class->getTemplateArgs().asArray(), Parameters);
  if (Parameters.empty())
    return;
  for (const Expr *Argument : Given)
    if (Argument && !Argument->getType().isNull())
      Passed.insert(Argument->getType());
  bool GivesText = is_contained(Given, nullptr) || any_of(withParts(Passed), canCarryName);
  for (QualType Type : withParts(Parameters)) {
    const CXXRecordDecl *Class = Type->getPointeeOrArrayElementType()->getAsCXXRecordDecl();
    if (!Class || !Class->hasDefinition() || !U.inProject(Class->getLocation()))
      continue;
    if (GivesText)
      openConstructors(Class);
    openCallOperators(Class);
  }
}

void FlowVisitor::openConstructors(const CXXRecordDecl *Class) {
  for (const Decl *Member : Class->getDefinition()->decls()) {
    if (const auto *Inherited = dyn_cast<ConstructorUsingShadowDecl>(Member))
      Member = Inherited->getTargetDecl();
    if (isa_and_present<CXXConstructorDecl>(Member->getAsFunction()))
      openWithInstances(Member);
  }
}

void FlowVisitor::openCallOperators(const CXXRecordDecl *Class) {
  if (!Class || !Class->hasDefinition())
    return;
  for (const CXXBaseSpecifier &Base : Class->bases())
    openCallOperators(Base.getType()->getAsCXXRecordDecl());
  for (const Decl *Member : Class->getDefinition()->decls())
    if (const FunctionDecl *Method = Member->getAsFunction();
        Method && Method->getOverloadedOperator() == OO_Call)
      openWithInstances(Member);
}

void FlowVisitor::openWithInstances(const Decl *Member) {
  if (!U.inProject(Member->getLocation()))
    return;
  openToAnyCaller(Member->getAsFunction());
  if (const auto *Template = dyn_cast<FunctionTemplateDecl>(Member))
    for (const FunctionDecl *Instance : Template->specializations())
      openToAnyCaller(Instance);
}

void FlowVisitor::openToAnyCaller(const FunctionDecl *Function) {
  for (auto [Index, Parameter] : enumerate(Function->parameters()))
    if (canCarryName(Parameter->getType()))
      flowFrom(parameterId(U, Function, Index),
               isText(Parameter->getType()) ? Source::Pattern : Source::Opaque, "*");
}

void FlowVisitor::openField(const FieldDecl *Field) {
  if (!canCarryName(Field->getType()) || !U.inProject(Field->getLocation()))
    return;
  flowFrom(carrierId(U, Field), isText(Field->getType()) ? Source::Pattern : Source::Opaque, "*");
  U.recordOnce(CarrierRead{carrierId(U, Field)});
}

void FlowVisitor::openFields(const RecordDecl *Record) {
  if (!Record || Record->isInvalidDecl())
    return;
  for (const FieldDecl *Field : Record->fields()) {
    openField(Field);
    openFields(Field->getType()->getBaseElementTypeUnsafe()->getAsRecordDecl());
  }
  if (const auto *Class = dyn_cast<CXXRecordDecl>(Record);
      Class && Class->hasDefinition() && !Class->isDependentContext())
    for (const CXXBaseSpecifier &Base : Class->bases())
      openFields(Base.getType()->getAsRecordDecl());
}

bool FlowVisitor::VisitDecompositionDecl(DecompositionDecl *Bindings) {
  if (QualType Type = Bindings->getType().getNonReferenceType(); !Type.isConstQualified())
    openFields(Type->getAsRecordDecl());
  return true;
}

void FlowVisitor::reinterpret(QualType Type) {
  while (!Type->getPointeeType().isNull() || Type->isArrayType())
    Type = Type->isArrayType() ? Type->getAsArrayTypeUnsafe()->getElementType()
                               : Type->getPointeeType();
  if (const auto *Function = Type->getAs<FunctionProtoType>()) {
    reinterpret(Function->getReturnType());
    for (QualType Parameter : Function->param_types())
      reinterpret(Parameter);
  }
  const RecordDecl *Record = Type->getAsRecordDecl();
  if (!Record || !U.inProject(Record->getLocation()) || !Reinterpreted.insert(Record).second)
    return;
  for (const FieldDecl *Field : Record->fields()) {
    // Structs with a `void *` are cast all the time, and hardly ever get a name that way.
    if (Field->getType()->getBaseElementTypeUnsafe()->isVoidPointerType())
      U.recordOnce(CarrierRead{carrierId(U, Field)});
    else
      openField(Field);
    reinterpret(Field->getType());
  }
  if (const auto *Class = dyn_cast<CXXRecordDecl>(Record); Class && Class->hasDefinition())
    for (const CXXBaseSpecifier &Base : Class->bases())
      reinterpret(Base.getType());
}

bool FlowVisitor::VisitRecordDecl(RecordDecl *Record) {
  if (!Record->isUnion() || Record->getNumFields() < 2)
    return true;
  if (count_if(Record->fields(),
               [](const FieldDecl *Field) { return canCarryName(Field->getType()); }) > 1)
    openFields(Record);
  if (any_of(Record->fields(), [](const FieldDecl *Field) {
        return Field->getType()->getPointeeOrArrayElementType()->isRecordType();
      }))
    reinterpret(U.context().getCanonicalTagType(Record));
  return true;
}

void FlowVisitor::visitVariadicArguments(const CallExpr *Call) {
  const FunctionDecl *Callee = Call->getDirectCallee();
  if (Callee && !isa<CXXOperatorCallExpr>(Call) && !callsLibrary(U, Call) &&
      Call->getNumArgs() > Callee->getNumParams())
    for (const Expr *Given : drop_begin(Call->arguments(), Callee->getNumParams()))
      if (!Given->getType().isNull())
        reinterpret(Given->getType());
}

void FlowVisitor::visitMemoryFunction(const CallExpr *Call) {
  StringRef Name = calleeName(Call);
  bool Copies = is_contained({"memcpy", "memmove"}, Name) && Call->getNumArgs() == 3;
  if (Copies && recordBehind(Call->getArg(0)) != recordBehind(Call->getArg(1)))
    return openFields(recordBehind(Call->getArg(0)));
  // These give their first argument back.
  bool IsResultUsed = Ancestors.size() > 1 && isa<Expr, DeclStmt, ReturnStmt>(Ancestors.end()[-2]);
  if ((Name == "free" || Name == "realloc" || ((Copies || Name == "memset") && !IsResultUsed)) &&
      callsLibrary(U, Call))
    for (const Expr *Given : Call->arguments())
      while (const auto *Cast = dyn_cast<CastExpr>(Given->IgnoreParens())) {
        BlindCasts.insert(Cast);
        Given = Cast->getSubExpr();
      }
}

/// Behind a pointer of another type, as in a comparison for `qsort`, any field may be used as text.
void FlowVisitor::visitReinterpretation(const CastExpr *Cast) {
  if (!is_contained({CK_BitCast, CK_LValueBitCast, CK_LValueToRValueBitCast, CK_PointerToIntegral,
                     CK_IntegralToPointer},
                    Cast->getCastKind()) ||
      BlindCasts.contains(Cast))
    return;
  const Expr *Operand = Cast->getSubExpr()->IgnoreParens();
  if (is_contained({"malloc", "calloc", "realloc"}, calleeName(Operand)) &&
      callsLibrary(U, Operand))
    return;
  reinterpret(Cast->getType());
  reinterpret(Operand->getType());
}

} // namespace cuda_migrate
