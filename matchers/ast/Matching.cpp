#include "matchers/ast/Matching.h"

#include "matchers/ast/MacroText.h"
#include "matchers/model/Profile.h"

#include "clang/AST/ParentMapContext.h"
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

class RuleCallback : public MatchFinder::MatchCallback {
public:
  RuleCallback(Unit &Parsed, Finder::Callback Wanted)
      : U(Parsed), Rule(Parsed.rule()), Found(std::move(Wanted)) {}

  void run(const MatchFinder::MatchResult &Result) override {
    U.startRule(Rule);
    Found({U, Result});
  }

private:
  Unit &U;
  StringRef Rule;
  Finder::Callback Found;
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
  return usesOfAny(llvm::to_vector(Searched->code().ByName.keys()), &NameUse::Call,
                   [](const NameUse &Use) {
                     const auto *Implicit =
                         dyn_cast_if_present<FunctionDecl>(Use.Node->getReferencedDeclOfCallee());
                     return isa<DeclRefExpr, UnresolvedLookupExpr>(Use.Node) &&
                            candidatesOf(Use).empty() && !(Implicit && Implicit->getBuiltinID());
                   });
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

std::vector<const Decl *> Match::enclosingDecls() const {
  std::vector<const Decl *> Found;
  for (DynTypedNode Node = Result.Nodes.getMap().find(transformer::RootID)->second;;) {
    if (const auto *Declared = Node.get<Decl>())
      Found.push_back(Declared);
    DynTypedNodeList Parents = U.context().getParents(Node);
    if (Parents.empty())
      return Found;
    Node = Parents[0];
    if (const auto *Lambda = Node.get<LambdaExpr>())
      Found.push_back(Lambda->getCallOperator());
  }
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
  Callbacks.push_back(std::make_unique<RuleCallback>(U, std::move(Found)));
  Matchers.addDynamicMatcher(*Sought.tryBind(transformer::RootID), Callbacks.back().get());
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
  Matchers.matchAST(U.context());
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
