#include "matchers/rules/textures/WaitingLoops.h"

#include "matchers/ast/GivenValues.h"

using namespace clang;

namespace cuda_migrate {
namespace {

using Variables = llvm::DenseSet<const ValueDecl *>;

/// Null unless the node names a variable, or a member of `this`.
const ValueDecl *variableAt(const Stmt *Node) {
  if (const auto *Member = dyn_cast<MemberExpr>(Node))
    return isa<CXXThisExpr>(bare(Member->getBase())) ? Member->getMemberDecl() : nullptr;
  return isa<DeclRefExpr>(Node) ? variableOf(cast<Expr>(Node)) : nullptr;
}

bool mentions(const Stmt *Code, const Variables &Any) {
  return llvm::any_of(descendants(Code),
                      [&](const Stmt *Node) { return Any.contains(variableAt(Node)); });
}

/// The variables that the loop sets from such a value, or from one another.
Variables setFrom(const Stmt *Loop, llvm::function_ref<bool(const Stmt *)> IsSource,
                  bool CountsConditions = false) {
  std::vector<std::pair<const ValueDecl *, const Stmt *>> Stores;
  for (const Stmt *Node : descendants(Loop)) {
    if (const auto *Store = dyn_cast<BinaryOperator>(Node); Store && Store->isAssignmentOp()) {
      const Expr *Target = bare(Store->getLHS());
      while (isa<MemberExpr>(Target) && !cast<MemberExpr>(Target)->isArrow())
        Target = bare(cast<MemberExpr>(Target)->getBase());
      Stores.emplace_back(variableAt(Target), Store->getRHS());
    } else if (const auto *Declaration = dyn_cast<DeclStmt>(Node)) {
      for (const Decl *Declared : Declaration->decls())
        if (const auto *Local = dyn_cast<VarDecl>(Declared))
          Stores.emplace_back(Local, Local->getInit());
    } else if (const auto *Branch = dyn_cast<IfStmt>(Node); Branch && CountsConditions) {
      for (const Stmt *Part : descendants(Branch))
        if (const auto *Raise = dyn_cast<BinaryOperator>(Part); Raise && Raise->isAssignmentOp())
          Stores.emplace_back(variableAt(bare(Raise->getLHS())), Branch->getCond());
    } else if (const auto *Assembly = dyn_cast<GCCAsmStmt>(Node)) {
      for (const Expr *Output : Assembly->outputs())
        Stores.emplace_back(variableOf(Output), Assembly);
    }
  }
  Variables Set;
  for (size_t Known = -1; std::exchange(Known, Set.size()) != Set.size();)
    for (auto [Target, Value] : Stores)
      if (Target && Value && !Set.contains(Target) && (IsSource(Value) || mentions(Value, Set)))
        Set.insert(Target);
  return Set;
}

bool readsWhatOthersWrite(const Unit &U, const Stmt *Node) {
  if (const auto *Read = dyn_cast<ImplicitCastExpr>(Node))
    return Read->getCastKind() == CK_LValueToRValue &&
           Read->getSubExpr()->getType().isVolatileQualified();
  if (const auto *Assembly = dyn_cast<GCCAsmStmt>(Node)) {
    std::string Text = Assembly->getAsmString();
    constexpr StringRef Coherent[] = {".volatile", ".relaxed", ".acquire", ".cv"};
    return Assembly->getNumOutputs() && !StringRef(Text).contains(".shared") &&
           llvm::any_of(Coherent, [&](StringRef Kind) { return StringRef(Text).contains(Kind); });
  }
  StringRef Name = isa<CallExpr>(Node) ? calleeName(Node) : "";
  return Name.starts_with("atomic") ||
         (Name == "load" && isa<CXXMemberCallExpr>(Node) && calledBy(Node) &&
          !U.inProject(calledBy(Node)->getLocation()));
}

/// The variables that a pointer or a reference gets its memory from, through locals and the
/// parameters of device functions. Null stands for one that is not known.
llvm::SetVector<const VarDecl *> sourcesOf(const Unit &U, const Expr *Place) {
  llvm::SetVector<const VarDecl *> Found;
  Found.insert(memoryOf(Place));
  for (size_t Done = 0; Done < Found.size();)
    if (const VarDecl *Pointer = Found[Done++];
        Pointer && Pointer->getType()->isPointerOrReferenceType())
      for (const Expr *Given : valuesGivenTo(U, Pointer))
        Found.insert(memoryOf(Given));
  return Found;
}

bool isGlobalMemory(const VarDecl *Source) {
  if (isa_and_present<ParmVarDecl>(Source))
    return cast<Decl>(Source->getDeclContext())->hasAttr<CUDAGlobalAttr>();
  return Source && !Source->hasLocalStorage() && !Source->hasAttr<CUDASharedAttr>();
}

/// The `a[i]` of `a[i] = b`, unless `b` is a constant, which only raises or resets a flag.
const Expr *filledElement(const Unit &U, const Stmt *Node) {
  const auto *Store = dyn_cast<BinaryOperator>(Node);
  return Store && Store->isAssignmentOp() && isa<ArraySubscriptExpr>(bare(Store->getLHS())) &&
                 !constantOf(U, Store->getRHS())
             ? Store->getLHS()
             : nullptr;
}

/// Whether it is there to read. A ticket, a lock or an update involves only threads that run.
bool onlyInspects(const Unit &U, const CallExpr *Atomic) {
  if (Atomic->getNumArgs() < 2 || isa<CXXMemberCallExpr>(Atomic))
    return true;
  StringRef Name = calleeName(Atomic).split('_').first;
  const Expr *Second = Atomic->getArg(1), *Last = Atomic->getArg(Atomic->getNumArgs() - 1);
  std::optional<int64_t> Stored = constantOf(U, Last);
  if (Name == "atomicCAS")
    return Stored ? *Stored == 0 || constantOf(U, Second) != 0
                  : variableOf(Last) && variableOf(Last) == variableOf(Second);
  return Stored == 0 ||
         (Stored && llvm::is_contained({"atomicAnd", "atomicMin", "atomicMax"}, Name));
}

/// Whether a read may learn what another kernel did. An array that the code around it fills is
/// for an exchange among that code's own threads.
bool mayHearFromKernel(const Unit &U, const Stmt *Read, const Stmt *Around) {
  if (const auto *Call = dyn_cast<CallExpr>(Read))
    return onlyInspects(U, Call);
  if (!isa<Expr>(Read))
    return true;
  llvm::SetVector<const VarDecl *> Sources = sourcesOf(U, cast<Expr>(Read));
  if (llvm::any_of(Sources, isGlobalMemory))
    return true;
  auto IsOfBlock = [](const VarDecl *Source) {
    return Source && (Source->hasAttr<CUDASharedAttr>() ||
                      (Source->isLocalVarDecl() && !Source->getType()->isPointerOrReferenceType()));
  };
  return !IsOfBlock(Sources.back()) && llvm::none_of(descendants(Around), [&](const Stmt *Node) {
    const Expr *Element = filledElement(U, Node);
    return Element && Sources.contains(sourcesOf(U, Element).back());
  });
}

/// The conditions of the `if` statements that may leave the loop. An inner loop answers for itself.
void addExits(const Stmt *Code, std::vector<const Expr *> &Tests) {
  if (!Code || isa<Expr, WhileStmt, DoStmt, ForStmt, CXXForRangeStmt>(Code))
    return;
  if (const auto *Branch = dyn_cast<IfStmt>(Code);
      Branch && llvm::any_of(descendants(Branch), llvm::IsaPred<BreakStmt, ReturnStmt, GotoStmt>))
    Tests.push_back(Branch->getCond());
  for (const Stmt *Part : Code->children())
    addExits(Part, Tests);
}

class Polling {
public:
  explicit Polling(const Unit &Parsed) : U(Parsed) {}

