#include "matchers/ast/Errors.h"
#include "matchers/rules/cxx/Headers.h"
#include "matchers/rules/cxx/Rejection.h"

#include "clang/Basic/DiagnosticSema.h"

using namespace clang;

namespace cuda_migrate {
namespace {

struct Need {
  Span Where;
  std::string Name, Header;
  /// The line that the new one must precede, in the file that is to have it.
  Span Before;
  /// The toolkit's headers supply some names, so that it takes one to be sure.
  bool NeedsToolkit = false;
};

class NeedFinder {
public:
  explicit NeedFinder(Unit &Searched) : U(Searched), Lang(U.context().getLangOpts()) {}

  void run() {
    for (const ParseError &Error :
         errorsOf(U, {diag::err_undeclared_var_use, diag::err_undeclared_use,
                      diag::err_unknown_typename, diag::err_no_template}))
      addUndeclared(Error);
    for (const ParseError &Error :
         errorsOf(U, {diag::err_no_member, diag::err_typename_nested_not_found}))
      if (Error.Scope == "::")
        addGlobal(Error, Error.Name);
      else if (Error.Scope == "std")
        add(placeOf(Error, Error.Name), "std::" + Error.Name, stdHeaderFor(Error.Name));
    // <iosfwd> declares the streams, and used to bring their definitions.
    for (const ParseError &Error : errorsOf(U, diag::err_template_instantiate_undefined))
      if (StringRef Name = StringRef(Error.Types[0]).split('<').first; Name.consume_front("std::"))
        add(placeOf(Error, ""), "std::" + Name.str(), stdHeaderFor(Name));
    if (Lang.CPlusPlus && !U.index().Errors.empty())
      addHiddenByErrors();
    if (Lang.CUDA)
      addSuppliedByClang();
  }

private:
  /// In the body of a macro, if that is where the name is.
  Span placeOf(const ParseError &Error, StringRef Name) const {
    Tokens Rest = restOfStatement(U, Error.Where);
    if (Span Spelled = spellingAt(U, Error, Name); Spelled.valid() || Rest.empty())
      return Spelled;
    Preprocessor &PP = U.preprocessor();
    if (const MacroInfo *Macro = PP.getMacroInfo(PP.getIdentifierInfo(Rest[0].Text)))
      for (const Token &Part : Macro->tokens())
        if (Part.is(tok::identifier) && Part.getIdentifierInfo()->getName() == Name &&
            U.inProject(Part.getLocation()))
          return U.spelling(Part.getLocation());
    return spanOf(U.file(Error.Where.File), Rest[0]);
  }

  bool isOwn(StringRef Name) const {
    return llvm::any_of(lookUpGlobal(U, Name), [&](const NamedDecl *Found) {
      return !Found->isImplicit() && U.inProject(Found->getLocation());
    });
  }

  /// In a template it may be a member of the base.
  bool isOwnMember(const Span &Where, StringRef Name) const {
    const CXXMethodDecl *Method = methodAround(U, Where);
    return Method && !inheritedMembers(U, Method->getParent(), Name).empty();
  }

  bool addGlobal(const ParseError &Error, StringRef Name) {
    StringRef Header = globalHeaderFor(Name);
    add(placeOf(Error, Name), Name.str(), Header);
    return !Header.empty();
  }

  void addUndeclared(const ParseError &Error) {
    StringRef Name = Error.Name;
    if (isOwn(Name) || isOwnMember(Error.Where, Name) || addGlobal(Error, Name) ||
        !Lang.CPlusPlus || stdDeclares(U, Name))
      return;
    // std has many everyday words, so the use must look like one of its own.
    Span Where = placeOf(Error, Name);
    StringRef Header = stdHeaderFor(Name);
    if (!Where.valid() || Header.empty() || !usesNamespaceStd(U))
      return;
    RawToken Next = tokenAfter(U.file(Where.File), Where);
    if (Error.Id != diag::err_undeclared_var_use || Next.is(tok::l_paren) || Next.is(tok::less) ||
        Header == "iostream")
      add(Where, "std::" + Name.str(), Header);
  }

