#pragma once

#include "matchers/rules/warp/Divergence.h"
#include "matchers/rules/warp/lockstep/LaneValue.h"

namespace cuda_migrate::lockstep {

struct Layout {
  NumberType Number;
  int64_t Size = 0;
};

/// What a statement holds, with all that it calls.
class Traits {
public:
  enum Trait : unsigned {
    None = 0,
    /// Shared or volatile memory, or an array that is written at one index and read at another.
    Exchanges = 1,
    Barrier = 2,
    /// Any access through a pointer or to shared memory.
    Memory = 4,
    AtomicOperation = 8,
    CompareAndSwap = 16,
    ThreadIndex = 32,
    OtherAxes = 64,
    /// An assignment that multiplies, divides or shifts, as the step of a reduction does.
    Scaling = 128,
    /// `atomicCAS` or `atomicExch` with a constant.
    Lock = 256,
  };

  explicit Traits(const Unit &Parsed) : U(Parsed) {}

  bool has(const clang::Stmt *Node, unsigned Any) { return Node && (of(Node) & Any); }
  bool has(const clang::FunctionDecl *Function, unsigned Any) { return of(Function) & Any; }
  /// Whether a loop only polls a flag or a lock.
  bool waitsForOtherThreads(const clang::Stmt *Loop, const clang::Expr *Condition);
  /// For `SharedMemory<T>()` in a template, which has no instance to follow.
  bool givesDynamicSharedMemory(const clang::Expr *Value);
  /// Whether the body is the project's, and names nothing of a header that was not found.
  bool canFollow(const clang::FunctionDecl *Function);
  /// The value of a constant that is named, or of `sizeof`.
  std::optional<int64_t> constantAt(const clang::Expr *Node);
  Layout layoutOf(clang::QualType Type) {
    if (const auto *Builtin =
            llvm::dyn_cast_if_present<clang::BuiltinType>(Type.getTypePtrOrNull())) {
      Layout &Known = BuiltinLayouts[Builtin->getKind()];
      return Known.Size ? Known : Known = findLayout(Type);
    }
    auto [Entry, IsNew] = Layouts.try_emplace(Type.getTypePtrOrNull());
    return IsNew ? Entry->second = findLayout(Type) : Entry->second;
  }

private:
  /// In Memory.cpp.
  Layout findLayout(clang::QualType Type) const;
  unsigned of(const clang::Stmt *Node);
  unsigned of(const clang::FunctionDecl *Function);
  unsigned ofOne(const clang::Stmt *Node);

  const Unit &U;
  llvm::DenseMap<const void *, unsigned> Known;
  llvm::DenseMap<const clang::FunctionDecl *, bool> Followed;
  llvm::DenseMap<const clang::Stmt *, bool> Waiting;
  llvm::DenseMap<const void *, std::optional<int64_t>> Constants;
  llvm::DenseMap<const clang::Type *, Layout> Layouts;
  std::array<Layout, clang::BuiltinType::LastKind + 1> BuiltinLayouts{};
};

/// What a call runs. In a template that is the only candidate, if there is just one.
const clang::FunctionDecl *targetOf(const clang::Stmt *Call);
/// A barrier of the toolkit, of its libraries or in inline PTX.
bool isLibraryBarrier(const Unit &U, const clang::Stmt *Node);
/// `__shfl_sync`, `__ballot_sync` and their kin, which order no memory.
bool isWarpCollective(llvm::StringRef Name);
bool isAtomicFunction(llvm::StringRef Name);

} // namespace cuda_migrate::lockstep