  bool ends(const Stmt *Loop, const Expr *Condition, const Stmt *Body) {
    auto Reads = [&](const Stmt *Node) { return readsWhatOthersWrite(U, Node); };
    std::vector<const Expr *> Tests = {Condition};
    addExits(Body, Tests);
    // Such a read in an outermost test leaves little doubt, whatever the memory is.
    for (const Expr *Test : Tests)
      if (llvm::any_of(descendants(Test), Reads) &&
          (Test == Condition || llvm::is_contained({Loop, Body}, parentOf(U, parentOf(U, Test)))))
        return true;
    if (!polls(Loop, Loop))
      return false;
    Variables Polled = setFrom(
        Loop, [&](const Stmt *Value) { return polls(Value, Loop); }, /*CountsConditions=*/true);
    return llvm::any_of(
        Tests, [&](const Expr *Test) { return polls(Test, Loop) || mentions(Test, Polled); });
  }

private:
  /// With the project's functions that the code calls, unless they fill an array.
  bool polls(const Stmt *Code, const Stmt *Around) {
    return llvm::any_of(descendants(Code), [&](const Stmt *Node) {
      return (readsWhatOthersWrite(U, Node) && mayHearFromKernel(U, Node, Around)) ||
             polls(calledBy(Node));
    });
  }

