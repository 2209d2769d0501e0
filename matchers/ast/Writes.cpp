#include "matchers/ast/Syntax.h"

using namespace clang;

namespace cuda_migrate {
namespace {

/// Whether a call that did not resolve may bind a reference to one of its arguments.
bool mayTakeReference(const Unit &U, const Stmt *User, const Expr *Argument) {
  const auto *Call = dyn_cast_if_present<Expr>(User);
  if (!isa_and_present<CallExpr, RecoveryExpr>(Call) || !Call->containsErrors() ||
      *Call->child_begin() == Argument || !U.context().getLangOpts().CPlusPlus ||
      absentHeaderBefore(U, Call->getBeginLoc()).empty())
    return false;
  auto TakesValues = [](const NamedDecl *Candidate) {
    const FunctionDecl *Function = Candidate->getUnderlyingDecl()->getAsFunction();
    return Function && llvm::none_of(Function->parameters(), [](const ParmVarDecl *Parameter) {
             QualType Type = Parameter->getType();
             return Parameter->isInvalidDecl() ||
                    (Type->isReferenceType() && !Type->getPointeeType().isConstQualified());
           });
  };
  const Expr *Callee = bare(cast<Expr>(*Call->child_begin()));
  if (const auto *Overloads = dyn_cast<OverloadExpr>(Callee))
    return !Overloads->getNumDecls() || !llvm::all_of(Overloads->decls(), TakesValues);
  if (const auto *Named = dyn_cast<DeclRefExpr>(Callee))
    return isa<FunctionDecl>(Named->getDecl()) ? !TakesValues(Named->getDecl())
                                               : Named->getType()->isRecordType();
  return Callee->containsErrors() || isa<MemberExpr>(Callee);
}

/// Whether the parent stands for the same object as this part of it, or for a member of that.
bool designatesSameObject(const Stmt *Parent, const Expr *Part) {
  if (const auto *Choice = dyn_cast<ConditionalOperator>(Parent))
    return Choice->getCond() != Part;
  if (const auto *Unary = dyn_cast<UnaryOperator>(Parent))
    return llvm::is_contained({UO_Real, UO_Imag, UO_Extension}, Unary->getOpcode());
  if (isa<ArraySubscriptExpr>(Parent))
    return !Part->getType().isNull() && Part->getType()->isVectorType();
  if (const auto *Binary = dyn_cast<BinaryOperator>(Parent))
    return Binary->isCommaOp() ? Binary->getRHS() == Part
                               : Binary->getOpcode() == BO_PtrMemD && Binary->getLHS() == Part;
  if (const auto *Cast = dyn_cast<ExplicitCastExpr>(Parent))
    return Cast->isGLValue();
  return isa<ParenExpr, MemberExpr, FullExpr, BinaryConditionalOperator, ChooseExpr,
             GenericSelectionExpr, ExtVectorElementExpr>(Parent);
}

/// Whether an operand that it takes with no conversion is bound to a reference.
bool bindsItsOperands(const Stmt *Parent) {
  if (!isa<CallExpr, CXXConstructExpr, InitListExpr, CXXParenListInitExpr>(Parent))
    return isa<AsmStmt, ReturnStmt>(Parent);
  const auto *Whole = cast<Expr>(Parent);
  // A list that initialises nothing yet has the type void.
  return !Whole->isInstantiationDependent() &&
         !(isa<InitListExpr>(Whole) && Whole->getType()->isVoidType());
}

/// Whether the cast takes `const` away, and its result is not just read.
bool opensForWriting(const Unit &U, const ExplicitCastExpr *Cast) {
  QualType From = Cast->getSubExprAsWritten()->getType(), To = Cast->getType();
  if (!Cast->isGLValue() && !From.isNull())
    From = From->getPointeeType(), To = To->getPointeeType();
  if (From.isNull() || To.isNull() || !From.isConstQualified() || To.isConstQualified())
    return false;
  if (Cast->isGLValue())
    return mayWrite(U, Cast);
  const auto *Access = dyn_cast_if_present<Expr>(userOf(U, Cast));
  const auto *Unary = dyn_cast_if_present<UnaryOperator>(Access);
  return !(isa_and_present<ArraySubscriptExpr, MemberExpr>(Access) ||
           (Unary && Unary->getOpcode() == UO_Deref)) ||
         mayWrite(U, Access);
}

/// Whether the node is a pointer to, or into, what a `const` reference or method was given.
bool pointsIntoBound(const Unit &U, const Stmt *Node) {
  if (const auto *Self = dyn_cast<CXXThisExpr>(Node))
    return Self->getType()->getPointeeType().isConstQualified() &&
           !isa_and_present<MemberExpr>(userOf(U, Self));
  const auto *Address = dyn_cast<UnaryOperator>(Node);
  // The instances of a template show where its addresses go.
  if (!Address || Address->getOpcode() != UO_AddrOf || Address->isTypeDependent() ||
      !Address->getSubExpr()->getType().isConstQualified())
    return false;
  // As in `__ldg(&x)`, where it goes no further.
  const auto *Call = dyn_cast_if_present<CallExpr>(userOf(U, Address));
  if (const FunctionDecl *Callee = Call ? calledBy(Call) : nullptr;
      Callee && !U.inProject(Callee->getLocation()) && !Call->getType()->isPointerType())
    return false;
  const Expr *Object = bare(Address->getSubExpr());
  const VarDecl *Variable = variableOf(Object);
  return Variable ? Variable->getType()->isReferenceType() : !isa<ArraySubscriptExpr>(Object);
}

/// Whether any code of the unit may write to an object that it was given as `const`.
bool castsConstAway(const Unit &U) {
  std::optional<bool> &Known = U.code().CastsConstAway;
  if (Known)
    return *Known;
  // The search asks what is written, which must not start it again.
  Known = false;
  bool OpensReference = false, OpensPointer = false, HasPointer = false;
  for (const Stmt *Node : U.tree().statements()) {
    if (const auto *Cast = dyn_cast<ExplicitCastExpr>(Node); Cast && opensForWriting(U, Cast))
      (Cast->isGLValue() ? OpensReference : OpensPointer) = true;
    HasPointer = HasPointer || pointsIntoBound(U, Node);
  }
  Known = OpensReference || (OpensPointer && HasPointer);
  return *Known;
}

/// Whether what takes an object as `const` may change it all the same.
bool mayWriteDespiteConst(const Unit &U, const Expr *Bound) {
  const CXXRecordDecl *Class = Bound->getType()->getAsCXXRecordDecl();
  const Stmt *User = userOf(U, Bound);
  if (const auto *Method = dyn_cast_if_present<MemberExpr>(User);
      Method && isa<CXXMethodDecl>(Method->getMemberDecl()))
    User = userOf(U, Method);
  const FunctionDecl *Callee = User ? calledBy(User) : nullptr;
  if (Callee && Callee->isTrivial())
    return false;
  if (Class && Class->hasDefinition() && Class->hasMutableFields())
    return true;
  if (Callee && !U.inProject(Callee->getLocation()))
    return Callee->getReturnType()->isReferenceType() && castsConstAway(U);
  return (Callee && !Callee->hasBody() && runsOnDevice(Callee)) || castsConstAway(U);
}

} // namespace

bool mayWrite(const Unit &U, const Expr *Use) {
  const Stmt *Parent = parentOf(U, Use);
  if (!Parent)
    return false;
  if (const auto *Conversion = dyn_cast<ImplicitCastExpr>(Parent))
    return Conversion->getCastKind() != CK_LValueToRValue &&
           (!Conversion->getType().isConstQualified() || mayWriteDespiteConst(U, Conversion));
  if (designatesSameObject(Parent, Use))
    return mayWrite(U, cast<Expr>(Parent));
  // Around an error, and in a template, there are no conversions to go by.
  if (const auto *Binary = dyn_cast<BinaryOperator>(Parent))
    return Binary->isAssignmentOp() && Binary->getLHS() == Use;
  if (const auto *Unary = dyn_cast<UnaryOperator>(Parent))
    return Unary->isIncrementDecrementOp() || Unary->getOpcode() == UO_AddrOf;
  if (const NameUse *Name = isa<ReturnStmt>(Parent) ? U.useAt(Use) : nullptr;
      Name && Name->In && !Name->In->getReturnType()->isReferenceType() &&
      !Name->In->getReturnType()->isUndeducedType())
    return false;
  if ((isa<CallExpr, RecoveryExpr>(Parent) || Use->isGLValue()) &&
      (bindsItsOperands(Parent) || mayTakeReference(U, Parent, Use)))
    return !Use->getType().isConstQualified() || mayWriteDespiteConst(U, Use);
  const ValueDecl *Receiver = receiverOf(U, Use);
  return Receiver && Receiver->getType()->isReferenceType();
}

} // namespace cuda_migrate
