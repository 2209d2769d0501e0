#pragma once

#include "matchers/ast/Launches.h"
#include "matchers/rules/warp/lockstep/RaceList.h"
#include "matchers/rules/warp/lockstep/Traits.h"

#include "clang/AST/ExprCXX.h"

#include <deque>

namespace cuda_migrate::lockstep {

/// Odd and less than a warp, so that lanes which are this far apart meet.
inline constexpr int64_t SmallGuess = 5;

/// One way in which a function may be run.
struct Trial {
  Launch Given;
  unsigned Warp = 0;
  /// What stands for each number that is the same in all lanes and not known.
  int64_t Guess = 0;
  /// A parameter that gets `SmallGuess` in its place.
  const clang::ParmVarDecl *SmallParameter = nullptr;
  /// For a device function whose callers are not seen: the parameter that gets the thread's number.
  const clang::ParmVarDecl *ThreadNumber = nullptr;
  bool PointersAreShared = false;
  /// Tests that are given an outcome which no earlier trial had.
  std::map<const clang::Stmt *, bool> Forced;
};

/// What the trials of one function have seen of a test.
struct Outcomes {
  /// By the outcome.
  std::array<bool, 2> Seen = {}, Wanted = {};
  unsigned Sources = 0;
};

/// What the trials of one function leave behind.
struct TrialLog {
  std::deque<Point> Points;
  std::deque<Access> Accesses;
  /// The body of a loop stands for the test whether two of its turns use memory.
  llvm::MapVector<const clang::Stmt *, Outcomes> Tests;
  llvm::DenseSet<const clang::FunctionDecl *> Entered;
  /// Functions of other units that were given shared memory.
  llvm::DenseSet<const clang::FunctionDecl *> GivenShared;
  bool GaveUp = false;
  /// As happens with the wrong parameter for the thread's number.
  bool AllWriteOneElement = false;
  /// In the last trial, a thread wrote beyond a row of an array.
  bool LeftRow = false;
};

/// Runs device code for the 32 lanes of one warp, in lockstep, to learn the addresses that each
/// lane uses. Data is unknown, and a branch on it is taken both ways.
class Interpreter {
public:
  Interpreter(const Unit &Parsed, Traits &Summaries, const Trial &Chosen, TrialLog &Shared)
      : U(Parsed), Code(Summaries), Setting(Chosen), Log(Shared) {}

  std::vector<Race> run(const clang::FunctionDecl *Root);

private:
  enum class Space { Unknown, Local, Shared, Global };
  using Arguments = llvm::ArrayRef<const clang::Expr *>;
  using Action = llvm::function_ref<void()>;
  using Computation = llvm::function_ref<LaneValue()>;
  using Wishes = std::array<bool, 2>;

  struct LoopParts {
    const clang::Stmt *Head;
    const clang::Expr *Condition;
    const clang::Stmt *Element, *Body;
    const clang::Expr *Increment;
    bool TestsFirst = true;
  };

  // Memory.cpp
  NumberType numberType(clang::QualType Type) const { return Code.layoutOf(Type).Number; }
  int64_t sizeOf(clang::QualType Type) const { return Code.layoutOf(Type).Size; }
  int64_t offsetOf(const clang::FieldDecl *Field) const;
  int64_t offsetOf(const clang::CXXRecordDecl *Derived, clang::QualType Base) const;
  LaneValue region(uint64_t Key, Space Kind);
  LaneValue region(const void *Key, Space Kind) { return region(uint64_t(Key), Kind); }
  Space spaceOf(const LaneValue &Address) const;
  LaneValue fresh(unsigned Sources = 0) { return LaneValue::unknown(++LastId, Sources); }
  LaneValue guess(clang::QualType Type, uint64_t Key);
  LaneValue load(const LaneValue &Address, clang::QualType Type, const clang::Expr *Node);
  void store(const LaneValue &Address, const LaneValue &Value, clang::QualType Type,
             const clang::Expr *Node);
  void note(Access::Kind What, const LaneValue &Address, clang::QualType Type,
            const clang::Expr *Node, std::optional<int64_t> Stored = std::nullopt);
  LaneValue addressOf(const clang::ValueDecl *Declared);
  /// The address, if the node names a local variable or a reference that has one already.
  const LaneValue *knownLocal(const clang::Expr *Node) const {
    const auto *Use = llvm::dyn_cast<clang::DeclRefExpr>(Node);
    auto Known = Use ? Bound.find(Use->getDecl()) : Bound.end();
    return Known == Bound.end() ? nullptr : &Known->second;
  }

