#include "matchers/ast/Scopes.h"

#include "matchers/ast/Syntax.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace cuda_migrate {
namespace {

template <class Range>
const DeclContext *innermostScope(const Unit &U, const Range &Members, SourceLocation Where) {
  for (const Decl *Member : Members) {
    if (const auto *Friend = dyn_cast<FriendDecl>(Member); Friend && Friend->getFriendDecl())
      Member = Friend->getFriendDecl();
    if (const auto *Template = dyn_cast<TemplateDecl>(Member))
      Member = Template->getTemplatedDecl();
    const auto *Scope = dyn_cast_if_present<DeclContext>(Member);
    if (!Scope || !comesBefore(U, Member->getBeginLoc(), Where) ||
        !comesBefore(U, Where, Member->getEndLoc()))
      continue;
    const DeclContext *Inner = innermostScope(U, Scope->noload_decls(), Where);
    return Inner ? Inner : Scope;
  }
  return nullptr;
}

} // namespace

std::vector<const NamedDecl *> lookUp(const Unit &U, const DeclContext *Scope, StringRef Name) {
  std::vector<const NamedDecl *> All;
  // A function, and C at file scope, keep their names in no table.
  if (!Scope->isFunctionOrMethod() && U.context().getLangOpts().CPlusPlus)
    llvm::append_range(All, Scope->lookup(U.preprocessor().getIdentifierInfo(Name)));
  else
    for (const Decl *Declared : Scope->decls())
      if (const auto *Named = dyn_cast<NamedDecl>(Declared);
          Named && Named->getIdentifier() && Named->getName() == Name)
        All.push_back(Named);
  return All;
}

std::vector<const NamedDecl *> lookUpGlobal(const Unit &U, StringRef Name) {
  return lookUp(U, U.context().getTranslationUnitDecl(), Name);
}

std::vector<const NamedDecl *> inheritedMembers(const Unit &U, const CXXRecordDecl *Class,
                                                StringRef Name) {
  llvm::SmallSetVector<const CXXRecordDecl *, 8> Classes;
  Classes.insert(Class);
  for (size_t Index = 0; Index < Classes.size(); ++Index)
    for (const CXXBaseSpecifier &Base : Classes[Index]->bases()) {
      const CXXRecordDecl *Parent = Base.getType()->getAsCXXRecordDecl();
      if (const auto *Written = Base.getType()->getAs<TemplateSpecializationType>();
          Written && !Parent)
        if (const auto *Template = dyn_cast_if_present<ClassTemplateDecl>(
                Written->getTemplateName().getAsTemplateDecl()))
          Parent = Template->getTemplatedDecl();
      if (!Parent || !(Parent = Parent->getDefinition()) || !Classes.insert(Parent))
        continue;
      if (std::vector<const NamedDecl *> Found = lookUp(U, Parent, Name); !Found.empty())
        return Found;
    }
  return {};
}

bool stdDeclares(const Unit &U, StringRef Name) {
  return llvm::any_of(lookUpGlobal(U, "std"), [&](const NamedDecl *Found) {
    const auto *Std = dyn_cast<NamespaceDecl>(Found);
    return Std && !lookUp(U, Std, Name).empty();
  });
}

bool usesNamespaceStd(const Unit &U) {
  for (const std::string &Path : llvm::make_first_range(U.index().Files))
    for (const Span &Keyword : U.file(Path).spellingsOf("namespace"))
      if (tokenBefore(U.file(Path), Keyword).Text == "using" &&
          tokenAfter(U.file(Path), Keyword).Text == "std" && U.index().covers(Keyword))
        return true;
  return false;
}

std::vector<const DeclContext *> scopesAt(const Unit &U, SourceLocation Where) {
  llvm::SetVector<const DeclContext *, std::vector<const DeclContext *>> Scopes;
  const DeclContext *Scope = innermostScope(U, U.topLevel(), Where);
  for (Scope = Scope ? Scope : U.context().getTranslationUnitDecl(); Scope;
       Scope = Scope->getParent()) {
    if (Scope->isTransparentContext())
      continue;
    Scopes.insert(Scope->getPrimaryContext());
    std::vector<const Decl *> Members;
    if (Scope->isFunctionOrMethod())
      llvm::append_range(Members, Scope->decls());
    else if (U.context().getLangOpts().CPlusPlus)
      llvm::append_range(Members, Scope->using_directives());
    for (const Decl *Member : Members)
      if (const auto *Using = dyn_cast<UsingDirectiveDecl>(Member);
          Using && !comesBefore(U, Where, Using->getLocation()))
        Scopes.insert(Using->getNominatedNamespace()->getPrimaryContext());
  }
  return Scopes.takeVector();
}

const NamedDecl *lookUpAt(const Unit &U, SourceLocation Where, StringRef Name) {
  for (const DeclContext *Scope : scopesAt(U, Where)) {
    std::vector<const NamedDecl *> Found = lookUp(U, Scope, Name);
    if (const auto *Class = dyn_cast<CXXRecordDecl>(Scope))
      llvm::append_range(Found, inheritedMembers(U, Class, Name));
    // C declares a function that it does not know.
    std::erase_if(
        Found, [](const NamedDecl *Next) { return Next->isImplicit() && isa<FunctionDecl>(Next); });
    for (const NamedDecl *Declared : llvm::reverse(Found))
      if (Scope->isRecord() || !comesBefore(U, Where, Declared->getCanonicalDecl()->getLocation()))
        return Declared;
  }
  return nullptr;
}

std::string qualify(const DeclContext *Scope, StringRef Name) {
  SmallVector<StringRef> Parts = {Name};
  for (; Scope; Scope = Scope->getParent())
    if (const auto *Named = dyn_cast<NamedDecl>(Scope);
        Named && !Scope->isInlineNamespace() && !Scope->isTransparentContext()) {
      // A local is not the global of its name, even in an operator or a lambda.
      if (Named->getIdentifier() || Scope->isFunctionOrMethod())
        Parts.push_back(Named->getIdentifier() ? Named->getName() : "()");
    }
  return llvm::join(llvm::reverse(Parts), "::");
}

} // namespace cuda_migrate
