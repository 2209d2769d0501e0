#include "matchers/rules/runtime/Retyping.h"

#include "clang/AST/FormatString.h"

using namespace clang;
using llvm::function_ref;

namespace cuda_migrate {
namespace {

std::vector<const VarDecl *> declaredTogether(const Unit &U, const VarDecl *Variable) {
  std::vector<const VarDecl *> Group;
  auto Take = [&](auto Declarations) {
    for (const Decl *Next : Declarations)
      if (isa<VarDecl>(Next) && Next->getBeginLoc() == Variable->getBeginLoc())
        Group.push_back(cast<VarDecl>(Next));
  };
  if (const auto *Statement = U.tree().parentOf(Variable).get<DeclStmt>())
    Take(Statement->decls());
  else
    Take(Variable->getDeclContext()->noload_decls());
  return Group;
}

/// Before: unsigned a, pitch, b;    After: unsigned a; size_t pitch; unsigned b;
bool redeclare(const Unit &U, const VarDecl *Variable, StringRef Type,
               function_ref<bool(const VarDecl *)> IsWidened, Proposal &Found) {
  TypeLoc Written = Variable->getTypeSourceInfo()->getTypeLoc();
  if (auto Array = Written.getAs<ArrayTypeLoc>())
    Written = Array.getElementLoc();
  else if (Variable->getType()->isArrayType())
    return false;
  Span Specifiers = U.spelling(Written.getSourceRange());
  std::vector<const VarDecl *> Group = declaredTogether(U, Variable);
  if (!Specifiers.valid() || Group.empty() || Variable->getBeginLoc().isMacroID() ||
      Variable->getTypeSpecStartLoc().isMacroID())
    return false;
  const SourceFile &File = U.file(Specifiers.File);
  Span Start = U.spelling(Variable->getBeginLoc());
  std::string Storage = U.text({Start.File, Start.Begin, Specifiers.Begin}).str(),
              Old = U.text(Specifiers).str();
  if (IsWidened(Group[0]))
    Found.Edits.insert({Specifiers, Type.str()});
  for (auto [Before, Next] : llvm::zip(Group, llvm::drop_begin(Group))) {
    if (IsWidened(Before) == IsWidened(Next))
      continue;
    Span End = U.expansion(Before->getSourceRange()).finish();
    RawToken Comma = tokenAfter(File, End);
    if (!Comma.is(tok::comma) || tokenBefore(File, Start).is(tok::l_paren))
      return false;
    Span Gap{End.File, Comma.Begin, tokenAfter(File, spanOf(File, Comma)).Begin};
    std::string Head = Storage + (IsWidened(Next) ? Type.str() : Old) + " ";
    Found.Edits.insert(
        {Gap, U.text(Gap).contains('\n')
                  ? ";" + U.text(Gap).drop_front().str() + Head
                  : (";" + File.lineEnding() + File.indentAt(Start.Begin) + Head).str()});
  }
  return true;
}

/// Finds the conversion that prints one argument.
struct FormatReader : analyze_format_string::FormatStringHandler {
  unsigned Wanted = 0;
  const char *Length = nullptr, *Conversion = nullptr;

