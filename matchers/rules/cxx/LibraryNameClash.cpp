#include "matchers/ast/Errors.h"
#include "matchers/ast/Overloads.h"
#include "matchers/rules/cxx/Headers.h"
#include "matchers/rules/cxx/MacroClash.h"
#include "matchers/rules/cxx/Rejection.h"
#include "matchers/rules/cxx/TiedCalls.h"
#include "matchers/rules/cxx/ToolkitNameClash.h"

#include "clang/Basic/DiagnosticSema.h"
#include "llvm/Support/Path.h"

using namespace clang;

namespace cuda_migrate {
namespace {

constexpr StringRef NewInCxx17[] = {"any",    "apply", "beta",    "byte",  "clamp",     "data",
                                    "empty",  "gcd",   "invoke",  "lcm",   "optional",  "reduce",
                                    "sample", "size",  "variant", "visit", "filesystem"};

/// Function templates of C++11 and C++14, which may fit a call as well as the project's.
constexpr StringRef TemplatesSinceCxx11[] = {
    "all_of",    "any_of",      "begin",  "copy_if", "copy_n",  "end",  "exchange", "iota",
    "is_sorted", "make_unique", "minmax", "next",    "none_of", "prev", "shuffle"};

/// The first standard with the name.
unsigned yearOfAddition(StringRef Name) {
  if (llvm::is_contained(NewInCxx17, Name))
    return 2017;
  return Name == "exchange" || Name == "make_unique" ? 2014 : 2011;
}

/// The project's declarations of one name.
struct Namesakes {
  std::string Name;
  std::vector<const NamedDecl *> Global, Inner;
};

/// `::` or `audio::`. Empty unless one scope with a name has all the declarations.
std::string qualifierOf(ArrayRef<const NamedDecl *> Declarations) {
  auto ScopeOf = [](const NamedDecl *Declared) {
    return Declared->getDeclContext()->getRedeclContext()->getPrimaryContext();
  };
  if (!llvm::all_equal(llvm::map_range(Declarations, ScopeOf)) ||
      Declarations[0]->isInAnonymousNamespace())
    return "";
  const auto *Namespace = dyn_cast<NamespaceDecl>(ScopeOf(Declarations[0]));
  return (Namespace ? Namespace->getQualifiedNameAsString() : "") + "::";
}

/// Whether a name that the parser skipped looks like the name in a declaration.
bool mayDeclare(const SourceFile &File, const Span &Name) {
  Tokens Before = File.tokensIn(0, Name.Begin);
  auto IsType = [&](const RawToken &Token) {
    return Token.isIdentifier() && !File.inDirective(Token.Begin) &&
           !llvm::is_contained({"return", "else", "case", "sizeof", "new", "delete", "do"},
                               Token.Text);
  };
  if (Before.size() < 3 || IsType(Before.back()))
    return !Before.empty() && IsType(Before.back());
  if (!llvm::is_contained({tok::star, tok::amp, tok::comma}, Before.back().Kind))
    return false;
  const RawToken &Lead = Before.end()[-2];
  if (tokenAfter(File, Name).is(tok::equal))
    return Before.back().is(tok::comma) || Lead.is(tok::comma) || IsType(Lead);
  return !Before.back().is(tok::comma) && IsType(Lead) &&
         llvm::is_contained({tok::semi, tok::l_brace, tok::r_brace}, Before.end()[-3].Kind);
}

bool closesBlock(Tokens Text) {
  int Depth = 0;
  return llvm::any_of(Text, [&](const RawToken &Token) {
    return (Depth += Token.is(tok::l_brace) - Token.is(tok::r_brace)) < 0;
  });
}

/// Qualifies the uses that the parser refused, and those that it skipped after them: they would
/// be the next errors.
class Qualifier {
public:
  explicit Qualifier(Unit &Searched) : U(Searched) {}

  void add(const NamedDecl *Declared) {
    if (!Declared->getIdentifier() || isa<TemplateDecl>(Declared))
      return;
    Namesakes &Own = ByName[Declared->getName()];
    Own.Name = Declared->getName();
    bool IsGlobal = Declared->getDeclContext()->getRedeclContext()->isFileContext() &&
                    !isa<ParmVarDecl>(Declared) && !Declared->isTemplateParameter();
    (IsGlobal ? Own.Global : Own.Inner).push_back(Declared);
  }

  void add(const CallExpr *Call) {
    if (Span Name = U.spelling(Call->getCallee()->getExprLoc());
        Name.valid() && tiesWithStd(U, Call))
      Calls.push_back({.Where = Name, .Name = Call->getDirectCallee()->getName().str()});
  }

