#include "matchers/api/ApiUse.h"
#include "matchers/ast/Syntax.h"

#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace cuda_migrate {
namespace {

StringRef shapeOf(QualType Type) {
  if (Type->isRecordType())
    return "record";
  if (Type->isPointerType() || Type->isArrayType())
    return Type->getPointeeOrArrayElementType()->isPointerType() ? "pointer-pointer" : "pointer";
  if (Type->isIntegralOrEnumerationType())
    return "integer";
  return Type->isFloatingType() ? "float" : "pointer";
}

/// A compiler only warns of this in C.
bool changesPointee(const Expr *Argument) {
  const auto *Cast = dyn_cast<ImplicitCastExpr>(Argument);
  return Cast && Cast->getCastKind() == CK_BitCast && !Cast->getType()->isVoidPointerType() &&
         !Cast->getSubExpr()->getType()->isVoidPointerType();
}

/// Whether a definition is on the command line, or under an `#if` that the use is not under.
bool isChosen(const Unit &U, SourceLocation Defined, const Span &Use) {
  Span Where = U.spelling(Defined);
  if (!Where.valid() || !Use.valid())
    return Defined.isValid() &&
           U.sources().isWrittenInCommandLineFile(U.sources().getSpellingLoc(Defined));
  std::vector<std::string> AtUse = U.file(Use.File).conditionsAt(Use.Begin);
  return llvm::any_of(U.file(Where.File).conditionsAt(Where.Begin),
                      [&](const std::string &Test) { return !llvm::is_contained(AtUse, Test); });
}

bool isConditional(const Unit &U, const Expr *Given, const Span &Use) {
  auto ComesFromChoice = [&](SourceLocation Token) {
    while (Token.isMacroID() && !isChosen(U, Token, Use))
      Token = U.sources().getImmediateMacroCallerLoc(Token);
    return isChosen(U, Token, Use);
  };
  return llvm::any_of(descendants(Given), [&](const Stmt *Node) {
    const auto *Part = dyn_cast<Expr>(Node);
    for (const auto *Alias = Part ? Part->getType()->getAs<TypedefType>() : nullptr; Alias;
         Alias = Alias->desugar()->getAs<TypedefType>())
      if (ComesFromChoice(Alias->getDecl()->getTypeSourceInfo()->getTypeLoc().getEndLoc()))
        return true;
    const VarDecl *Variable = variableOf(Part);
    bool IsConstant = Variable && Variable->getType().isConstQualified() && Variable->hasInit() &&
                      !Variable->getInit()->containsErrors() &&
                      usesIn(Variable->getInit(), Variable).empty();
    return ComesFromChoice(Node->getBeginLoc()) ||
           (Variable && ComesFromChoice(Variable->getTypeSpecStartLoc())) ||
           (IsConstant && isConditional(U, Variable->getInit(), Use));
  });
}

/// Looks at the value, and at what its variables are initialised with, assigned or passed.
bool mayBeMinusOne(const Unit &U, const Expr *Given, const FunctionDecl *Function) {
  std::vector<const Expr *> Values = {Given};
  for (const Stmt *Node : descendants(Given)) {
    const VarDecl *Variable = isa<DeclRefExpr>(Node) ? variableOf(cast<Expr>(Node)) : nullptr;
    if (!Variable || !Variable->getIdentifier())
      continue;
    const auto *Parameter = dyn_cast<ParmVarDecl>(Variable);
    if (!Parameter)
      Values.push_back(Variable->getAnyInitializer());
    else if (Function && Function->getIdentifier())
      for (const NameUse &Caller : U.usesOf(Function->getName()))
        if (Parameter->getFunctionScopeIndex() < Caller.Arguments.size())
          Values.push_back(Caller.Arguments[Parameter->getFunctionScopeIndex()]);
    for (const NameUse &Other : U.usesOf(Variable->getName()))
      if (const auto *Assignment = dyn_cast_if_present<BinaryOperator>(userOf(U, Other.Node));
          Other.Target == Variable && Assignment && Assignment->isAssignmentOp())
        Values.push_back(Assignment->getRHS());
  }
  return llvm::any_of(Values, [&](const Expr *Value) {
    return llvm::any_of(descendants(Value), [&](const Stmt *Node) {
      return isa<UnaryOperator, DeclRefExpr>(Node) && constantOf(U, cast<Expr>(Node)) == -1;
    });
  });
}

ApiArgument describeArgument(const Unit &U, const NameUse &Use, const Expr *Given,
                             bool IsResolved) {
  const Expr *Written = Given->IgnoreImpCasts();
  QualType Type = Written->getType();
  if (!isKnown(Type) || !isUnderstood(U, Given))
    return {};
  bool IsNull = Written->isNullPointerConstant(U.context(), Expr::NPC_ValueDependentIsNotNull);
  ApiArgument Found{.Shape = shapeOf(IsResolved ? Given->getType() : Type).str(),
                    .IsNull = IsNull && !IsResolved,
                    .IsInt = Type->isSpecificBuiltinType(BuiltinType::Int),
                    .HasSideEffects =
                        !Given->isInstantiationDependent() && Given->HasSideEffects(U.context()),
                    .IsSigned = Type->isSignedIntegerOrEnumerationType() ||
                                U.context().isPromotableIntegerType(Type),
                    .IsZero = IsNull && isa<IntegerLiteral>(Written),
                    .IsConditional = isConditional(U, Written, U.expansion(Use.Name)),
                    .MayBeMinusOne = Type->isIntegerType() && mayBeMinusOne(U, Written, Use.In)};
  // A template's parameter has another value in each instance.
  bool IsSubstituted =
      llvm::any_of(descendants(Given), llvm::IsaPred<SubstNonTypeTemplateParmExpr>);
  if (std::optional<int64_t> Value = IsNull ? 0 : constantOf(U, Written);
      Value && !Found.IsConditional && !IsSubstituted)
    Found.Value = llvm::itostr(*Value);
  Found.MayBeMinusOne |= IsSubstituted || (Found.IsConditional && constantOf(U, Written));
  return Found;
}

} // namespace

void describeCall(const Unit &U, const NameUse &Use, ApiUse &Found) {
  const auto *Callee = dyn_cast_if_present<FunctionDecl>(Use.Target);
  bool IsResolved = Callee && !Use.Call->isInstantiationDependent();
  Found.IsCalled = true;
  Found.IsCxxOverload = IsResolved && !Callee->isExternC();
  Found.IsRejected = (isa<RecoveryExpr>(Use.Call) && !candidatesOf(Use).empty()) ||
                     llvm::any_of(Use.Arguments, changesPointee);
  std::optional<WrittenCall> Call = argumentListOf(U, Use);
  if (Call && Call->Arguments.size() > Use.Arguments.size()) {
    // The parser drops an argument that it cannot read, and the others move up.
    if (!isUnderstood(U, Span{Call->Close.File, Found.Written.Where.End, Call->Close.End})) {
      Found.Call = *Call;
      Found.Arguments.resize(Call->Arguments.size());
      return;
    }
    // The commas of template arguments also part the written ones.
    Call->Arguments.clear();
    for (const Expr *Given : Use.Arguments)
      if (Span Text = writtenSpan(U, Given);
          Span{Call->Close.File, Found.Written.Where.End, Call->Close.Begin}.contains(Text))
        Call->Arguments.push_back(Text);
  }
  if (Call && Call->Arguments.size() == Use.Arguments.size())
    Found.Call = *Call;
  for (const Expr *Given : Use.Arguments)
    Found.Arguments.push_back(describeArgument(U, Use, Given, IsResolved));
}

} // namespace cuda_migrate
