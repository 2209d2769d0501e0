#pragma once

#include "clang/AST/ASTTypeTraits.h"
#include "clang/AST/TypeLoc.h"

#include <deque>

namespace cuda_migrate {

/// The declarations, statements and written types of a unit's own files, parents first, with
/// implicit code and template instances. Clang's matchers and its parent map would each walk them.
class NodeTree {
public:
  using Position = unsigned;

  explicit NodeTree(clang::ASTContext &Context);

  Position size() const { return Nodes.size(); }
  clang::DynTypedNode operator[](Position At) const;
  /// Parents first.
  auto statements() const {
    return llvm::map_range(
        llvm::make_filter_range(Nodes,
                                [](const Entry &Next) { return Next.What == Entry::Statement; }),
        [](const Entry &Next) { return static_cast<const clang::Stmt *>(Next.Node); });
  }
  /// A small number that only nodes of one class share. It is known without a look at the node.
  unsigned classAt(Position At) const { return Nodes[At].Class; }

  /// The innermost statement or declaration around a node.
  std::optional<Position> around(Position At) const;
  /// Empty at the top, and for what a type or an attribute holds. A node that the instances of a
  /// template share has the parent that came first.
  clang::DynTypedNode parentOf(const clang::Stmt *Node) const { return parentOfAny(Node); }
  clang::DynTypedNode parentOf(const clang::Decl *Node) const { return parentOfAny(Node); }

private:
  class Builder;

  Position &slotOf(const void *Node) const;
  clang::DynTypedNode parentOfAny(const void *Node) const;

  struct Entry {
    enum Kind : uint8_t { Statement, Declaration, Type };

    /// For a type, one of `Types`.
    const void *Node;
    /// Its own position at the top.
    Position Around;
    uint16_t Class;
    Kind What;
    bool IsDirectPart;
  };

  std::vector<Entry> Nodes;
  std::deque<clang::TypeLoc> Types;
  /// A hash table by the node's address, with `size()` in a free slot. A `DenseMap` would take more
  /// memory than the nodes do.
  mutable std::vector<Position> Positions;
};

} // namespace cuda_migrate
