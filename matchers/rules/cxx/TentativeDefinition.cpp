#include "matchers/rules/cxx/Rejection.h"

#include "matchers/model/Failure.h"

#include "llvm/Support/Path.h"

using namespace clang;

namespace cuda_migrate {
namespace {

/// A statement at file scope that defines external variables.
struct Definition {
  Span Name, Statement;
  std::map<std::string, std::string> TypesByName;
  /// In C and without a value, so that linkers used to merge it with others.
  bool IsTentative = true;
  /// `extern` before it makes a declaration of it, and it can be written twice.
  bool IsPlain = true;
};

void collectTentativeDefinition(Unit &U) {
  std::map<Span, Definition> ByStart;
  for (const Decl *Declared : U.topLevel()) {
    const auto *Variable = dyn_cast<VarDecl>(Declared);
    if (!Variable || Variable->isInvalidDecl() || !Variable->isExternallyVisible() ||
        !Variable->isThisDeclarationADefinition() || Variable->isStaticDataMember() ||
        !Variable->getIdentifier() || Variable->hasAttr<CommonAttr>() || Variable->isWeak() ||
        Variable->isInline() || Variable->hasAttr<CUDADeviceAttr>() ||
        Variable->hasAttr<CUDAConstantAttr>() || Variable->hasAttr<CUDASharedAttr>())
      continue;
    Span Text = U.expansion(Variable->getSourceRange());
    if (!Text.valid() || !isUnderstood(U, Variable) || !areSpecifiersUnderstood(U, Variable) ||
        hasLostInitializer(U, Variable) || isInGuessedBranch(U.index(), Text))
      continue;
    Definition &Found =
        ByStart.try_emplace(Text.start(), Definition{U.expansion(Variable->getLocation())})
            .first->second;
    const SourceFile &File = U.file(Text.File);
    RawToken Next = tokenAfter(File, Text);
    Found.Statement = {Text.File, Text.Begin, Next.end()};
    Found.TypesByName[Variable->getName().str()] =
        Variable->getType().getCanonicalType().getAsString();
    Found.IsTentative &= Variable->isThisDeclarationADefinition() == VarDecl::TentativeDefinition;
    Found.IsPlain &= !Variable->hasInit() && Variable->getBeginLoc().isFileID() &&
                     !U.text(Text).contains('{') && !U.text(Text).contains("[]") &&
                     (File.inDirective(tokenBefore(File, Text).Begin) ||
                      !U.preprocessor().isMacroDefined(tokenBefore(File, Text).Text));
  }
  for (Definition &Found : llvm::make_second_range(ByStart)) {
    const SourceFile &File = U.file(Found.Statement.File);
    Found.IsPlain &= textAt(File, Found.Statement).ends_with(";");
    U.record(Found);
  }
}

struct Defined {
  Definition Text;
  std::map<std::string, ParseId> Units;
  /// Whether some build leaves its variables to be merged, and does not pass -fcommon.
  bool IsAtRisk = false;
};

class Merger {
public:
  explicit Merger(Planner &Planning) : Plan(Planning), P(Plan.program()) {
    std::optional<Dialects> Builds;
    for (ParseId Id : P.parseIds())
      for (const Definition &Found : P.index(Id).Facts.all<Definition>()) {
        if (!isAsBuilt(P.command(Id)))
          continue;
        Defined &Known = All.try_emplace(Found.Statement, Defined{Found}).first->second;
        Known.Units.try_emplace(P.command(Id).File, Id);
        for (const std::string &Name : llvm::make_first_range(Found.TypesByName))
          ByName[Name].insert(&Known);
        if (Found.IsTentative && !Known.IsAtRisk)
          Known.IsAtRisk =
              !(Builds ? *Builds : Builds.emplace(P)).allAccept(P.command(Id), {0, {"-fcommon"}});
      }
  }

  void run() {
    for (const Defined &Own : llvm::make_second_range(All)) {
      if (!Own.IsAtRisk || !Plan.isOurs(Own.Text.Name))
        continue;
      std::vector<const Defined *> Rivals = rivalsOf(Own);
      // One of those that clash stays as it is.
      if (!meet(Own, Own) && (Rivals.empty() || keeperOf(Own, Rivals) == &Own))
        continue;
      Plan.report(Own.Text.Name,
                  llvm::formatv("'{0}' is defined in several files, which GCC 10 no longer merges",
                                P.text(Own.Text.Name)),
                  defineOnce(Own, Rivals));
    }
  }

private:
  static bool inHeader(const Defined &Own) { return !Own.Units.contains(Own.Text.Name.File); }

  bool calls(ParseId Caller, ParseId Callee) const {
    return llvm::any_of(P.index(Callee).Functions, [&](const Function &Next) {
      return Next.Strong && P.index(Caller).CalledFunctions.contains(Next.Id);
    });
  }

  /// It takes evidence: a command that names both, or a call between neighbours.
  bool linkTogether(ParseId Left, ParseId Right) const {
    const std::string &One = P.command(Left).File, &Other = P.command(Right).File;
    auto HasBoth = [&](const auto &Group) { return Group.contains(One) && Group.contains(Other); };
    bool AreNeighbours = llvm::sys::path::parent_path(One) == llvm::sys::path::parent_path(Other);
    return One != Other &&
           (llvm::any_of(P.Builds.Groups, HasBoth) ||
            (AreNeighbours && (calls(Left, Right) || calls(Right, Left)))) &&
           Plan.links().mayLinkTogether(One, Other);
  }

