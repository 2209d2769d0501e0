#pragma once

#include "matchers/model/Span.h"

#include "clang/AST/ExprCXX.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"

#include <set>

namespace cuda_migrate {

class Unit;

/// A name in an expression, also one that the toolkit no longer declares.
struct NameUse {
  const clang::Expr *Node = nullptr;
  /// As it is written, before the toolkit's macros make `cuMemAlloc_v2` of it.
  llvm::StringRef Identifier;
  clang::SourceLocation Name;
  /// Null if it was not found, or if a template's instance is to decide.
  const clang::NamedDecl *Target = nullptr;
  const clang::FunctionDecl *In = nullptr;
  /// For a member: what it is a member of, or a pointer to that.
  const clang::Expr *Object = nullptr;
  /// Where it is called: the call, and the arguments that are written.
  const clang::Expr *Call = nullptr;
  std::vector<const clang::Expr *> Arguments;
};

/// An identifier of the project's code as it reached the parser, which may have dropped it.
struct Identifier {
  /// What stands before it: `.` or `->`, a `::` alone, the previous identifier and `::`, or a `::`
  /// after template arguments.
  enum Lead { None, Object, Global, Scope, OtherScope };

  clang::SourceLocation Where;
  llvm::StringRef Name;
  Lead Follows = None;
};

/// The declarations that a parse did not understand.
struct UnknownNames {
  llvm::StringSet<> Types, Values;
  /// Where the values are declared, and where the AST refers to them.
  std::set<Span> Mentions;
};

/// The uses of names, by the name and by the node. Most are of variables that no rule asks about,
/// so a name's are worked out when they are first wanted.
class NameUses {
public:
  void add(const Unit &U, const clang::Expr *Node, const clang::FunctionDecl *In,
           const clang::Expr *Call);

  auto names() const { return ByName.keys(); }
  /// Gives the uses of each name in turn, without those of variables and fields that are not
  /// called. They last only for the visit.
  void visitCallable(const Unit &U, llvm::function_ref<void(llvm::ArrayRef<NameUse>)> Visit) const;
  llvm::ArrayRef<NameUse> of(const Unit &U, llvm::StringRef Name) const;
  const NameUse *at(const Unit &U, const clang::Stmt *Node) const;

private:
  struct Mention {
    const clang::Expr *Node;
    const clang::FunctionDecl *In;
    const clang::Expr *Call;

    NameUse describe(const Unit &U) const;
  };
  struct Uses {
    std::vector<Mention> Pending;
    std::vector<NameUse> Described;
  };

  mutable llvm::StringMap<Uses> ByName;
  llvm::MapVector<llvm::StringRef, std::vector<Mention>> Callable;
  /// By the name's node and by the call's.
  mutable llvm::DenseMap<const clang::Stmt *, const NameUse *> ByNode;
};

/// The expressions and functions of a unit's own files, with those of template instances.
struct UnitCode {
  NameUses Names;
  std::vector<const clang::NamedDecl *> Declarations;
  std::vector<const clang::FunctionDecl *> Definitions;
  std::vector<std::pair<const clang::FunctionDecl *, const clang::CUDAKernelCallExpr *>> Launches;
  /// The instances of generic lambdas, which Clang's visitors pass over.
  std::vector<clang::FunctionDecl *> LambdaInstances;
  mutable llvm::DenseMap<const clang::Stmt *, std::vector<const clang::Stmt *>> NodesOfBody;
  mutable std::optional<bool> CastsConstAway;
  /// What Recovery.h has worked out so far.
  mutable llvm::DenseMap<const clang::Decl *, bool> Understood;
  mutable std::optional<UnknownNames> Unknown;
  /// Each instance of a template asks the same about the same text.
  mutable std::map<Span, bool> UnderstoodText;
  mutable std::map<Span, llvm::StringSet<>> LostWords;
  mutable llvm::StringMap<bool> LostDeviceCalls;
};

/// The declarations that a name may mean. None if it is not declared.
std::vector<const clang::NamedDecl *> candidatesOf(const NameUse &Use);

UnitCode listCode(const Unit &U);

} // namespace cuda_migrate
