#include "matchers/ast/Syntax.h"

#include "matchers/ast/MacroText.h"

using namespace clang;

namespace cuda_migrate {
namespace {

bool isTransparent(const Stmt *Node) {
  return isa_and_present<ParenExpr, ImplicitCastExpr, FullExpr, MaterializeTemporaryExpr,
                         CXXBindTemporaryExpr>(Node);
}

} // namespace

const Expr *bare(const Expr *Node) {
  while (isTransparent(Node))
    if (const auto *Conversion = dyn_cast<ImplicitCastExpr>(Node))
      Node = Conversion->getSubExpr();
    else
      Node = cast<Expr>(*Node->child_begin());
  return Node;
}

const VarDecl *variableOf(const Expr *Node) {
  const auto *Use = dyn_cast_if_present<DeclRefExpr>(bare(Node));
  return Use ? dyn_cast<VarDecl>(Use->getDecl()) : nullptr;
}

const VarDecl *memoryOf(const Expr *Place) {
  for (;;) {
    Place = Place->IgnoreParenCasts();
    const auto *Unary = dyn_cast<UnaryOperator>(Place);
    const auto *Binary = dyn_cast<BinaryOperator>(Place);
    if (!isa<ArraySubscriptExpr, MemberExpr>(Place) && !(Unary && !Unary->isArithmeticOp()) &&
        !(Binary && Binary->isAdditiveOp()))
      return variableOf(Place);
    Place = cast<Expr>(*Place->child_begin());
  }
}

const Expr *addressed(const Expr *Node) {
  const auto *Address = dyn_cast<UnaryOperator>(Node->IgnoreParenCasts());
  return Address && Address->getOpcode() == UO_AddrOf ? bare(Address->getSubExpr()) : nullptr;
}

std::optional<int64_t> constantOf(const Unit &U, const Expr *Node) {
  Expr::EvalResult Result;
  if (Node->isValueDependent() || Node->getType().isNull() ||
      !Node->EvaluateAsInt(Result, U.context()) || !isUnderstood(U, Node))
    return std::nullopt;
  return Result.Val.getInt().tryExtValue();
}

bool isKnown(QualType Type) {
  if (Type.isNull() || Type->isDependentType())
    return false;
  for (const auto *Alias = Type->getAs<TypedefType>(); Alias;
       Alias = Alias->desugar()->getAs<TypedefType>())
    if (Alias->getDecl()->isInvalidDecl())
      return false;
  return !Type->isPointerOrReferenceType() || isKnown(Type->getPointeeType());
}

bool isNamed(QualType Type, StringRef Name) {
  if (Type.isNull())
    return false;
  for (const auto *Alias = Type->getAs<TypedefType>(); Alias;
       Alias = Alias->desugar()->getAs<TypedefType>())
    if (Alias->getDecl()->getName() == Name)
      return true;
  const TagDecl *Tag = Type->getAsTagDecl();
  return Tag && Tag->getName() == Name;
}

bool isConditionalType(const Unit &U, QualType Type, SourceLocation Written) {
  auto IsUnderCondition = [&](SourceLocation Token) {
    Span Where = U.spelling(Token);
    return Where.valid() && !U.file(Where.File).conditionsAt(Where.Begin).empty();
  };
  for (; Written.isMacroID(); Written = U.sources().getImmediateMacroCallerLoc(Written))
    if (IsUnderCondition(Written))
      return true;
  const auto *Alias = Type->getAs<TypedefType>();
  if (!Alias)
    return false;
  const TypedefNameDecl *Declared = Alias->getDecl();
  return IsUnderCondition(Declared->getLocation()) ||
         isConditionalType(U, Declared->getUnderlyingType(),
                           Declared->getTypeSourceInfo()->getTypeLoc().getEndLoc());
}

bool runsOnDevice(const FunctionDecl *Function) {
  if (!Function)
    return false;
  // Clang takes every constexpr function and every lambda for a device function.
  const auto *Device = Function->getAttr<CUDADeviceAttr>();
  if (Device && Device->isImplicit())
    return runsOnDevice(dyn_cast_if_present<FunctionDecl>(Function->getParentFunctionOrMethod()));
  return Device || Function->hasAttr<CUDAGlobalAttr>();
}

bool mayRunOnDevice(const Unit &U, const FunctionDecl *Function) {
  return runsOnDevice(Function) ||
         (Function && U.context().getLangOpts().CUDA && !areSpecifiersUnderstood(U, Function));
}

bool runsOnlyOnDevice(const FunctionDecl *Function) {
  return runsOnDevice(Function) && !Function->hasAttr<CUDAHostAttr>();
}

StringRef calleeName(const Stmt *Call) {
  const Expr *Callee = nullptr;
  if (const auto *Made = dyn_cast_if_present<CallExpr>(Call))
    Callee = bare(Made->getCallee());
  else if (const auto *Failed = dyn_cast_if_present<RecoveryExpr>(Call);
           Failed && !Failed->subExpressions().empty())
    Callee = bare(Failed->subExpressions()[0]);
  DeclarationName Name;
  if (const auto *Direct = dyn_cast_if_present<DeclRefExpr>(Callee);
      Direct && isa<FunctionDecl>(Direct->getDecl()))
    Name = Direct->getDecl()->getDeclName();
  else if (const auto *Overloads = dyn_cast_if_present<OverloadExpr>(Callee))
    Name = Overloads->getName();
  else if (const auto *Member = dyn_cast_if_present<MemberExpr>(Callee))
    Name = Member->getMemberDecl()->getDeclName();
  return Name.getAsIdentifierInfo() ? Name.getAsIdentifierInfo()->getName() : "";
}

const FunctionDecl *calledBy(const Stmt *Node) {
  const FunctionDecl *Callee = nullptr;
  if (const auto *Call = dyn_cast<CallExpr>(Node))
    Callee = Call->getDirectCallee();
  else if (const auto *Construction = dyn_cast<CXXConstructExpr>(Node))
    Callee = Construction->getConstructor();
  return Callee && Callee->getDefinition() ? Callee->getDefinition() : Callee;
}

const Stmt *parentOf(const Unit &U, const Stmt *Node) {
  DynTypedNode Parent = U.tree().parentOf(Node);
  if (const auto *Statement = Parent.get<Stmt>())
    return Statement;
  const auto *Variable = Parent.get<VarDecl>();
  return Variable ? U.tree().parentOf(Variable).get<Stmt>() : nullptr;
}

const Stmt *userOf(const Unit &U, const Stmt *Node) {
  do
    Node = parentOf(U, Node);
  while (isTransparent(Node));
  return Node;
}

const ValueDecl *receiverOf(const Unit &U, const Expr *Node) {
  const Stmt *Top = Node;
  while (isTransparent(parentOf(U, Top)))
    Top = parentOf(U, Top);
  DynTypedNode Parent = U.tree().parentOf(Top);
  if (const auto *Variable = Parent.get<VarDecl>())
    return Variable;
  const auto *Assignment = Parent.get<BinaryOperator>();
  if (!Assignment || Assignment->getOpcode() != BO_Assign || Assignment->getRHS() != Top)
    return nullptr;
  if (const auto *Member = dyn_cast<MemberExpr>(bare(Assignment->getLHS())))
    return Member->getMemberDecl();
  return variableOf(Assignment->getLHS());
}

const Stmt *statementAround(const Unit &U, const Stmt *Node) {
  for (const Stmt *Parent; (Parent = parentOf(U, Node)); Node = Parent)
    if (isa<CompoundStmt>(Parent) && Parent->getBeginLoc().isFileID())
      return Node;
  return nullptr;
}

Span statementSpan(const Unit &U, const Stmt *Statement) {
  Span Where = U.expansion(Statement->getSourceRange());
  if (!Where.valid())
    return Where;
  const SourceFile &File = U.file(Where.File);
  StringRef Text = textAt(File, Where);
  if (RawToken Next = tokenAfter(File, Where);
      Next.is(tok::semi) && !Text.ends_with(";") && (!Text.ends_with("}") || isa<Expr>(Statement)))
    Where.End = Next.end();
  return Where;
}

std::vector<const Stmt *> descendants(const Stmt *Node) {
  std::vector<const Stmt *> Found;
  Found.reserve(16);
  for (SmallVector<const Stmt *, 64> Pending = {Node}; !Pending.empty();) {
    const Stmt *Next = Pending.pop_back_val();
    if (!Next)
      continue;
    Found.push_back(Next);
    size_t First = Pending.size();
    for (const Stmt *Part : Next->children())
      Pending.push_back(Part);
    std::reverse(Pending.begin() + First, Pending.end());
  }
  return Found;
}

ArrayRef<const Stmt *> nodesOf(const Unit &U, const FunctionDecl *Function) {
  auto [Entry, IsNew] = U.code().NodesOfBody.try_emplace(Function->getBody());
  if (IsNew) {
    Entry->second = descendants(Entry->first);
    Entry->second.shrink_to_fit();
  }
  return Entry->second;
}

std::vector<const DeclRefExpr *> usesIn(const Stmt *Node, const ValueDecl *Declared) {
  std::vector<const DeclRefExpr *> Uses;
  for (const Stmt *Inner : descendants(Node))
    if (const auto *Use = dyn_cast<DeclRefExpr>(Inner); Use && Use->getDecl() == Declared)
      Uses.push_back(Use);
  return Uses;
}

bool comesBefore(const Unit &U, SourceLocation Left, SourceLocation Right) {
  return Left.isValid() && Right.isValid() && U.sources().isBeforeInTranslationUnit(Left, Right);
}

Span writtenSpan(const Unit &U, SourceRange Tokens) {
  const SourceManager &SM = U.sources();
  SourceLocation First = Tokens.getBegin(), Last = Tokens.getEnd();
  // A macro's argument is edited where it is given, since the macro has other uses.
  for (SourceLocation One, Other; SM.isMacroArgExpansion(First, &One) &&
                                  SM.isMacroArgExpansion(Last, &Other) && One == Other;) {
    First = SM.getImmediateSpellingLoc(First);
    Last = SM.getImmediateSpellingLoc(Last);
  }
  return MacroText(U).written({First, Last});
}

std::optional<WrittenCall> argumentListOf(const Unit &U, const NameUse &Use) {
  Span Name = U.nameSpan(Use.Name);
  if (!Name.valid() || !Use.Call)
    return std::nullopt;
  const SourceFile &File = U.file(Name.File);
  if (std::optional<WrittenCall> Call = callAt(File, Name))
    return Call;
  // Text in the body of a macro that is given the name also serves other functions.
  auto IsBesideName = [&](const Span &Text) {
    return Text.File == Name.File && Text.Begin >= Name.End &&
           File.macroAround(Text.Begin) == File.macroAround(Name.Begin);
  };
  // CALL(name, (a, b))
  if (Span Close = U.spelling(Use.Call->getEndLoc()); IsBesideName(Close))
    for (const RawToken &Token : File.tokensIn(Name.Begin, Close.Begin))
      if (auto Call = callAt(File, spanOf(File, Token)); Call && Call->Close == Close)
        return WrittenCall{{}, Call->Arguments, Close};
  // CALL(name, a, b)
  WrittenCall Call;
  for (const Expr *Argument : Use.Arguments) {
    Span Text = writtenSpan(U, Argument);
    if (!IsBesideName(Text) || !tokenBefore(File, Text).is(tok::comma) ||
        (Call.Close.valid() && tokenBefore(File, Text).Begin != Call.Close.Begin))
      return std::nullopt;
    Call.Arguments.push_back(Text);
    Call.Close = spanOf(File, tokenAfter(File, Text));
  }
  return Call.Close.valid() && U.text(Call.Close) == ")" ? std::optional(Call) : std::nullopt;
}

std::optional<WrittenCall> writtenCall(const Unit &U, const NameUse &Use) {
  std::optional<WrittenCall> Call = argumentListOf(U, Use);
  return Call && Call->Arguments.size() == Use.Arguments.size() ? Call : std::nullopt;
}

} // namespace cuda_migrate
