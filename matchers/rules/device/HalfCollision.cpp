#include "matchers/ast/Matching.h"
#include "matchers/plan/Planner.h"
#include "matchers/rules/device/HalfFormula.h"

#include "clang/Basic/DiagnosticSema.h"

using namespace clang;

namespace cuda_migrate {
namespace {

/// From then on the toolkit has its functions for halves on every GPU, and on the host.
constexpr Era HalfCollisionVersions{12020, 12020};

/// A declaration of the project's that cuda_fp16.h or cuda_bf16.h has too.
struct HalfNamesake {
  /// `Whole` is invalid if a macro makes it.
  Span Name, Whole;
  std::string Shown, Signature;
  bool IsDefinition = false, DoesTheSame = false, HasVersionMacro = false;
};

/// A value and a reference to a constant take the same arguments.
QualType takenBy(const ParmVarDecl *Parameter) {
  QualType Type = Parameter->getType().getCanonicalType();
  bool IsWritten = Type->isReferenceType() && !Type->getPointeeType().isConstQualified();
  return IsWritten ? Type : Type.getNonReferenceType().getUnqualifiedType();
}

const FunctionDecl *toolkitsLike(const Unit &U, const FunctionDecl *Own) {
  for (const NamedDecl *Found : U.context().getTranslationUnitDecl()->lookup(Own->getDeclName()))
    if (const auto *Function = dyn_cast<FunctionDecl>(Found))
      for (const FunctionDecl *Earlier : Function->redecls())
        if (U.sources().isInSystemHeader(Earlier->getLocation()) &&
            !U.inProject(Earlier->getLocation()) &&
            std::ranges::equal(Own->parameters(), Earlier->parameters(), {}, takenBy, takenBy))
          return Earlier;
  return nullptr;
}

/// By the tokens, since a redefinition may have lost its body.
Span wholeDeclaration(const Unit &U, const FunctionDecl *Own) {
  Span Whole = U.expansion(SourceRange(Own->getBeginLoc(), Own->getLocation()));
  if (!Whole.valid() || Own->getLocation().isMacroID())
    return {};
  const SourceFile &File = U.file(Whole.File);
  // A macro that gives __device__ in other units gives nothing in this one.
  for (RawToken Before = tokenBefore(File, Whole);
       Before.isIdentifier() && File.lineOf(Before.Begin) == File.lineOf(Whole.Begin);
       Before = tokenBefore(File, Whole))
    Whole.Begin = Before.Begin;
  Tokens Rest = File.tokensIn(Whole.End, UINT_MAX).drop_until([](const RawToken &Token) {
    return Token.is(tok::l_brace) || Token.is(tok::semi);
  });
  std::optional<size_t> Last =
      !Rest.empty() && Rest[0].is(tok::l_brace) ? closingBracket(Rest) : std::optional<size_t>(0);
  if (Rest.empty() || !Last ||
      File.conditionsAt(Whole.Begin) != File.conditionsAt(Rest[*Last].Begin))
    return {};
  Whole.End = Rest[*Last].end();
  return Whole;
}

void onFunction(const Match &M) {
  const auto *Own = M.get<FunctionDecl>();
  Unit &U = M.U;
  bool IsGlobal = Own->getDeclContext()->getRedeclContext()->isTranslationUnit();
  const FunctionDecl *Theirs =
      IsGlobal || Own->isOverloadedOperator() ? toolkitsLike(U, Own) : nullptr;
  if (!Theirs)
    return;
  // An overload is in the way only where it is used. Its arguments lead lookup to CUDA's as well.
  auto TypeOf = [](const ParmVarDecl *Next) {
    return Next->getType().getCanonicalType().getUnqualifiedType();
  };
  bool IsOverload =
      !IsGlobal || !std::ranges::equal(Own->parameters(), Theirs->parameters(), {}, TypeOf, TypeOf);
  bool IsAmbiguous = llvm::any_of(U.index().Errors, [](const ParseError &Error) {
    return llvm::is_contained({diag::err_ovl_ambiguous_call, diag::err_ovl_ambiguous_oper_binary,
                               diag::err_ovl_ambiguous_oper_unary},
                              Error.Id) &&
           llvm::all_of(Error.Types, [](StringRef Type) {
             return Type.contains("__half") || Type.contains("__nv_bfloat16");
           });
  });
  HalfNamesake Found{U.expansion(Own->getLocation()), wholeDeclaration(U, Own),
                     Own->getNameAsString(), Own->getQualifiedNameAsString()};
  if (!Found.Name.valid() || (IsOverload && !IsAmbiguous && !Own->isReferenced()))
    return;
  for (const ParmVarDecl *Parameter : Own->parameters())
    Found.Signature += " " + takenBy(Parameter).getAsString();
  Found.IsDefinition = !Found.Whole.valid() || U.text(Found.Whole).ends_with("}");
  Found.DoesTheSame =
      (Own->getReturnType()->isVoidType() ||
       U.context().hasSameUnqualifiedType(Own->getReturnType().getNonReferenceType(),
                                          Theirs->getReturnType().getNonReferenceType())) &&
      computesWhatItsNameSays(U, Own);
  Found.HasVersionMacro = U.context().getLangOpts().CUDA;
  U.record(Found);
}

void matchHalfCollision(Finder &Find) {
  auto IsForHalves = satisfies<FunctionDecl>([](const FunctionDecl &Own) {
    // builtin-collision has the atomics, the shuffles and __ldg.
    StringRef Name = Own.getIdentifier() ? Own.getName() : "";
    if (Own.isTemplated() || Own.getPrimaryTemplate() || Name.starts_with("atomic") ||
        Name.starts_with("__shfl") || Name == "__ldg")
      return false;
    return isHalfType(Own.getReturnType()) ||
           llvm::any_of(Own.parameters(),
                        [](const ParmVarDecl *Next) { return isHalfType(Next->getType()); });
  });
  Find.on(functionDecl(IsForHalves, unless(cxxMethodDecl())), onFunction);
}

constexpr StringRef TypeNames[] = {"__half",         "half",          "__half2",
                                   "half2",          "__nv_bfloat16", "nv_bfloat16",
                                   "__nv_bfloat162", "nv_bfloat162"};

bool testsArchitecture(StringRef Test) { return Test.contains("__CUDA_ARCH__"); }

/// Turns on the branches for some GPUs that define a function on halves. No other test is forced:
/// one that the build leaves false may be what says that the toolkit lacks the function.
void requestDevicePasses(Planner &Plan) {
  const Program &P = Plan.program();
  for (StringRef Type : TypeNames)
    for (const Span &Where : Plan.ownSpellings(Type, Pass::Device)) {
      const SourceFile &File = P.file(Where.File);
      // In `half operator+`, `half &operator+=`, `half max(` and `operator<(const half`.
      Tokens Near =
          File.tokensIn(File.lineStart(File.lineOf(Where.Begin)), UINT_MAX).take_front(12);
      RawToken Next = tokenAfter(File, Where);
      if (llvm::none_of(Near, [](const RawToken &Token) { return Token.Text == "operator"; }) &&
          !(Next.isIdentifier() && callAt(File, spanOf(File, Next))))
        continue;
      Plan.needReaders(Where.File);
      Assumptions Tests;
      if (!File.assumeReached(Where.Begin, Tests))
        continue;
      std::erase_if(Tests, [](const auto &Test) { return !testsArchitecture(Test.first); });
      for (ParseId Id : Plan.readersOf(Where.File))
        if (!Tests.empty() && P.command(Id).Lang == Language::Cuda &&
            P.command(Id).Assumed.empty() && !P.index(Id).covers(Where))
          Plan.needVariation(Id, Tests);
    }
}

/// With the `#if` and `#endif` around nothing else, the comment directly above, and a blank line.
Edit deletionOfOperator(const SourceFile &File, Span Text) {
  auto StartOfLine = [&](unsigned Offset) { return File.lineStart(File.lineOf(Offset)); };
  for (;;) {
    Tokens Above = File.tokensIn(StartOfLine(tokenBefore(File, Text).Begin), Text.Begin);
    Tokens Below = File.tokensIn(Text.End, UINT_MAX);
    if (Above.size() < 2 || !Above[0].is(tok::hash) || !Above[1].Text.starts_with("if") ||
        Below.size() < 2 || !Below[0].is(tok::hash) || Below[1].Text != "endif")
      break;
    Text.Begin = Above[0].Begin;
    Text.End = File.text().take_front(File.lineAfter(Below[1].end())).rtrim().size();
  }
  auto LineAbove = [&](unsigned Offset) {
    return File.text().slice(StartOfLine(StartOfLine(Offset) - 1), StartOfLine(Offset)).trim();
  };
  unsigned Floor = tokenBefore(File, Text).end();
  while (StartOfLine(Text.Begin) > Floor && LineAbove(Text.Begin).starts_with("//") &&
         !LineAbove(Text.Begin).contains("*/"))
    Text.Begin = StartOfLine(StartOfLine(Text.Begin) - 1);
  Edit Change = removal(File, Text);
  unsigned NextLine = File.lineStart(File.lineOf(Change.Where.End) + 1);
  if (StartOfLine(Text.Begin) > Floor && LineAbove(Text.Begin).empty() &&
      File.text().slice(Change.Where.End, NextLine).trim().empty())
    Change.Where.End = NextLine;
  return Change;
}

/// A build that defines one of these macros has only the project's operators.
bool maySwitchOperatorsOff(const Program &P) {
  auto Spells = [](const auto &Entry) {
    return llvm::any_of(std::array{"HALF", "HALF2", "BFLOAT16", "BFLOAT162"}, [&](StringRef Type) {
      return Entry.second->text().contains(("__CUDA_NO_" + Type + "_OPERATORS__").str());
    });
  };
  return llvm::any_of(P.Files, Spells) || llvm::any_of(P.OtherFiles, Spells);
}

/// Neighbours go in one edit, which then leaves no empty `#if`.
void fixOwnOperator(Planner &Plan, ArrayRef<HalfNamesake> Neighbours,
                    ArrayRef<HalfNamesake> Prototypes) {
  const Program &P = Plan.program();
  const HalfNamesake &First = Neighbours.front();
  const SourceFile &File = P.file(First.Name.File);
  Proposal Found{.Versions = HalfCollisionVersions};
  Span Whole{File.path(), First.Whole.Begin, Neighbours.back().Whole.End};
  if (!First.Whole.valid())
    Found.Reason = "a macro defines it; delete it, or keep it under #if CUDART_VERSION < 12020";
  else if (Plan.options().Versions.first() < HalfCollisionVersions.Successor)
    Found.Edits = {removal(File, Whole)};
  else
    Found.Edits = {deletionOfOperator(File, Whole)};
  for (const HalfNamesake &Declared : Prototypes)
    if (llvm::any_of(Neighbours,
                     [&](const HalfNamesake &Own) { return Own.Signature == Declared.Signature; }))
      Found.Edits.insert(removal(P.file(Declared.Whole.File), Declared.Whole));
  if (!First.HasVersionMacro)
    Found.VersionHeader = "<cuda_runtime_api.h>";
  if (!First.DoesTheSame)
    Found.Assumption = "it computes the same as CUDA's version, which replaces it";
  else if (maySwitchOperatorsOff(P))
    Found.Assumption = "no build that compiles it turns CUDA's half operators off";
  for (const HalfNamesake &Own : Neighbours) {
    Found.Where = Own.Name;
    Found.Message = "CUDA now defines this " + Own.Shown + " itself, for every GPU";
    Plan.report(Found);
  }
}

void planHalfCollision(Planner &Plan) {
  const Program &P = Plan.program();
  requestDevicePasses(Plan);
  std::map<Span, HalfNamesake> ByPlace;
  for (const Parse &Done : P.Parses)
    if (llvm::all_of(llvm::make_first_range(Done.Command.Assumed), testsArchitecture))
      for (const HalfNamesake &Own : Done.Index->Facts.all<HalfNamesake>())
        if (Done.Command.Assumed.empty() || Plan.isOurs(Own.Name, Pass::Device)) {
          HalfNamesake &Known = ByPlace.try_emplace(Own.Name, Own).first->second;
          Known.DoesTheSame &= Own.DoesTheSame;
          Known.HasVersionMacro &= Own.HasVersionMacro;
        }
  std::vector<HalfNamesake> Definitions, Prototypes;
  for (const HalfNamesake &Own : llvm::make_second_range(ByPlace))
    (Own.IsDefinition ? Definitions : Prototypes).push_back(Own);

  auto AreNeighbours = [&](const HalfNamesake &One, const HalfNamesake &Next) {
    return Plan.options().Versions.first() >= HalfCollisionVersions.Successor &&
           One.Whole.valid() && One.Whole.File == Next.Whole.File &&
           One.DoesTheSame == Next.DoesTheSame &&
           tokenAfter(P.file(One.Whole.File), One.Whole).Begin == Next.Whole.Begin;
  };
  for (ArrayRef Rest(Definitions); !Rest.empty();) {
    size_t Count = 1;
    while (Count < Rest.size() && AreNeighbours(Rest[Count - 1], Rest[Count]))
      ++Count;
    fixOwnOperator(Plan, Rest.take_front(Count), Prototypes);
    Rest = Rest.drop_front(Count);
  }
}

const RuleRegistration HalfCollisionRule({
    .Name = "half-collision",
    .Summary =
        "the project defines an operator or a function for half or bfloat16 that CUDA now has",
    .Needed = from<HalfCollisionVersions.Ended>,
    .Mentions = {std::begin(TypeNames), std::end(TypeNames)},
    .Match = matchHalfCollision,
    .Plan = planHalfCollision,
    .Symptoms = {{.Pattern = "[(](const )?(__half|__nv_bfloat16)[^']*'.* already been defined|"
                             "redefinition of '[^']*(__half|__nv_bfloat16)",
                  .Cause = "The project defines a function for half or bfloat16 that CUDA now has "
                           "for every GPU."}},
});

} // namespace
} // namespace cuda_migrate
