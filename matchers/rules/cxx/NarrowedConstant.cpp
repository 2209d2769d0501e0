#include "matchers/rules/cxx/Rejection.h"

using namespace clang;

namespace cuda_migrate {
namespace {

/// The constant under an implicit conversion, if the standard says that it narrows.
const Expr *narrowedConstant(const ASTContext &Context, const Expr *Node) {
  if (const auto *Full = dyn_cast_if_present<FullExpr>(Node))
    Node = Full->getSubExpr();
  const auto *Conversion = dyn_cast_if_present<ImplicitCastExpr>(Node);
  if (!Conversion || Conversion->isValueDependent() || Conversion->containsErrors())
    return nullptr;
  const Expr *Source = Conversion->getSubExpr();
  QualType To = Conversion->getType();
  APValue Value;
  if (!To->isArithmeticType() || !Source->getType()->isArithmeticType() ||
      Conversion->getCastKind() == CK_LValueToRValue ||
      !Source->isCXX11ConstantExpr(Context, &Value))
    return nullptr;

  bool Fits = true;
  if (Value.isInt() && To->isIntegerType()) {
    llvm::APSInt Kept = Value.getInt().extOrTrunc(Context.getIntWidth(To));
    Kept.setIsSigned(To->isSignedIntegerOrEnumerationType());
    Fits = llvm::APSInt::isSameValue(Kept, Value.getInt());
  } else if (Value.isInt() && To->isRealFloatingType()) {
    llvm::APFloat Kept(Context.getFloatTypeSemantics(To));
    Fits = Kept.convertFromAPInt(Value.getInt(), Value.getInt().isSigned(),
                                 llvm::APFloat::rmNearestTiesToEven) == llvm::APFloat::opOK;
  } else if (bool Inexact = false; Value.isFloat()) {
    Fits = To->isFloatingType() &&
           !(Value.getFloat().convert(Context.getFloatTypeSemantics(To),
                                      llvm::APFloat::rmNearestTiesToEven, &Inexact) &
             llvm::APFloat::opOverflow);
  }
  return Fits ? nullptr : Source;
}

bool hasNarrowedConstant(const ASTContext &Context, const Expr *Node) {
  const auto *List = dyn_cast_if_present<InitListExpr>(Node);
  return List ? llvm::any_of(List->inits(),
                             [&](const Expr *Part) { return hasNarrowedConstant(Context, Part); })
              : narrowedConstant(Context, Node) != nullptr;
}

void addCast(const Unit &U, const Expr *Element, Rejection &Fault) {
  const Expr *Constant = narrowedConstant(U.context(), Element);
  if (!Constant || !isUnderstood(U, Constant) || !isUnderstood(U, Element->getType()))
    return;
  // A typedef's name may not be in scope here, unless it is a global one.
  QualType To = Element->getType().getUnqualifiedType();
  const auto *Alias = To->getAs<TypedefType>();
  bool IsGlobal =
      Alias && Alias->getDecl()->getDeclContext()->getRedeclContext()->isTranslationUnit();
  std::string Type = IsGlobal ? Alias->getDecl()->getName().str()
                              : To.getCanonicalType().getAsString(U.context().getPrintingPolicy());
  // A macro may use its argument, or be used, for a list of another type too.
  Span Where = U.expansion(Constant->getSourceRange());
  if (!Fault.Found.Where.valid())
    Fault = {{Where, llvm::formatv("this constant does not fit '{0}'", Type)},
             {2011, {"-Wno-narrowing", "-w"}}};
  Fault.Found.Edits.merge(castTo(Type, Constant, editable(U, Constant) == Where ? Where : Span()));
}

/// One finding a list, since a table may have hundreds of them.
void addList(const Match &M, const InitListExpr *List, bool NvccRejects, Rejections &Faults) {
  Rejection Fault;
  for (const Expr *Element : List->inits())
    if (const auto *Inner = dyn_cast_if_present<InitListExpr>(Element))
      addList(M, Inner, NvccRejects, Faults);
    else
      addCast(M.U, Element, Fault);
  if (Fault.Found.Where.valid() && isUnderstood(M.U, M.U.expansion(List->getSourceRange())))
    NvccRejects ? Faults.add(M, Fault) : Faults.addForHost(M, Fault);
}

/// In device code nvcc lets the initialiser of a variable narrow, and no operand.
bool isOperand(const Unit &U, const InitListExpr *List) {
  for (const Expr *Node = List; Node;) {
    Node = U.tree().parentOf(Node).get<Expr>();
    if (isa_and_present<CXXFunctionalCastExpr, CallExpr, BinaryOperator>(Node))
      return true;
  }
  return false;
}

void onList(const Match &M, Rejections &Faults) {
  const auto *List = M.get<InitListExpr>();
  const InitListExpr *Typed = List->isSemanticForm() ? List : List->getSemanticForm();
  // With a base or a field unknown, the elements go to the wrong ones.
  if (isUnderstood(M.U, Typed->getType()) && hasNarrowedConstant(M.U.context(), Typed))
    addList(M, Typed, isOperand(M.U, List), Faults);
}

void onCase(const Match &M, Rejections &Faults) {
  Rejection Fault;
  addCast(M.U, M.get<CaseStmt>("case")->getLHS(), Fault);
  if (Fault.Found.Where.valid())
    Faults.add(M, Fault);
}

void matchNarrowedConstant(Finder &Find) {
  auto &Faults = Find.state<Rejections>();
  Faults.on(Find, initListExpr(), onList);
  Faults.on(
      Find,
      switchStmt(hasCondition(isUnderstoodExpr()), forEachSwitchCase(caseStmt().bind("case"))),
      onCase);
}

const RuleRegistration NarrowedConstantRule({
    .Name = "narrowed-constant",
    .Summary = "a constant in braces does not fit its type",
    .Needed = hasStrictHostCompiler,
    .ReadsHostUnits = true,
    .Match = matchNarrowedConstant,
    .Plan = reportRejections,
    .Symptoms = {{.Pattern = "error: (invalid )?narrowing conversion",
                  .Cause = "Since C++11 a constant in braces must fit its type."}},
});

} // namespace
} // namespace cuda_migrate
