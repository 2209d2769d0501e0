#include "matchers/rules/warp/Divergence.h"

using namespace clang;

namespace cuda_migrate {
namespace {

enum Jump : unsigned { Break = 1, Continue = 2, Return = 4, Goto = 8 };

/// For `if (c) break;` and its kin: the value of `c` for the lanes that go on.
std::optional<bool> staysIf(const Stmt *Statement) {
  const auto *Branch = dyn_cast<IfStmt>(Statement);
  if (!Branch || alwaysJumps(Branch->getThen()) == alwaysJumps(Branch->getElse()))
    return std::nullopt;
  return !alwaysJumps(Branch->getThen());
}

} // namespace

void Divergence::walk(const FunctionDecl *Function, Visitor Visit) {
  Current = Function;
  Visiting = Visit;
  Around.clear();
  // Lanes that jump apart meet again where no rule of structure says.
  if (JumpsOf.lookup(Function->getBody()).ByOnlySome & Goto)
    Around.push_back({.Owner = Function->getBody(), .Understood = false});
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Function))
    for (const CXXCtorInitializer *Initializer : Constructor->inits())
      visit(Initializer->getInit());
  visit(Function->getBody());
}

Divergence::Jumps Divergence::visitArm(const Stmt *Arm, const Stmt *Owner, const Expr *Condition,
                                       bool Taken) {
  if (!varies(Condition))
    return visit(Arm);
  Around.push_back(
      {Owner, Condition, Taken, {}, !isa<SwitchStmt, BinaryConditionalOperator>(Owner)});
  Jumps Made = visit(Arm);
  Around.pop_back();
  return {Made.Any, Made.Any};
}

Divergence::Jumps Divergence::visitBlock(const CompoundStmt *Block) {
  Jumps All;
  size_t Depth = Around.size();
  for (const Stmt *Statement : Block->body()) {
    Jumps Made = visit(Statement);
    All.Any |= Made.Any;
    All.ByOnlySome |= All.ByOnlySome ? Made.Any : Made.ByOnlySome;
    if (Splitting.contains(Statement)) {
      Around.push_back({.Owner = Statement, .Understood = false});
      continue;
    }
    if (!Made.ByOnlySome ||
        (!Around.empty() &&
         llvm::is_contained(llvm::make_first_range(Around.back().Exits), Statement)))
      continue;
    std::optional<bool> Stays = staysIf(Statement);
    const auto *Branch = dyn_cast<IfStmt>(Statement);
    if (Stays && varies(Branch->getCond()) &&
        !JumpsOf.lookup(*Stays ? Branch->getThen() : Branch->getElse()).Any)
      Around.push_back({Branch, Branch->getCond(), *Stays});
    else
      Around.push_back({.Owner = Statement, .Understood = false});
  }
  Around.resize(Depth);
  return All;
}

Divergence::Jumps Divergence::visitLoop(const Stmt *Loop, const Expr *Condition, const Stmt *Body,
                                        const Stmt *Step) {
  Fork Turns{Loop, varies(Condition) ? Condition : nullptr};
  unsigned Partial = JumpsOf.lookup(Body).ByOnlySome;
  if (Partial & (Break | Return)) {
    // A lane that skips to the next turn would not learn who left in this one.
    Turns.Understood = isa<CompoundStmt>(Body) && !(JumpsOf.lookup(Body).Any & Continue);
    for (const Stmt *Statement : Body->children()) {
      if (!Statement || !JumpsOf.lookup(Statement).ByOnlySome)
        continue;
      std::optional<bool> Stays = staysIf(Statement);
      const auto *Branch = dyn_cast<IfStmt>(Statement);
      if (Stays == false && varies(Branch->getCond()) && !Branch->getElse())
        Turns.Exits.emplace_back(Branch, *Stays);
      else
        Turns.Understood = false;
    }
  }
  bool IsUnknown = isa<CXXForRangeStmt>(Loop) || Splitting.contains(Body);
  bool Uneven = Turns.Condition || (Partial & (Break | Return)) || IsUnknown;
  Turns.Understood &= !IsUnknown;
  if (Uneven)
    Around.push_back(Turns);
  visit(Condition);
  Jumps Made = visit(Body);
  visit(Step);
  if (Uneven)
    Around.pop_back();
  return {Made.Any & (Return | Goto), (Uneven ? Made.Any : Made.ByOnlySome) & (Return | Goto)};
}