  // Expressions.cpp. The value of a struct or an array is the address of a variable that holds it.
  LaneValue valueOf(const clang::Expr *Node);
  LaneValue addressOf(const clang::Expr *Node);
  void discard(const clang::Expr *Node);
  LaneValue advance(const LaneValue &Pointer, LaneValue Index, clang::QualType Element) const;
  LaneValue elementOf(const clang::ArraySubscriptExpr *Element);
  LaneValue conversion(const clang::CastExpr *Cast);
  LaneValue unary(const clang::UnaryOperator *Operation);
  LaneValue binary(clang::BinaryOperatorKind Kind, const clang::Expr *Left, const LaneValue &First,
                   const clang::Expr *Right, const LaneValue &Second);
  /// The address and the value.
  std::pair<LaneValue, LaneValue> assign(const clang::BinaryOperator *Assignment);
  std::pair<LaneValue, LaneValue> increment(const clang::UnaryOperator *Operation);
  void initialise(const LaneValue &Address, clang::QualType Type, const clang::Expr *Initial);

  // Statements.cpp
  const Point *pointAt(const clang::Stmt *Statement, const clang::FunctionDecl *Callee = nullptr);
  LaneValue truthOf(const clang::Expr *Condition, Wishes Wanted);
  void branch(const LaneValue &Truth, Action Then, Action Else);
  LaneValue choose(const clang::Expr *Node, clang::QualType Type, const LaneValue &Truth,
                   Computation Then, Computation Else);
  void execute(const clang::Stmt *Statement);
  void executeBlock(const clang::CompoundStmt *Block);
  void executeIf(const clang::IfStmt *Branch);
  void executeSwitch(const clang::SwitchStmt *Switch);
  void executeLoop(const LoopParts &Loop);
  void executeAssembly(const clang::GCCAsmStmt *Assembly);
  void declare(const clang::VarDecl *Declared);

  // Calls.cpp. A call that returns a reference gives its address.
  LaneValue call(const clang::CallExpr *Call);
  LaneValue construct(const clang::CXXConstructExpr *Construction);
  LaneValue invoke(const clang::Expr *Node, const clang::FunctionDecl *Callee,
                   const LaneValue &Object, Arguments Given);
  void destroy(const clang::VarDecl *Local, const clang::Stmt *After);
  void enter(const clang::FunctionDecl *Function);
  unsigned activationsOf(const clang::FunctionDecl *Function) const;
  bool canEnter(const clang::FunctionDecl *Callee);
  LaneValue callOpaque(const clang::Expr *Node, const clang::FunctionDecl *Callee, Arguments Given);

  // Builtins.cpp
  LaneValue threadNumber() const;
  LaneValue builtin(llvm::StringRef Variable, unsigned Axis) const;
  LaneValue triple(const void *Key, llvm::StringRef Variable);
  std::optional<LaneValue> groupProperty(const clang::CallExpr *Call, const clang::Expr *Group);
  std::optional<LaneValue> intrinsic(const clang::CallExpr *Call, llvm::ArrayRef<LaneValue> Given);
  std::optional<LaneValue> collective(llvm::StringRef Name, llvm::ArrayRef<LaneValue> Given);

  const Unit &U;
  Traits &Code;
  const Trial &Setting;
  TrialLog &Log;
  RaceList Met;

  WarpState State{};
  /// Where the lanes gather that jump.
  WarpState *Broken = nullptr, *Continued = nullptr, *Returned = nullptr;
  std::map<const clang::Stmt *, WarpState> AtLabel;
  const Point *At = nullptr;
  LaneValue This;
  std::vector<Space> Spaces = {Space::Unknown};
  llvm::DenseMap<uint64_t, unsigned> Regions;
  /// The addresses of local variables, and those that references and lambdas' `this` are bound to.
  llvm::DenseMap<const clang::Decl *, LaneValue> Bound;
  std::vector<const clang::Expr *> Tested;
  const clang::Expr *PastRow = nullptr;
  uint64_t LastId = 0;
  size_t Steps = 0;
  unsigned LoopDepth = 0, RecursionDepth = 0;
  bool IsPeeking = false;
  /// Until the next barrier: after a wait for other threads, or a test that was not understood.
  bool IsBlind = false;
};

} // namespace cuda_migrate::lockstep
