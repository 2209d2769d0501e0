#include "matchers/rules/textures/WaitingLoops.h"

using namespace clang;

namespace cuda_migrate {
namespace {

using Variables = llvm::DenseSet<const VarDecl *>;

bool mentions(const Stmt *Code, const Variables &Any) {
  return llvm::any_of(descendants(Code), [&](const Stmt *Node) {
    return isa<DeclRefExpr>(Node) && Any.contains(variableOf(cast<Expr>(Node)));
  });
}

/// The variables that the loop sets from such a value, or from one another.
Variables setFrom(const Stmt *Loop, llvm::function_ref<bool(const Expr *)> IsSource) {
  std::vector<std::pair<const VarDecl *, const Expr *>> Stores;
  for (const Stmt *Node : descendants(Loop)) {
    if (const auto *Store = dyn_cast<BinaryOperator>(Node); Store && Store->isAssignmentOp()) {
      const Expr *Target = bare(Store->getLHS());
      while (isa<MemberExpr>(Target) && !cast<MemberExpr>(Target)->isArrow())
        Target = bare(cast<MemberExpr>(Target)->getBase());
      Stores.emplace_back(variableOf(Target), Store->getRHS());
    } else if (const auto *Declaration = dyn_cast<DeclStmt>(Node)) {
      for (const Decl *Declared : Declaration->decls())
        if (const auto *Local = dyn_cast<VarDecl>(Declared))
          Stores.emplace_back(Local, Local->getInit());
    }
  }
  Variables Set;
  for (size_t Known = -1; std::exchange(Known, Set.size()) != Set.size();)
    for (auto [Target, Value] : Stores)
      if (Target && Value && !Set.contains(Target) && (IsSource(Value) || mentions(Value, Set)))
        Set.insert(Target);
  return Set;
}

bool readsWhatOthersWrite(const Stmt *Node) {
  if (const auto *Read = dyn_cast<ImplicitCastExpr>(Node))
    return Read->getCastKind() == CK_LValueToRValue &&
           Read->getSubExpr()->getType().isVolatileQualified();
  StringRef Name = isa<CallExpr>(Node) ? calleeName(Node) : "";
  return Name.starts_with("atomic") || Name == "load";
}

/// The `a` of `a[i]`, `*a` and `a->b`.
const VarDecl *memoryIn(const Expr *Place) {
  for (Place = Place->IgnoreParenCasts();
       isa<ArraySubscriptExpr, MemberExpr, UnaryOperator>(Place);)
    Place = cast<Expr>(*Place->child_begin())->IgnoreParenCasts();
  return variableOf(Place);
}

/// The `a[i]` of `a[i] = b`, or null.
const Expr *storedElement(const Stmt *Node) {
  const auto *Store = dyn_cast<BinaryOperator>(Node);
  return Store && Store->isAssignmentOp() ? dyn_cast<ArraySubscriptExpr>(bare(Store->getLHS()))
                                          : nullptr;
}

/// Whether a read may learn what another kernel did. A ticket or a lock involves only threads that
/// run already, and so does an array that the function's own threads fill.
bool mayHearFromKernel(const Unit &U, const Stmt *Read, const FunctionDecl *In) {
  if (const auto *Call = dyn_cast<CallExpr>(Read)) {
    StringRef Name = calleeName(Call);
    if (Name == "load" || Call->getNumArgs() < 2)
      return true;
    std::optional<int64_t> Last = constantOf(U, Call->getArg(Call->getNumArgs() - 1));
    if (Name.starts_with("atomicExch"))
      return Last.value_or(0) == 0;
    if (Name.starts_with("atomicCAS"))
      return Last.value_or(0) == 0 || constantOf(U, Call->getArg(1)) != 0;
    return Last == 0 ||
           !llvm::is_contained({"atomicAdd", "atomicSub", "atomicInc", "atomicDec"}, Name);
  }
  const VarDecl *Memory = memoryIn(cast<ImplicitCastExpr>(Read));
  if (!Memory || !Memory->hasLocalStorage())
    return !Memory || !Memory->hasAttr<CUDASharedAttr>();
  return (isa<ParmVarDecl>(Memory) && In->hasAttr<CUDAGlobalAttr>()) ||
         llvm::none_of(nodesOf(U, In), [&](const Stmt *Node) {
           const Expr *Element = storedElement(Node);
           return Element && memoryIn(Element) == Memory;
         });
}

class Polling {
public:
  explicit Polling(const Unit &Parsed) : U(Parsed) {}