Divergence::Jumps Divergence::visit(const Stmt *Node) {
  if (!Node)
    return {};
  Visiting(Node, Around);
  Jumps All;
  auto Add = [&](Jumps Made) { All = {All.Any | Made.Any, All.ByOnlySome | Made.ByOnlySome}; };
  if (const auto *Block = dyn_cast<CompoundStmt>(Node)) {
    All = visitBlock(Block);
  } else if (const auto *Branch = dyn_cast<IfStmt>(Node)) {
    for (const Stmt *Head : std::initializer_list<const Stmt *>{
             Branch->getInit(), Branch->getConditionVariableDeclStmt(), Branch->getCond()})
      visit(Head);
    Add(visitArm(Branch->getThen(), Node, Branch->getCond(), true));
    Add(visitArm(Branch->getElse(), Node, Branch->getCond(), false));
  } else if (const auto *Choice = dyn_cast<AbstractConditionalOperator>(Node)) {
    visit(*Choice->child_begin());
    visitArm(Choice->getTrueExpr(), Node, Choice->getCond(), true);
    visitArm(Choice->getFalseExpr(), Node, Choice->getCond(), false);
  } else if (const auto *Logic = dyn_cast<BinaryOperator>(Node); Logic && Logic->isLogicalOp()) {
    visit(Logic->getLHS());
    visitArm(Logic->getRHS(), Node, Logic->getLHS(), Logic->getOpcode() == BO_LAnd);
  } else if (const auto *Switch = dyn_cast<SwitchStmt>(Node)) {
    for (const Stmt *Head : std::initializer_list<const Stmt *>{
             Switch->getInit(), Switch->getConditionVariableDeclStmt(), Switch->getCond()})
      visit(Head);
    All = visitArm(Switch->getBody(), Node, Switch->getCond(), true);
    All = {All.Any & ~Break, All.ByOnlySome & ~Break};
  } else if (const auto *For = dyn_cast<ForStmt>(Node)) {
    visit(For->getInit());
    visit(For->getConditionVariableDeclStmt());
    All = visitLoop(Node, For->getCond(), For->getBody(), For->getInc());
  } else if (const auto *While = dyn_cast<WhileStmt>(Node)) {
    visit(While->getConditionVariableDeclStmt());
    All = visitLoop(Node, While->getCond(), While->getBody(), nullptr);
  } else if (const auto *Do = dyn_cast<DoStmt>(Node)) {
    All = visitLoop(Node, Do->getCond(), Do->getBody(), nullptr);
  } else if (const auto *Range = dyn_cast<CXXForRangeStmt>(Node)) {
    visit(Range->getInit());
    mark(Range->getLoopVariable());
    All = visitLoop(Node, Range->getRangeInit(), Range->getBody(), nullptr);
  } else if (const auto *Lambda = dyn_cast<LambdaExpr>(Node)) {
    for (const Expr *Captured : Lambda->capture_inits())
      visit(Captured);
  } else if (!isa<PseudoObjectExpr>(Node)) {
    for (const Stmt *Part : Node->children())
      Add(visit(Part));
    // A lane that leaves a kernel has ended, and no mask waits for it.
    All.Any |= isa<BreakStmt>(Node) * Break | isa<ContinueStmt>(Node) * Continue |
               isa<GotoStmt>(Node) * Goto |
               (isa<ReturnStmt>(Node) && !Current->hasAttr<CUDAGlobalAttr>()) * Return;
  }
  if (All.Any) {
    if (JumpsOf.lookup(Node).ByOnlySome != All.ByOnlySome || !JumpsOf.contains(Node))
      Unsettled.insert(outermostFunction(Current));
    JumpsOf[Node] = All;
  }
  return All;
}

} // namespace cuda_migrate
