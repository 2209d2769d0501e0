#include "matchers/rules/warp/Exchanges.h"

#include "llvm/ADT/SetVector.h"

using namespace clang;

namespace cuda_migrate {
namespace {

constexpr int64_t WarpSize = 32;

bool isSame(const Unit &U, const Expr *Left, const Expr *Right) {
  if (!Left || !Right)
    return Left == Right;
  llvm::FoldingSetNodeID One, Other;
  bare(Left)->Profile(One, U.context(), /*Canonical=*/true);
  bare(Right)->Profile(Other, U.context(), /*Canonical=*/true);
  return One == Other;
}

/// With `s[4 * t]`, the next elements are the lane's own.
bool isStrided(const Expr *Index) {
  if (const VarDecl *Named = variableOf(Index); Named && Named->getInit())
    Index = Named->getInit();
  const auto *Product = dyn_cast<BinaryOperator>(bare(Index));
  return Product && (Product->getOpcode() == BO_Mul || Product->getOpcode() == BO_Shl);
}

/// From the function's body down to the node.
std::vector<const Stmt *> pathTo(const Unit &U, const Stmt *Node) {
  std::vector<const Stmt *> Path;
  for (; Node; Node = parentOf(U, Node))
    Path.insert(Path.begin(), Node);
  return Path;
}

const Stmt *bodyOf(const Stmt *Loop) {
  if (const auto *For = dyn_cast<ForStmt>(Loop))
    return For->getBody();
  if (const auto *While = dyn_cast<WhileStmt>(Loop))
    return While->getBody();
  return isa<DoStmt>(Loop) ? cast<DoStmt>(Loop)->getBody() : nullptr;
}

/// In `for (i = t; i < k; i += n) s[i] += s[k + i];` no turn writes what any turn reads.
bool readsPastBound(const Unit &U, const Stmt *Loop, const Expr *Written, const Expr *Read) {
  const auto *For = dyn_cast<ForStmt>(Loop);
  const auto *Test = dyn_cast_if_present<BinaryOperator>(For ? bare(For->getCond()) : nullptr);
  const auto *Sum = dyn_cast_if_present<BinaryOperator>(bare(Read));
  if (!Test || Test->getOpcode() != BO_LT || !Sum || Sum->getOpcode() != BO_Add ||
      !isSame(U, Test->getLHS(), Written))
    return false;
  auto IsFixedIn = [&](const Stmt *Code, const Expr *Value) {
    const VarDecl *Variable = variableOf(Value);
    return Variable &&
           llvm::none_of(usesIn(Code, Variable), [&](const Expr *Use) { return mayWrite(U, Use); });
  };
  const Expr *Bound = Test->getRHS();
  return (isSame(U, Sum->getLHS(), Bound) || isSame(U, Sum->getRHS(), Bound)) &&
         IsFixedIn(For, Bound) && IsFixedIn(For->getBody(), Written);
}

} // namespace

struct ExchangeFinder::Access {
  const Expr *Node;
  const VarDecl *Array;
  /// Null for a scalar.
  const Expr *Index;
  bool Writes;
  std::vector<const Stmt *> Path;
  /// The innermost statement.
  const Stmt *Statement;
  std::vector<Fork> Around;
  /// How many barriers come before it.
  unsigned Stage = 0;
};

ExchangeFinder::ExchangeFinder(const Unit &Parsed, Divergence &Analysis)
    : U(Parsed), Lanes(Analysis) {
  for (const FunctionDecl *Function : Lanes.functions())
    if (!U.index().AbsentHeaders.empty() &&
        !isUnderstood(U, U.expansion(Function->getSourceRange())))
      Unknown.insert(Function);
  Fenced.insert_range(Unknown);
  for (size_t Known = -1;
       std::exchange(Known, Fenced.size() + Shared.size()) != Fenced.size() + Shared.size();)
    for (const FunctionDecl *Function : Lanes.functions())
      for (const Stmt *Node : descendants(Function->getBody())) {
        if (isBarrier(Node))
          Fenced.insert(Function);
        if (const auto *Declaration = dyn_cast<DeclStmt>(Node))
          for (const Decl *Declared : Declaration->decls())
            if (isa<VarDecl>(Declared) && pointsToShared(cast<VarDecl>(Declared)->getInit()))
              Shared.insert(Declared);
        if (const auto *Call = dyn_cast<CallExpr>(Node);
            Call && calledBy(Call) && !isa<CXXOperatorCallExpr>(Call))
          for (auto [Parameter, Given] : llvm::zip(calledBy(Call)->parameters(), Call->arguments()))
            if (pointsToShared(Given))
              Shared.insert(Parameter);
        if (const auto *Result = dyn_cast<ReturnStmt>(Node);
            Result && pointsToShared(Result->getRetValue()))
          Shared.insert(Function);
      }
}

bool ExchangeFinder::isBarrier(const Stmt *Node) const {
  if (const auto *Assembly = dyn_cast<GCCAsmStmt>(Node))
    return StringRef(Assembly->getAsmString()).contains("bar");
  StringRef Name = calleeName(Node);
  const FunctionDecl *Callee = calledBy(Node);
  return Name.starts_with("__sync") || Name == "sync" || Name == "syncthreads" ||
         Fenced.contains(Callee) ||
         (!Name.empty() && (!Callee ? isa<RecoveryExpr>(Node) || Name.contains_insensitive("sync")
                                    : !Callee->hasBody() && U.inProject(Callee->getLocation()) &&
                                          !Callee->isImplicit()));
}

bool ExchangeFinder::pointsToShared(const Expr *Pointer) const {
  return Pointer && !Pointer->getType().isNull() && Pointer->getType()->isPointerType() &&
         llvm::any_of(descendants(Pointer), [&](const Stmt *Node) {
           const VarDecl *Named = isa<DeclRefExpr>(Node) ? variableOf(cast<Expr>(Node)) : nullptr;
           return Shared.contains(calledBy(Node)) ||
                  (Named && (Shared.contains(Named) || (Named->hasAttr<CUDASharedAttr>() &&
                                                        Named->getType()->isArrayType())));
         });
}

std::optional<ExchangeFinder::Access> ExchangeFinder::accessAt(const Stmt *Node,
                                                               ArrayRef<Fork> Around) const {
  const auto *Element = dyn_cast<ArraySubscriptExpr>(Node);
  const Expr *Base = Element ? Element->getBase() : dyn_cast<DeclRefExpr>(Node);
  while (Element && isa<ArraySubscriptExpr>(bare(Base)))
    Base = cast<ArraySubscriptExpr>(bare(Base))->getBase();
  while (Element && isa<MemberExpr>(bare(Base)) && bare(Base)->getType()->isArrayType())
    Base = cast<MemberExpr>(bare(Base))->getBase();
  const VarDecl *Array = variableOf(Base);
  if (!Array || cast<Expr>(Node)->getType()->isArrayType() ||
      (!Element && Array->getType()->isPointerType()))
    return std::nullopt;
  bool IsVolatileParameter = Element && isa<ParmVarDecl>(Array) &&
                             Element->getType().isVolatileQualified() &&
                             !Lanes.isCalled(cast<FunctionDecl>(Array->getDeclContext())) &&
                             !cast<Decl>(Array->getDeclContext())->hasAttr<CUDAGlobalAttr>();
  if (!Array->hasAttr<CUDASharedAttr>() && !Shared.contains(Array) && !IsVolatileParameter)
    return std::nullopt;
  if (const auto *Address = dyn_cast_if_present<UnaryOperator>(userOf(U, Node));
      Address && Address->getOpcode() == UO_AddrOf)
    return std::nullopt;
  Access Found{cast<Expr>(Node),
               Array,
               Element ? Element->getIdx() : nullptr,
               mayWrite(U, cast<Expr>(Node)),
               pathTo(U, Node),
               nullptr,
               Around};
  auto Outermost = llvm::find_if(Found.Path, llvm::IsaPred<Expr, DeclStmt, ReturnStmt>);
  Found.Statement = *Outermost;
  return Found;
}

/// Whether the read may be of what another lane of the warp writes.
bool ExchangeFinder::isNeighbour(const Access &Write, const Access &Read) const {
  if (Write.Array != Read.Array || !Write.Writes || Read.Writes)
    return false;
  const Expr *Base = Write.Index ? cast<ArraySubscriptExpr>(Write.Node)->getBase() : nullptr;
  if (Base && !isSame(U, Base, cast<ArraySubscriptExpr>(Read.Node)->getBase()))
    return false;
  bool BaseVaries = Base && variableOf(Base) && Lanes.varies(Base) &&
                    !isa<ParmVarDecl>(Write.Array) && !Write.Array->hasAttr<CUDASharedAttr>();
  // One lane writes for all.
  if (!Lanes.varies(Write.Index) && isSame(U, Write.Index, Read.Index))
    return Read.Node->getType().isVolatileQualified() && !BaseVaries &&
           Read.Around.size() < Write.Around.size() &&
           (Read.Around.empty() ||
            Read.Around.back().Owner == Write.Around[Read.Around.size() - 1].Owner);
  if (!Write.Index || isStrided(Write.Index) || llvm::any_of(Read.Around, [&](const Fork &Parting) {
        const auto *Test = dyn_cast_if_present<BinaryOperator>(bare(Parting.Condition));
        return Test && Parting.Taken && Test->getOpcode() == BO_EQ &&
               isSame(U, Test->getLHS(), Write.Index) &&
               llvm::is_contained(Write.Path, Parting.Owner);
      }))
    return false;
  const Expr *Distance = BaseVaries && constantOf(U, Write.Index) == 0 ? Read.Index : nullptr;
  if (const auto *Step = dyn_cast<BinaryOperator>(bare(Read.Index));
      Step && (Step->isAdditiveOp() || Step->getOpcode() == BO_Xor) && Lanes.varies(Write.Index))
    Distance = isSame(U, Step->getLHS(), Write.Index)   ? Step->getRHS()
               : isSame(U, Step->getRHS(), Write.Index) ? Step->getLHS()
                                                        : nullptr;
  if (!Distance)
    return false;
  if (std::optional<int64_t> Number = constantOf(U, Distance))
    return *Number != 0 && std::abs(*Number) <= WarpSize;
  // The distance of a reduction or a scan changes with each turn of a loop.
  return llvm::any_of(Read.Path, [&](const Stmt *Loop) {
    return bodyOf(Loop) && llvm::any_of(descendants(Distance), [&](const Stmt *Part) {
             const VarDecl *Counter =
                 isa<DeclRefExpr>(Part) ? variableOf(cast<Expr>(Part)) : nullptr;
             return Counter && llvm::any_of(usesIn(Loop, Counter),
                                            [&](const Expr *Use) { return mayWrite(U, Use); });
           });
  });
}

/// Under `if (t < k)`, no lane writes the element `t + k`.
bool ExchangeFinder::canOverlap(const Access &Read) const {
  const auto *Step = dyn_cast_if_present<BinaryOperator>(bare(Read.Index));
  if (!Step || Step->getOpcode() != BO_Add)
    return true;
  return constantOf(U, Step->getRHS()) != WarpSize &&
         llvm::none_of(Read.Around, [&](const Fork &Parting) {
           const auto *Test = dyn_cast_if_present<BinaryOperator>(bare(Parting.Condition));
           return Test && Parting.Taken && Test->getOpcode() == BO_LT &&
                  isSame(U, Test->getLHS(), Step->getLHS()) &&
                  isSame(U, Test->getRHS(), Step->getRHS());
         });
}

Exchanges ExchangeFinder::findIn(const FunctionDecl *Function) {
  Exchanges Found;
  if (Unknown.contains(Function))
    return Found;
  std::vector<Access> Accesses;
  llvm::DenseSet<const Stmt *> HoldsBarrier;
  unsigned Stage = 0;
  Lanes.walk(Function, [&](const Stmt *Node, ArrayRef<Fork> Around) {
    if (!isa<Expr>(Node) || !isa_and_present<Expr>(parentOf(U, Node)))
      Found.Around[Node] = Around;
    if (isBarrier(Node)) {
      ++Stage;
      HoldsBarrier.insert_range(pathTo(U, Node));
    } else if (std::optional<Access> Next = accessAt(Node, Around)) {
      Accesses.push_back(std::move(*Next));
      Accesses.back().Stage = Stage;
    }
  });

  llvm::SetVector<const Stmt *> Unfenced;
  llvm::SetVector<std::pair<const Stmt *, unsigned>> Racing;
  std::set<unsigned> Exchanging;
  for (const Access &Write : Accesses)
    for (const Access &Read : Accesses) {
      if (Write.Stage != Read.Stage || !isNeighbour(Write, Read))
        continue;
      // A lane that writes both elements reads its own.
      if (!isSame(U, Write.Index, Read.Index) && llvm::any_of(Accesses, [&](const Access &Other) {
            return Other.Writes && isSame(U, Other.Node, Read.Node);
          }))
        continue;
      auto [OfWrite, OfRead] = std::ranges::mismatch(Write.Path, Read.Path);
      bool Hands = false;
      if (Write.Statement != Read.Statement && OfWrite != Write.Path.begin() &&
          isa<CompoundStmt>(OfWrite[-1])) {
        Hands = &Write < &Read;
        Unfenced.insert(Hands ? *OfWrite : *OfRead);
      } else if (Write.Statement == Read.Statement && canOverlap(Read)) {
        Racing.insert({Write.Statement, Write.Stage});
      }
      auto Loop = std::find_if(std::make_reverse_iterator(OfWrite), Write.Path.rend(), bodyOf);
      // A loop further out may shrink the bound, and then needs a barrier of its own.
      if (Loop != Write.Path.rend() && readsPastBound(U, *Loop, Write.Index, Read.Index)) {
        auto Outer = std::find_if(Loop + 1, Write.Path.rend(), bodyOf);
        if (!Hands && (Outer == Write.Path.rend() || HoldsBarrier.contains(*Outer)))
          continue;
      }
      if (Loop != Write.Path.rend() && !HoldsBarrier.contains(*Loop) && Loop[-1] == bodyOf(*Loop)) {
        Hands = true;
        const Access &Later = &Write < &Read ? Read : Write;
        Unfenced.insert(Later.Path[Loop.base() - Write.Path.begin() + isa<CompoundStmt>(Loop[-1])]);
      }
      if (Hands)
        Exchanging.insert(Write.Stage);
      if (Hands && (!Found.FirstRead ||
                    comesBefore(U, Read.Node->getBeginLoc(), Found.FirstRead->getBeginLoc())))
        Found.FirstRead = Read.Node;
    }
  Found.Unfenced.assign(Unfenced.begin(), Unfenced.end());
  for (auto [Statement, Its] : Racing)
    if (Exchanging.contains(Its))
      Found.Racing.push_back(Statement);
  return Found;
}

} // namespace cuda_migrate
