#include "matchers/rules/warp/Guards.h"

using namespace clang;

namespace cuda_migrate {
namespace {

bool isPlain(const Unit &U, const Stmt *Node) {
  if (isa<PseudoObjectExpr>(Node))
    return true;
  const auto *Binary = dyn_cast<BinaryOperator>(Node);
  const auto *Unary = dyn_cast<UnaryOperator>(Node);
  const auto *Member = dyn_cast<MemberExpr>(Node);
  const VarDecl *Variable = isa<DeclRefExpr>(Node) ? variableOf(cast<Expr>(Node)) : nullptr;
  // Another lane may write memory between two reads.
  bool Unsteady =
      isa<CallExpr, ArraySubscriptExpr, RecoveryExpr, StmtExpr>(Node) ||
      (Member && Member->isArrow()) || (Variable && Variable->getType()->isReferenceType()) ||
      (Variable && !Variable->hasLocalStorage() && !Variable->getType().isConstQualified()) ||
      (Binary && (Binary->isAssignmentOp() || Binary->isCommaOp())) ||
      (Unary && (Unary->isIncrementDecrementOp() || Unary->getOpcode() == UO_Deref));
  return !Unsteady && llvm::all_of(Node->children(),
                                   [&](const Stmt *Part) { return !Part || isPlain(U, Part); });
}

/// After a syntax error, the parser's condition may end before the written one does.
bool isWhollySpelled(const Unit &U, const Expr *Condition) {
  Span Text = U.expansion(Condition->getSourceRange());
  if (!Text.valid() || !Condition->containsErrors())
    return true;
  const SourceFile &File = U.file(Text.File);
  return llvm::count(U.text(Text), '(') == llvm::count(U.text(Text), ')') &&
         llvm::is_contained({tok::r_paren, tok::semi, tok::question, tok::ampamp, tok::pipepipe},
                            tokenAfter(File, Text).Kind);
}

bool isCutByDirective(const Unit &U, const Stmt *Owner, const Expr *Condition) {
  Span Head = U.expansion({Owner->getBeginLoc(), Condition->getEndLoc()});
  if (!Head.valid())
    return true;
  const SourceFile &File = U.file(Head.File);
  unsigned Begin = isa<DoStmt>(Owner) ? U.expansion(Condition->getBeginLoc()).Begin : Head.Begin;
  return llvm::any_of(File.tokensIn(Begin, std::max(Head.End, tokenAfter(File, Head).end())),
                      [](const RawToken &Token) { return Token.is(tok::hash); });
}

/// The condition is left invalid if the file does not spell it, or the statement.
LaneTest testInFile(const Unit &U, const Stmt *Owner, const Expr *Condition, bool Taken) {
  const Stmt *Statement = Owner;
  for (const Stmt *Parent;
       (Parent = parentOf(U, Statement)) &&
       (isa<AttributedStmt>(Parent) ||
        (isa<Expr>(Statement) && !isa<CompoundStmt, SwitchCase, LabelStmt>(Parent)));)
    Statement = Parent;
  const Stmt *Marked =
      isa<AttributedStmt>(Statement) ? cast<AttributedStmt>(Statement)->getSubStmt() : Statement;
  LaneTest Test{
      .Anchor = statementSpan(U, Marked), .Taken = Taken, .NeedsBraces = needsBraces(U, Statement)};
  if (!Test.Anchor.valid() || (!isa<Expr>(Owner) && Owner->getBeginLoc().isMacroID()) ||
      (isa<Expr>(Owner) && cast<Expr>(Owner)->getExprLoc().isMacroID()) ||
      (Test.NeedsBraces && isa<DeclStmt>(Statement)) ||
      (Condition && (!isWhollySpelled(U, Condition) || isCutByDirective(U, Owner, Condition))))
    return {};
  const SourceFile &File = U.file(Test.Anchor.File);
  // `#pragma unroll` must stay next to its loop.
  if (Tokens Before = File.tokensIn(0, Test.Anchor.Begin);
      Marked != Statement && !Before.empty() && File.inDirective(Before.back().Begin)) {
    Test.Anchor.Begin = llvm::find_if(llvm::reverse(Before), [](const RawToken &Token) {
                          return Token.StartsLine;
                        })->Begin;
    if (Test.NeedsBraces)
      return {};
  }
  if (Condition) {
    QualType Type = Condition->IgnoreImpCasts()->getType();
    Test.Condition = U.expansion(Condition->getSourceRange());
    const auto *Sequence = dyn_cast<BinaryOperator>(Condition->IgnoreImpCasts());
    Test.HasComma = Sequence && Sequence->isCommaOp();
    Test.IsPlain = isPlain(U, Condition) && isKnown(Type) && isUnderstood(U, Condition) &&
                   Type->isIntegralOrUnscopedEnumerationType() &&
                   U.context().getTypeSize(Type) <= 32;
  }
  return Test;
}

bool declaresVariable(const Stmt *Owner) {
  const auto *Branch = dyn_cast<IfStmt>(Owner);
  const auto *While = dyn_cast<WhileStmt>(Owner);
  const auto *For = dyn_cast<ForStmt>(Owner);
  return (Branch && (Branch->getInit() || Branch->getConditionVariable())) ||
         (While && While->getConditionVariable()) || (For && For->getConditionVariable());
}

/// For the statement in `#ifdef X if (c) #endif statement;`.
bool mayBeArmElsewhere(const Unit &U, const Stmt *Statement) {
  Span Start = U.expansion(Statement->getBeginLoc());
  if (!Start.valid())
    return false;
  const SourceFile &File = U.file(Start.File);
  bool EndsBranch = false;
  for (const RawToken &Token : llvm::reverse(File.tokensIn(0, Start.Begin))) {
    if (File.inDirective(Token.Begin) || File.macroAround(Token.Begin))
      EndsBranch = true;
    else if (U.index().covers(spanOf(File, Token)))
      return false;
    else if (std::exchange(EndsBranch, false) && (Token.is(tok::r_paren) || Token.Text == "else"))
      return true;
  }
  return false;
}

/// The token of a level that gives this one. Invalid if the level has none.
SourceLocation tokenAt(const SourceManager &SM, SourceLocation Token, MacroLevel Level,
                       bool IsLast) {
  while (Token.isMacroID() && SM.getFileID(Token) != Level) {
    CharSourceRange Use = SM.getImmediateExpansionRange(Token);
    Token = IsLast ? Use.getEnd() : Use.getBegin();
  }
  return Level.isValid() && !Token.isMacroID() ? SourceLocation() : Token;
}

} // namespace

std::optional<MacroLevel> levelOf(const Unit &U, SourceLocation Token) {
  if (U.sources().isMacroArgExpansion(Token))
    return std::nullopt;
  return Token.isMacroID() ? U.sources().getFileID(Token) : MacroLevel();
}

MacroLevel commonLevel(const Unit &U, SourceLocation One, SourceLocation Other) {
  const SourceManager &SM = U.sources();
  for (; One.isMacroID(); One = SM.getImmediateExpansionRange(One).getBegin())
    if (SM.isMacroBodyExpansion(One) && tokenAt(SM, Other, SM.getFileID(One), false).isValid())
      return SM.getFileID(One);
  return {};
}

Span spanAt(const Unit &U, SourceRange Tokens, MacroLevel Level) {
  return U.spelling({tokenAt(U.sources(), Tokens.getBegin(), Level, false),
                     tokenAt(U.sources(), Tokens.getEnd(), Level, true)});
}

Span statementAt(const Unit &U, const Stmt *Statement, MacroLevel Level) {
  if (const auto *Marked = dyn_cast<AttributedStmt>(Statement))
    Statement = Marked->getSubStmt();
  if (Level.isInvalid())
    return statementSpan(U, Statement);
  Span Where = spanAt(U, Statement->getSourceRange(), Level);
  const MacroDefinition *Macro =
      Where.valid() ? U.file(Where.File).macroAround(Where.Begin) : nullptr;
  if (!Macro)
    return {};
  RawToken Next = tokenAfter(U.file(Where.File), Where);
  if (Next.is(tok::semi) && Next.end() <= Macro->Body.End && !U.text(Where).ends_with(";") &&
      (!U.text(Where).ends_with("}") || isa<Expr>(Statement)))
    Where.End = Next.end();
  // Only the last statement can leave its end to the macro's user.
  return Where.End == Macro->Body.End || llvm::is_contained({';', '}'}, U.text(Where).back())
             ? Where
             : Span();
}

bool needsBraces(const Unit &U, const Stmt *Statement) {
  const Stmt *Block = parentOf(U, Statement);
  return !isa_and_present<CompoundStmt>(Block) || isa_and_present<SwitchStmt>(parentOf(U, Block)) ||
         llvm::any_of(Block->children(), llvm::IsaPred<LabelStmt>) ||
         mayBeArmElsewhere(U, Statement);
}

LaneTest testOf(const Unit &U, const IfStmt *Branch, bool Taken) {
  std::optional<MacroLevel> Level = levelOf(U, Branch->getIfLoc());
  if (declaresVariable(Branch) || !Level)
    return {};
  if (Level->isInvalid())
    return testInFile(U, Branch, Branch->getCond(), Taken);
  // What a macro's arguments make of the condition is not known, so it is evaluated once.
  LaneTest Test{.Condition = spanAt(U, Branch->getCond()->getSourceRange(), *Level),
                .Anchor = statementAt(U, Branch, *Level),
                .Taken = Taken,
                .NeedsBraces = true};
  return Test.Anchor.valid() && levelOf(U, Branch->getLParenLoc()) == Level ? Test : LaneTest();
}

Guard guardOf(const Unit &U, const Fork &Parting) {
  Guard Found{U.expansion(Parting.Owner->getSourceRange())};
  if (!Parting.Understood || declaresVariable(Parting.Owner))
    return Found;
  Found.Test = testInFile(U, Parting.Owner, Parting.Condition, Parting.Taken);
  for (auto [Exit, Stays] : Parting.Exits)
    Found.Exits.push_back(declaresVariable(Exit) ? LaneTest()
                                                 : testInFile(U, Exit, Exit->getCond(), Stays));
  if (Found.Test.Anchor.valid() && (!Parting.Condition || Found.Test.Condition.valid()) &&
      llvm::all_of(Found.Exits, [](const LaneTest &Exit) { return Exit.Condition.valid(); }))
    Found.What = isa<IfStmt>(Parting.Owner) ? Guard::If
                 : isa<Expr>(Parting.Owner) ? Guard::Choice
                                            : Guard::Loop;
  return Found;
}

} // namespace cuda_migrate
