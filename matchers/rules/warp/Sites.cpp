#include "matchers/rules/warp/Sites.h"

#include "matchers/ast/Indexer.h"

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
      (Member && Member->isArrow()) ||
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

/// The condition is left invalid if the file does not spell it, or the statement.
LaneTest testOf(const Unit &U, const Stmt *Owner, const Expr *Condition, bool Taken) {
  const Stmt *Statement = Owner;
  for (const Stmt *Parent;
       (Parent = parentOf(U, Statement)) &&
       (isa<AttributedStmt>(Parent) ||
        (isa<Expr>(Statement) && !isa<CompoundStmt, SwitchCase, LabelStmt>(Parent)));)
    Statement = Parent;
  const Stmt *Block = parentOf(U, Statement);
  const Stmt *Marked =
      isa<AttributedStmt>(Statement) ? cast<AttributedStmt>(Statement)->getSubStmt() : Statement;
  LaneTest Test{.Anchor = statementSpan(U, Marked),
                .Taken = Taken,
                .NeedsBraces = !isa_and_present<CompoundStmt>(Block) ||
                               isa_and_present<SwitchStmt>(parentOf(U, Block)) ||
                               llvm::any_of(Block->children(), llvm::IsaPred<LabelStmt>)};
  if (!Test.Anchor.valid() || (!isa<Expr>(Owner) && Owner->getBeginLoc().isMacroID()) ||
      (isa<Expr>(Owner) && cast<Expr>(Owner)->getExprLoc().isMacroID()) ||
      (Test.NeedsBraces && isa<DeclStmt>(Statement)) ||
      (Condition && !isWhollySpelled(U, Condition)))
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

Guard guardOf(const Unit &U, const Fork &Parting) {
  Guard Found{U.expansion(Parting.Owner->getSourceRange())};
  if (!Parting.Understood || declaresVariable(Parting.Owner))
    return Found;
  Found.Test = testOf(U, Parting.Owner, Parting.Condition, Parting.Taken);
  for (auto [Exit, Stays] : Parting.Exits)
    Found.Exits.push_back(declaresVariable(Exit) ? LaneTest()
                                                 : testOf(U, Exit, Exit->getCond(), Stays));
  if (Found.Test.Anchor.valid() && (!Parting.Condition || Found.Test.Condition.valid()) &&
      llvm::all_of(Found.Exits, [](const LaneTest &Exit) { return Exit.Condition.valid(); }))
    Found.What = isa<IfStmt>(Parting.Owner) ? Guard::If
                 : isa<Expr>(Parting.Owner) ? Guard::Choice
                                            : Guard::Loop;
  return Found;
}

/// Whether no call suits both: one takes a plain struct where the other takes a number.
bool areApart(const FunctionDecl *Own, const FunctionDecl *Other) {
  return llvm::any_of(llvm::zip(Own->parameters(), Other->parameters()), [](const auto &Pair) {
    const CXXRecordDecl *Class =
        std::get<0>(Pair)->getType().getNonReferenceType()->getAsCXXRecordDecl();
    return Class && Class->hasDefinition() && Class->isAggregate() &&
           Class->getVisibleConversionFunctions().empty() &&
           std::get<1>(Pair)->getType()->isArithmeticType();
  });
}

bool canTakeMask(const FunctionDecl *Function) {
  const auto *Method = dyn_cast<CXXMethodDecl>(Function);
  return Function->getIdentifier() && !Function->isVariadic() && !(Method && Method->isVirtual()) &&
         Function->getTemplateSpecializationKind() != TSK_ExplicitSpecialization &&
         llvm::none_of(Function->parameters(),
                       [](const ParmVarDecl *Parameter) { return Parameter->isParameterPack(); }) &&
         llvm::none_of(
             Function->getDeclContext()->getRedeclContext()->lookup(Function->getDeclName()),
             [&](const NamedDecl *Other) {
               return Other->getAsFunction() &&
                      Other->getAsFunction()->getNumParams() > Function->getNumParams() &&
                      !areApart(Function, Other->getAsFunction());
             });
}

/// Whether the function's only `return` is the last statement of its body, which parts no lanes.
bool returnsOnlyAtEnd(const Unit &U, const FunctionDecl *Function) {
  Span Body = U.expansion(Function->getBody()->getSourceRange());
  if (!Body.valid())
    return false;
  Tokens Rest =
      U.file(Body.File).tokensIn(Body.Begin, Body.End).drop_until([](const RawToken &Token) {
        return Token.Text == "return";
      });
  return llvm::count_if(Rest, [](const RawToken &Token) { return Token.is(tok::semi); }) == 1;
}

/// Code that may part the lanes of the function, and that its AST lacks.
bool mayHideBranch(const Unit &U, const FunctionDecl *Function) {
  if (U.index().Errors.empty() || !Function->getBody())
    return false;
  // A lane that leaves a kernel has ended, and no mask waits for it.
  bool IsKernel = Function->hasAttr<CUDAGlobalAttr>();
  for (const Span &Unknown : unknownStatementsIn(U, Function)) {
    bool IsInLoop = llvm::any_of(descendants(Function->getBody()), [&](const Stmt *Node) {
      return isa<ForStmt, WhileStmt, DoStmt>(Node) &&
             U.expansion(Node->getSourceRange()).contains(Unknown);
    });
    if (!IsKernel || IsInLoop || !tokenAfter(U.file(Unknown.File), Unknown).is(tok::semi))
      return true;
  }
  return hasLostStatement(U, Function, {"break", "continue", "goto"},
                          llvm::IsaPred<BreakStmt, ContinueStmt, GotoStmt>) ||
         (!IsKernel && hasLostStatement(U, Function, {"return"}, llvm::IsaPred<ReturnStmt>) &&
          !returnsOnlyAtEnd(U, Function));
}

void recordFunction(Unit &U, const FunctionDecl *Function, bool IsCalled) {
  const FunctionDecl *Written = asWritten(Function);
  const auto *Method = dyn_cast<CXXMethodDecl>(Function);
  WarpFunction Found{linkId(U, Function),
                     Function->getNameAsString(),
                     {},
                     canTakeMask(Written),
                     Method && (Method->isVirtual() || isa<CXXDestructorDecl>(Method)),
                     IsCalled};
  for (const FunctionDecl *Declared : Written->redecls()) {
    Found.Declarations.emplace(U.spelling(Declared->getLocation()), Declared->isFirstDecl());
    Found.CanTakeMask &= Declared->getLocation().isFileID() && U.inProject(Declared->getLocation());
  }
  if (!Function->hasAttr<CUDAGlobalAttr>())
    for (const NameUse &Use : U.usesOf(Found.Name))
      Found.IsCalledUnseen |=
          !Use.Call && Use.Target && Use.Target->getCanonicalDecl() == Function->getCanonicalDecl();
  if (mayHideBranch(U, Function))
    Found.Assumption = "the code in '" + Found.Name +
                       "' that could not be parsed does not part the threads of a warp";
  else if (hasLostCall(U, Function))
    Found.Assumption = "code that was not parsed calls '" + Found.Name + "' only with whole warps";
  U.record(Found);
}

/// The project's functions that a call may run.
std::vector<const FunctionDecl *> calleesOf(const Unit &U, const Stmt *Node) {
  std::vector<const FunctionDecl *> Callees = {calledBy(Node)};
  if (!Callees[0] && !calleeName(Node).empty()) {
    const Expr *Named = bare(cast<Expr>(*Node->child_begin()));
    if (const auto *Overloads = dyn_cast<OverloadExpr>(Named))
      for (const NamedDecl *Candidate : Overloads->decls())
        Callees.push_back(Candidate->getUnderlyingDecl()->getAsFunction());
    else if (const auto *Direct = dyn_cast<DeclRefExpr>(Named))
      Callees.push_back(Direct->getDecl()->getAsFunction());
  }
  std::erase_if(Callees, [&](const FunctionDecl *Callee) {
    return !Callee || Callee->isImplicit() || Callee->hasAttr<CUDAGlobalAttr>() ||
           !U.inProject(Callee->getLocation());
  });
  return Callees;
}

void recordCalls(Unit &U, Divergence &Lanes) {
  std::set<WarpSite> Calls;
  for (const FunctionDecl *Function : Lanes.functions()) {
    recordFunction(U, Function, Lanes.isCalled(Function));
    Lanes.walk(Function, [&](const Stmt *Node, ArrayRef<Fork> Around) {
      std::vector<const FunctionDecl *> Callees = calleesOf(U, Node);
      if (Callees.empty())
        return;
      WarpSite Call = siteAt(U, WarpSite::Call, Node->getEndLoc(), Function, Around);
      if (isa<CXXOperatorCallExpr, CXXConstructExpr>(Node) ||
          llvm::any_of(Node->children(), llvm::IsaAndPresentPred<CXXDefaultArgExpr>))
        Call.Where = {};
      for (const FunctionDecl *Callee : Callees) {
        Call.Callees.insert(linkId(U, Callee));
        if (!Callee->hasBody())
          recordFunction(U, Callee, /*IsCalled=*/false);
      }
      Calls.insert(std::move(Call));
    });
  }
  for (const WarpSite &Call : Calls)
    U.record(Call);
}

} // namespace

