#include "matchers/rules/warp/Sites.h"

#include "matchers/ast/Indexer.h"
#include "matchers/rules/warp/ImplicitCalls.h"
#include "matchers/rules/warp/lockstep/Exchanges.h"

using namespace clang;

namespace cuda_migrate {
namespace {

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

/// Whether an `if constexpr` holds a jump under a test, which another build's instance may keep.
bool mayDiscardJump(const Unit &U, const FunctionDecl *Function) {
  auto JumpsAtRunTime = [](const Stmt *Node) {
    return isa<IfStmt>(Node) && !cast<IfStmt>(Node)->isConstexpr() &&
           llvm::any_of(descendants(Node),
                        llvm::IsaPred<BreakStmt, ContinueStmt, GotoStmt, ReturnStmt>);
  };
  return asWritten(Function) != Function &&
         llvm::any_of(nodesOf(U, asWritten(Function)), [&](const Stmt *Node) {
           return isa<IfStmt>(Node) && cast<IfStmt>(Node)->isConstexpr() &&
                  llvm::any_of(descendants(Node), JumpsAtRunTime);
         });
}

/// Code that may part the lanes of the function, and that its AST lacks.
bool mayHideBranch(const Unit &U, const FunctionDecl *Function) {
  if (mayDiscardJump(U, Function))
    return true;
  if (U.index().Errors.empty() || !Function->getBody())
    return false;
  // A lane that leaves a kernel has ended, and no mask waits for it.
  bool IsKernel = Function->hasAttr<CUDAGlobalAttr>();
  for (const Span &Unknown : unknownStatementsIn(U, Function)) {
    bool IsInLoop = llvm::any_of(nodesOf(U, Function), [&](const Stmt *Node) {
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

void addClassesIn(QualType Type, llvm::DenseSet<const Decl *> &Classes) {
  while (!Type.isNull() && !Type->getPointeeType().isNull())
    Type = Type->getPointeeType();
  const CXXRecordDecl *Class = Type.isNull() ? nullptr : Type->getAsCXXRecordDecl();
  if (!Class || !Classes.insert(Class->getCanonicalDecl()).second)
    return;
  if (Class->hasDefinition())
    for (const CXXBaseSpecifier &Base : Class->bases())
      addClassesIn(Base.getType(), Classes);
  if (const auto *Instance = dyn_cast<ClassTemplateSpecializationDecl>(Class))
    for (const TemplateArgument &Given : Instance->getTemplateArgs().asArray())
      for (const TemplateArgument &Part :
           Given.getKind() == TemplateArgument::Pack ? Given.pack_elements() : ArrayRef(Given))
        if (Part.getKind() == TemplateArgument::Type)
          addClassesIn(Part.getAsType(), Classes);
}

/// The bodies of Thrust and CUB are not parsed, and may call the operators of these.
llvm::DenseSet<const Decl *> classesGivenToLibraries(const Unit &U) {
  llvm::DenseSet<const Decl *> Classes;
  for (const FunctionDecl *Function : U.code().Definitions)
    for (const Stmt *Node : nodesOf(U, Function))
      if (const FunctionDecl *Callee = calledBy(Node);
          Callee ? Callee->isTemplateInstantiation() && !U.inProject(Callee->getLocation())
                 : isa<RecoveryExpr>(Node))
        for (const Stmt *Given : Node->children())
          if (isa_and_present<Expr>(Given))
            addClassesIn(cast<Expr>(Given)->getType(), Classes);
  return Classes;
}

bool isOperatorOf(const FunctionDecl *Function, const llvm::DenseSet<const Decl *> &Classes) {
  if (Function->getIdentifier())
    return false;
  if (const auto *Method = dyn_cast<CXXMethodDecl>(Function))
    return Classes.contains(Method->getParent()->getCanonicalDecl());
  return llvm::any_of(Function->parameters(), [&](const ParmVarDecl *Parameter) {
    const CXXRecordDecl *Class = Parameter->getType().getNonReferenceType()->getAsCXXRecordDecl();
    return Class && Classes.contains(Class->getCanonicalDecl());
  });
}

WarpFunction describe(const Unit &U, const FunctionDecl *Function, bool IsCalled) {
  const FunctionDecl *Written = asWritten(Function);
  const auto *Method = dyn_cast<CXXMethodDecl>(Function);
  WarpFunction Found{functionId(U, Function),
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
                       "' that could not be parsed does not make the threads of a warp diverge";
  else if (hasLostCall(U, Function))
    Found.Assumption = "code that was not parsed calls '" + Found.Name + "' only with full warps";
  if (Written->getBody())
    Found.Definitions.insert(U.expansion(
        {Written->getDefinition()->getInnerLocStart(), Written->getBody()->getEndLoc()}));
  Found.HasNoOutsideCallers =
      Function->hasAttr<CUDAGlobalAttr>() ||
      (!Function->isExternallyVisible() && U.sources().isInMainFile(Function->getLocation()));
  return Found;
}

/// The project's functions that a call may run.
std::vector<const FunctionDecl *> calleesOf(const Unit &U, const Stmt *Node,
                                            ArrayRef<const FunctionDecl *> Others) {
  std::vector<const FunctionDecl *> Callees = {calledBy(Node)};
  if (!Callees[0] && !calleeName(Node).empty()) {
    const Expr *Named = bare(cast<Expr>(*Node->child_begin()));
    if (const auto *Overloads = dyn_cast<OverloadExpr>(Named))
      for (const NamedDecl *Candidate : Overloads->decls())
        Callees.push_back(Candidate->getUnderlyingDecl()->getAsFunction());
    else if (const auto *Direct = dyn_cast<DeclRefExpr>(Named))
      Callees.push_back(Direct->getDecl()->getAsFunction());
  }
  llvm::append_range(Callees, Others);
  std::erase_if(Callees, [&](const FunctionDecl *Callee) {
    return !Callee || Callee->isImplicit() || Callee->hasAttr<CUDAGlobalAttr>() ||
           !U.inProject(Callee->getLocation());
  });
  return Callees;
}

/// The statements that a fork guards, given the first. Invalid if an expression or one use of a
/// macro holds it all.
Span codeUnder(const Unit &U, const Fork &Parting, const Stmt *First) {
  const Stmt *Block = parentOf(U, Parting.Owner);
  if (isa<Expr>(Parting.Owner))
    return {};
  Span Owner = statementSpan(U, Parting.Owner), Under = statementSpan(U, First);
  if (!Owner.valid() || !Under.valid() || (Block && Under.Begin == Owner.Begin))
    return {};
  const auto *Branch = dyn_cast<IfStmt>(Parting.Owner);
  if (isa<DoStmt>(Parting.Owner))
    return {Owner.File, Owner.Begin + 1, Owner.End};
  if (!Block || (Owner.contains(Under) && !Branch))
    return {Owner.File, Under.Begin, Owner.End};
  if (Owner.contains(Under) && !alwaysJumps(Parting.Taken ? Branch->getElse() : Branch->getThen()))
    return Under;
  return {Owner.File, std::min(Under.Begin, Owner.End), U.expansion(Block->getSourceRange()).End};
}

/// `__activemask() == 0xffffffff`, its old form, or a call of a function that only returns that.
bool showsWholeWarp(const Unit &U, const Expr *Condition, bool FollowsCalls = true) {
  Condition = bare(Condition);
  if (const FunctionDecl *Callee = calledBy(Condition)) {
    const auto *Body = dyn_cast_if_present<CompoundStmt>(Callee->getBody());
    const auto *Result =
        Body && Body->size() == 1 ? dyn_cast<ReturnStmt>(Body->body_front()) : nullptr;
    return FollowsCalls && Result && Result->getRetValue() && skippedIn(U, Callee).empty() &&
           showsWholeWarp(U, Result->getRetValue(), /*FollowsCalls=*/false);
  }
  const auto *Test = dyn_cast<BinaryOperator>(Condition);
  if (!Test || Test->getOpcode() != BO_EQ)
    return false;
  const auto *Vote = dyn_cast<CallExpr>(bare(Test->getLHS()));
  return Vote && llvm::is_contained({"__activemask", "__ballot"}, calleeName(Vote)) &&
         uint32_t(constantOf(U, Test->getRHS()).value_or(0)) == UINT32_MAX;
}

/// The innermost `if` whose first arm has the token, and is taken only by whole warps.
const IfStmt *wholeWarpTestAround(const Unit &U, const FunctionDecl *Function,
                                  SourceLocation Token) {
  const IfStmt *Found = nullptr;
  if (Function->getBody() && U.mentionsAny({"__activemask", "__ballot"}))
    for (const Stmt *Node : nodesOf(U, Function))
      if (const auto *Branch = dyn_cast<IfStmt>(Node);
          Branch && Branch->getCond() && Branch->getIfLoc().isFileID() &&
          showsWholeWarp(U, Branch->getCond()) &&
          U.expansion(Branch->getThen()->getSourceRange()).contains(U.expansion(Token)))
        Found = Branch;
  return Found;
}

void recordCalls(Unit &U, Divergence &Lanes, lockstep::Traits &Code) {
  std::set<std::pair<SourceLocation, bool>> Seen;
  std::set<std::pair<WarpSite, SourceLocation>> Calls;
  llvm::DenseSet<const Decl *> GivenAway = classesGivenToLibraries(U);
  // Where a call of some instance goes to a library, which takes no mask.
  llvm::DenseSet<SourceLocation> Outside;
  for (const FunctionDecl *Function : Lanes.functions()) {
    WarpFunction Described = describe(U, Function, Lanes.isCalled(Function));
    bool Runs = Described.IsCalled || Function->hasAttr<CUDAGlobalAttr>();
    Described.IsCalledUnseen |= isOperatorOf(Function, GivenAway);
    Described.TrustsArguments = Lanes.trustsArgumentsOf(Function);
    bool MayGetBarrier = Runs && Code.has(Function, lockstep::Traits::Memory);
    Lanes.walk(Function, [&](const Stmt *Node, ArrayRef<Fork> Around) {
      if (MayGetBarrier && !Around.empty() &&
          Seen.emplace(Around.back().Owner->getBeginLoc(), Around.back().Taken).second)
        if (Span Under = codeUnder(U, Around.back(), Node); Under.valid())
          Described.Guarded.emplace(Under, guardOf(U, Around.back()));
      CallTargets::Found Others = Lanes.targets().othersOf(Node);
      std::vector<const FunctionDecl *> Callees = calleesOf(U, Node, Others.Functions);
      if (Callees.empty() && Function->isTemplateInstantiation() && !calleeName(Node).empty())
        Outside.insert(Node->getEndLoc());
      if (Callees.empty())
        return;
      WarpSite Call = siteAt(U, WarpSite::Call, Node->getEndLoc(), Function, Around);
      if (isa<CXXOperatorCallExpr, CXXConstructExpr>(Node) ||
          llvm::any_of(Node->children(), llvm::IsaAndPresentPred<CXXDefaultArgExpr>) ||
          !Others.AreCertain)
        Call.Where = {};
      for (const FunctionDecl *Callee : Callees) {
        Call.Callees.insert(functionId(U, Callee));
        if (Callee->hasBody())
          continue;
        WarpFunction Declared = describe(U, Callee, /*IsCalled=*/false);
        Declared.GetsVaryingArguments =
            !asWritten(Callee)->isDefined() && Lanes.passesVaryingArgument(Node, Callee);
        U.recordOnce(Declared);
      }
      Calls.emplace(std::move(Call), Node->getEndLoc());
    });
    U.recordOnce(Described);
  }
  for (auto [Call, End] : Calls) {
    if (Outside.contains(End))
      Call.Where = {};
    U.recordOnce(Call);
  }
}

} // namespace

std::string functionId(const Unit &U, const FunctionDecl *Function) {
  // The programs of one project often give their kernels the same name.
  std::string Id = linkId(U, Function);
  return Function->hasAttr<CUDAGlobalAttr>() ? Id + U.expansion(Function->getEndLoc()).File.str()
                                             : Id;
}

WarpSite siteAt(const Unit &U, WarpSite::Kind What, SourceLocation Token,
                const FunctionDecl *Function, ArrayRef<Fork> Around) {
  WarpSite Found{What, U.spelling(Token), {}, functionId(U, Function)};
  std::optional<MacroLevel> Level = levelOf(U, Token);
  SourceLocation Spelled = Token;
  // The lockstep analysis keeps its own account of the branches around a barrier.
  if (const IfStmt *Test =
          What == WarpSite::Barrier ? nullptr : wholeWarpTestAround(U, Function, Token)) {
    Found.FollowsWholeWarpTest = true;
    Around = Around.drop_until([&](const Fork &Parting) {
      return U.expansion(Test->getThen()->getSourceRange())
          .contains(U.expansion(Parting.Owner->getSourceRange()));
    });
  }
  for (const SourceManager &SM = U.sources(); Token.isMacroID();) {
    bool InArgument = SM.isMacroArgExpansion(Token);
    Token = SM.getImmediateMacroCallerLoc(Token);
    if (!InArgument)
      Found.Macros.push_back(U.spelling(Token));
  }
  for (; What != WarpSite::Call && !Around.empty() && Level && Level->isValid();
       Around = Around.drop_back()) {
    const auto *Branch = dyn_cast<IfStmt>(Around.back().Owner);
    if (!Branch || !Around.back().Understood || levelOf(U, Branch->getIfLoc()) != Level)
      break;
    LaneTest Test = testOf(U, Branch, Around.back().Taken);
    if (!Test.Condition.valid() || !Test.Anchor.contains(U.spelling(Spelled)))
      break;
    Found.GuardsInMacro.push_back({Test.Anchor, Guard::If, Test});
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
  lockstep::Traits Code(U);
  auto MayNeedMask = [&](const Stmt *Node) {
    const FunctionDecl *Callee = calledBy(Node);
    return isa<GCCAsmStmt>(Node) || (Callee && !Callee->hasBody() && !Callee->isImplicit() &&
                                     U.inProject(Callee->getLocation()));
  };
  auto Matters = [&](const FunctionDecl *Function) {
    return runsOnDevice(Function) && (Code.has(Function, lockstep::Traits::Exchanges) ||
                                      lockstep::mayBeGivenShared(Function) ||
                                      llvm::any_of(nodesOf(U, Function), MayNeedMask));
  };
  if (!U.context().getLangOpts().CUDA && !hasMasklessCalls(U))
    return;
  ImplicitCallees CalledImplicitly = implicitCallees(U);
  for (const FunctionDecl *Callee : llvm::make_first_range(CalledImplicitly)) {
    WarpFunction Described = describe(U, Callee, /*IsCalled=*/true);
    Described.IsCalledUnseen = true;
    U.record(Described);
  }
  if (!hasMasklessCalls(U) && llvm::none_of(U.code().Definitions, Matters))
    return;
  Divergence Lanes(U, CalledImplicitly);
  recordCalls(U, Lanes, Code);
  collectMasklessCalls(U, Lanes);
  if (!U.HasDeadCode)
    lockstep::collectLockstepCode(U, Lanes, Code);
}

} // namespace cuda_migrate
