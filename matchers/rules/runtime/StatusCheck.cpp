#include "matchers/rules/runtime/StatusCheck.h"

#include "clang/Basic/Builtins.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace cuda_migrate {
namespace {

using Number = std::optional<int64_t>;

constexpr unsigned MaxCallDepth = 4;

/// The paths that have got to one point.
struct State {
  bool IsReached = false;
  std::map<const VarDecl *, int64_t> Known;

  void join(const State &Other) {
    if (!IsReached)
      *this = Other;
    else if (Other.IsReached)
      std::erase_if(Known, [&](const auto &Entry) {
        auto Same = Other.Known.find(Entry.first);
        return Same == Other.Known.end() || Same->second != Entry.second;
      });
  }
};

Number common(ArrayRef<Number> Values) {
  return !Values.empty() && llvm::all_equal(Values) ? Values[0] : std::nullopt;
}

class Interpreter {
public:
  Interpreter(const Unit &Parsed, const Expr *Call, int64_t Given)
      : U(Parsed), Checked(Call), Status(Given) {}

  CheckOutcome run(const Stmt *Code) {
    Now.IsReached = true;
    Outcome.Value = step(Code);
    Outcome.GoesOn = Now.IsReached;
    Outcome.Jumps |= Broken.IsReached || !Results.empty();
    Outcome.HasEffect |= Outcome.Jumps || !Outcome.GoesOn;
    return Outcome;
  }

private:
  Number step(const Stmt *Node) {
    if (!Node || !Now.IsReached || isa<NullStmt, UnaryExprOrTypeTraitExpr>(Node))
      return std::nullopt;
    if (const auto *Value = dyn_cast<Expr>(Node))
      return evaluate(Value);
    if (const auto *Choice = dyn_cast<IfStmt>(Node)) {
      step(Choice->getInit());
      step(Choice->getConditionVariableDeclStmt());
      branch(step(Choice->getCond()), Choice->getThen(), Choice->getElse());
    } else if (const auto *Declaration = dyn_cast<DeclStmt>(Node)) {
      for (const Decl *Declared : Declaration->decls())
        if (const auto *Variable = dyn_cast<VarDecl>(Declared))
          declare(Variable, step(Variable->getInit()));
    } else if (const auto *Return = dyn_cast<ReturnStmt>(Node)) {
      if (Number Value = step(Return->getRetValue()); std::exchange(Now.IsReached, false))
        Results.push_back(Value);
    } else if (isa<BreakStmt>(Node)) {
      Broken.join(std::exchange(Now, {}));
    } else if (const auto *Case = dyn_cast<SwitchCase>(Node)) {
      step(Case->getSubStmt());
    } else if (isa<CompoundStmt>(Node)) {
      stepThrough(Node);
    } else if (const auto *Once = dyn_cast<DoStmt>(Node);
               Once && constantOf(U, Once->getCond()) == 0) {
      breakable({Once->getBody()});
    } else if (const auto *Switch = dyn_cast<SwitchStmt>(Node); !Switch || !enter(Switch)) {
      giveUp(Node);
    }
    return std::nullopt;
  }

  void stepThrough(const Stmt *Node) {
    for (const Stmt *Part : Node->children())
      step(Part);
  }

  void giveUp(const Stmt *Node) {
    Outcome.HasEffect = true;
    Now.Known.clear();
    if (llvm::any_of(descendants(Node), llvm::IsaPred<ReturnStmt, GotoStmt, ContinueStmt>))
      Results.emplace_back();
  }

  void breakable(ArrayRef<const Stmt *> Statements) {
    llvm::SaveAndRestore Outer(Broken, State());
    for (const Stmt *Next : Statements)
      step(Next);
    Now.join(Broken);
  }

  /// False if the case that is taken is not known.
  bool enter(const SwitchStmt *Switch) {
    const auto *Body = dyn_cast<CompoundStmt>(Switch->getBody());
    Number Value = step(Switch->getCond());
    if (!Value || !Body)
      return false;
    const SwitchCase *Taken = nullptr;
    for (const SwitchCase *Next = Switch->getSwitchCaseList(); Next;
         Next = Next->getNextSwitchCase())
      if (const auto *Case = dyn_cast<CaseStmt>(Next); Case && Case->getRHS())
        return false;
      else if (Case ? constantOf(U, Case->getLHS()) == Value : !Taken)
        Taken = Next;
    std::vector<const Stmt *> Rest(llvm::find_if(Body->body(),
                                                 [&](const Stmt *Next) {
                                                   return llvm::is_contained(descendants(Next),
                                                                             Taken);
                                                 }),
                                   Body->body_end());
    if (!Rest.empty() && !isa<SwitchCase>(Rest[0]))
      return false;
    breakable(Rest);
    return true;
  }

  Number branch(Number Test, const Stmt *Then, const Stmt *Else) {
    if (Test)
      return step(*Test ? Then : Else);
    State Before = Now;
    Number First = step(Then);
    State After = std::exchange(Now, Before);
    Number Second = step(Else);
    Now.join(After);
    return common({First, Second});
  }

  void declare(const VarDecl *Variable, Number Value) {
    Own.insert(Variable);
    assign(Variable, Value);
  }

  void assign(const VarDecl *Variable, Number Value) {
    Outcome.HasEffect |= !Own.contains(Variable) || !Variable->hasLocalStorage() ||
                         (Variable->getType()->isReferenceType() &&
                          !Variable->getType()->getPointeeType().isConstQualified());
    if (Value && Variable)
      Now.Known[Variable] = *Value;
    else
      Now.Known.erase(Variable);
  }

