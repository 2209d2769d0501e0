#include "matchers/ast/Matching.h"

#include "matchers/ast/MacroText.h"
#include "matchers/model/Profile.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace cuda_migrate {
namespace {

/// Clang gives a matcher or a selector only the AST.
const Unit *Searched = nullptr;

/// Clang tries a matcher only on nodes of its class, so the narrowest is the cheapest.
UseMatcher oneOf(llvm::DenseSet<const Stmt *> Nodes) {
  bool IsEmpty = Nodes.empty();
  ASTNodeKind Class = IsEmpty ? ASTNodeKind::getFromNodeKind<RecoveryExpr>()
                              : ASTNodeKind::getFromNode(**Nodes.begin());
  for (const Stmt *Node : Nodes)
    Class = ASTNodeKind::getMostDerivedCommonAncestor(Class, ASTNodeKind::getFromNode(*Node));
  Matcher<Stmt> IsOne = satisfies<Stmt>(
      [Nodes = std::move(Nodes)](const Stmt &Node) { return Nodes.contains(&Node); });
  return {BindableMatcher<Stmt>(
              ast_matchers::internal::DynTypedMatcher::constructRestrictedWrapper(IsOne, Class)
                  .unconditionalConvertTo<Stmt>()),
          IsEmpty};
}

UseMatcher usesOfAny(ArrayRef<StringRef> Names, const Expr *NameUse::*Part,
                     llvm::function_ref<bool(const NameUse &)> IsWanted = nullptr) {
  llvm::DenseSet<const Stmt *> Nodes;
  for (StringRef Name : Names)
    for (const NameUse &Use : Searched->usesOf(Name))
      if (Use.*Part && (!IsWanted || IsWanted(Use)))
        Nodes.insert(Use.*Part);
  return oneOf(std::move(Nodes));
}

AST_MATCHER_P2(Stmt, argumentMatches, unsigned, Position, Matcher<Expr>, Inner) {
  const NameUse *Use = Searched->useAt(&Node);
  return Use && Position < Use->Arguments.size() &&
         Inner.matches(*Use->Arguments[Position], Finder, Builder);
}

Expected<CharSourceRange> rangeOf(const Span &Text) {
  if (!Text.valid())
    return llvm::createStringError("this code is not one contiguous piece of source text");
  return CharSourceRange::getCharRange(Searched->locationOf(Text),
                                       Searched->locationOf(Text.finish()));
}

using MatchContext = ast_matchers::internal::ASTMatchFinder;
using Bindings = ast_matchers::internal::BoundNodesTreeBuilder;

/// Clang hands out what its matchers need only to a matcher.
struct ContextLender : ast_matchers::internal::MatcherInterface<Decl> {
  explicit ContextLender(std::function<void(MatchContext &)> Given) : Borrower(std::move(Given)) {}
  bool matches(const Decl &, MatchContext *Context, Bindings *) const override {
    Borrower(*Context);
    return false;
  }
  std::function<void(MatchContext &)> Borrower;
};

class EachMatch : public Bindings::Visitor {
public:
  EachMatch(Unit &Parsed, NodeTree::Position Root, const Finder::Callback &Wanted)
      : U(Parsed), At(Root), Found(Wanted) {}

private:
  void visitMatch(const BoundNodes &Nodes) override { Found({U, {Nodes, &U.context()}, At}); }

  Unit &U;
  NodeTree::Position At;
  const Finder::Callback &Found;
};

} // namespace

UseMatcher nameUse(ArrayRef<StringRef> Names) { return usesOfAny(Names, &NameUse::Node); }

UseMatcher memberUse(ArrayRef<StringRef> Names) {
  return usesOfAny(Names, &NameUse::Node, [](const NameUse &Use) { return Use.Object != nullptr; });
}

UseMatcher callOf(ArrayRef<StringRef> Names) { return usesOfAny(Names, &NameUse::Call); }

UseMatcher toolkitCall(ArrayRef<StringRef> Names) {
  return usesOfAny(Names, &NameUse::Call, [](const NameUse &Use) {
    return !Use.Object && !(Use.Target && Searched->inProject(Use.Target->getLocation()));
  });
}

