#include "matchers/ast/Matching.h"
#include "matchers/plan/Spellings.h"
#include "matchers/plan/Unchecked.h"
#include "matchers/rules/device/OutrankedAtomics.h"
#include "matchers/rules/device/UsualBodies.h"

#include "clang/Basic/DiagnosticSema.h"

using namespace clang;

namespace cuda_migrate {
namespace {

constexpr StringRef Builtins[] = {"atomicAdd", "atomicSub", "atomicMin",   "atomicMax", "atomicAnd",
                                  "atomicOr",  "atomicXor", "atomicExch",  "atomicCAS", "__ldg",
                                  "__shfl",    "__shfl_up", "__shfl_down", "__shfl_xor"};

/// A definition of the project's that CUDA has too.
struct Collision {
  Span Name, Whole;
  /// The first `__CUDA_ARCH__` for which CUDA has it.
  unsigned Since = 0;
  bool DoesTheSame = false, IsPrototype = false;
  std::string Type;
  /// The calls that mean it, and those that mean another overload.
  std::set<Span> Uses, OtherUses;
};

/// A call that leaves out the builtin's width suits both.
bool takesTheSame(const FunctionDecl *Own, const FunctionDecl *Builtin) {
  size_t Count = Own->getNumParams();
  return (Count == Builtin->getNumParams() ||
          (Count + 1 == Builtin->getNumParams() && Own->getName().starts_with("__shfl"))) &&
         llvm::equal(Own->parameters(), Builtin->parameters().take_front(Count),
                     [&](const ParmVarDecl *One, const ParmVarDecl *Other) {
                       return Own->getASTContext().hasSameUnqualifiedType(One->getType(),
                                                                          Other->getType());
                     });
}

const FunctionDecl *builtinLike(const Unit &U, const FunctionDecl *Own) {
  for (const NamedDecl *Found : U.context().getTranslationUnitDecl()->lookup(Own->getDeclName()))
    if (const auto *Function = dyn_cast<FunctionDecl>(Found))
      for (const FunctionDecl *Earlier : Function->redecls())
        if (!U.inProject(Earlier->getLocation()) && takesTheSame(Own, Earlier))
          return Earlier;
  return nullptr;
}

unsigned firstArchitecture(const FunctionDecl *Own) {
  QualType Value = Own->parameters().back()->getType();
  if (Own->getName().starts_with("__"))
    return Own->getName() == "__ldg" ? 320 : 300;
  if (Own->getName() == "atomicAdd")
    return Value->isSpecificBuiltinType(BuiltinType::Double) ? 600 : 200;
  return 320;
}

bool doesTheSame(const Unit &U, const FunctionDecl *Own, const FunctionDecl *Builtin, Tokens Body) {
  if (!Own->getReturnType()->isVoidType() &&
      !U.context().hasSameType(Own->getReturnType(), Builtin->getReturnType()))
    return false;
  for (const ParmVarDecl *Parameter : Own->parameters()) {
    if (!Parameter->hasDefaultArg())
      continue;
    // CUDA's only default is the width of a shuffle.
    const Expr *Width = Parameter->getDefaultArg();
    const VarDecl *Named = variableOf(Width);
    if (Parameter->getFunctionScopeIndex() != 2 ||
        (!(Named && Named->getName() == "warpSize") && constantOf(U, Width) != 32))
      return false;
  }
  return hasUsualBody(Own, Body);
}

/// Whether a call would have picked the project's function.
bool means(const NameUse &Use, const FunctionDecl *Own) {
  if (const auto *Target = dyn_cast_if_present<FunctionDecl>(Use.Target))
    return takesTheSame(Own, Target);
  return !Use.Arguments.empty() && isKnown(Use.Arguments[0]->getType()) &&
         Own->getASTContext().hasSameUnqualifiedType(Use.Arguments[0]->getType(),
                                                     Own->getParamDecl(0)->getType());
}

void record(Unit &U, const FunctionDecl *Own, const FunctionDecl *Builtin) {
  Collision Found{U.spelling(Own->getLocation()), U.expansion(Own->getBeginLoc()),
                  firstArchitecture(Own)};
  std::optional<WrittenCall> Parameters =
      Found.Name.valid() ? callAt(U.file(Found.Name.File), Found.Name) : std::nullopt;
  if (!Parameters)
    return;
  const SourceFile &File = U.file(Found.Name.File);
  Tokens Rest = File.tokensIn(Parameters->Close.End, UINT_MAX);
  Tokens Body = Rest.take_front(closingBracket(Rest).value_or(0) + 1);
  Found.Whole.End = Body.empty() ? Parameters->Close.End : Body.back().end();
  Found.DoesTheSame =
      Own->getLocation().isFileID() && Body.size() > 1 && doesTheSame(U, Own, Builtin, Body);
  for (const NameUse &Use : U.usesOf(Own->getName()))
    if (Use.Call &&
        llvm::all_of(Use.Arguments,
                     [&](const Expr *Given) {
                       return (Use.Target || isKnown(Given->getType())) && isUnderstood(U, Given);
                     }) &&
        !hasLostArgument(U, Use))
      (means(Use, Own) && comesBefore(U, Own->getLocation(), Use.Name) ? Found.Uses
                                                                       : Found.OtherUses)
          .insert(U.spelling(Use.Name));
  Found.IsPrototype = Body.size() < 2;
  Found.Type = Own->getNameAsString() + Own->getType().getCanonicalType().getAsString();
  U.record(Found);
}

void onNamesake(const Match &M) {
  const auto *Own = M.get<FunctionDecl>();
  Unit &U = M.U;
  U.explain(Own->getLocation());
  // A redefinition is invalid itself, so its parts are asked.
  if (!llvm::all_of(Own->parameters(),
                    [&](const ParmVarDecl *Parameter) { return isUnderstood(U, Parameter); }) ||
      !areSpecifiersUnderstood(U, Own))
    return;
  bool IsAmbiguous = llvm::any_of(U.index().Errors, [&](const ParseError &Error) {
    return Error.Id == diag::err_ovl_ambiguous_call && Error.Name == Own->getName();
  });
  if (const FunctionDecl *Builtin = builtinLike(U, Own);
      Builtin && (Own->getDeclContext()->getRedeclContext()->isTranslationUnit() || IsAmbiguous))
    record(U, Own, Builtin);
}

void matchBuiltinCollision(Finder &Find) {
  auto IsPlain = satisfies<FunctionDecl>([](const FunctionDecl &Own) {
    return !Own.isTemplated() && !Own.getPrimaryTemplate() && !Own.param_empty();
  });
  Find.on(functionDecl(hasAnyName(Builtins), hasAttr(attr::CUDADevice), IsPlain,
                       unless(cxxMethodDecl())),
          onNamesake);
}

/// With the comment lines directly above it, and one of the blank lines around.
Edit deletion(const SourceFile &File, const Span &Whole) {
  unsigned Floor = tokenBefore(File, Whole).end();
  StringRef Gap = File.text().slice(Floor, Whole.Begin),
            Blank = Gap.contains('\r') ? "\n\r\n" : "\n\n";
  if (size_t Break = Gap.rfind(Blank);
      Break != StringRef::npos && Gap.substr(Break).count("*/") == Gap.substr(Break).count("/*")) {
    Edit Change = removal(File, Whole);
    Change.Where.Begin = Floor + Break + 1;
    return Change;
  }
  return removal(File, Whole);
}

void planCollision(Planner &Plan, const Collision &Own, ArrayRef<Collision> Prototypes) {
  const Program &P = Plan.program();
  const SourceFile &File = P.file(Own.Name.File);
  std::string Name = P.text(Own.Name).str();
  Proposal Found{Own.Name, "CUDA now defines this " + Name + " itself", {8000}};
  bool TestsArchitecture = llvm::any_of(File.conditionsAt(Own.Name.Begin), [](StringRef Test) {
    return Test.contains("__CUDA_ARCH__");
  });
  // The GPUs that are left skip such a definition, so their calls cannot be made to mean it.
  const VersionRange &Versions = Plan.options().Versions;
  bool IsForOldGpus =
      TestsArchitecture &&
      File.isForOtherToolkits(Own.Name.Begin, Versions.since(Versions.last()), Pass::Device);
  if (IsForOldGpus && !Own.DoesTheSame)
    Found.Assumption = "it does the same as CUDA's version, which newer GPUs get instead";
  if (IsForOldGpus ||
      (Own.DoesTheSame &&
       (TestsArchitecture || oldestArchitecture(Plan.options().Versions.Oldest) < Own.Since))) {
    unsigned Start = File.lineStart(File.lineOf(Own.Whole.Begin)),
             End = File.lineAfter(Own.Whole.End);
    std::string Break = File.lineEnding().str();
    Found.Edits = {
        {{File.path(), Start, Start},
         llvm::formatv("#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < {0}{1}", Own.Since, Break)},
        {{File.path(), End, End}, (File.text()[End - 1] == '\n' ? "" : Break) + "#endif" + Break}};
  } else if (Own.DoesTheSame) {
    Found.Edits = {deletion(File, Own.Whole)};
    for (const Collision &Declared : Prototypes)
      Found.Edits.insert(removal(P.file(Declared.Whole.File), Declared.Whole));
  } else {
    std::string New =
        Plan.freshName(Name + P.displayPlace(Own.Name), StringRef(Name).ltrim('_').str() + "Own");
    Found.Edits = {{Own.Name, New}};
    if (std::string Header = absentHeaderBeside(Plan, Own.Name.File); !Header.empty())
      Found.Assumption = Header + ", which was not found, does not use '" + Name + "'";
    for (const Collision &Declared : Prototypes) {
      Found.Edits.insert({Declared.Name, New});
      for (const Span &Use : Declared.Uses)
        Found.Edits.insert({Use, New});
    }
    for (const Span &Use : Own.Uses)
      Found.Edits.insert({Use, New});
    for (const Span &Use : Plan.ownSpellings(Name, Pass::Device))
      if (Plan.needParsedAsCuda(Use);
          Use != Own.Name && !Plan.isExplained(Use) && !Own.Whole.contains(Use) &&
          Own.Uses.contains(Use) == Own.OtherUses.contains(Use) &&
          llvm::any_of(Plan.readersOf(Use.File),
                       [&](ParseId Id) { return P.index(Id).covers(Own.Name); }))
        Found.Reason = "it may behave differently from CUDA's version, so rename it; it is not "
                       "clear which of the two " +
                       P.displayPlace(Use) + " calls";
  }
  Plan.report(Found);
}

void planBuiltinCollision(Planner &Plan) {
  const Program &P = Plan.program();
  for (StringRef Name : Builtins)
    for (const Span &Definition : Plan.definitionsOf(Name))
      if (!P.file(Definition.File).inDirective(Definition.Begin) &&
          Plan.isOurs(Definition, Pass::Device))
        Plan.needParsedAsCuda(Definition);
  std::map<Span, Collision> Merged;
  for (const Parse &Done : P.Parses)
    for (const Collision &Own : Done.Index->Facts.all<Collision>())
      if (Done.Command.Assumed.empty() ||
          (!forcesConstant(Done.Command.Assumed) && Plan.isOurs(Own.Name, Pass::Device))) {
        Collision &Known = Merged.try_emplace(Own.Name, Own).first->second;
        Known.Uses.insert(Own.Uses.begin(), Own.Uses.end());
        Known.OtherUses.insert(Own.OtherUses.begin(), Own.OtherUses.end());
      }
  for (const Collision &Own : llvm::make_second_range(Merged)) {
    std::vector<Collision> Prototypes;
    for (const Collision &Other : llvm::make_second_range(Merged))
      if (Other.IsPrototype && Other.Type == Own.Type &&
          llvm::any_of(Plan.readersOf(Own.Name.File),
                       [&](ParseId Id) { return P.index(Id).covers(Other.Name); }))
        Prototypes.push_back(Other);
    if (!Own.IsPrototype)
      planCollision(Plan, Own, Prototypes);
  }
  reportProposals(Plan);
}

const RuleRegistration BuiltinCollisionRule({
    .Name = "builtin-collision",
    .Summary = "the project defines a function that CUDA now has, such as atomicAdd for double",
    .Needed = from<8000>,
    .Mentions = {std::begin(Builtins), std::end(Builtins)},
    .Match = matchBuiltinCollision,
    .Collect = collectOutrankedAtomics,
    .Plan = planBuiltinCollision,
    .Symptoms = {{.Pattern = "'(atomic[A-Za-z]+|__ldg|__shfl[a-z_]*)[(].*already been defined|more "
                             "than one instance of overloaded function '(atomic[A-Za-z]+|__ldg)'",
                  .Cause = "The project defines a function that CUDA now has itself."}},
});

} // namespace
} // namespace cuda_migrate
