#include "matchers/rules/warp/lockstep/Places.h"

#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

namespace cuda_migrate::lockstep {
namespace {

bool isAssignment(const Expr *Node) {
  const auto *Builtin = dyn_cast_if_present<BinaryOperator>(Node);
  const auto *Overloaded = dyn_cast_if_present<CXXOperatorCallExpr>(Node);
  return (Builtin && Builtin->isAssignmentOp()) || (Overloaded && Overloaded->isAssignmentOp());
}

bool jumpsOut(const Stmt *Node, bool IsInLoop, bool IsInSwitch) {
  if (!Node || isa<Expr>(Node))
    return false;
  if (isa<GotoStmt, ReturnStmt>(Node) || (isa<BreakStmt>(Node) && !IsInLoop && !IsInSwitch) ||
      (isa<ContinueStmt>(Node) && !IsInLoop))
    return true;
  return llvm::any_of(Node->children(), [&](const Stmt *Part) {
    return jumpsOut(Part, IsInLoop || isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(Node),
                    IsInSwitch || isa<SwitchStmt>(Node));
  });
}

/// Null for the last of its block.
const Stmt *nextStatement(const CompoundStmt *Block, const Stmt *Statement) {
  auto Next = std::find_if_not(llvm::find(Block->body(), Statement) + 1, Block->body_end(),
                               llvm::IsaPred<NullStmt>);
  return Next == Block->body_end() ? nullptr : *Next;
}

/// Whether braces around the text would take in no other statement, as they do where a macro gives
/// two.
bool isAlone(const Unit &U, const Stmt *Statement, const Span &Text, MacroLevel Level) {
  const Stmt *Outer = parentOf(U, Statement);
  while (Outer && !isa<CompoundStmt>(Outer))
    Outer = parentOf(U, Outer);
  std::vector<const Stmt *> Own = descendants(Statement);
  return Outer && llvm::none_of(descendants(Outer), [&](const Stmt *Other) {
           return Other->getBeginLoc().isMacroID() && !isa<NullStmt>(Other) &&
                  Text.contains(spanAt(U, Other->getBeginLoc(), Level)) &&
                  !llvm::is_contained(Own, Other);
         });
}

SourceLocation tokenOf(const Unit &U, SourceLocation Token, MacroLevel Level) {
  while (Token.isMacroID() && U.sources().getFileID(Token) != Level)
    Token = U.sources().getImmediateExpansionRange(Token).getBegin();
  return Token;
}

/// At an end of the only statement of a branch or a loop.
WrittenBarrier inBraces(const Unit &U, const BarrierPlace &Place) {
  const Stmt *Statement = Place.Statement, *Parent = parentOf(U, Statement);
  if (!Parent || isa<AttributedStmt, DeclStmt>(Statement))
    return {};
  MacroLevel Level = commonLevel(U, Statement->getBeginLoc(), Parent->getBeginLoc());
  Span Text = statementAt(U, Statement, Level);
  if (!Text.valid() || !isAlone(U, Statement, Text, Level))
    return {};
  return {{Place.What == Barrier::After ? Text : Text.start(), Place.What, Text, true},
          tokenOf(U, Statement->getBeginLoc(), Level),
          Statement};
}

WrittenBarrier afterStatement(const Unit &U, const CompoundStmt *Block, const Stmt *Statement) {
  const Stmt *Next = nextStatement(Block, Statement);
  SourceLocation Follower = Next ? Next->getBeginLoc() : Block->getRBracLoc();
  MacroLevel Level = commonLevel(U, Statement->getEndLoc(), Follower);
  Span Text = statementAt(U, Statement, Level), Following = spanAt(U, Follower, Level);
  if (!Text.valid() || Following.File != Text.File || Following.Begin < Text.End)
    return {};
  // The lanes that stay are those that reach the next statement.
  return {{Text, Barrier::After, Text},
          tokenOf(U, Statement->getEndLoc(), Level),
          Next || mayJumpOut(Statement) ? Next : Statement};
}

WrittenBarrier atOpening(const Unit &U, const CompoundStmt *Block) {
  std::optional<MacroLevel> Level = levelOf(U, Block->getLBracLoc());
  if (!Level)
    return {};
  Span Brace = U.spelling(Block->getLBracLoc());
  return {{Brace, Barrier::After, Brace}, Block->getLBracLoc(), Block};
}

WrittenBarrier afterCondition(const Unit &U, const IfStmt *Branch) {
  LaneTest Test = testOf(U, Branch, true);
  if (!Test.Condition.valid() || Branch->isConstexpr())
    return {};
  return {{.Site = U.spelling(Branch->getIfLoc()), .What = Barrier::AfterCondition, .Test = Test},
          Branch->getIfLoc(),
          Branch};
}

bool isWholeText(const Unit &U, const Stmt *Node) {
  return Lexer::makeFileCharRange(CharSourceRange::getTokenRange(Node->getSourceRange()),
                                  U.sources(), U.context().getLangOpts())
      .isValid();
}

WrittenBarrier split(const Unit &U, const Stmt *Statement) {
  const Expr *Store = storeIn(Statement);
  const Stmt *Parent = parentOf(U, Statement);
  std::optional<MacroLevel> Level = Store ? levelOf(U, Store->getExprLoc()) : std::nullopt;
  if (!Level || !Parent)
    return {};
  // The clauses of a `for` hold no statements.
  if (const auto *For = dyn_cast<ForStmt>(Parent); For && For->getBody() != Statement)
    return {};
  const Expr *Value = sidesOf(Store).second;
  Barrier Text{.Site = U.spelling(Store->getExprLoc()),
               .What = Barrier::Split,
               .Statement = statementAt(U, Statement, *Level),
               .NeedsBraces = Level->isValid() || needsBraces(U, Statement),
               .Value = spanAt(U, Value->getSourceRange(), *Level)};
  if (!Text.Statement.valid() || !Text.Statement.contains(Text.Value) ||
      isa<InitListExpr>(bare(Value)) || (Text.NeedsBraces && isa<DeclStmt>(Statement)) ||
      (Level->isInvalid() && !(isWholeText(U, Value) && isWholeText(U, Statement))) ||
      llvm::any_of(U.file(Text.Site.File).tokensIn(Text.Statement.Begin, Text.Statement.End),
                   [](const RawToken &Token) { return Token.is(tok::hash); }))
    return {};
  if (const Expr *Inner = bare(Value); isAssignment(Inner) && variableOf(sidesOf(Inner).first))
    if (Span Name = spanAt(U, sidesOf(Inner).first->getSourceRange(), *Level);
        Name.Begin == Text.Value.Begin && Name.End < Text.Value.End)
      Text.Holder = Name;
  if (QualType Type = bare(Value)->getType(); !Text.NeedsBraces && Type->isArithmeticType()) {
    Text.Block = U.expansion(Parent->getSourceRange());
    Text.Type = Type.getCanonicalType().getUnqualifiedType().getAsString();
    // In another configuration, only the same variables are sure to give the same type.
    for (const Stmt *Part : descendants(Value))
      if (const NameUse *Use = isa<DeclRefExpr, MemberExpr>(Part) ? U.useAt(Part) : nullptr)
        Text.Type += " " + Use->Identifier.str();
  }
  return {Text, Store->getExprLoc(), Statement};
}

} // namespace

std::pair<const Expr *, const Expr *> sidesOf(const Expr *Assignment) {
  if (const auto *Overloaded = dyn_cast<CXXOperatorCallExpr>(Assignment))
    return {Overloaded->getArg(0), Overloaded->getArg(1)};
  return {cast<BinaryOperator>(Assignment)->getLHS(), cast<BinaryOperator>(Assignment)->getRHS()};
}

const Expr *storeIn(const Stmt *Statement) {
  const Expr *Value = dyn_cast<Expr>(Statement), *Store = nullptr;
  if (const auto *Result = dyn_cast<ReturnStmt>(Statement))
    Value = Result->getRetValue();
  if (const auto *Declaration = dyn_cast<DeclStmt>(Statement);
      Declaration && Declaration->isSingleDecl() && isa<VarDecl>(Declaration->getSingleDecl()))
    Value = cast<VarDecl>(Declaration->getSingleDecl())->getInit();
  for (Value = bare(Value); isAssignment(Value); Value = bare(sidesOf(Value).second))
    if (const VarDecl *Named = variableOf(sidesOf(Value).first);
        !Named || !Named->hasLocalStorage() || Named->getType()->isReferenceType())
      Store = Value;
  return Store;
}

bool mayJumpOut(const Stmt *Statement) { return jumpsOut(Statement, false, false); }

bool mayContinue(const Stmt *Body) {
  return Body && !isa<Expr, ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(Body) &&
         (isa<ContinueStmt>(Body) || llvm::any_of(Body->children(), mayContinue));
}

WrittenBarrier writtenBarrier(const Unit &U, const BarrierPlace &Place) {
  switch (Place.What) {
  case Barrier::After:
    if (const auto *Block = dyn_cast_if_present<CompoundStmt>(parentOf(U, Place.Statement)))
      return afterStatement(U, Block, Place.Statement);
    return inBraces(U, Place);
  case Barrier::Before:
    if (const auto *Block = dyn_cast<CompoundStmt>(Place.Statement))
      return atOpening(U, Block);
    return inBraces(U, Place);
  case Barrier::AfterCondition:
    return isa<IfStmt>(Place.Statement) ? afterCondition(U, cast<IfStmt>(Place.Statement))
                                        : WrittenBarrier();
  case Barrier::Split:
    return split(U, Place.Statement);
  }
  return {};
}

} // namespace cuda_migrate::lockstep