UseMatcher undeclaredCall() {
  auto IsUndeclared = [](const NameUse &Use) {
    const auto *Implicit = dyn_cast_if_present<FunctionDecl>(Use.Node->getReferencedDeclOfCallee());
    return isa<DeclRefExpr, UnresolvedLookupExpr>(Use.Node) && candidatesOf(Use).empty() &&
           !(Implicit && Implicit->getBuiltinID());
  };
  llvm::DenseSet<const Stmt *> Calls;
  Searched->code().Names.visitCallable(*Searched, [&](ArrayRef<NameUse> Uses) {
    for (const NameUse &Use : Uses)
      if (Use.Call && !Use.Target && IsUndeclared(Use))
        Calls.insert(Use.Call);
  });
  return oneOf(std::move(Calls));
}

Matcher<Stmt> hasWrittenArgument(unsigned Position, const Matcher<Expr> &Inner) {
  return argumentMatches(Position, Inner);
}

Matcher<Stmt> writtenArgumentCountIs(unsigned Count) {
  return satisfies<Stmt>([Count](const Stmt &Call) {
    const NameUse *Use = Searched->useAt(&Call);
    return Use && Use->Arguments.size() == Count;
  });
}

BindableMatcher<Stmt> recoveryExpr() {
  return ast_matchers::internal::VariadicDynCastAllOfMatcher<Stmt, RecoveryExpr>()();
}

Matcher<Decl> isInProject() {
  return satisfies<Decl>(
      [](const Decl &Declared) { return Searched->inProject(Declared.getLocation()); });
}

Matcher<Expr> isUnderstoodExpr() {
  return satisfies<Expr>([](const Expr &Value) { return isUnderstood(*Searched, &Value); });
}

Matcher<QualType> isUnderstoodType() {
  return satisfies<QualType>([](QualType Type) { return isUnderstood(*Searched, Type); });
}

transformer::RangeSelector written(std::string Id) {
  return [Id = std::move(Id)](const MatchFinder::MatchResult &Result) {
    return rangeOf(writtenSpan(*Searched, Result.Nodes.getNodeAs<Stmt>(Id)));
  };
}

transformer::RangeSelector operand(std::string Id) {
  return [Id = std::move(Id)](const MatchFinder::MatchResult &Result) {
    return rangeOf(
        MacroText(*Searched).written(Result.Nodes.getNodeAs<Stmt>(Id)->getSourceRange()));
  };
}

std::vector<ASTEdit> wrap(const transformer::RangeSelector &Text, StringRef Before,
                          StringRef After) {
  return {transformer::insertBefore(Text, cat(Before)), transformer::insertAfter(Text, cat(After))};
}

const NameUse &Match::use(StringRef Id) const { return *U.useAt(get<Stmt>(Id)); }

std::vector<DynTypedNode> Match::ancestors() const {
  std::vector<DynTypedNode> Found;
  for (std::optional Next = At; Next; Next = U.tree().around(*Next))
    Found.push_back(U.tree()[*Next]);
  return Found;
}

std::vector<const Decl *> Match::enclosingDecls() const {
  std::vector<const Decl *> Found;
  for (auto [Depth, Node] : llvm::enumerate(ancestors()))
    if (const auto *Declared = Node.get<Decl>())
      Found.push_back(Declared);
    else if (const auto *Lambda = Node.get<LambdaExpr>(); Lambda && Depth > 0)
      Found.push_back(Lambda->getCallOperator());
  return Found;
}

const FunctionDecl *Match::function() const {
  for (const Decl *Around : enclosingDecls())
    if (const auto *Function = dyn_cast<FunctionDecl>(Around))
      return Function;
  return nullptr;
}

void Match::propose(Proposal Found, ArrayRef<ASTEdit> Changes) const {
  if (const Stmt *Node = get<Stmt>(); Node && !Found.Where.valid())
    Found.Where = U.useAt(Node) ? U.nameSpan(use().Name) : writtenSpan(U, Node);
  if (!Found.Where.valid())
    return;
  for (const ASTEdit &Change : Changes) {
    std::optional<std::string> Text = llvm::expectedToOptional(Change.Replacement->eval(Result));
    if (Change.Kind == transformer::EditKind::AddInclude) {
      Found.Helpers.insert(inclusionFor(U.file(Found.Where.File), Found.Where.Begin, *Text));
      continue;
    }
    // An edit without a place makes `Unit::propose` say that a macro is in the way.
    Span Where;
    if (auto Range = llvm::expectedToOptional(Change.TargetRange(Result)); Range && Text)
      if (Range = Lexer::makeFileCharRange(*Range, U.sources(), U.context().getLangOpts());
          Range->isValid())
        Where = {U.spelling(Range->getBegin()).File, U.sources().getFileOffset(Range->getBegin()),
                 U.sources().getFileOffset(Range->getEnd())};
    Found.Edits.insert({Where, Text.value_or("")});
  }
  U.propose(std::move(Found));
}

