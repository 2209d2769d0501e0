#include "matchers/rules/warp/lockstep/Interpreter.h"

#include "matchers/rules/warp/lockstep/Places.h"

#include "clang/AST/StmtCXX.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;
using llvm::SaveAndRestore;

namespace cuda_migrate::lockstep {
namespace {

/// Two turns show what one leaves for the next. A reduction of 1,024 values takes ten.
constexpr unsigned FewestTurns = 3, TurnsOfReduction = 11, MostTurns = 40;
/// In nodes of the AST: what a loop may take beyond those turns, and a whole trial.
constexpr size_t StepsOfLoop = 4096, StepsOfTrial = 1 << 18, MostSteps = 1 << 21;

LaneValue negated(const LaneValue &Truth) { return calculate(BO_EQ, Truth, LaneValue::uniform(0)); }

} // namespace

const Point *Interpreter::pointAt(const Stmt *Statement, const FunctionDecl *Callee) {
  if (!At)
    return &Log.Points.emplace_back(Point{nullptr, Statement, Callee, true});
  return &Log.Points.emplace_back(
      Point{At, Statement, Callee ? Callee : At->Function, Callee != nullptr, At->Depth + 1,
            llvm::hash_combine(At->Key, Statement), unsigned(Log.Accesses.size())});
}

LaneValue Interpreter::truthOf(const Expr *Condition, Wishes Wanted) {
  if (!Condition || !State.Active)
    return LaneValue::uniform(1);
  Condition = bare(Condition);
  if (const auto *Not = dyn_cast<UnaryOperator>(Condition); Not && Not->getOpcode() == UO_LNot)
    return negated(truthOf(Not->getSubExpr(), {Wanted[1], Wanted[0]}));
  const auto *Operation = dyn_cast<BinaryOperator>(Condition);
  if (Operation && Operation->isLogicalOp()) {
    bool IsAnd = Operation->getOpcode() == BO_LAnd;
    LaneValue First = truthOf(Operation->getLHS(), Wanted);
    return choose(
        Operation, U.context().BoolTy, IsAnd ? First : negated(First),
        [&] { return truthOf(Operation->getRHS(), Wanted); },
        [&] { return LaneValue::uniform(!IsAnd); });
  }
  LaneValue Truth = convert(valueOf(Condition), numberType(Condition->getType()), {.Bits = 1});
  IsBlind |= Truth.Unsure && (Truth.Sources & LaneValue::Error);
  if (auto Forced = Setting.Forced.find(Condition);
      Forced != Setting.Forced.end() && Wanted[Forced->second]) {
    // `t == n` holds for one lane only.
    bool PicksLane = (Truth.Sources & LaneValue::Thread) && Operation &&
                     Operation->getOpcode() == (Forced->second ? BO_EQ : BO_NE);
    Truth = LaneValue::byLane(
        [&](unsigned Lane) { return Forced->second == (Lane == 0 || !PicksLane); }, Truth.Sources);
  }
  Outcomes &Known = Log.Tests[Condition];
  Known.Sources |= Truth.Sources;
  for (bool Outcome : {false, true}) {
    Known.Wanted[Outcome] |= Wanted[Outcome];
    Known.Seen[Outcome] |= Truth.commonTo(State.Active) != !Outcome;
  }
  Tested.push_back(Condition);
  return Truth;
}

void Interpreter::branch(const LaneValue &Truth, Action Then, Action Else) {
  WarpState Other = State.divide(Truth);
  if (State.Active)
    Then();
  std::swap(State, Other);
  if (State.Active)
    Else();
  State.merge(std::move(Other));
}

LaneValue Interpreter::choose(const Expr *Node, QualType Type, const LaneValue &Truth,
                              Computation Then, Computation Else) {
  LaneValue Result;
  if (std::optional<int64_t> Common = Truth.commonTo(State.Active)) {
    Result = *Common ? Then() : Else();
  } else {
    LaneValue Chosen = region(Node, Space::Local);
    branch(
        Truth, [&] { store(Chosen, Then(), Type, Node); },
        [&] { store(Chosen, Else(), Type, Node); });
    Result = load(Chosen, Type, Node);
  }
  Result.Sources |= Truth.Sources;
  return Result;
}

void Interpreter::declare(const VarDecl *Declared) {
  if (!Declared->hasLocalStorage() || Declared->hasAttr<CUDASharedAttr>())
    return;
  QualType Type = Declared->getType();
  if (Type->isReferenceType()) {
    LaneValue Target = addressOf(Declared->getInit());
    Bound[Declared] = Target;
  } else if (Type->isPointerType() && Code.givesDynamicSharedMemory(Declared->getInit())) {
    store(addressOf(Declared), region(this, Space::Shared), Type, nullptr);
  } else if (Declared->getInit() && !Declared->isInvalidDecl()) {
    initialise(addressOf(Declared), Type, Declared->getInit());
  } else {
    bool IsLost = !U.index().Errors.empty() && hasLostInitializer(U, Declared);
    store(addressOf(Declared), fresh(IsLost ? LaneValue::Error : LaneValue::Uninitialised), Type,
          nullptr);
  }
}

void Interpreter::executeBlock(const CompoundStmt *Block) {
  ArrayRef<Stmt *> Rest(Block->body_begin(), Block->body_end());
  // A `goto` that leads back makes a loop.
  for (unsigned Turn = 0; Turn < FewestTurns && !Rest.empty(); ++Turn) {
    WarpState Through = Turn ? std::exchange(State, {}) : WarpState();
    for (const Stmt *Statement : Rest)
      execute(Statement);
    State.merge(std::move(Through));
    Rest = Rest.drop_until(
        [&](const Stmt *Next) { return isa<LabelStmt>(Next) && AtLabel.contains(Next); });
  }
  for (const Stmt *Statement : llvm::reverse(Block->body()))
    if (const auto *Declaration = dyn_cast<DeclStmt>(Statement); Declaration && State.Active)
      for (const Decl *Declared : Declaration->decls())
        destroy(dyn_cast<VarDecl>(Declared), Block->body_back());
}

void Interpreter::executeIf(const IfStmt *Branch) {
  const Stmt *Then = Branch->getThen(), *Else = Branch->getElse();
  execute(Branch->getInit());
  execute(Branch->getConditionVariableDeclStmt());
  auto IsWanted = [&](const Stmt *Arm, const Stmt *Other) {
    return Code.has(Arm, Traits::Memory) || Code.has(Other, Traits::Barrier) || alwaysJumps(Other);
  };
  LaneValue Truth;
  {
    SaveAndRestore Peeking(IsPeeking, Code.has(Then, Traits::AtomicOperation));
    Truth = truthOf(Branch->getCond(), {IsWanted(Else, Then), IsWanted(Then, Else)});
  }
  // One lane at a time holds a lock.
  bool WasBlind = IsBlind, TakesLock = Code.has(Branch->getCond(), Traits::Lock);
  IsBlind |= TakesLock;
  size_t FirstAccess = Log.Accesses.size();
  LaneMask Before = State.Active;
  branch(Truth, [&] { execute(Then); }, [&] { execute(Else); });
  if (TakesLock)
    IsBlind = WasBlind;
  if (State.Active != Before)
    State.inherit(*Returned, FirstAccess);
}

void Interpreter::executeSwitch(const SwitchStmt *Switch) {
  execute(Switch->getInit());
  execute(Switch->getConditionVariableDeclStmt());
  LaneValue Selector = valueOf(Switch->getCond());
  if (Selector.Sources & (LaneValue::Guess | LaneValue::Launch))
    Selector = fresh();
  const SwitchCase *Default = nullptr;
  for (const SwitchCase *Label = Switch->getSwitchCaseList(); Label;
       Label = Label->getNextSwitchCase()) {
    const auto *Case = dyn_cast<CaseStmt>(Label);
    if (!Case)
      Default = Label;
    else
      AtLabel[Case] = State.divide(calculate(BO_NE, Selector, valueOf(Case->getLHS())));
  }
  WarpState Left;
  (Default ? AtLabel[Default] : Left) = std::exchange(State, {});
  SaveAndRestore Breaks(Broken, &Left);
  SaveAndRestore Here(At, pointAt(Switch->getBody()));
  for (const Stmt *Statement : Switch->getBody()->children())
    execute(Statement);
  State.merge(std::move(Left));
}

void Interpreter::executeLoop(const LoopParts &Loop) {
  // From here on the lanes order themselves, and a barrier could keep them from what they wait for.
  if (Code.waitsForOtherThreads(At->Statement, Loop.Condition)) {
    State.synchronizeAll();
    IsBlind |= llvm::popcount(State.Active) > 1;
    return;
  }
  WarpState Left, Next;
  SaveAndRestore Breaks(Broken, &Left), Continues(Continued, &Next);
  size_t Allowed = Steps + (StepsOfLoop >> std::min(3 * LoopDepth, 12U)), FirstTest = Tested.size();
  SaveAndRestore Deeper(LoopDepth, LoopDepth + 1);
  bool IsReduction = Code.has(Loop.Increment ? Loop.Increment : Loop.Body, Traits::Scaling);
  bool Matters = Code.has(Loop.Body, Traits::Memory);
  bool DependsOnData = false;
  unsigned BusyTurns = 0, Sources = 0;
  for (unsigned Turn = 0; State.Active; ++Turn) {
    if (Turn > 0 || Loop.TestsFirst) {
      execute(Loop.Head);
      SaveAndRestore Peeking(IsPeeking, Code.has(Loop.Body, Traits::AtomicOperation));
      LaneValue Truth = truthOf(Loop.Condition, {false, Matters && Turn < 2});
      if (Turn == 1 && Setting.Forced.contains(Loop.Body))
        Truth = LaneValue::uniform(1, Truth.Sources);
      Sources |= Truth.Sources;
      DependsOnData |= Truth.Unsure & State.Active;
      Left.merge(State.divide(Truth));
    }
    unsigned Fewest = Steps > StepsOfTrial ? 2 : IsReduction ? TurnsOfReduction : FewestTurns;
    if (State.Active &&
        (Turn == MostTurns || (Turn >= Fewest && (DependsOnData || Steps > Allowed)))) {
      // A later turn may give its tests other outcomes.
      for (const Expr *Test : llvm::drop_begin(Tested, FirstTest))
        Log.Tests[Test].Sources |= LaneValue::Guess;
      Tested.resize(FirstTest);
      break;
    }
    size_t Accesses = Log.Accesses.size();
    execute(Loop.Element);
    execute(Loop.Body);
    BusyTurns += Log.Accesses.size() > Accesses;
    State.merge(std::exchange(Next, {}));
    discard(Loop.Increment);
  }
  State.merge(std::move(Left));
  // A loop that strides by the block's size has more turns in a smaller block.
  Outcomes &Repeated = Log.Tests[Loop.Body];
  Repeated.Sources |= Sources & LaneValue::Launch ? Sources & LaneValue::Guess : Sources;
  Repeated.Sources |= mayContinue(Loop.Body) ? LaneValue::Thread : LaneValue::None;
  Repeated.Wanted[true] |= BusyTurns > 0;
  Repeated.Seen[true] |= BusyTurns > 1;
}

void Interpreter::executeAssembly(const GCCAsmStmt *Assembly) {
  for (const Expr *Input : Assembly->inputs())
    valueOf(Input);
  if (isLibraryBarrier(U, Assembly))
    State.synchronizeAll();
  std::string Text = Assembly->getAsmString();
  for (const Expr *Output : Assembly->outputs()) {
    LaneValue Result = fresh();
    if (Assembly->getNumInputs() == 0 && StringRef(Text).contains("%laneid"))
      Result = calculate(BO_Rem, threadNumber(), LaneValue::uniform(LaneCount));
    else if (Assembly->getNumInputs() == 0 && StringRef(Text).contains("%warpid"))
      Result = calculate(BO_Div, threadNumber(), LaneValue::uniform(LaneCount));
    store(addressOf(Output), Result, Output->getType(), Output);
  }
}

void Interpreter::execute(const Stmt *Statement) {
  if (!isa_and_present<LabelStmt, SwitchCase>(Statement)) {
    if (!Statement || !State.Active)
      return;
  } else if (auto Waiting = AtLabel.extract(Statement)) {
    State.merge(std::move(Waiting.mapped()));
  }
  if (Steps > MostSteps) {
    Log.GaveUp = true;
    State = {};
    return;
  }
  SaveAndRestore Here(At, pointAt(Statement));
  if (const auto *Value = dyn_cast<Expr>(Statement)) {
    discard(Value);
    // It may be a barrier.
    if (isa<RecoveryExpr>(Value))
      State.synchronizeAll();
  } else if (const auto *Block = dyn_cast<CompoundStmt>(Statement)) {
    executeBlock(Block);
  } else if (const auto *Declaration = dyn_cast<DeclStmt>(Statement)) {
    for (const Decl *Declared : Declaration->decls())
      if (const auto *Local = dyn_cast<VarDecl>(Declared))
        declare(Local);
  } else if (const auto *Branch = dyn_cast<IfStmt>(Statement)) {
    executeIf(Branch);
  } else if (const auto *For = dyn_cast<ForStmt>(Statement)) {
    execute(For->getInit());
    executeLoop({For->getConditionVariableDeclStmt(), For->getCond(), nullptr, For->getBody(),
                 For->getInc()});
  } else if (const auto *While = dyn_cast<WhileStmt>(Statement)) {
    executeLoop(
        {While->getConditionVariableDeclStmt(), While->getCond(), nullptr, While->getBody()});
  } else if (const auto *Do = dyn_cast<DoStmt>(Statement)) {
    executeLoop({nullptr, Do->getCond(), nullptr, Do->getBody(), nullptr, /*TestsFirst=*/false});
  } else if (const auto *Range = dyn_cast<CXXForRangeStmt>(Statement)) {
    for (const Stmt *Start : {Range->getRangeStmt(), Range->getBeginStmt(), Range->getEndStmt()})
      execute(Start);
    executeLoop(
        {nullptr, Range->getCond(), Range->getLoopVarStmt(), Range->getBody(), Range->getInc()});
  } else if (const auto *Switch = dyn_cast<SwitchStmt>(Statement)) {
    executeSwitch(Switch);
  } else if (const auto *Case = dyn_cast<SwitchCase>(Statement)) {
    execute(Case->getSubStmt());
  } else if (const auto *Assembly = dyn_cast<GCCAsmStmt>(Statement)) {
    executeAssembly(Assembly);
  } else if (const auto *Result = dyn_cast<ReturnStmt>(Statement)) {
    if (Result->getRetValue())
      initialise(region(At->Function, Space::Local), At->Function->getReturnType(),
                 Result->getRetValue());
    Returned->merge(std::exchange(State, {}));
  } else if (const auto *Jump = dyn_cast<GotoStmt>(Statement)) {
    AtLabel[Jump->getLabel()->getStmt()].merge(std::exchange(State, {}));
  } else if (isa<BreakStmt, ContinueStmt>(Statement)) {
    if (WarpState *Target = isa<BreakStmt>(Statement) ? Broken : Continued)
      Target->merge(std::exchange(State, {}));
  } else {
    for (const Stmt *Part : Statement->children())
      execute(Part);
  }
}

} // namespace cuda_migrate::lockstep
