#include "matchers/ast/Errors.h"

#include "llvm/ADT/SetVector.h"

using namespace clang;

namespace cuda_migrate {

std::vector<ParseError> errorsOf(const Unit &U, ArrayRef<unsigned> Ids) {
  std::vector<ParseError> Found;
  for (const ParseError &Error : U.index().Errors)
    if (llvm::is_contained(Ids, Error.Id) && U.index().Files.contains(Error.Where.File))
      Found.push_back(Error);
  return Found;
}

StringRef quotedIn(const ParseError &Error) {
  return StringRef(Error.Message).split('\'').second.split('\'').first;
}

Tokens restOfStatement(const Unit &U, const Span &From) {
  return U.file(From.File).tokensIn(From.Begin, UINT_MAX).take_until([](const RawToken &Token) {
    return llvm::is_contained({tok::semi, tok::l_brace, tok::r_brace, tok::hash}, Token.Kind);
  });
}

Span spellingAt(const Unit &U, const ParseError &Error, StringRef Name) {
  for (const RawToken &Token : restOfStatement(U, Error.Where))
    if (Token.Text == Name)
      return spanOf(U.file(Error.Where.File), Token);
  return {};
}

SourceLocation locationOf(const Unit &U, const Span &Where) {
  for (FileID File : U.enteredFiles())
    if (U.pathOf(File) == Where.File)
      return U.sources().getComposedLoc(File, Where.Begin);
  return {};
}

std::vector<const NamedDecl *> lookUp(const Unit &U, const DeclContext *Scope, StringRef Name) {
  DeclContext::lookup_result Found = Scope->lookup(U.preprocessor().getIdentifierInfo(Name));
  std::vector<const NamedDecl *> All(Found.begin(), Found.end());
  // C keeps the names at file scope with their identifiers, not in a table.
  if (Scope->isTranslationUnit() && !U.context().getLangOpts().CPlusPlus)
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

const CXXMethodDecl *methodAround(const Unit &U, const Span &Where) {
  const SourceManager &SM = U.sources();
  SourceLocation At = locationOf(U, Where);
  for (const FunctionDecl *Function : U.code().Definitions)
    if (const auto *Method = dyn_cast<CXXMethodDecl>(Function);
        Method && Method->isDependentContext() &&
        comesBefore(U, SM.getExpansionLoc(Method->getLocation()), At) &&
        comesBefore(U, At, SM.getExpansionLoc(Method->getEndLoc())))
      return Method;
  return nullptr;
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

} // namespace cuda_migrate
