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

/// A local variable that only CUDA, a count upwards, or constants from zero on give a value.
bool isGpu(const Unit &U, const Expr *Given, const FunctionDecl *Function) {
  const VarDecl *Local = variableOf(Given);
  if (!Local || !Local->isLocalVarDecl() || !Local->getType()->isIntegerType() || !Function ||
      Function->isTemplateInstantiation() || hasLostInitializer(U, Local))
    return false;
  Span Whole = U.expansion(Function->getSourceRange());
  auto IsNatural = [&](const Expr *Value) {
    return constantOf(U, Value) >= 0 && !isConditional(U, Value, Whole);
  };
  auto KeepsGpu = [&](const Expr *Use) {
    const Stmt *User = userOf(U, Use);
    if (!mayWrite(U, Use))
      return true;
    if (const auto *Store = dyn_cast_if_present<BinaryOperator>(User))
      return Store->getOpcode() == BO_Assign && IsNatural(Store->getRHS());
    const auto *Unary = dyn_cast_if_present<UnaryOperator>(User);
    return Unary && (Unary->isIncrementOp() ||
                     llvm::is_contained({"cudaGetDevice", "cuDeviceGet", "cuCtxGetDevice"},
                                        calleeName(userOf(U, Unary))));
  };
  if (!Whole.valid() || (Local->hasInit() && !IsNatural(Local->getInit())))
    return false;
  // The call that is refused holds its arguments without a conversion, as if it could write them.
  std::set<Span> Seen = {U.spelling(Local->getLocation())};
  for (const DeclRefExpr *Use : usesIn(Function->getBody(), Local)) {
    const Stmt *User = userOf(U, Use);
    StringRef Callee = isa_and_present<RecoveryExpr>(User) ? calleeName(User) : "";
    if (!Callee.ends_with("MemPrefetchAsync") && !Callee.ends_with("MemAdvise") && !KeepsGpu(Use))
      return false;
    Seen.insert(U.spelling(Use->getLocation()));
  }
  // A branch that is off, or code that the parser dropped, may set it too.
  return llvm::all_of(U.file(Whole.File).spellingsOf(Local->getName()), [&](const Span &Name) {
    return !Whole.contains(Name) || Seen.contains(Name);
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
                    .IsGpu = isGpu(U, Written, Use.In)};
  // A template's parameter has another value in each instance.
  bool IsSubstituted =
      llvm::any_of(descendants(Given), llvm::IsaPred<SubstNonTypeTemplateParmExpr>);
  if (std::optional<int64_t> Value = IsNull ? 0 : constantOf(U, Written);
      Value && !Found.IsConditional && !IsSubstituted)
    Found.Value = llvm::itostr(*Value);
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