  void finish() {
    for (const ParseError &Error : errorsOf(U, diag::err_ambiguous_reference))
      if (const Namesakes *Own = clashing(Error.Name))
        qualifyFrom(Error, *Own);
    llvm::append_range(Calls, errorsOf(U, diag::err_ovl_ambiguous_call));
    for (const ParseError &Error : Calls)
      if (const Namesakes *Own = clashing(Error.Name); Own && isCallOfOwn(Error, *Own))
        qualifyFrom(Error, *Own);
    for (const Rejection &Fault : llvm::make_second_range(ByFile))
      reject(U, Fault);
  }

private:
  const Namesakes *clashing(StringRef Name) {
    auto Own = ByName.find(Name);
    return Own == ByName.end() || Own->second.Global.empty() || !stdDeclares(U, Name) ||
                   comesWithToolkit(Name)
               ? nullptr
               : &Own->second;
  }

  /// Whether the call had only the project's functions to choose from until std got one more, and
  /// a qualified name finds them all.
  bool isCallOfOwn(const ParseError &Error, const Namesakes &Own) const {
    Span Name = spellingAt(U, Error, Own.Name);
    const SourceFile &File = U.file(Error.Where.File);
    if (!Name.valid() || Name.Begin != Error.Where.Begin ||
        tokenBefore(File, Name).is(tok::coloncolon) ||
        !(llvm::is_contained(NewInCxx17, Own.Name) ||
          llvm::is_contained(TemplatesSinceCxx11, Own.Name)))
      return false;
    return llvm::all_of(Own.Global, [&](const NamedDecl *Declared) {
      const Decl *First = Declared->getCanonicalDecl();
      return isa<FunctionDecl>(Declared) && !First->getFriendObjectKind() &&
             comesBefore(U, First->getLocation(), U.locationOf(Name));
    });
  }

  bool isLost(const Span &Use) const {
    auto Lost = U.index().LostNames.find(U.text(Use).str());
    return Lost != U.index().LostNames.end() && Lost->second.contains(Use.start());
  }

  /// Whether a member or a local may answer to the name here.
  bool mayBeHidden(const Span &Use, const Namesakes &Own) const {
    const SourceFile &File = U.file(Use.File);
    auto Around = llvm::find_if(U.code().Definitions, [&](const FunctionDecl *Function) {
      return U.expansion(Function->getSourceRange()).contains(Use);
    });
    if (Around == U.code().Definitions.end() || (*Around)->getFriendObjectKind())
      return !Own.Inner.empty();
    if (llvm::any_of(Own.Inner, [](const NamedDecl *Inner) {
          return Inner->isTemplateParameter() ||
                 (Inner->isCXXClassMember() && Inner->getParentFunctionOrMethod());
        }))
      return true;
    if (const auto *Method = dyn_cast<CXXMethodDecl>(*Around);
        Method && (!lookUp(U, Method->getParent(), Own.Name).empty() ||
                   !inheritedMembers(U, Method->getParent(), Own.Name).empty() ||
                   Method->getParent()->isInvalidDecl() || hasLostBase(U, Method->getParent()) ||
                   Method->getParent()->getDeclContext()->isRecord()))
      return true;
    std::vector<Span> Locals = File.spellingsOf(Own.Name);
    std::erase_if(Locals,
                  [&](const Span &Name) { return !isLost(Name) || !mayDeclare(File, Name); });
    for (const NamedDecl *Inner : Own.Inner)
      Locals.push_back(U.expansion(Inner->getLocation()));
    Span Function = U.expansion((*Around)->getSourceRange());
    return llvm::any_of(Locals, [&](const Span &Local) {
      return Function.contains(Local) && Local.Begin <= Use.Begin &&
             !closesBlock(File.tokensIn(Local.Begin, Use.Begin));
    });
  }