  /// Mending the first error of a statement must not uncover a second.
  void addHiddenByErrors() {
    for (const auto &[Name, Uses] : U.index().LostNames)
      for (const Span &Use : Uses) {
        Tokens Before = U.file(Use.File).tokensIn(0, Use.Begin).take_back(2);
        if (Before.size() == 2 && Before[0].Text == "std" && Before[1].is(tok::coloncolon) &&
            !stdDeclares(U, Name))
          add({Use.File, Use.Begin, Use.Begin + unsigned(Name.size())}, "std::" + Name,
              stdHeaderFor(Name));
      }
  }

  void addSuppliedByClang() {
    std::vector<Span> Prints;
    for (const NameUse &Use : U.usesOf("printf"))
      if (!Use.Object && !(Use.Target && U.inProject(Use.Target->getLocation())))
        Prints.push_back(U.spelling(Use.Name));
    if (!Prints.empty() && !isOwn("printf") && !includesItself(U, {"stdio.h"}))
      for (const Span &Use : Prints)
        add(Use, "printf", "stdio.h");

    std::optional<bool> LacksStdint;
    for (StringRef Type : TypesOfStdint) {
      std::vector<Span> Uses = usesOfType(Type);
      if (!Uses.empty() && !LacksStdint)
        LacksStdint = isOnlyClangs(U, Type);
      for (const Span &Use : Uses)
        if (*LacksStdint)
          add(Use, Type.str(), "stdint.h");
    }
  }

  /// None if the project may declare the type itself.
  std::vector<Span> usesOfType(StringRef Type) const {
    std::vector<Span> Uses;
    for (const std::string &Path : llvm::make_first_range(U.index().Files))
      for (const Span &Use : U.file(Path).spellingsOf(Type)) {
        const SourceFile &File = U.file(Path);
        const MacroDefinition *Macro = File.macroAround(Use.Begin);
        if (!U.index().covers(Use) || (Macro && !U.index().ExpandedMacros.contains(Macro->Name)))
          continue;
        RawToken Next = tokenAfter(File, Use);
        if (File.inDirective(Use.Begin) || Next.is(tok::semi) || Next.is(tok::equal))
          return {};
        if (!tokenBefore(File, Use).is(tok::coloncolon))
          Uses.push_back(Use);
      }
    return Uses;
  }

  /// The build may well define the macro that guards it, in a way that could not be read.
  bool isIncludedInOtherBranch(StringRef Header) const {
    for (const std::string &Path : llvm::make_first_range(U.index().Files))
      for (const Inclusion &Line : U.file(Path).includes())
        if (Line.Name == Header && !U.index().covers({Path, Line.Offset, Line.Offset}) &&
            llvm::none_of(U.file(Path).conditionsAt(Line.Offset), [](StringRef Test) {
              return !Test.contains('!') && (Test.contains("WIN") || Test.contains("_MSC_VER") ||
                                             Test.contains("__APPLE__"));
            }))
          return true;
    return false;
  }

  void add(const Span &Where, std::string Name, StringRef Header) {
    if (!Where.valid() || Header.empty() || (Lang.CUDA && comesWithNvcc(Header)) ||
        isIncludedInOtherBranch(Header))
      return;
    SourceLocation At = U.locationOf(Where);
    std::string Owner = U.fileScopeOwner(At);
    bool NeedsToolkit = Lang.CUDA || U.preprocessor().isMacroDefined("CUDART_VERSION");
    for (const Span &Step : U.place(At))
      if (Step.valid() && Step.File == Owner) {
        U.record(Need{Where, std::move(Name), Header.str(), Step, NeedsToolkit});
        return;
      }
  }

