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

DynTypedNode NodeTree::parentOfAny(const void *Node) const {
  if (Positions.empty()) {
    Positions.reserve(Nodes.size() - Types.size());
    for (auto [At, Next] : llvm::enumerate(Nodes))
      if (Next.What != Entry::Type)
        Positions.try_emplace(Next.Node, At);
  }
  auto Found = Positions.find(Node);
  return Found != Positions.end() && Nodes[Found->second].IsDirectPart
             ? (*this)[Nodes[Found->second].Around]
             : DynTypedNode();
}

std::optional<NodeTree::Position> NodeTree::around(Position At) const {
  return Nodes[At].Around == At ? std::nullopt : std::optional(Nodes[At].Around);
}

} // namespace cuda_migrate
