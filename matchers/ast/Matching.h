#pragma once

#include "matchers/ast/Syntax.h"
#include "matchers/model/Rule.h"

#include "clang/ASTMatchers/ASTMatchFinder.h"
#include "clang/Tooling/Transformer/RewriteRule.h"
#include "clang/Tooling/Transformer/Stencil.h"

/// How rules find code: with Clang's matchers, and with these, which also hold where a call or a
/// member no longer compiles.
namespace cuda_migrate {

using namespace clang::ast_matchers;
using clang::ast_matchers::internal::BindableMatcher;
using clang::ast_matchers::internal::Matcher;
using clang::transformer::ASTEdit;
using clang::transformer::cat;
using clang::transformer::changeTo;

/// It knows its nodes from the start, so a search for none costs nothing.
struct UseMatcher : BindableMatcher<clang::Stmt> {
  bool MatchesNothing = false;
};

/// An expression that is one of these names, be it declared or not. See `Match::use`.
UseMatcher nameUse(llvm::ArrayRef<llvm::StringRef> Names);
/// The same, as a member of something.
UseMatcher memberUse(llvm::ArrayRef<llvm::StringRef> Names);
/// A call of one of these names.
UseMatcher callOf(llvm::ArrayRef<llvm::StringRef> Names);
/// The same, unless it resolves to a declaration of the project's.
UseMatcher toolkitCall(llvm::ArrayRef<llvm::StringRef> Names);
/// A call of a function that nothing declares.
UseMatcher undeclaredCall();
/// For those calls. Default arguments do not count.
Matcher<clang::Stmt> hasWrittenArgument(unsigned Position, const Matcher<clang::Expr> &Inner);
Matcher<clang::Stmt> writtenArgumentCountIs(unsigned Count);
BindableMatcher<clang::Stmt> recoveryExpr();

/// A matcher of any test.
template <class Node> Matcher<Node> satisfies(std::function<bool(const Node &)> Test) {
  struct Tester : internal::SingleNodeMatcherInterface<Node> {
    explicit Tester(std::function<bool(const Node &)> Given) : Holds(std::move(Given)) {}
    bool matchesNode(const Node &Tested) const override { return Holds(Tested); }
    std::function<bool(const Node &)> Holds;
  };
  return Matcher<Node>(new Tester(std::move(Test)));
}
Matcher<clang::Decl> isInProject();
/// See Recovery.h.
Matcher<clang::Expr> isUnderstoodExpr();
Matcher<clang::QualType> isUnderstoodType();

/// Selects the text of a bound expression. A macro's argument is edited where it is given.
clang::transformer::RangeSelector written(std::string Id);
/// Selects the text that stands between an expression's neighbours, be that a macro's parameter.
clang::transformer::RangeSelector operand(std::string Id);
std::vector<ASTEdit> wrap(const clang::transformer::RangeSelector &Text, llvm::StringRef Before,
                          llvm::StringRef After);

/// One match, while its callback runs.
struct Match {
  Unit &U;
  const MatchFinder::MatchResult &Result;
  NodeTree::Position At;

  /// The whole match has no id.
  template <class Node> const Node *get(llvm::StringRef Id = clang::transformer::RootID) const {
    return Result.Nodes.getNodeAs<Node>(Id);
  }
  /// The name that a bound name or call uses.
  const NameUse &use(llvm::StringRef Id = clang::transformer::RootID) const;
  /// The match, and the statements and declarations around it, innermost first.
  std::vector<clang::DynTypedNode> ancestors() const;
  /// The declarations around the match, innermost first. A lambda gives its call operator.
  std::vector<const clang::Decl *> enclosingDecls() const;
  const clang::FunctionDecl *function() const;
  /// Adds the edits, and proposes the result at the match's name unless it has a place.
  void propose(Proposal Found, llvm::ArrayRef<ASTEdit> Changes = {}) const;
};

/// The matchers of one unit. They are tried on its `NodeTree`, each on the classes that it is for.
class Finder {
public:
  using Callback = std::function<void(const Match &)>;

  explicit Finder(Unit &Searched) : U(Searched) {}

  /// Runs the matchers of all the rules in one walk, and then each rule's `Collect`.
  void run(llvm::ArrayRef<const Rule *> Rules);

  Unit &unit() const { return U; }
  /// Lets rules share a function, which then runs once.
  template <class Function> bool isFirstTo(Function *Shared) {
    return Done.insert(reinterpret_cast<void *>(Shared)).second;
  }
  template <class Node> void on(const Matcher<Node> &Sought, Callback Found) {
    static_assert(std::is_base_of_v<clang::Stmt, Node> || std::is_base_of_v<clang::Decl, Node> ||
                  std::is_base_of_v<clang::TypeLoc, Node>);
    add(Sought, std::move(Found));
  }
  void on(const UseMatcher &Sought, Callback Found) {
    if (!Sought.MatchesNothing)
      add(Sought, std::move(Found));
  }
  /// For a rule that only says which uses of its `Mentions` to match, and what to write. Text
  /// that also serves a use which does not match, as in a macro or a template, is not edited.
  void rewrite(const Matcher<clang::Stmt> &Sought, const Proposal &Found,
               const std::vector<ASTEdit> &Changes = {});

  /// Something that a rule's callbacks share. Any `finish` of its own runs after the last match.
  template <class State> State &state() {
    auto Made = std::make_shared<State>(U);
    Endings.emplace_back(U.rule(), [Made] {
      if constexpr (requires { Made->finish(); })
        Made->finish();
    });
    return *Made;
  }

private:
  struct Search {
    internal::DynTypedMatcher Sought;
    llvm::StringRef Rule;
    Callback Found;
  };

  void searchTree(internal::ASTMatchFinder &Context);
  void add(internal::DynTypedMatcher Sought, Callback Found);
  void dismissUnmatched(const Rule &Rewriting);
  void dismissDeclared(llvm::ArrayRef<llvm::StringRef> Watched);

  Unit &U;
  std::vector<Search> Searches;
  llvm::SmallPtrSet<void *, 8> Done;
  /// By rule: the uses that `rewrite` matched.
  std::map<llvm::StringRef, std::set<const NameUse *>> Rewritten;
  std::vector<std::pair<llvm::StringRef, std::function<void()>>> Endings;
};

} // namespace cuda_migrate