  bool meet(const Defined &Left, const Defined &Right) const {
    for (ParseId One : llvm::make_second_range(Left.Units))
      for (ParseId Other : llvm::make_second_range(Right.Units))
        if (linkTogether(One, Other))
          return true;
    return false;
  }

  std::vector<const Defined *> rivalsOf(const Defined &Own) const {
    std::map<Span, const Defined *> Rivals;
    for (const std::string &Name : llvm::make_first_range(Own.Text.TypesByName))
      for (const Defined *Other : ByName.at(Name))
        if (Other != &Own && meet(Own, *Other))
          Rivals[Other->Text.Statement] = Other;
    auto Found = llvm::make_second_range(Rivals);
    return {Found.begin(), Found.end()};
  }

  /// The one with a value; else the first that is not in a header.
  static const Defined *keeperOf(const Defined &Own, std::vector<const Defined *> Rivals) {
    Rivals.push_back(&Own);
    return *std::ranges::min_element(Rivals, {}, [](const Defined *Next) {
      return std::tuple(Next->IsAtRisk, inHeader(*Next), Next->Text.Statement);
    });
  }

  bool servesAll(const std::string &Home, const Defined &Own) const {
    return llvm::all_of(llvm::make_first_range(Own.Units), [&](const std::string &User) {
      return User == Home || !llvm::expectedToOptional(Plan.links().providersFor(User, {Home}))
                                  .value_or(LinkGraph::Units())
                                  .empty();
    });
  }

  /// The unit that is to define a header's variables: one of its name, if that will do.
  const SourceFile *homeFor(const Defined &Own) const {
    const std::string &Header = Own.Text.Name.File;
    const SourceFile *Home = nullptr;
    for (const auto &[Path, Id] : Own.Units) {
      const Place &Entered = P.index(Id).FirstEntered.at(Header);
      bool IsNamesake = llvm::sys::path::stem(Path) == llvm::sys::path::stem(Header);
      if ((!Home || IsNamesake) && P.command(Id).Lang == Language::C && Entered[0].File == Path &&
          Entered[0].Begin < P.file(Path).preambleEnd() && P.conditionsAt(Entered).empty() &&
          servesAll(Path, Own))
        Home = &P.file(Path);
    }
    return Home;
  }

  llvm::Expected<Fix> defineOnce(const Defined &Own,
                                 const std::vector<const Defined *> &Rivals) const {
    constexpr const char *ByHand =
        "{0}; keep one definition and make the others extern, or compile with -fcommon";
    const Span &Statement = Own.Text.Statement;
    std::vector<std::string> Conditions = P.file(Statement.File).conditionsAt(Statement.Begin);
    if (!Own.Text.IsPlain || (Rivals.empty() && !Conditions.empty()))
      return failure(
          ByHand, "the declaration contains a macro, an #if, an initialiser or a type definition");
    Fix Remedy{{{Statement.start(), "extern "}}};
    if (Rivals.empty()) {
      const SourceFile *Home = homeFor(Own);
      if (!Home)
        return failure(ByHand, "no C file is known to be in every program that uses it");
      Remedy.Helpers = {{.Where = {Home->path(), Home->preambleEnd(), Home->preambleEnd()},
                         .Order = Helper::Declaration,
                         .Code = P.text(Statement).str()}};
      return Remedy;
    }
    const Defined &Keeper = *keeperOf(Own, Rivals);
    if (inHeader(Keeper) || !std::ranges::includes(Keeper.Text.TypesByName, Own.Text.TypesByName) ||
        P.file(Keeper.Text.Name.File).conditionsAt(Keeper.Text.Name.Begin) != Conditions)
      return failure(ByHand,
                     "the definition at " + P.displayPlace(Rivals[0]->Text.Name) + " differs");
    if (!servesAll(Keeper.Text.Name.File, Own))
      return failure(ByHand, P.displayPath(Keeper.Text.Name.File) +
                                 " may not be linked into every program");
    return Remedy;
  }

  Planner &Plan;
  const Program &P;
  std::map<Span, Defined> All;
  std::map<std::string, std::set<const Defined *>> ByName;
};

void planTentativeDefinition(Planner &Plan) { Merger(Plan).run(); }

const RuleRegistration TentativeDefinitionRule({
    .Name = "tentative-definition",
    .Summary = "a C variable is defined in several files",
    .Needed = hasStrictHostCompiler,
    .ReadsHostUnits = true,
    .FaultCompiles = true,
    .Collect = collectTentativeDefinition,
    .Plan = planTentativeDefinition,
    .Symptoms =
        {{.Pattern = "[(]\\.bss[+]0x[0-9a-f]+[)]: multiple definition of|\\.h:[0-9]+: multiple "
                     "definition of '[A-Za-z0-9_]+'",
          .Cause = "Several files define this variable. For C, linkers merged them until GCC 10."}},
});

} // namespace
} // namespace cuda_migrate
