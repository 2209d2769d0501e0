#include "matchers/ast/Hiding.h"

#include "clang/AST/DeclTemplate.h"
#include "clang/AST/StmtCXX.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace cuda_migrate {
namespace {

/// What the first identifier of the qualified name stands for: `audio` in `audio::taps`.
const NamedDecl *firstComponent(const NamedDecl *Target) {
  for (const DeclContext *Outer = Target->getDeclContext(); Outer; Outer = Outer->getParent())
    if (const auto *Space = dyn_cast<NamespaceDecl>(Outer); Space && Space->getIdentifier())
      Target = Space;
  return Target;
}

bool sameEntity(const NamedDecl *Found, const NamedDecl *Wanted) {
  Found = Found->getUnderlyingDecl();
  // Overloads of a kernel are told apart by a cast, not by scope.
  if (Found->getAsFunction() && Wanted->getAsFunction())
    return Found->getDeclContext()->getRedeclContext()->Equals(
        Wanted->getDeclContext()->getRedeclContext());
  return Found->getCanonicalDecl() == Wanted->getCanonicalDecl();
}

bool isTemplateParameter(const NamedDecl *Name, const Decl *Scope) {
  SmallVector<const TemplateParameterList *> Lists = {Scope->getDescribedTemplateParams()};
  if (const auto *Member = dyn_cast<DeclaratorDecl>(Scope))
    for (unsigned Index : llvm::seq(Member->getNumTemplateParameterLists()))
      Lists.push_back(Member->getTemplateParameterList(Index));
  return llvm::any_of(Lists, [&](const TemplateParameterList *List) {
    return List && llvm::any_of(*List, [&](const NamedDecl *Parameter) {
             return Parameter->getDeclName() == Name->getDeclName();
           });
  });
}

/// Lists what a function declares, each with the stretch in which it is in scope. A using-directive
/// is listed under no name, since it can bring in any.
class LocalVisitor : public DynamicRecursiveASTVisitor {
public:
  explicit LocalVisitor(SourceLocation FunctionEnd) : ScopeEnd(FunctionEnd) {}

  bool TraverseStmt(Stmt *Statement) override {
    llvm::SaveAndRestore Restore(ScopeEnd);
    if (isa_and_present<CompoundStmt, ForStmt, CXXForRangeStmt, CXXCatchStmt>(Statement))
      ScopeEnd = Statement->getEndLoc();
    return DynamicRecursiveASTVisitor::TraverseStmt(Statement);
  }

  bool VisitNamedDecl(NamedDecl *Declared) override {
    if (isa<UsingDirectiveDecl>(Declared) ||
        (Declared->getIdentifier() && !isa<FunctionDecl>(Declared)))
      Found.emplace(Declared->getIdentifier(), SourceRange(Declared->getLocation(), ScopeEnd));
    return true;
  }

  std::multimap<const IdentifierInfo *, SourceRange> Found;

private:
  SourceLocation ScopeEnd;
};

} // namespace

bool Hiding::atFileScope(const NamedDecl *Target) {
  return inNamespace(firstComponent(Target), U.context().getTranslationUnitDecl());
}

bool Hiding::at(const NamedDecl *Target, const Decl *Scope, SourceLocation Where) {
  const NamedDecl *Name = firstComponent(Target);
  for (; Scope; Scope = cast_if_present<Decl>(Scope->getDeclContext())) {
    const auto *Function = dyn_cast<FunctionDecl>(Scope);
    const auto *Class = dyn_cast<CXXRecordDecl>(Scope);
    const auto *Variable = dyn_cast<VarDecl>(Scope);
    if (isTemplateParameter(Name, Scope) || (Function && inFunction(Name, Function, Where)) ||
        (Class && !Class->isLambda() && inClass(Name, Class)) ||
        (Variable && Variable != Target && Variable->getDeclName() == Name->getDeclName()) ||
        (isa<NamespaceDecl, TranslationUnitDecl>(Scope) &&
         inNamespace(Name, cast<DeclContext>(Scope))))
      return true;
  }
  return false;
}