  bool ends(const Stmt *Loop, const Expr *Condition, const Stmt *Body, const FunctionDecl *In);

private:
  /// With the project's functions that the code calls, unless they have work of their own.
  bool polls(const Stmt *Code, const FunctionDecl *In) {
    return llvm::any_of(descendants(Code), [&](const Stmt *Node) {
      return (readsWhatOthersWrite(Node) && mayHearFromKernel(U, Node, In)) ||
             polls(calledBy(Node));
    });
  }

  bool polls(const FunctionDecl *Callee) {
    // The entry ends a recursion.
    if (auto [Entry, IsNew] = Known.try_emplace(Callee); !IsNew || !Callee)
      return Entry->second;
    bool Polls = U.inProject(Callee->getLocation()) &&
                 llvm::none_of(nodesOf(U, Callee), storedElement) &&
                 polls(Callee->getBody(), Callee);
    return Known[Callee] = Polls;
  }

  const Unit &U;
  llvm::DenseMap<const FunctionDecl *, bool> Known;
};

bool Polling::ends(const Stmt *Loop, const Expr *Condition, const Stmt *Body,
                   const FunctionDecl *In) {
  std::vector<const Expr *> Tests = {Condition};
  const auto *Block = dyn_cast<CompoundStmt>(Body);
  for (const Stmt *Node :
       Block ? ArrayRef<const Stmt *>(Block->body_begin(), Block->body_end()) : ArrayRef(Body))
    if (const auto *Branch = dyn_cast<IfStmt>(Node);
        Branch && llvm::any_of(descendants(Branch), llvm::IsaPred<BreakStmt, ReturnStmt, GotoStmt>))
      Tests.push_back(Branch->getCond());
  Variables Polled;
  if (polls(Loop, In))
    Polled = setFrom(Loop, [&](const Expr *Value) { return polls(Value, In); });
  return llvm::any_of(Tests, [&](const Expr *Test) {
    return llvm::any_of(descendants(Test), readsWhatOthersWrite) || polls(Test, In) ||
           mentions(Test, Polled);
  });
}

/// A compare-and-swap that expects what the loop last read there waits for nobody.
bool expectsLastRead(const Stmt *Loop, const CallExpr *Swap) {
  Variables Address;
  for (const Stmt *Part : descendants(Swap->getArg(0)))
    if (const VarDecl *Named = isa<DeclRefExpr>(Part) ? variableOf(cast<Expr>(Part)) : nullptr)
      Address.insert(Named);
  return mentions(Swap->getArg(1),
                  setFrom(Loop, [&](const Expr *Value) { return mentions(Value, Address); }));
}

bool onlyRetries(const Stmt *Loop) {
  bool Retries = false;
  for (const Stmt *Node : descendants(Loop)) {
    const auto *Call = dyn_cast<CallExpr>(Node);
    if (Call && calleeName(Call).starts_with("atomicCAS") && Call->getNumArgs() == 3 &&
        expectsLastRead(Loop, Call))
      Retries = true;
    else if (readsWhatOthersWrite(Node))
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
    if (runsOnDevice(M.function()) &&
        Polls.ends(Found, Found->getCond(), Found->getBody(), M.function()) &&
        !onlyRetries(Found) && !waitsForClaimant(M.U, Found))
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