void Finder::add(ast_matchers::internal::DynTypedMatcher Sought, Callback Found) {
  Sought.setAllowBind(true);
  Searches.push_back({*Sought.tryBind(transformer::RootID), U.rule(), std::move(Found)});
}

void Finder::searchTree(MatchContext &Context) {
  const NodeTree &Tree = U.tree();
  std::vector<std::optional<std::vector<const Search *>>> ByClass;
  for (NodeTree::Position At = 0; At < Tree.size(); ++At) {
    if (Tree.classAt(At) >= ByClass.size())
      ByClass.resize(Tree.classAt(At) + 1);
    std::optional<std::vector<const Search *>> &Fitting = ByClass[Tree.classAt(At)];
    if (Fitting && Fitting->empty())
      continue;
    DynTypedNode Node = Tree[At];
    if (!Fitting)
      llvm::copy_if(
          llvm::make_pointer_range(Searches), std::back_inserter(Fitting.emplace()),
          [&](const Search *Next) { return Next->Sought.canMatchNodesOfKind(Node.getNodeKind()); });
    for (const Search *Next : *Fitting)
      if (Bindings Bound; Next->Sought.matchesNoKindCheck(Node, &Context, &Bound)) {
        U.startRule(Next->Rule);
        EachMatch Reporter(U, At, Next->Found);
        Bound.visitMatches(&Reporter);
      }
  }
}

void Finder::rewrite(const Matcher<Stmt> &Sought, const Proposal &Found,
                     const std::vector<ASTEdit> &Changes) {
  on(Sought, [=, &Matched = Rewritten[U.rule()]](const Match &M) {
    Matched.insert(M.U.useAt(M.get<Stmt>()));
    M.propose(Found, Changes);
  });
}

void Finder::dismissUnmatched(const Rule &Rewriting) {
  // A template's pattern says nothing; its instances do.
  for (StringRef Name : Rewriting.Mentions)
    for (const NameUse &Use : U.usesOf(Name))
      if (!Rewritten[Rewriting.Name].contains(&Use) && !(Use.In && Use.In->isDependentContext()))
        U.dismiss(Use.Name);
}

/// What the project declares, and a member of anything, is not the toolkit's name.
void Finder::dismissDeclared(ArrayRef<StringRef> Watched) {
  on(namedDecl(hasAnyName(Watched)),
     [](const Match &M) { M.U.explain(M.get<Decl>()->getLocation()); });
  on(memberUse(Watched), [](const Match &M) { M.U.explain(M.use().Name); });
}

void Finder::run(ArrayRef<const Rule *> Rules) {
  llvm::SaveAndRestore<const Unit *> Current(Searched, &U);
  TimedStep Matching("match");
  for (const Rule *Next : Rules) {
    TimedStep Timing("match", Next->Name);
    U.startRule(Next->Name);
    if (U.mentionsAny(Next->Watched))
      dismissDeclared(Next->Watched);
    if (Next->Match && (Next->Mentions.empty() || U.mentionsAny(Next->Mentions)))
      Next->Match(*this);
  }
  if (!Searches.empty()) {
    auto SearchAll = [this](MatchContext &Context) { searchTree(Context); };
    match(decl(Matcher<Decl>(new ContextLender(SearchAll))), *U.context().getTranslationUnitDecl(),
          U.context());
  }
  for (const auto &[Rule, Finish] : Endings) {
    TimedStep Timing("match", Rule);
    U.startRule(Rule);
    Finish();
  }
  for (const Rule *Next : Rules) {
    TimedStep Timing("collect", Next->Name);
    U.startRule(Next->Name);
    if (Rewritten.contains(Next->Name))
      dismissUnmatched(*Next);
    if (Next->Collect && isFirstTo(Next->Collect))
      Next->Collect(U);
  }
}

} // namespace cuda_migrate