bool Hiding::inFunction(const NamedDecl *Name, const FunctionDecl *Function, SourceLocation Where) {
  auto [Entry, IsNew] = LocalsByFunction.try_emplace(Function);
  if (IsNew) {
    LocalVisitor Visitor(Function->getEndLoc());
    Visitor.TraverseDecl(const_cast<FunctionDecl *>(Function));
    Entry->second = std::move(Visitor.Found);
  }
  IdentifierInfo *AnyName = nullptr;
  for (const IdentifierInfo *Key : {Name->getIdentifier(), AnyName})
    for (auto [Ignored, InScope] : llvm::make_range(Entry->second.equal_range(Key)))
      if (InScope.isInvalid() ||
          U.sources().isPointWithin(U.sources().getExpansionLoc(Where),
                                    U.sources().getExpansionLoc(InScope.getBegin()),
                                    U.sources().getExpansionRange(InScope.getEnd()).getEnd()))
        return true;
  return mayDeclare(Name, U.expansion({Function->getBeginLoc(), Where}));
}

bool Hiding::inClass(const NamedDecl *Name, const CXXRecordDecl *Class) {
  Class = Class->getDefinition();
  if (!Class || Class->isInvalidDecl() || !Class->lookup(Name->getDeclName()).empty())
    return true;
  if (U.inProject(Class->getLocation())) {
    // A base class that Clang could not find is dropped, and leaves an error before the brace.
    Span Head = U.expansion({Class->getBeginLoc(), Class->getBraceRange().getBegin()});
    if (llvm::any_of(U.index().Errors,
                     [&](const ParseError &E) { return Head.contains(E.Where); }) ||
        mayDeclare(Name, U.expansion(Class->getSourceRange())))
      return true;
  }
  return llvm::any_of(Class->bases(), [&](const CXXBaseSpecifier &Base) {
    const CXXRecordDecl *Parent = Base.getType()->getAsCXXRecordDecl();
    return Parent && inClass(Name, Parent);
  });
}

bool Hiding::inNamespace(const NamedDecl *Name, const DeclContext *Namespace) {
  SmallVector<const DeclContext *> Searched = {Namespace->getPrimaryContext()};
  for (size_t Next = 0; Next < Searched.size(); ++Next) {
    for (const NamedDecl *Found : Searched[Next]->lookup(Name->getDeclName()))
      if (!sameEntity(Found, Name) && !isa<TagDecl>(Found))
        return true;
    for (const UsingDirectiveDecl *Using : Searched[Next]->using_directives())
      if (const NamespaceDecl *Used = Using->getNominatedNamespace();
          Used && !is_contained(Searched, Used->getPrimaryContext()))
        Searched.push_back(Used->getPrimaryContext());
  }
  // A missing header may have declared anything in a namespace of the project's.
  return Namespace->isNamespace() && !isa<NamespaceDecl>(Name) &&
         !U.index().MissingHeaders.empty() && !Namespace->Encloses(Name->getDeclContext());
}

bool Hiding::mayDeclare(const NamedDecl *Name, const Span &Text) {
  if (!Text.valid())
    return true;
  const SourceFile &File = U.file(Text.File);
  bool HasErrors = !U.index().Errors.empty();
  if (!HasErrors && !File.text().slice(Text.Begin, Text.End).contains('#'))
    return false;
  Tokens All = File.tokensIn(Text.Begin, Text.End);
  for (size_t Index = 1; Index < All.size(); ++Index) {
    const RawToken &Before = All[Index - 1];
    if (All[Index].Text != Name->getName() ||
        llvm::is_contained({tok::period, tok::arrow, tok::coloncolon}, Before.Kind) ||
        Before.Text == "sizeof" || (Index > 1 && All[Index - 2].Text == "sizeof"))
      continue;
    if (HasErrors || !U.index().covers({Text.File, All[Index].Begin, All[Index].Begin}))
      return true;
  }
  return false;
}

} // namespace cuda_migrate