  Unit &U;
  const LangOptions &Lang;
};

void collectMissingInclude(Unit &U) {
  // A header that is missing here may include any other. GCC has an omp.h, which includes none.
  if (llvm::all_of(U.index().MissingHeaders, [](StringRef Name) { return Name == "omp.h"; }))
    NeedFinder(U).run();
}

/// A header that only POSIX has goes under the tests that all its uses are under.
Helper includeFor(const SourceFile &File, const std::string &Header, ArrayRef<Need> Uses) {
  Helper Line = inclusionFor(File, Uses[0].Before.Begin, "<" + Header + ">");
  std::vector<std::string> Tests = File.conditionsAt(Uses[0].Before.Begin);
  std::erase_if(Tests, [&](const std::string &Test) {
    return isStandardHeader(Header) ||
           llvm::any_of(File.macros(),
                        [&](const MacroDefinition &Macro) {
                          return Macro.Whole.Begin >= Line.Where.Begin &&
                                 StringRef(Test).contains(Macro.Name);
                        }) ||
           llvm::any_of(Uses, [&](const Need &Use) {
             return !llvm::is_contained(File.conditionsAt(Use.Before.Begin), Test);
           });
  });
  if (!Tests.empty()) {
    Line.Open = "#if " + (Tests.size() == 1 ? Tests[0] : "(" + llvm::join(Tests, ") && (") + ")");
    Line.Close = "#endif";
  }
  return Line;
}

void planMissingInclude(Planner &Plan) {
  const Program &P = Plan.program();
  std::map<std::pair<std::string, std::string>, std::vector<Need>> ByLine;
  for (const Parse &Done : P.Parses)
    for (const Need &Use : Done.Index->Facts.all<Need>())
      if (isAsBuilt(Done.Command) && (Plan.options().HasToolkit || !Use.NeedsToolkit))
        ByLine[{Use.Before.File, Use.Header}].push_back(Use);

  for (auto &[Line, Uses] : ByLine) {
    const auto &[Path, Header] = Line;
    std::ranges::sort(Uses, {}, [](const Need &Use) { return std::tie(Use.Before, Use.Where); });
    const SourceFile &File = P.file(Path);
    // With the header there, the name is missing for another reason, such as the standard's year.
    if (llvm::none_of(File.includes(), [&](const Inclusion &Other) {
          return Other.Name == Header && Other.Offset < Uses[0].Before.Begin &&
                 llvm::all_of(
                     Plan.readersOf(Path),
                     [&](ParseId Id) {
                       return !isAsBuilt(P.command(Id)) ||
                              P.index(Id).covers({Path, Other.Offset, Other.Offset});
                     });
        }))
      Plan.report({.Where = Uses[0].Where,
                   .Message = llvm::formatv("'{0}' is used without <{1}>", Uses[0].Name, Header),
                   .Helpers = {includeFor(File, Header, Uses)}});
  }
}

constexpr StringRef NotIncluded = "The header that declares this name is not included. Other "
                                  "headers used to include it indirectly.";

const RuleRegistration MissingIncludeRule({
    .Name = "missing-include",
    .Summary = "a standard header that used to be included indirectly is missing",
    .Needed = hasStrictHostCompiler,
    .ReadsHostUnits = true,
    .Collect = collectMissingInclude,
    .Plan = planMissingInclude,
    .Symptoms = {{.Pattern = "'([A-Za-z0-9_]+)' is not a member of 'std'|namespace 'std' has no "
                             "member '([A-Za-z0-9_]+)'",
                  .Cause = NotIncluded,
                  .IsFixed = [](StringRef Name) { return !stdHeaderFor(Name).empty(); }},
                 {.Pattern = "'([A-Za-z0-9_]+)'" UNDECLARED,
                  .Cause = NotIncluded,
                  .IsFixed = [](StringRef Name) { return !globalHeaderFor(Name).empty(); },
                  .IsFallback = true}},
});

} // namespace
} // namespace cuda_migrate