  void qualifyFrom(const ParseError &Error, const Namesakes &Own) {
    const SourceFile &File = U.file(Error.Where.File);
    Span Refused = spellingAt(U, Error, Own.Name);
    // The member or the local that the name means may be among what the parser dropped.
    if (!absentHeaderBefore(U, U.locationOf(Error.Where)).empty() && mayBeHidden(Error.Where, Own))
      return;
    std::string Scope = qualifierOf(Own.Global);
    Rejection Fault{{Refused.valid() ? Refused : Error.Where,
                     llvm::formatv("'{0}' is now in namespace std too", Own.Name)},
                    {yearOfAddition(Own.Name)}};
    if (Scope.empty() || !Refused.valid()) {
      Fault.Found.Reason =
          Scope.empty() ? "the project's declaration cannot be named with a qualifier; rename it"
                        : "write " + Scope + " before it in the macro";
      reject(U, Fault);
      return;
    }
    // One finding a file, since one name's errors hide another's.
    std::set<Edit> &Edits = ByFile.try_emplace(File.path(), Fault).first->second.Found.Edits;
    if (Refused.Begin == Error.Where.Begin)
      qualify(Refused, Own, Edits);
    // A call around an ambiguous one is resolved only once that is.
    if (Error.Id == diag::err_ovl_ambiguous_call)
      for (const Span &Use : File.spellingsOf(Own.Name))
        if (std::optional<WrittenCall> Outer = callAt(File, Use);
            Outer && Outer->whole().contains(Refused))
          qualify(Use, Own, Edits);
    // An unknown type hides whole functions, but nothing else here has its name.
    if (Own.Inner.empty() && isa<TypeDecl>(Own.Global[0]))
      for (const Span &Use : File.spellingsOf(Own.Name))
        if (Use.Begin > Refused.Begin && isLost(Use))
          qualify(Use, Own, Edits);
    for (const RawToken &Token : restOfStatement(U, Error.Where))
      if (Span Use = spanOf(File, Token); Token.isIdentifier() && isLost(Use))
        if (const Namesakes *Other = clashing(Token.Text);
            Other && !qualifierOf(Other->Global).empty() && !mayDeclare(File, Use) &&
            !mayBeHidden(Use, *Other) &&
            comesBefore(U, Other->Global[0]->getLocation(), U.locationOf(Use)) &&
            (Other == &Own || llvm::none_of(Other->Global, llvm::IsaPred<FunctionDecl>)))
          qualify(Use, *Other, Edits);
  }

  void qualify(const Span &Use, const Namesakes &Own, std::set<Edit> &Edits) const {
    const SourceFile &File = U.file(Use.File);
    if (llvm::is_contained({tok::period, tok::arrow, tok::coloncolon}, tokenBefore(File, Use).Kind))
      return;
    // `<::` and `:::` are read as other tokens.
    std::string Scope = qualifierOf(Own.Global);
    StringRef Before = File.text().take_front(Use.Begin);
    bool Touches = Scope == "::" && (Before.ends_with("<") || Before.ends_with(":"));
    Edits.insert({Use.start(), (Touches ? " " : "") + Scope});
  }

