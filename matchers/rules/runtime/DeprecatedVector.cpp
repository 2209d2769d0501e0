#include "matchers/ast/Scopes.h"
#include "matchers/model/Failure.h"
#include "matchers/plan/Planner.h"
#include "matchers/project/BuildEdits.h"
#include "matchers/project/BuildEffects.h"
#include "matchers/project/CompilerFlags.h"
#include "matchers/project/Switches.h"

using namespace clang;

namespace cuda_migrate {
namespace {

constexpr StringRef Types[] = {"long4", "ulong4", "longlong4", "ulonglong4", "double4"};
/// Renaming is not always right: double4_16a is another type, and cuRAND still returns a double4.
constexpr StringRef Macro = "__NV_NO_VECTOR_DEPRECATION_DIAG";

/// The first in each file.
struct DeprecatedVectorUse {
  Span Where;
  std::string Type;
};

void collectDeprecatedVector(Unit &U) {
  if (!U.mentionsAny(Types))
    return;
  std::set<std::string> Done;
  for (const Identifier &Id : U.identifiers()) {
    if (!llvm::is_contained(Types, Id.Name) ||
        (Id.Follows != Identifier::None && Id.Follows != Identifier::Global))
      continue;
    Span Where = U.expansion(Id.Where);
    if (!Where.valid() || Done.contains(Where.File))
      continue;
    const NamedDecl *Declared = lookUpAt(U, Id.Where, Id.Name);
    if (!Declared || U.inProject(Declared->getLocation()) || !Declared->isDeprecated())
      continue;
    Done.insert(Where.File);
    // Only the compiler can tell what such a file has silenced.
    StringRef Text = U.file(Where.File).text();
    if (!Text.contains("__NV_SILENCE_DEPRECATION_BEGIN") &&
        !Text.contains("-Wdeprecated-declarations"))
      U.record(DeprecatedVectorUse{Where, Id.Name.str()});
  }
}

bool rejectsDeprecated(const BuildCommand &Compile, Language Lang) {
  Switches Given =
      readSwitches(wordsOf(Compile, Lang), Lang, Lang == Language::Cuda || runsNvcc(Compile));
  auto Has = [](ArrayRef<std::string> Options, std::initializer_list<StringRef> Any) {
    return llvm::any_of(Options, [&](StringRef Option) { return llvm::is_contained(Any, Option); });
  };
  if (Has(Given.ForNvcc, {"-w", "-Wno-deprecated-declarations"}) || hasOption(Compile, Macro))
    return false;
  bool ByNvcc = Lang == Language::Cuda && llvm::any_of(Given.ForNvcc, [](StringRef Option) {
                  return Option.starts_with("-Werror") &&
                         (Option.contains("all-warnings") || Option.contains("deprecated"));
                });
  return ByNvcc || (Has(Given.ForHostCompiler, {"-Werror", "-Werror=deprecated-declarations"}) &&
                    !Has(Given.ForHostCompiler, {"-w", "-Wno-deprecated-declarations",
                                                 "-Wno-error=deprecated-declarations"}));
}

llvm::Error defineMacro(const Program &P, const BuildCommand &Compile, Fix &Change) {
  // An edit that had no effect must not be made again in each round.
  bool IsEditable = Compile.Words[0].Where.valid() && !P.file(Compile.File).text().contains(Macro);
  if (Compile.What == BuildCommand::Recipe && IsEditable)
    Change.Edits.insert({Compile.Words[0].Where.finish(), " -D" + Macro.str()});
  else if (Compile.What != BuildCommand::CMakeTarget || !IsEditable)
    return failure("compile it with -D{0}, or use the types whose names end in _16a", Macro);
  else if (Compile.Words[0].Text.starts_with("cuda_"))
    Change.Edits.insert(
        lineBeside(P, Compile.Where, "add_definitions(-D" + Macro.str() + ")", /*After=*/false));
  else
    Change.Edits.insert(lineBeside(P, Compile.Where,
                                   llvm::formatv("target_compile_definitions({0} PRIVATE {1})",
                                                 P.text(Compile.Words[1].Where), Macro),
                                   /*After=*/true));
  return llvm::Error::success();
}

void planDeprecatedVector(Planner &Plan) {
  const Program &P = Plan.program();
  std::map<std::string, const Parse *> Users;
  for (const Parse &Done : P.Parses)
    if (Done.Command.Assumed.empty() && !Done.Index->Facts.all<DeprecatedVectorUse>().empty())
      Users[Done.Command.File] = &Done;
  if (Users.empty())
    return;
  Fix Change;
  std::string Reason;
  std::map<Span, std::string> Uses;
  for (const BuildCommand &Compile : P.Builds.Commands)
    for (const std::string &Source : compiledBy(P, Compile)) {
      auto User = Users.find(Source);
      if (User == Users.end() || !rejectsDeprecated(Compile, User->second->Command.Lang))
        continue;
      for (const auto &[Where, Type] : User->second->Index->Facts.all<DeprecatedVectorUse>())
        Uses[Where] = Type;
      if (llvm::Error Stuck = defineMacro(P, Compile, Change))
        Reason = toString(std::move(Stuck));
    }
  if (!Uses.empty() && Reason.empty())
    Reason = toString(checkedByEffect(P, Change, Effect::Macros).takeError());
  auto Shared = std::make_shared<const Fix>(Change);
  for (const auto &[Where, Type] : Uses) {
    std::string Message =
        Type + " is deprecated since CUDA 13, and the build treats warnings as errors";
    if (Reason.empty())
      Plan.report(Where, Message, Shared);
    else
      Plan.leave(Where, Message, Reason);
  }
}

const RuleRegistration DeprecatedVectorRule({
    .Name = "deprecated-vector-type",
    .Summary = "double4 or another 32-byte vector type is used in a build with -Werror",
    .Needed = from<13000>,
    .ReadsHostUnits = true,
    .Collect = collectDeprecatedVector,
    .Plan = planDeprecatedVector,
    .Symptoms = {{.Pattern = "error.*use (double|u?long|u?longlong)4_16a",
                  .Cause =
                      "CUDA 13 deprecates this type, and the build treats warnings as errors."}},
});

} // namespace
} // namespace cuda_migrate
