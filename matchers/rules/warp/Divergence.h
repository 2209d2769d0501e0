#pragma once

#include "matchers/rules/warp/CallTargets.h"
#include "matchers/rules/warp/DeviceSyntax.h"
#include "matchers/rules/warp/ImplicitCalls.h"

namespace cuda_migrate {

/// A construct at which the lanes of a warp can part, seen from code that only some of them reach.
struct Fork {
  /// An `if`, a loop, `?:`, `&&` or `||`; for any other, `Condition` is null and so is all else.
  const clang::Stmt *Owner = nullptr;
  /// Null for a loop that only its exits make uneven.
  const clang::Expr *Condition = nullptr;
  /// The value of the condition for the lanes that get here.
  bool Taken = true;
  /// For a loop: the `if` statements of its body that take lanes out of it, with the value that
  /// keeps them in.
  std::vector<std::pair<const clang::IfStmt *, bool>> Exits;
  bool Understood = true;
};

/// Which values and branches of a unit's device code can differ among the lanes of a warp. In
/// doubt they can.
class Divergence {
public:
  using Visitor = llvm::function_ref<void(const clang::Stmt *, llvm::ArrayRef<Fork>)>;

  Divergence(const Unit &Parsed, const ImplicitCallees &CalledImplicitly);

  /// The device functions. A template is there only if none of its instances is.
  llvm::ArrayRef<const clang::FunctionDecl *> functions() const { return Functions; }
  bool isCalled(const clang::FunctionDecl *Function) const { return Called.contains(Function); }
  const CallTargets &targets() const { return Targets; }
  bool varies(const clang::Expr *Value) const;
  /// Whether it takes a parameter for uniform, by the calls in this unit.
  bool trustsArgumentsOf(const clang::FunctionDecl *Function) const;
  bool passesVaryingArgument(const clang::Stmt *Call, const clang::FunctionDecl *Callee) const;
  /// Gives each node, parents first, with the forks around it, outermost first.
  void walk(const clang::FunctionDecl *Function, Visitor Visit);

private:
  /// Sets of `break`, `continue` and `return` that leave a statement.
  struct Jumps {
    unsigned Any = 0, ByOnlySome = 0;
  };

  /// Whether a function reaches a barrier of the block, and whether with a part of a warp.
  enum class BarrierUse { None, Whole, Split };

  /// Null outside all functions.
  static const clang::Decl *outermostFunction(const clang::Decl *Declared);
  bool isThreadNumber(const clang::Expr *Value) const;
  /// Whether the operator treats the numbers from one multiple of 32 to the next alike.
  static bool keepsWarpsWhole(clang::BinaryOperatorKind Operation, int64_t Right);
  bool picksWholeWarps(const clang::BinaryOperator *Operation) const;
  void mark(const clang::Decl *Declared);
  void learnAll();
  void distrustDroppedCode(const clang::FunctionDecl *Function);
  void distrustSkippedCode(const clang::FunctionDecl *Function);
  void distrustDiscardedCode(const clang::FunctionDecl *Function);
  void findChangedMemory(const clang::FunctionDecl *Function);
  bool mayChange(const clang::VarDecl *Memory) const;
  void learn(const clang::Stmt *Node);

  // VaryingCalls.cpp
  bool callVaries(const clang::Stmt *Call) const;
  bool resultVaries(const clang::FunctionDecl *Callee) const;
  void learnCall(const clang::Stmt *Call, const clang::FunctionDecl *Callee);
  void learnOpenCall(const clang::CallExpr *Call);
  void markInAllInstances(const clang::FunctionDecl *Written, const clang::ParmVarDecl *Parameter);
  void learnOtherTarget(const clang::Stmt *Node, const clang::FunctionDecl *Other);

  // SplitBarriers.cpp
  bool countsThreads(const clang::Stmt *Value) const;
  BarrierUse findSplitBarriers(const clang::FunctionDecl *Function);

  // Forks.cpp
  Jumps visit(const clang::Stmt *Node);
  Jumps visitArm(const clang::Stmt *Arm, const clang::Stmt *Owner, const clang::Expr *Condition,
                 bool Taken);
  Jumps visitBlock(const clang::CompoundStmt *Block);
  Jumps visitLoop(const clang::Stmt *Loop, const clang::Expr *Condition, const clang::Stmt *Body,
                  const clang::Stmt *Step);

  const Unit &U;
  CallTargets Targets{U};
  std::vector<const clang::FunctionDecl *> Functions;
  llvm::DenseSet<const clang::FunctionDecl *> Called;
  /// By the name, each function as it is written with its instances.
  llvm::DenseMap<clang::DeclarationName, llvm::MapVector<const clang::FunctionDecl *,
                                                         std::vector<const clang::FunctionDecl *>>>
      Namesakes;
  /// Variables, and functions by their results.
  llvm::DenseSet<const clang::Decl *> Varying, Reassigned;
  /// Variables through which device code may write memory.
  llvm::DenseSet<const clang::Decl *> WrittenThrough;
  /// How many forks were around each declaration.
  llvm::DenseMap<const clang::Decl *, size_t> DepthOf;
  llvm::DenseMap<const clang::Stmt *, Jumps> JumpsOf;
  llvm::DenseSet<const clang::Stmt *> Assigned;
  /// Parameters, as they are written, that vary in every instance.
  llvm::DenseSet<const clang::ParmVarDecl *> VaryingInAll;
  llvm::DenseMap<const clang::FunctionDecl *, BarrierUse> BarrierUses;
  mutable llvm::DenseMap<const clang::VarDecl *, bool> ThreadCounts;
  /// What some lanes may leave while others of their warp wait in it, at a barrier of the block.
  llvm::DenseSet<const clang::Stmt *> Splitting;
  bool BlocksAreLinear = true;
  /// The functions that may have more to learn. A lambda counts as the function around it, and
  /// null stands for all.
  llvm::DenseSet<const clang::Decl *> Unsettled;
  /// By the callee: the functions that took its result for uniform.
  mutable llvm::DenseMap<const clang::Decl *, llvm::SmallPtrSet<const clang::Decl *, 2>> Trusting;

  const clang::FunctionDecl *Current = nullptr;
  std::vector<Fork> Around;
  Visitor Visiting;
};

} // namespace cuda_migrate
