#include "matchers/ast/NodeTree.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/Expr.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace cuda_migrate {

class NodeTree::Builder : public DynamicRecursiveASTVisitor {
public:
  explicit Builder(NodeTree &Built) : Tree(Built) {
    ShouldVisitTemplateInstantiations = ShouldVisitImplicitCode = true;
  }

private:
  struct Holder {
    Position At = 0;
    /// No type or attribute lies in between.
    bool IsDirect = false;
  };

  Holder add(const void *Node, Entry::Kind What, unsigned Class) {
    Tree.Nodes.push_back({Node, Current.At, uint16_t(Class * 3 + What), What, Current.IsDirect});
    return {Tree.size() - 1, true};
  }

  bool dataTraverseStmtPre(Stmt *Node) override {
    Outer.push_back(std::exchange(Current, add(Node, Entry::Statement, Node->getStmtClass())));
    return true;
  }

  bool dataTraverseStmtPost(Stmt *) override {
    Current = Outer.pop_back_val();
    return true;
  }

  bool TraverseDecl(Decl *Node) override {
    if (!Node)
      return true;
    llvm::SaveAndRestore Inside(Current, add(Node, Entry::Declaration, Node->getKind()));
    return DynamicRecursiveASTVisitor::TraverseDecl(Node);
  }

  bool TraverseTypeLoc(TypeLoc Node, bool TraverseQualifier) override {
    if (!Node)
      return true;
    add(&Tree.Types.emplace_back(Node), Entry::Type, Node.getTypeLocClass());
    llvm::SaveAndRestore Inside(Current.IsDirect, false);
    return DynamicRecursiveASTVisitor::TraverseTypeLoc(Node, TraverseQualifier);
  }

  /// Only the semantic form has the elements' conversions, so it gives their parents.
  bool TraverseInitListExpr(InitListExpr *List) override {
    InitListExpr *Semantic = List->isSemanticForm() ? List : List->getSemanticForm();
    for (InitListExpr *Form : {Semantic, Semantic == List ? List->getSyntacticForm() : List})
      if (Form)
        for (Stmt *Element : Form->children())
          TraverseStmt(Element);
    return !Semantic || TraverseStmt(Semantic->getArrayFiller());
  }

  bool TraverseAttr(Attr *Node) override {
    llvm::SaveAndRestore Inside(Current.IsDirect, false);
    return DynamicRecursiveASTVisitor::TraverseAttr(Node);
  }

  NodeTree &Tree;
  Holder Current;
  SmallVector<Holder> Outer;
};

NodeTree::NodeTree(ASTContext &Context) { Builder(*this).TraverseAST(Context); }

DynTypedNode NodeTree::operator[](Position At) const {
  const Entry &Found = Nodes[At];
  if (Found.What == Entry::Statement)
    return DynTypedNode::create(*static_cast<const Stmt *>(Found.Node));
  if (Found.What == Entry::Declaration)
    return DynTypedNode::create(*static_cast<const Decl *>(Found.Node));
  return DynTypedNode::create(*static_cast<const TypeLoc *>(Found.Node));
}

NodeTree::Position &NodeTree::slotOf(const void *Node) const {
  // The nodes of a page get neighbouring slots, which spares most misses of the cache.
  constexpr unsigned PageBits = 12, GrainBits = 4;
  constexpr uint64_t Golden = 0x9e3779b97f4a7c15;
  auto Address = reinterpret_cast<uintptr_t>(Node);
  size_t Slot = ((Address >> PageBits) * Golden >> 32) + (Address >> GrainBits);
  for (size_t Step = 1;; Slot += Step++)
    if (Position &At = Positions[Slot & (Positions.size() - 1)];
        At == size() || Nodes[At].Node == Node)
      return At;
}

DynTypedNode NodeTree::parentOfAny(const void *Node) const {
  if (Positions.empty()) {
    Positions.assign(llvm::NextPowerOf2(2 * (Nodes.size() - Types.size())), size());
    for (auto [At, Next] : llvm::enumerate(Nodes))
      if (Next.What != Entry::Type) {
        Position &First = slotOf(Next.Node);
        First = std::min<Position>(First, At);
      }
  }
  Position At = slotOf(Node);
  return At < size() && Nodes[At].IsDirectPart ? (*this)[Nodes[At].Around] : DynTypedNode();
}

std::optional<NodeTree::Position> NodeTree::around(Position At) const {
  return Nodes[At].Around == At ? std::nullopt : std::optional(Nodes[At].Around);
}

} // namespace cuda_migrate
