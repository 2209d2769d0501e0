#include "matchers/rules/cxx/Rejection.h"

using namespace clang;

namespace cuda_migrate {
namespace {

/// `'\0'` and `false`, which were null pointers until C++11.
bool isOldNull(const Expr *Value) {
  const auto *Character = dyn_cast<CharacterLiteral>(bare(Value));
  const auto *Truth = dyn_cast<CXXBoolLiteralExpr>(bare(Value));
  return (Character && Character->getValue() == 0) || (Truth && !Truth->getValue());
}

bool isZero(const Expr *Value) {
  const auto *Number = dyn_cast<IntegerLiteral>(bare(Value));
  return isOldNull(Value) || isa<GNUNullExpr>(bare(Value)) || (Number && Number->getValue() == 0);
}

bool isPointer(const Expr *Value) {
  return isKnown(Value->getType()) && !Value->containsErrors() &&
         (Value->getType()->isPointerType() || Value->getType()->isArrayType());
}

bool isStream(const Expr *Value) {
  const CXXRecordDecl *Class =
      isKnown(Value->getType()) ? Value->getType()->getAsCXXRecordDecl() : nullptr;
  auto IsOther = [](const CXXRecordDecl *Base) {
    return !Base->isInStdNamespace() || Base->getName() != "basic_ios";
  };
  return Class && Class->hasDefinition() && !Class->hasAnyDependentBases() &&
         !Class->forallBases(IsOther);
}

/// glibc's versions returned `char *` for any argument, as C's do.
bool searchesConstantText(const Expr *Value) {
  const auto *Call = dyn_cast<CallExpr>(bare(Value));
  const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
  return Callee && Call->getType()->isPointerType() &&
         Call->getType()->getPointeeType().isConstQualified() &&
         Callee->getASTContext().getSourceManager().isInSystemHeader(Callee->getLocation()) &&
         llvm::is_contained({"strchr", "strrchr", "strstr", "strpbrk", "strcasestr"},
                            calleeName(Call));
}

/// The parser keeps the operands of what it refuses.
ArrayRef<const Expr *> partsOf(const Expr *Node) {
  const auto *Failed = dyn_cast_if_present<RecoveryExpr>(Node ? bare(Node) : nullptr);
  return Failed ? Failed->subExpressions() : ArrayRef<const Expr *>();
}

/// Reads one expression that the parser refused.
class Conversion {
public:
  Conversion(const Match &Found, Rejections &Into) : M(Found), U(Found.U), Faults(Into) {}

  /// For a value that did not convert to this type.
  void readValue(QualType To) {
    const auto *Failed = M.get<Expr>("value");
    if (ArrayRef<const Expr *> Parts = partsOf(Failed);
        Parts.size() == 1 && isStatementUnderstood(U, U.expansion(Failed->getSourceRange())))
      convert(Parts[0], To);
  }

  void readCallOrOperator() {
    const auto *Failed = M.get<Expr>();
    ArrayRef<const Expr *> Parts = partsOf(Failed);
    // Beside an unknown name, operands are dropped and the others move up.
    if (!isUnderstood(U, U.expansion(Failed->getSourceRange())))
      return;
    if (const FunctionDecl *Callee = Parts.empty() ? nullptr : onlyFunction(Parts[0])) {
      if (mayHaveUnseenOverload(Callee, Failed))
        return;
      for (auto [Argument, Parameter] : llvm::zip(Parts.drop_front(), Callee->parameters()))
        convert(Argument, Parameter->getType());
    } else if (Parts.size() == 2 && Failed->getEndLoc() == Parts[1]->getEndLoc()) {
      visitOperator(Failed, Parts[0], Parts[1]);
    }
  }

private:
  static const FunctionDecl *onlyFunction(const Expr *Callee) {
    if (const auto *Overloads = dyn_cast<OverloadExpr>(bare(Callee)))
      return Overloads->getNumDecls() == 1 ? dyn_cast<FunctionDecl>(*Overloads->decls_begin())
                                           : nullptr;
    return dyn_cast_if_present<FunctionDecl>(bare(Callee)->getReferencedDeclOfCallee());
  }

  bool mayHaveUnseenOverload(const FunctionDecl *Callee, const Expr *Call) const {
    if (const auto *Method = dyn_cast<CXXMethodDecl>(Callee))
      return hasLostBase(U, Method->getParent());
    return U.inProject(Callee->getLocation()) &&
           !absentHeaderBefore(U, Call->getBeginLoc()).empty();
  }

  void convert(const Expr *Value, QualType To) {
    if (!isKnown(To) || !isUnderstood(U, To))
      return;
    Span Where = U.expansion(Value->getSourceRange()), Text = editable(U, Value);
    if (To->isPointerType() && isOldNull(Value)) {
      bool HasNull = U.preprocessor().isMacroDefined("NULL");
      Proposal Found{Text.valid() ? Text : Where, "only 0 and NULL are null pointers since C++11"};
      Found.Edits = {{Text, HasNull ? "NULL" : "0"}};
      if (isa<CharacterLiteral>(bare(Value)))
        Faults.addForHost(M, {Found, {2011, {"-fpermissive"}}});
      else
        Faults.add(M, {Found, {2011}});
    } else if (To->isBooleanType() && isStream(Value)) {
      Faults.add(M,
                 {{Where, StreamMessage, {}, surround(Text, "static_cast<bool>(", ")")}, {2011}});
    } else if (To->isPointerType() && To->getPointeeType()->isCharType() &&
               !To->getPointeeType().isConstQualified() && searchesConstantText(Value)) {
      Faults.add(M, {{Where,
                      llvm::formatv("{0} now returns a const pointer for a const argument",
                                    calleeName(bare(Value))),
                      {},
                      castTo("char *", Value, Text)},
                     {0, {"-fpermissive"}}});
    }
  }

