#include "matchers/ast/Errors.h"
#include "matchers/rules/cxx/Rejection.h"

#include "clang/Basic/DiagnosticSema.h"

using namespace clang;

namespace cuda_migrate {
namespace {

Rejection lacksTypename(const Span &Where, const Span &Text) {
  return {{Where,
           "a type that depends on a template's arguments needs 'typename'",
           {},
           {{Text, "typename "}}}};
}

/// Where only a type can stand, Clang assumes one as C++20 does, and says nothing.
void checkType(Unit &U, const TypeSourceInfo *Written) {
  for (TypeLoc Type = Written ? Written->getTypeLoc() : TypeLoc(); Type;
       Type = Type.getNextTypeLoc())
    if (auto Name = Type.getAs<DependentNameTypeLoc>();
        Name && Name.getElaboratedKeywordLoc().isInvalid() &&
        isUnderstood(U, U.expansion(Name.getSourceRange())))
      if (Span Start = U.spelling(Name.getBeginLoc()).start();
          Start.valid() && U.text(U.spelling(Name.getBeginLoc())) != "typename" &&
          tokenBefore(U.file(Start.File), Start).Text != "typename")
        reject(U, lacksTypename(Start, Start));
}

/// `Store<T>::Index next;` is read as an expression that lacks its semicolon.
void onName(const Match &M) {
  Unit &U = M.U;
  if (Span Text = editable(U, M.get<Stmt>());
      Text.valid() && isUnderstood(U, Text) && tokenAfter(U.file(Text.File), Text).isIdentifier() &&
      isa_and_present<CompoundStmt>(parentOf(U, M.get<Stmt>())))
    reject(U, lacksTypename(Text.start(), Text.start()));
}

void matchDependentName(Finder &Find) {
  Find.on(typedefNameDecl(unless(isImplicit())),
          [](const Match &M) { checkType(M.U, M.get<TypedefNameDecl>()->getTypeSourceInfo()); });
  Find.on(declaratorDecl(unless(isImplicit())),
          [](const Match &M) { checkType(M.U, M.get<DeclaratorDecl>()->getTypeSourceInfo()); });
  Find.on(dependentScopeDeclRefExpr(), onName);
}

bool declaresLocal(const FunctionDecl *Function, StringRef Name) {
  return llvm::any_of(Function->decls(), [&](const Decl *Declared) {
    const auto *Named = dyn_cast<NamedDecl>(Declared);
    return Named && Named->getIdentifier() && Named->getName() == Name;
  });
}

/// An inherited function that is called with such a member fails only once that is fixed.
void qualifyCalls(const Unit &U, const CXXMethodDecl *Method, const Span &Use,
                  std::set<Edit> &Edits) {
  const SourceFile &File = U.file(Use.File);
  for (Tokens Before = File.tokensIn(0, Use.Begin); Before.size() > 2;
       Before = Before.drop_back()) {
    const RawToken &Lead = Before.end()[-3], &Name = Before.end()[-2];
    if (llvm::is_contained({tok::semi, tok::l_brace, tok::r_brace}, Before.back().Kind))
      return;
    if (!Before.back().is(tok::l_paren) || !Name.isIdentifier() ||
        llvm::is_contained({tok::period, tok::arrow, tok::coloncolon}, Lead.Kind) ||
        !lookUpGlobal(U, Name.Text).empty() || declaresLocal(Method, Name.Text) ||
        !lookUp(U, Method->getParent(), Name.Text).empty())
      continue;
    std::vector<const NamedDecl *> Members = inheritedMembers(U, Method->getParent(), Name.Text);
    if (!Members.empty() && isa<CXXMethodDecl>(Members[0]))
      Edits.insert({spanOf(File, Name).start(), "this->"});
  }
}

void collectMembers(Unit &U) {
  for (const ParseError &Error :
       errorsOf(U, {diag::err_undeclared_var_use, diag::err_found_in_dependent_base})) {
    StringRef Name = Error.Name;
    const CXXMethodDecl *Method = methodAround(U, Error.Where);
    std::vector<const NamedDecl *> Members;
    if (Method)
      Members = inheritedMembers(U, Method->getParent(), Name);
    if (Members.empty() || hasLostBase(U, Method->getParent()))
      continue;
    Span Use = spellingAt(U, Error, Name);
    Proposal Found{
        Use.valid() ? Use : Error.Where,
        llvm::formatv("'{0}' is a member of a base class that depends on the template's arguments",
                      Name)};
    Found.Edits = {{Use.start(), "this->"}};
    if (Use.valid())
      qualifyCalls(U, Method, Use, Found.Edits);
    if (StringRef Header = absentHeaderBefore(U, Method->getLocation()); !Header.empty())
      Found.Assumption = isNotDeclaredIn(Header, Name);
    if (Method->isStatic() || !isa<FieldDecl, CXXMethodDecl>(Members[0]))
      Found.Reason = "qualify it with the name of the base class";
    reject(U, {Found,
               {0, isa<FieldDecl>(Members[0]) ? std::vector<std::string>()
                                              : std::vector<std::string>{"-fpermissive"}}});
  }
}

void collectDependentName(Unit &U) {
  if (!U.context().getLangOpts().CPlusPlus)
    return;
  collectMembers(U);
  for (const ParseError &Error : errorsOf(U, diag::err_typename_missing)) {
    Tokens Rest = restOfStatement(U, Error.Where);
    bool InMacro = Rest.empty() || U.preprocessor().isMacroDefined(Rest[0].Text);
    // Clang takes whatever holds an error for dependent too.
    if (U.index().AbsentHeaders.empty() || isStatementUnderstood(U, Error.Where))
      reject(U, lacksTypename(Error.Where, InMacro ? Span() : Error.Where));
  }
}

const RuleRegistration DependentNameRule({
    .Name = "dependent-name",
    .Summary = "a name in a template lacks 'typename' or 'this->'",
    .Needed = hasStrictHostCompiler,
    .ReadsHostUnits = true,
    .Match = matchDependentName,
    .Collect = collectDependentName,
    .Plan = reportRejections,
    .Symptoms = {{.Pattern = "need 'typename' before|use the 'typename' keyword",
                  .Cause = "A type that depends on a template's arguments needs typename."}},
});

} // namespace
} // namespace cuda_migrate
