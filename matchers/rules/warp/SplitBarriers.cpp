#include "matchers/ast/GivenValues.h"
#include "matchers/rules/warp/Divergence.h"

using namespace clang;

namespace cuda_migrate {

/// A barrier under any other condition shows that the condition is uniform after all.
bool Divergence::countsThreads(const Stmt *Value) const {
  if (!isa_and_present<Expr>(Value) || !varies(cast<Expr>(Value)))
    return false;
  if (auto [Variable, Axis] = builtinAxis(cast<Expr>(Value)); !Axis.empty())
    return Variable == "threadIdx" && Axis == "x";
  if (const VarDecl *Local = variableOf(cast<Expr>(Value))) {
    if (auto [Entry, IsNew] = ThreadCounts.try_emplace(Local); !IsNew)
      return Entry->second;
    bool Counts = llvm::any_of(valuesGivenTo(U, Local),
                               [&](const Expr *Given) { return countsThreads(Given); });
    return ThreadCounts[Local] = Counts;
  }
  if (const auto *Operation = dyn_cast<BinaryOperator>(Value)) {
    std::optional<int64_t> Step = constantOf(U, Operation->getRHS());
    const auto *Left = dyn_cast<BinaryOperator>(bare(Operation->getLHS()));
    // A number that is tested for its sign, or with an offset, does not start at a warp's edge.
    bool IsShifted = Operation->isComparisonOp() && (Step == 0 || (Left && Left->isAdditiveOp()));
    if (Step && !IsShifted && keepsWarpsWhole(Operation->getOpcode(), *Step))
      return false;
    // `i - threadIdx.x` is where the block starts.
    if (Operation->getOpcode() == BO_Sub)
      return countsThreads(Operation->getLHS()) != countsThreads(Operation->getRHS());
  }
  return !isa<ArraySubscriptExpr, MemberExpr, CallExpr>(Value) &&
         llvm::any_of(Value->children(), [&](const Stmt *Part) { return countsThreads(Part); });
}

/// Before Volta a block's barrier counted warps. Now it holds the lanes that get there, and a mask
/// that names them and the others would hang.
Divergence::BarrierUse Divergence::findSplitBarriers(const FunctionDecl *Function) {
  if (!Function || !Function->getBody() || !U.inProject(Function->getLocation()))
    return BarrierUse::None;
  // The entry ends a recursion.
  if (auto [Entry, IsNew] = BarrierUses.try_emplace(Function); !IsNew)
    return Entry->second;
  auto Mark = [&](const Stmt *Holder) {
    while (Holder && Splitting.insert(Holder).second)
      Holder = parentOf(U, Holder);
  };
  llvm::DenseSet<const Stmt *> Waits;
  for (const Stmt *Node : nodesOf(U, Function)) {
    BarrierUse Inner = findSplitBarriers(calledBy(Node));
    if (Inner != BarrierUse::None || calleeName(Node).starts_with("__syncthreads"))
      Waits.insert(Node);
    if (Inner == BarrierUse::Split)
      Mark(Node);
  }
  if (Waits.empty())
    return BarrierUse::None;
  std::vector<const Stmt *> Holders;
  walk(Function, [&](const Stmt *Node, ArrayRef<Fork> Forks) {
    for (const Fork &Parting : Waits.contains(Node) ? Forks : ArrayRef<Fork>())
      if (countsThreads(Parting.Condition))
        // After a jump, the block around it holds the barrier.
        Holders.push_back(llvm::is_contained(descendants(Parting.Owner), Node)
                              ? Parting.Owner
                              : parentOf(U, Parting.Owner));
  });
  llvm::for_each(Holders, Mark);
  return BarrierUses[Function] =
             Splitting.contains(Function->getBody()) ? BarrierUse::Split : BarrierUse::Whole;
}

} // namespace cuda_migrate