  bool polls(const FunctionDecl *Callee) {
    // The entry ends a recursion.
    if (auto [Entry, IsNew] = Known.try_emplace(Callee); !IsNew || !Callee)
      return Entry->second;
    bool Polls = U.inProject(Callee->getLocation()) &&
                 llvm::none_of(nodesOf(U, Callee),
                               [&](const Stmt *Node) { return filledElement(U, Node); }) &&
                 polls(Callee->getBody(), Callee->getBody());
    return Known[Callee] = Polls;
  }

  const Unit &U;
  llvm::DenseMap<const FunctionDecl *, bool> Known;
};

/// A compare-and-swap that expects what the loop last read there waits for nobody.
bool expectsLastRead(const Stmt *Loop, const CallExpr *Swap) {
  Variables Address;
  for (const Stmt *Part : descendants(Swap->getArg(0)))
    if (const ValueDecl *Named = variableAt(Part))
      Address.insert(Named);
  return mentions(Swap->getArg(1),
                  setFrom(Loop, [&](const Stmt *Value) { return mentions(Value, Address); }));
}

bool onlyRetries(const Unit &U, const Stmt *Loop) {
  bool Retries = false;
  for (const Stmt *Node : descendants(Loop)) {
    const auto *Call = dyn_cast<CallExpr>(Node);
    if (Call && calleeName(Call).starts_with("atomicCAS") && Call->getNumArgs() == 3 &&
        expectsLastRead(Loop, Call))
      Retries = true;
    else if (readsWhatOthersWrite(U, Node))
      return false;
  }
  return Retries;
}

/// `if (atomicCAS(state, Idle, Busy) == Idle) ... else while (*state == Busy);` waits for a thread
/// that runs already.
bool waitsForClaimant(const Unit &U, const Stmt *Loop) {
  const IfStmt *Choice = nullptr;
  for (const Stmt *Above = Loop; Above && !Choice; Above = parentOf(U, Above))
    Choice = dyn_cast<IfStmt>(Above);
  if (!Choice)
    return false;
  auto Flag = [](StringRef Id) { return ignoringParenCasts(declRefExpr(to(varDecl().bind(Id)))); };
  auto Claim = callExpr(callee(functionDecl(hasName("atomicCAS"))), hasArgument(0, Flag("flag")),
                        hasArgument(2, expr().bind("value")));
  auto Read = unaryOperator(hasOperatorName("*"), hasUnaryOperand(Flag("flag")));
  auto Test = binaryOperator(hasOperatorName("=="),
                             hasOperands(ignoringParenImpCasts(Read), expr().bind("value")));
  // Under `||` or `!`, the loop may go on after the claimant is done.
  auto Narrowed =
      binaryOperator(hasOperatorName("&&"), hasEitherOperand(ignoringParenImpCasts(Test)));
  auto Awaited = whileStmt(hasCondition(ignoringParenImpCasts(anyOf(Test, Narrowed))));
  auto StateIn = [&](const auto &Found) {
    return std::pair(selectFirst<VarDecl>("flag", Found),
                     Found.empty() ? std::nullopt
                                   : constantOf(U, selectFirst<Expr>("value", Found)));
  };
  auto Claimed = StateIn(ast_matchers::match(findAll(Claim), *Choice->getCond(), U.context()));
  return Claimed.second && Claimed == StateIn(ast_matchers::match(Awaited, *Loop, U.context()));
}

template <class Loop> Finder::Callback recordIfWaiting(Polling &Polls) {
  return [&Polls](const Match &M) {
    const auto *Found = M.get<Loop>();
    if (runsOnDevice(M.function()) && Polls.ends(Found, Found->getCond(), Found->getBody()) &&
        !onlyRetries(M.U, Found) && !waitsForClaimant(M.U, Found))
      M.U.recordOnce(WaitingLoop{M.U.expansion(Found->getBeginLoc())});
  };
}

} // namespace

void matchWaitingLoops(Finder &Find) {
  if (!Find.unit().context().getLangOpts().CUDA)
    return;
  auto &Polls = Find.state<Polling>();
  Find.on(whileStmt(), recordIfWaiting<WhileStmt>(Polls));
  Find.on(doStmt(), recordIfWaiting<DoStmt>(Polls));
  Find.on(forStmt(), recordIfWaiting<ForStmt>(Polls));
}

} // namespace cuda_migrate