WarpSite siteAt(const Unit &U, WarpSite::Kind What, SourceLocation Token,
                const FunctionDecl *Function, ArrayRef<Fork> Around) {
  WarpSite Found{What, U.spelling(Token), {}, linkId(U, Function)};
  for (const SourceManager &SM = U.sources(); Token.isMacroID();) {
    bool InArgument = SM.isMacroArgExpansion(Token);
    Token = SM.getImmediateMacroCallerLoc(Token);
    if (!InArgument)
      Found.Macros.push_back(U.spelling(Token));
  }
  for (const Fork &Parting : Around) {
    Guard &Branch = Found.Guards.emplace_back(guardOf(U, Parting));
    // A vote in braces is out of reach of the statements that follow.
    if (Branch.Test.NeedsBraces && !Branch.Test.Anchor.contains(U.expansion(Token)))
      Branch.What = Guard::Unknown;
  }
  return Found;
}

void collectWarpCode(Unit &U) {
  bool Matters = hasMasklessCalls(U);
  for (const FunctionDecl *Function : U.code().Definitions)
    if (!Matters && runsOnDevice(Function))
      Matters = llvm::any_of(descendants(Function->getBody()), [&](const Stmt *Node) {
        const VarDecl *Variable = isa<DeclRefExpr>(Node) ? variableOf(cast<Expr>(Node)) : nullptr;
        const FunctionDecl *Callee = calledBy(Node);
        return isa<GCCAsmStmt>(Node) || (Variable && Variable->hasAttr<CUDASharedAttr>()) ||
               (isa<ArraySubscriptExpr>(Node) &&
                cast<Expr>(Node)->getType().isVolatileQualified()) ||
               (Callee && !Callee->hasBody() && !Callee->isImplicit() &&
                U.inProject(Callee->getLocation()));
      });
  if (!Matters)
    return;
  Divergence Lanes(U);
  recordCalls(U, Lanes);
  collectMasklessCalls(U, Lanes);
  collectLockstepCode(U, Lanes);
}

} // namespace cuda_migrate