  Unit &U;
  llvm::StringMap<Namesakes> ByName;
  /// Those that are ambiguous.
  std::vector<ParseError> Calls;
  std::map<std::string, Rejection> ByFile;
};

/// As opposed to an installed copy of a library that the project carries.
bool isOfCLibrary(const Unit &U, const Decl *Declared) {
  StringRef Path = U.sources().getFilename(U.sources().getExpansionLoc(Declared->getLocation()));
  StringRef Name = llvm::sys::path::filename(Path);
  return !U.inProject(Declared->getLocation()) &&
         (Path.contains("/bits/") || Path.contains("/sys/") || isStandardHeader(Name) ||
          Name == "unistd.h" || Name == "strings.h");
}

/// What the C library declares under a name. The toolkit's names are other rules' business.
const NamedDecl *inLibrary(const Unit &U, StringRef Name) {
  if (Name.starts_with_insensitive("cu") || isOnlyClangs(U, Name))
    return nullptr;
  for (const NamedDecl *Found : lookUpGlobal(U, Name))
    for (const Decl *Declared : Found->getUnderlyingDecl()->redecls())
      if (const auto *Function = dyn_cast<FunctionDecl>(Declared);
          !Declared->isImplicit() && isOfCLibrary(U, Declared) &&
          !Declared->hasAttr<CUDADeviceAttr>() &&
          (isa<TypedefDecl>(Declared) ||
           (Function && (Function->isExternC() || Function->isInStdNamespace()))))
        return cast<NamedDecl>(Declared);
  return nullptr;
}

void collectRedeclared(Unit &U) {
  for (const ParseError &Error :
       errorsOf(U, {diag::err_redefinition_different_typedef, diag::err_redefinition_different_kind,
                    diag::err_static_non_static, diag::err_conflicting_types,
                    diag::err_using_decl_conflict_reverse})) {
    Tokens Rest = restOfStatement(U, Error.Where);
    const NamedDecl *Theirs = Rest.empty() ? nullptr : inLibrary(U, Rest[0].Text);
    if (!Theirs || !isStatementUnderstood(U, Error.Where, {Rest[0].Text}))
      continue;
    Proposal Found{spanOf(U.file(Error.Where.File), Rest[0]),
                   llvm::formatv("the C library declares '{0}' too", Rest[0].Text)};
    const auto *Alias = dyn_cast<TypedefDecl>(Theirs);
    Found.Reason =
        Alias ? llvm::formatv("there it is '{0}'; rename the project's declaration, or delete it "
                              "if that type will do",
                              Alias->getUnderlyingType().getCanonicalType().getAsString())
              : std::string(
                    "rename the project's declaration, or delete it if the library's will do");
    Leniency Unless;
    if (!U.context().getLangOpts().CPlusPlus)
      Unless.Options = {"-ansi"};
    reject(U, {Found, Unless});
  }
}

/// Before: clamp(0.5, 0.0, x)    After: ::clamp(0.5, 0.0, x)
void checkCallOfStd(Unit &U, const NameUse &Use) {
  const auto *Theirs = dyn_cast_if_present<FunctionDecl>(Use.Target);
  if (!Theirs || !Theirs->isInStdNamespace())
    return;
  std::vector<const FunctionDecl *> Own = outrankedOverloads(U, Use);
  // Clang's CUDA headers include more of the library than nvcc's.
  StringRef Header = llvm::sys::path::filename(
      U.sources().getFilename(U.sources().getExpansionLoc(Theirs->getLocation())));
  if (Own.empty() || (U.context().getLangOpts().CUDA && !includesItself(U, {Header})))
    return;
  unsigned Year = yearOfAddition(Use.Identifier);
  Proposal Found{
      U.nameSpan(Use.Name),
      llvm::formatv(
          "since C++{0} this calls std::{1}, which is a better match than the project's '{1}'",
          Year % 100, Use.Identifier)};
  std::string Scope = qualifierOf(std::vector<const NamedDecl *>(Own.begin(), Own.end()));
  if (Scope.empty() || servesSeveralCalls(U, Use)) {
    Found.Reason = "rename the project's function and the calls to it, or write std:: here";
  } else {
    bool Touches = U.file(Found.Where.File).text().take_front(Found.Where.Begin).ends_with(":");
    Found.Edits = {{Found.Where.start(), (Touches ? " " : "") + Scope}};
    Found.Assumption =
        "the call was written before the library had this function; otherwise write std::";
  }
  reject(U, {Found, {Year}});
}

void collectLibraryNameClash(Unit &U) {
  collectRedeclared(U);
  collectToolkitClashes(U);
  collectMacroClashes(U);
  for (StringRef Name : llvm::concat<const StringRef>(NewInCxx17, TemplatesSinceCxx11))
    for (const NameUse &Use : U.usesOf(Name))
      checkCallOfStd(U, Use);
}

void matchLibraryNameClash(Finder &Find) {
  const Unit &U = Find.unit();
  std::vector<StringRef> Tied = namesThatMayTie(U);
  if (Tied.empty() &&
      errorsOf(U, {diag::err_ambiguous_reference, diag::err_ovl_ambiguous_call}).empty())
    return;
  Qualifier &Uses = Find.state<Qualifier>();
  Find.on(namedDecl(unless(isImplicit())),
          [&Uses](const Match &M) { Uses.add(M.get<NamedDecl>()); });
  if (!Tied.empty())
    Find.on(callExpr(callee(functionDecl(hasAnyName(Tied)))),
            [&Uses](const Match &M) { Uses.add(M.get<CallExpr>()); });
}

const RuleRegistration LibraryNameClashRule({
    .Name = "library-name-clash",
    .Summary =
        "a name in the project clashes with a new one in the standard library or the toolkit",
    .Needed = hasStrictHostCompiler,
    .ReadsHostUnits = true,
    .Match = matchLibraryNameClash,
    .Collect = collectLibraryNameClash,
    .Plan =
        [](Planner &Plan) {
          reportRejections(Plan);
          planMacroClashes(Plan);
        },
    .Symptoms =
        {{.Pattern = "(overloaded function '|call of overloaded "
                     "')(clamp|gcd|lcm)['(].*(matches|ambiguous)",
          .Cause = "The standard library now has a name that the project declares too."},
         {.Pattern = "'(cuda|u?int[0-9]+_t)' is ambiguous",
          .Cause = "The toolkit's headers now declare a name that the project has too."},
         {.Pattern = "/nvtx3[^ ]* error|'(nvtx3::)?domain' is ambiguous|macro 'nvtx[A-Z]",
          .Cause = "Thrust and CUB now include NVTX, which clashes with the project's "
                   "stubs or its copy."},
         {.Pattern = "error: (reference to )?'[a-z_0-9]+' is ambiguous",
          .Cause = "The standard library now has a name that the project declares too.",
          .IsFallback = true},
         {.Pattern = "(conflicting declaration|invalid redeclaration of type name) '([a-z "
                     "]* )?u(int|short|long)",
          .Cause = "The C library declares this type too. Rename the project's type, or delete it.",
          .Command = Symptom::Manual}},
});

} // namespace
} // namespace cuda_migrate
