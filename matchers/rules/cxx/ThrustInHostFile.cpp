#include "matchers/model/Failure.h"
#include "matchers/project/BuildEdits.h"
#include "matchers/project/CompilerFlags.h"
#include "matchers/project/Readers.h"
#include "matchers/rules/cxx/Rejection.h"

using namespace clang;

namespace cuda_migrate {
namespace {

/// Copies need no kernel, so `copy` is not among them.
constexpr StringRef Algorithms[] = {"copy_if",       "count",
                                    "count_if",      "exclusive_scan",
                                    "fill",          "for_each",
                                    "gather",        "inclusive_scan",
                                    "inner_product", "max_element",
                                    "min_element",   "reduce",
                                    "reduce_by_key", "remove_if",
                                    "scatter",       "sequence",
                                    "sort",          "sort_by_key",
                                    "stable_sort",   "stable_sort_by_key",
                                    "transform",     "transform_reduce",
                                    "unique"};

struct DeviceWork {
  Span Where;
};

/// The parser skips Thrust's own bodies, where the error would be, so this goes by the calls.
void match(Finder &Find) {
  const Unit &U = Find.unit();
  // Thrust's device may also be OpenMP or TBB.
  Preprocessor &PP = U.preprocessor();
  const MacroInfo *System = PP.getMacroInfo(PP.getIdentifierInfo("THRUST_DEVICE_SYSTEM"));
  if (U.context().getLangOpts().CUDA || !System || System->tokens_empty() ||
      !llvm::is_contained({"THRUST_DEVICE_SYSTEM_CUDA", "1"}, PP.getSpelling(System->tokens()[0])))
    return;
  // A header before Thrust's own may have chosen one of those.
  if (!U.inProject(System->getDefinitionLoc()) &&
      U.sources().isLocalSourceLocation(System->getDefinitionLoc()) &&
      !absentHeaderBefore(U, System->getDefinitionLoc()).empty())
    return;
  auto InThrust = matchesName("^::thrust::");
  auto DeviceVector = hasType(hasUnqualifiedDesugaredType(
      recordType(hasDeclaration(namedDecl(hasName("device_vector"), InThrust)))));
  auto IsOnDevice = satisfies<Expr>([](const Expr &Iterator) {
    return StringRef(Iterator.getType().getCanonicalType().getAsString()).contains("device_ptr<");
  });
  auto Work =
      expr(anyOf(cxxConstructExpr(DeviceVector, hasArgument(0, hasType(isInteger()))),
                 cxxMemberCallExpr(callee(cxxMethodDecl(hasName("resize"))), on(DeviceVector)),
                 callExpr(callee(functionDecl(hasAnyName(Algorithms), InThrust)),
                          hasArgument(0, IsOnDevice))));
  Find.on(Work, [IsFirst = true](const Match &M) mutable {
    Span Where = M.U.expansion(M.get<Expr>()->getBeginLoc());
    if (Where.valid() && std::exchange(IsFirst, false) && !isInGuessedBranch(M.U.index(), Where))
      M.U.record(DeviceWork{Where});
  });
}

/// `-x cu` holds for every input of its command.
bool takesOnlyCxx(const BuildCommand &Command) {
  return llvm::none_of(Command.Words, [&](const Word &Next) {
    StringRef Name = Next.Text;
    return Name == "-x" || (isInput(Command, Next) &&
                            (isObjectFile(Name) || Name.ends_with(".a") || Name.ends_with(".so") ||
                             languageOf(Name) == cuda_migrate::Language::C));
  });
}

llvm::Expected<Fix> compileAsCuda(const Program &P, const std::string &Source) {
  Fix Remedy;
  bool IsCertain = true;
  for (const BuildCommand &Command : P.Builds.Commands)
    if (Command.What != BuildCommand::Listed &&
        llvm::is_contained(compiledBy(P, Command), Source)) {
      const Span &Compiler = Command.Words[0].Where;
      IsCertain &= runsNvcc(Command) && !Command.FromPattern && Compiler.valid() &&
                   Command.Unset.empty() && takesOnlyCxx(Command);
      Remedy.Edits.insert({Compiler.finish(), " -x cu"});
    }
  if (!IsCertain || Remedy.Edits.empty())
    return failure("compile {0} with 'nvcc -x cu', or give it the extension .cu",
                   P.displayPath(Source));
  return Remedy;
}

/// A parse outlives the fix that changes its command.
bool isBuiltAsCuda(const Program &P, const std::string &Source) {
  return llvm::any_of(compilersOf(P, Source), [](const BuildCommand *Command) {
    return readCompilerFlags(wordsOf(*Command), Command->Dir).ForcedLanguage ==
           cuda_migrate::Language::Cuda;
  });
}

void plan(Planner &Plan) {
  const Program &P = Plan.program();
  for (const auto &[Command, Index, Failure] : P.Parses) {
    if (!isAsBuilt(Command) || Command.Lang != cuda_migrate::Language::Cxx)
      continue;
    for (const DeviceWork &Work : Index->Facts.all<DeviceWork>())
      if (!isBuiltAsCuda(P, Command.File))
        Plan.report(Work.Where, "Thrust runs this on the device, which takes nvcc",
                    compileAsCuda(P, Command.File));
    if (!Plan.options().HasToolkit && Index->MissingHeaders.contains("thrust/device_vector.h"))
      Plan.note(Command.File, "it takes a CUDA Toolkit to tell whether " +
                                  P.displayPath(Command.File) + " needs nvcc for Thrust");
  }
}

const RuleRegistration ThrustInHostFileRule({
    .Name = "thrust-in-host-file",
    .Summary = "a C++ file has Thrust work on the device",
    .Needed = hasStrictHostCompiler,
    .ReadsHostUnits = true,
    .Mentions = {"thrust"},
    .Match = match,
    .Plan = plan,
    .Symptoms =
        {{.Pattern =
              "unimplemented for this "
              "system|/(cub|thrust|cuda)/.*'(threadIdx|__cvta_generic_to_shared)' was not declared",
          .Cause =
              "Thrust is to run this on the device, and nvcc does not compile the file as CUDA."}},
});

} // namespace
} // namespace cuda_migrate