  bool HandlePrintfSpecifier(const analyze_printf::PrintfSpecifier &Specifier, const char *,
                             unsigned, const TargetInfo &) override {
    if (Specifier.consumesDataArgument() && Specifier.getArgIndex() == Wanted &&
        Specifier.getConversionSpecifier().isAnyIntArg()) {
      Conversion = Specifier.getConversionSpecifier().getStart();
      const analyze_format_string::LengthModifier &Modifier = Specifier.getLengthModifier();
      Length = Modifier.getKind() == analyze_format_string::LengthModifier::None
                   ? Conversion
                   : Modifier.getStart();
    }
    return true;
  }
};

bool fixFormat(const Unit &U, const CallExpr *Call, unsigned Index, StringRef Modifier,
               Proposal &Found) {
  unsigned Fixed = Call->getDirectCallee()->getNumParams();
  const auto *Format = Fixed && calleeName(Call).contains("printf")
                           ? dyn_cast<clang::StringLiteral>(bare(Call->getArg(Fixed - 1)))
                           : nullptr;
  if (!Format || !Format->isOrdinary())
    return false;
  FormatReader Reader;
  Reader.Wanted = Index - Fixed;
  StringRef Text = Format->getString();
  const ASTContext &Context = U.context();
  analyze_format_string::ParsePrintfString(Reader, Text.begin(), Text.end(), Context.getLangOpts(),
                                           Context.getTargetInfo(), false);
  if (!Reader.Conversion)
    return false;
  if (Reader.Length != Reader.Conversion)
    return *Reader.Length != 'h';
  Span Letter =
      U.spelling(Format->getLocationOfByte(Reader.Conversion - Text.begin(), U.sources(),
                                           Context.getLangOpts(), Context.getTargetInfo()))
          .start();
  if (!Letter.valid() || U.file(Letter.File).macroAround(Letter.Begin))
    return false;
  Letter.End = Letter.Begin + 1;
  Found.Edits.insert(
      {Letter,
       Modifier.str() +
           (*Reader.Conversion == 'd' || *Reader.Conversion == 'i' ? 'u' : *Reader.Conversion)});
  return true;
}

/// The largest expression that grows wider with this one.
const Expr *widenedWith(const Unit &U, const Expr *Node) {
  for (;;) {
    const auto *Parent = dyn_cast_if_present<Expr>(parentOf(U, Node));
    const auto *Binary = dyn_cast_if_present<BinaryOperator>(Parent);
    const auto *Choice = dyn_cast_if_present<ConditionalOperator>(Parent);
    bool Carries =
        isa_and_present<ParenExpr, ImplicitCastExpr, UnaryOperator>(Parent) ||
        (Choice && Choice->getCond() != Node) ||
        (Binary && (Binary->isAdditiveOp() || Binary->isMultiplicativeOp() ||
                    Binary->isBitwiseOp() || (Binary->isShiftOp() && Binary->getLHS() == Node)));
    if (!Carries || !Parent->getType()->isIntegerType() || Parent->getType()->isBooleanType() ||
        U.context().getTypeSize(Parent->getType()) != 32)
      return Node;
    Node = Parent;
  }
}

/// Whether the value goes to a function or a macro that may print it, or take a reference.
bool goesToUnknownCall(const Unit &U, const Expr *Value) {
  const auto *Call = dyn_cast_if_present<Expr>(userOf(U, Value));
  if (!isa_and_present<CallExpr, RecoveryExpr>(Call) || !Call->containsErrors() ||
      absentHeaderBefore(U, Call->getBeginLoc()).empty())
    return false;
  const auto *Overloads = dyn_cast<OverloadExpr>(bare(cast<Expr>(*Call->child_begin())));
  return !Overloads || !Overloads->getNumDecls() ||
         llvm::any_of(
             Overloads->decls(),
             [&](const NamedDecl *Candidate) {
               const FunctionDecl *Function = Candidate->getUnderlyingDecl()->getAsFunction();
               return !Function || Function->isVariadic() || U.inProject(Function->getLocation());
             }) ||
         llvm::is_contained({"min", "max"}, calleeName(Call));
}

/// The integer that a use of a variable gives. Null for an array that is used as a whole.
const Expr *integerAt(const Unit &U, const NameUse &Use) {
  if (!Use.Node->getType()->isArrayType())
    return Use.Node;
  return dyn_cast_if_present<ArraySubscriptExpr>(userOf(U, Use.Node));
}

/// Whether this use of a signed integer keeps it from being negative, and has the same result once
/// it is unsigned.
bool ignoresSign(const Unit &U, const Expr *Value) {
  const Stmt *User = userOf(U, Value);
  if (const auto *Unary = dyn_cast_if_present<UnaryOperator>(User))
    return Unary->getOpcode() == UO_AddrOf || Unary->getOpcode() == UO_LNot;
  if (const auto *Choice = dyn_cast_if_present<ConditionalOperator>(User))
    return bare(Choice->getCond()) == Value;
  if (const auto *Call = dyn_cast_if_present<CallExpr>(User)) {
    const FunctionDecl *Callee = Call->getDirectCallee();
    return !Callee || !Callee->getPrimaryTemplate() || !U.inProject(Callee->getLocation());
  }
  const auto *Binary = dyn_cast_if_present<BinaryOperator>(User);
  if (!Binary || Binary->isLogicalOp())
    return true;
  bool IsLeft = bare(Binary->getLHS()) == Value;
  const Expr *Other = bare(IsLeft ? Binary->getRHS() : Binary->getLHS());
  bool IsNatural = constantOf(U, Other) >= 0;
  if (Binary->isAssignmentOp())
    return IsLeft ? Binary->getOpcode() == BO_Assign && IsNatural
                  : Binary->getOpcode() == BO_Assign || Binary->getOpcode() == BO_AddAssign;
  QualType Type = Other->getType();
  if (isKnown(Type) && (Type->isPointerType() || Type->isFloatingType() ||
                        (Type->isUnsignedIntegerType() && U.context().getTypeSize(Type) == 64)))
    return true;
  return IsNatural &&
         (Binary->isComparisonOp() || (Binary->getOpcode() != BO_Sub && ignoresSign(U, Binary)));
}

bool startsNatural(const Unit &U, const Expr *Initializer) {
  if (const auto *List = dyn_cast_if_present<InitListExpr>(Initializer))
    return llvm::all_of(List->inits(), [&](const Expr *Part) { return startsNatural(U, Part); });
  return !Initializer || constantOf(U, Initializer) >= 0;
}

bool mayHaveUnseenUse(const Unit &U, const VarDecl *Variable) {
  if (U.index().AbsentHeaders.empty())
    return false;
  if (const auto *Function =
          dyn_cast_if_present<FunctionDecl>(Variable->getParentFunctionOrMethod()))
    return hasLostUse(U, Function, Variable->getName());
  return Variable->isExternallyVisible() || U.index().LostNames.contains(Variable->getName().str());
}

} // namespace

const VarDecl *variableOrArrayOf(const Expr *Node) {
  const auto *Element = dyn_cast_if_present<ArraySubscriptExpr>(Node);
  const VarDecl *Variable = variableOf(Element ? Element->getBase() : Node);
  return Variable && (!Element || Variable->getType()->isArrayType()) ? Variable : nullptr;
}

void widen(const Unit &U, const VarDecl *Variable, StringRef Type,
           function_ref<bool(const Expr *)> MayPointTo, Proposal &Found) {
  auto UsesOf = [&](const VarDecl *Declared) {
    return llvm::make_filter_range(U.usesOf(Declared->getName()), [Declared](const NameUse &Use) {
      return Use.Target == Declared;
    });
  };
  auto IsWidened = [&](const VarDecl *Declared) {
    return Declared == Variable || llvm::any_of(UsesOf(Declared), [&](const NameUse &Use) {
             const Expr *Integer = integerAt(U, Use);
             return Integer && !Declared->getType()->isPointerOrReferenceType() &&
                    MayPointTo(Integer);
           });
  };
  auto Stuck = [&](const Twine &Why) {
    Found.Reason = ("make '" + Variable->getName() + "' a " + Type + Why).str();
  };
  QualType Old = U.context().getBaseElementType(Variable->getType());
  bool IsSigned = Old->isSignedIntegerType(), NeedsSign = false;
  bool IsShared =
      Variable->isExternallyVisible() && !Variable->isLocalVarDecl() &&
      llvm::any_of(U.program().spellingsOf(Variable->getName()), [&](const Span &Other) {
        return Other.File != U.spelling(Variable->getLocation()).File;
      });
  if (isa<ParmVarDecl>(Variable) || IsShared || Variable->getType()->isReferenceType() ||
      Old->getAs<SubstTemplateTypeParmType>() || !redeclare(U, Variable, Type, IsWidened, Found))
    return Stuck(", along with everything that shares its type");
  std::vector<const VarDecl *> Group = declaredTogether(U, Variable);
  if (llvm::any_of(llvm::make_filter_range(Group, IsWidened),
                   [&](const VarDecl *Widened) { return mayHaveUnseenUse(U, Widened); }))
    return Stuck("; code that could not be parsed may use it too");
  for (const VarDecl *Widened : llvm::make_filter_range(Group, IsWidened))
    for (const NameUse &Use : UsesOf(Widened)) {
      const Expr *Integer = integerAt(U, Use);
      const Stmt *User = Integer ? userOf(U, Integer) : nullptr;
      const auto *Unary = dyn_cast_if_present<UnaryOperator>(User);
      if (!Integer || isa_and_present<UnaryExprOrTypeTraitExpr>(User) ||
          (Unary && Unary->getOpcode() == UO_AddrOf && !MayPointTo(Integer)))
        return Stuck("; its address or size is also taken at " +
                     U.program().displayPlace(U.expansion(Use.Name)));
      NeedsSign |= !ignoresSign(U, Integer) || !startsNatural(U, Widened->getInit());
      const Expr *Value = widenedWith(U, Integer);
      if (const ValueDecl *Copy = receiverOf(U, Value);
          Copy && Copy->getType()->getContainedAutoType())
        return Stuck("; '" + Copy->getName() + "' gets its type from it too");
      if (const auto *List = dyn_cast_if_present<InitListExpr>(parentOf(U, Value));
          List && isa_and_present<CXXStdInitializerListExpr>(userOf(U, List)))
        return Stuck("; the list at " + U.program().displayPlace(U.expansion(Use.Name)) +
                     " has its type too");
      if (!MayPointTo(Integer) && goesToUnknownCall(U, Value))
        return Stuck("; it is also passed to a call that could not be parsed, at " +
                     U.program().displayPlace(U.expansion(Use.Name)));
      const auto *Call = dyn_cast_if_present<CallExpr>(parentOf(U, Value));
      const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
      unsigned Index = Callee ? llvm::find(Call->arguments(), Value) - Call->arg_begin() : 0;
      bool IsVariadic = Callee && Callee->isVariadic() && Index >= Callee->getNumParams() &&
                        Value->getType()->isIntegerType();
      // These want both arguments of one type.
      bool IsCompared = llvm::is_contained({"min", "max"}, calleeName(Call));
      if (IsCompared ||
          (IsVariadic && !fixFormat(U, Call, Index, Type == "size_t" ? "z" : "ll", Found))) {
        Span Written = writtenSpan(U, Value);
        std::string Cast =
            IsSigned && Value->getType()->isSignedIntegerType() ? "(int)" : "(unsigned)";
        Found.Edits.insert({Written, Written.valid() ? Cast + asOperand(U.text(Written)) : ""});
      }
    }
  if (IsSigned && NeedsSign)
    Found.Assumption =
        ("'" + Variable->getName() + "' is not used in arithmetic that can be negative").str();
}

} // namespace cuda_migrate
