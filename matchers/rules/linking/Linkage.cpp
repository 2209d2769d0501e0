#include "matchers/rules/linking/Linkage.h"

#include "matchers/ast/Recovery.h"
#include "matchers/model/Failure.h"
#include "matchers/project/BuildEdits.h"
#include "matchers/project/BuildEffects.h"

#include "clang/AST/Decl.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

constexpr Release FirstWithOptions = 12080;

/// A kernel or device variable that the linker sees.
struct LinkedSymbol {
  std::string Mangled, Name, Identifier;
  Span Where;
  bool Defined = false, IsInstance = false, HasOwnVisibility = false;
};

} // namespace

void collectLinkage(Unit &U) {
  for (auto [Declared, Symbol] : zip(U.symbolDecls(), U.index().Symbols)) {
    if (!Symbol.IsExternal || !isUnderstood(U, Declared) ||
        isInGuessedBranch(U.index(), Symbol.Where))
      continue;
    LinkedSymbol Linked{Symbol.Mangled, Symbol.Name, Symbol.Identifier, Symbol.Where,
                        Symbol.Defined};
    if (const auto *Kernel = dyn_cast<clang::FunctionDecl>(Declared)) {
      Kernel = Kernel->getMostRecentDecl();
      Linked.IsInstance = Kernel->isTemplateInstantiation();
      // A parse error can keep Clang from making an instance whose template has a body.
      const clang::FunctionDecl *Pattern = Kernel->getTemplateInstantiationPattern();
      Linked.Defined =
          Kernel->getTemplateSpecializationKind() != clang::TSK_ExplicitInstantiationDeclaration &&
          (Kernel->isDefined() || (Pattern && Pattern->isDefined()));
      // The template's body may be in a header that was not found.
      if (Linked.IsInstance && !Linked.Defined && !U.index().AbsentHeaders.empty())
        continue;
    }
    Linked.HasOwnVisibility =
        Declared->getMostRecentDecl()->getLinkageAndVisibility().isVisibilityExplicit();
    if (Linked.Where.valid() && (Linked.Defined || Symbol.Used))
      U.record(Linked);
  }
}

std::vector<SymbolImport> importsOf(Planner &Plan) {
  const Program &P = Plan.program();
  std::map<std::string, std::map<std::string, LinkedSymbol>> ByName;
  for (const Parse &Done : P.Parses)
    if (!Done.Command.Standalone && !Done.Command.ForNvrtc && Done.Command.Lang == Language::Cuda)
      for (const LinkedSymbol &Symbol : Done.Index->Facts.all<LinkedSymbol>())
        if (LinkedSymbol &Known = ByName[Symbol.Mangled][Done.Command.File]; !Known.Defined)
          Known = Symbol;
  std::vector<SymbolImport> Imports;
  for (const auto &ByUnit : make_second_range(ByName))
    for (const auto &[User, Use] : ByUnit) {
      if (Use.Defined)
        continue;
      if (none_of(ByUnit, [](const auto &Other) { return Other.second.Defined; }))
        for (const Span &Spelling : P.spellingsOf(Use.Identifier))
          Plan.needReaders(Spelling.File);
      for (const auto &[Definer, Definition] : ByUnit)
        if (Definition.Defined)
          Imports.push_back({User, Definer, Use.Name, Use.Where, Definition.IsInstance,
                             Definition.HasOwnVisibility});
    }
  return Imports;
}

bool isBuiltWith(const Program &P, const std::string &Unit, StringRef Option) {
  Commands Found = compilersOf(P, Unit);
  return !Found.empty() &&
         all_of(Found, [&](const BuildCommand *Compile) { return hasOption(*Compile, Option); });
}

Expected<Fix> buildWith(Planner &Plan, const SymbolImport &Used, StringRef Option) {
  if (Plan.options().Versions.first() < FirstWithOptions)
    return failure("nvcc needs {0}, which it supports only since {1}", Option,
                   nameOf(FirstWithOptions));
  return checkedByEffect(Plan.program(),
                         addNvccOption(Plan.program(), {Used.User, Used.Definer}, Option),
                         Effect::Options);
}

} // namespace cuda_migrate