  Number evaluate(const Expr *Value) {
    if (Value == Checked)
      return Status;
    if (const auto *Cast = dyn_cast<CastExpr>(Value); Cast && Cast->getType()->isBooleanType()) {
      Number Inner = step(Cast->getSubExpr());
      return Inner ? Number(*Inner != 0) : std::nullopt;
    }
    if (isa<CastExpr, ParenExpr, FullExpr, MaterializeTemporaryExpr, StmtExpr>(Value))
      return step(*Value->child_begin());
    if (const auto *Default = dyn_cast<CXXDefaultArgExpr>(Value))
      return step(Default->getExpr());
    if (auto Known = Now.Known.find(variableOf(Value)); Known != Now.Known.end())
      return Known->second;
    if (const auto *Choice = dyn_cast<ConditionalOperator>(Value))
      return branch(step(Choice->getCond()), Choice->getTrueExpr(), Choice->getFalseExpr());
    if (const auto *Binary = dyn_cast<BinaryOperator>(Value))
      return evaluate(Binary);
    if (const auto *Unary = dyn_cast<UnaryOperator>(Value))
      return evaluate(Unary);
    if (const auto *Call = dyn_cast<CallExpr>(Value))
      return call(Call);
    stepThrough(Value);
    if (isa<CXXThrowExpr>(Value))
      Outcome.Throws |= std::exchange(Now.IsReached, false);
    Outcome.MayEndElsewhere |= isa<RecoveryExpr>(Value);
    Outcome.HasEffect |= Value->containsErrors() || Value->HasSideEffects(U.context());
    return constantOf(U, Value);
  }

  Number evaluate(const UnaryOperator *Unary) {
    Number Inner = step(Unary->getSubExpr());
    if (Unary->isIncrementDecrementOp() || Unary->getOpcode() == UO_AddrOf)
      assign(variableOf(Unary->getSubExpr()), std::nullopt);
    if (Inner && Unary->getOpcode() == UO_LNot)
      return !*Inner;
    return Inner && Unary->getOpcode() == UO_Minus ? Number(-*Inner) : std::nullopt;
  }

  Number evaluate(const BinaryOperator *Binary) {
    Number Left = step(Binary->getLHS());
    if (Binary->isLogicalOp()) {
      bool Decisive = Binary->getOpcode() == BO_LOr;
      if (Left && (*Left != 0) == Decisive)
        return Decisive;
      State Skipped = Left ? State() : Now;
      Number Right = step(Binary->getRHS());
      Now.join(Skipped);
      return Right && (Left || (*Right != 0) == Decisive) ? Number(*Right != 0) : std::nullopt;
    }
    Number Right = step(Binary->getRHS());
    if (Binary->isAssignmentOp())
      assign(variableOf(Binary->getLHS()), Binary->getOpcode() == BO_Assign ? Right : std::nullopt);
    if (Binary->getOpcode() == BO_Assign || Binary->getOpcode() == BO_Comma)
      return Right;
    if (!Left || !Right)
      return std::nullopt;
    if (Binary->isEqualityOp())
      return (*Left == *Right) == (Binary->getOpcode() == BO_EQ);
    if (Binary->getOpcode() == BO_GT)
      return *Left > *Right;
    return std::nullopt;
  }

  Number call(const CallExpr *Call) {
    std::vector<Number> Arguments;
    step(Call->getCallee());
    for (const Expr *Argument : Call->arguments())
      Arguments.push_back(step(Argument));
    const FunctionDecl *Callee = Call->getDirectCallee(), *Defined = nullptr;
    if (Callee && Callee->getBuiltinID() == Builtin::BI__builtin_expect)
      return Arguments[0];
    const auto *Method = dyn_cast_if_present<CXXMethodDecl>(Callee);
    bool IsOwn = Callee && U.inProject(Callee->getLocation());
    if (!IsOwn || !Callee->hasBody(Defined) || Depth == MaxCallDepth ||
        (Method && Method->isVirtual()) || Defined->getNumParams() != Arguments.size()) {
      Outcome.HasEffect = true;
      Outcome.MayEndElsewhere |= IsOwn && Callee->getReturnType()->isVoidType();
      Now.IsReached &= !Callee || !Callee->isNoReturn();
      for (const Expr *Argument : Call->arguments())
        if (Argument->isGLValue())
          Now.Known.erase(variableOf(Argument));
      return std::nullopt;
    }
    llvm::SaveAndRestore Deeper(Depth, Depth + 1);
    llvm::SaveAndRestore Outer(Results, {});
    State Before = Now;
    for (auto [Parameter, Argument] : llvm::zip(Defined->parameters(), Arguments))
      declare(Parameter, Argument);
    step(Defined->getBody());
    if (Now.IsReached)
      Results.emplace_back();
    Now = {!Results.empty(), Outcome.HasEffect ? decltype(Now.Known)() : Before.Known};
    return common(Results);
  }

  const Unit &U;
  const Expr *Checked;
  int64_t Status;
  State Now, Broken;
  /// What each path that left the current function returned.
  std::vector<Number> Results;
  /// The variables that the code declares itself.
  std::set<const VarDecl *> Own;
  unsigned Depth = 0;
  CheckOutcome Outcome;
};

} // namespace

CheckOutcome runCheck(const Unit &U, const Stmt *Code, const Expr *Call, int64_t Status) {
  return Interpreter(U, Call, Status).run(Code);
}

} // namespace cuda_migrate