  /// An operand that is a macro's argument meets its operator where the parameter is written.
  Span besideOperator(const Expr *Operand, const Expr *Other) const {
    const SourceManager &SM = U.sources();
    SourceLocation First, Last, Others;
    if (SM.isMacroArgExpansion(Operand->getBeginLoc(), &First) &&
        SM.isMacroArgExpansion(Operand->getEndLoc(), &Last) && First == Last &&
        !(SM.isMacroArgExpansion(Other->getBeginLoc(), &Others) && Others == First))
      return U.spelling(First);
    return writtenSpan(U, Operand);
  }

  void visitOperator(const Expr *Whole, const Expr *Left, const Expr *Right) {
    Span First = besideOperator(Left, Right), Second = besideOperator(Right, Left);
    if (!First.valid() || First.File != Second.File || First.End > Second.Begin)
      return;
    const SourceFile &File = U.file(First.File);
    Tokens Between = File.tokensIn(First.End, Second.Begin);
    if (Between.size() != 1)
      return;
    StringRef Operator = Between[0].Text;
    if (Operator == "=") {
      convert(Right, Left->getType());
      return;
    }
    bool ZeroFirst = isZero(Left);
    const Expr *Tested = ZeroFirst ? Right : Left, *Zero = ZeroFirst ? Left : Right;
    if (!isZero(Zero))
      return;
    Span Where = spanOf(File, Between), Text = editable(U, Whole).valid() ? Where : Span();
    if (isPointer(Tested) && llvm::is_contained({"<", ">", "<=", ">="}, Operator))
      order(Where, Text, Operator.starts_with(ZeroFirst ? "<" : ">"), Operator.ends_with("="));
    else if (Operator != "==" && Operator != "!=")
      return;
    else if (isPointer(Tested))
      convert(Zero, U.context().VoidPtrTy);
    else if (isStream(Tested))
      testStream(Where, Tested, Text.valid() ? (ZeroFirst ? Second : First) : Span(),
                 {File.path(), First.Begin, Second.End}, Operator == "==");
  }

  void order(const Span &Where, const Span &Text, bool IsAbove, bool OrEqual) {
    Proposal Found{Where, "a pointer cannot be compared with zero by <, >, <= or >="};
    if (IsAbove == OrEqual)
      Found.Reason = llvm::formatv(
          "this test was always {0}; it may be meant for the value pointed to, or as a null check",
          IsAbove);
    else
      Found.Edits = {{Text, IsAbove ? "!=" : "=="}};
    Faults.addForHost(M, {Found});
  }

  void testStream(const Span &Where, const Expr *Stream, const Span &Text, const Span &Whole,
                  bool ForFailure) {
    const auto *Operation = dyn_cast<CXXOperatorCallExpr>(Stream->IgnoreImplicit());
    bool IsBare = ForFailure && !(Operation && Operation->isInfixBinaryOp());
    StringRef Open = !ForFailure ? "static_cast<bool>(" : IsBare ? "!" : "!(";
    Faults.add(M, {{Where,
                    StreamMessage,
                    {},
                    {{{Text.File, Whole.Begin, Text.Begin}, Open.str()},
                     {{Text.File, Text.End, Whole.End}, IsBare ? "" : ")"}}},
                   {2011}});
  }

  static constexpr const char *StreamMessage =
      "since C++11, a stream no longer converts to a pointer";

  const Match &M;
  const Unit &U;
  Rejections &Faults;
};

void matchLostConversion(Finder &Find) {
  if (Find.unit().index().Errors.empty())
    return;
  auto &Faults = Find.state<Rejections>();
  auto Value = expr().bind("value");
  auto HasEquals = satisfies<VarDecl>(
      [](const VarDecl &Variable) { return Variable.getInitStyle() == VarDecl::CInit; });
  auto PointerField = fieldDecl(hasType(hasCanonicalType(pointerType()))).bind("target");
  auto ToTarget = [](const Match &M, Rejections &Into) {
    Conversion(M, Into).readValue(M.get<ValueDecl>("target")->getType());
  };
  Faults.on(Find, varDecl(HasEquals, hasInitializer(Value)).bind("target"), ToTarget);
  Faults.on(Find,
            cxxConstructorDecl(forEachConstructorInitializer(
                cxxCtorInitializer(forField(PointerField), withInitializer(Value)))),
            ToTarget);
  Faults.on(Find, returnStmt(hasReturnValue(Value)), [](const Match &M, Rejections &Into) {
    if (!partsOf(M.get<Expr>("value")).empty() && M.function())
      Conversion(M, Into).readValue(M.function()->getReturnType());
  });
  Faults.on(Find, recoveryExpr(),
            [](const Match &M, Rejections &Into) { Conversion(M, Into).readCallOrOperator(); });
}

const RuleRegistration LostConversionRule({
    .Name = "lost-conversion",
    .Summary = "a pointer or a stream is tested or converted the C++98 way",
    .Needed = hasStrictHostCompiler,
    .ReadsHostUnits = true,
    .Match = matchLostConversion,
    .Plan = reportRejections,
    .Symptoms = {{.Pattern =
                      "ordered comparison of pointer with integer|comparison between pointer and "
                      "integer|(from|convert) '(char|bool)' to '[^']*[*]'|'std::[a-z_]*stream.* to "
                      "'bool'|no match for 'operator[!=]=' .*stream",
                  .Cause = "The code relies on a conversion that only C++98 allowed."}},
});

} // namespace
} // namespace cuda_migrate
