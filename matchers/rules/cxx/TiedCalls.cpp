#include "matchers/rules/cxx/TiedCalls.h"

#include "matchers/ast/Scopes.h"
#include "matchers/ast/Syntax.h"
#include "matchers/rules/cxx/Headers.h"

using namespace clang;

namespace cuda_migrate {
namespace {

/// Each with its header.
constexpr std::pair<StringRef, StringRef> Templates[] = {
    {"clamp", "algorithm"}, {"minmax", "algorithm"}, {"gcd", "numeric"}, {"lcm", "numeric"}};

/// References and `const` make neither template the more specialised.
bool takesSameTypes(const FunctionTemplateDecl *Left, const FunctionTemplateDecl *Right) {
  auto Plain = [](const ParmVarDecl *Parameter) {
    return Parameter->getType().getNonReferenceType().getCanonicalType().getUnqualifiedType();
  };
  return std::ranges::equal(Left->getTemplatedDecl()->parameters(),
                            Right->getTemplatedDecl()->parameters(), {}, Plain, Plain);
}

/// A parameter that binds only what may be changed is the better match, or no match.
bool takesValues(const FunctionDecl *Function) {
  return llvm::all_of(Function->parameters(), [](const ParmVarDecl *Parameter) {
    QualType Type = Parameter->getType();
    return !Type->isReferenceType() ||
           (Type->isLValueReferenceType() && Type->getPointeeType().isConstQualified());
  });
}

} // namespace

std::vector<StringRef> namesThatMayTie(const Unit &U) {
  std::vector<StringRef> Names;
  for (auto [Name, Header] : Templates)
    // Clang's CUDA headers include <algorithm>, and nvcc's do not.
    if (U.context().getLangOpts().CUDA && !U.usesOf(Name).empty() && stdDeclares(U, Name) &&
        includesItself(U, {Header}))
      Names.push_back(Name);
  return Names;
}

bool tiesWithStd(const Unit &U, const CallExpr *Call) {
  const auto *Name = dyn_cast<DeclRefExpr>(Call->getCallee()->IgnoreImpCasts());
  const FunctionDecl *Own = Call->getDirectCallee();
  if (!Name || Name->hasQualifier() || Own->isCXXClassMember() || !Own->getPrimaryTemplate() ||
      !U.inProject(Own->getLocation()) || !takesValues(Own))
    return false;
  SourceLocation Where = U.sources().getExpansionLoc(Name->getLocation());
  std::vector<const DeclContext *> Scopes = scopesAt(U, Where);
  // A function in a namespace around the call hides what a using-directive brings.
  const DeclContext *Home = Own->getDeclContext()->getRedeclContext();
  if (!Home->isTranslationUnit())
    return false;
  for (const DeclContext *Scope : Scopes)
    if (Scope->isStdNamespace())
      for (const NamedDecl *Found : lookUp(U, Scope, Own->getName()))
        if (const auto *Theirs = dyn_cast<FunctionTemplateDecl>(Found);
            Theirs && comesBefore(U, Theirs->getLocation(), Where) &&
            takesSameTypes(Own->getPrimaryTemplate(), Theirs))
          return true;
  return false;
}

} // namespace cuda_migrate
