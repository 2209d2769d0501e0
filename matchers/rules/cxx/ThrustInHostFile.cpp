#include "matchers/model/Failure.h"
#include "matchers/project/BuildEdits.h"
#include "matchers/project/CompilerFlags.h"
#include "matchers/project/Readers.h"
#include "matchers/rules/cxx/Rejection.h"

#include "llvm/Support/Path.h"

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

/// CUDA 13.0 takes a C++ file for CUDA if nvcc compiles it, and then fails in this header.
struct ReadsPtxHelpers {
  bool Does = true;
};

void collectThrustInHostFile(Unit &U) {
  if (!U.context().getLangOpts().CUDA &&
      U.preprocessor().isMacroDefined("_CUDA_PTX_HELPER_FUNCTIONS_H_"))
    U.record(ReadsPtxHelpers());
}

/// The parser skips Thrust's own bodies, where the error would be, so this goes by the calls.
void matchThrustInHostFile(Finder &Find) {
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
  // Reading or writing one element has no version for the host compiler either.
  auto Element = hasType(hasUnqualifiedDesugaredType(
      recordType(hasDeclaration(namedDecl(hasName("device_reference"), InThrust)))));
  auto UsesElement = anyOf(
      cxxMemberCallExpr(callee(cxxConversionDecl()), on(Element)),
      cxxOperatorCallExpr(anyOf(isAssignmentOperator(), hasAnyOverloadedOperatorName("++", "--")),
                          hasArgument(0, ignoringImpCasts(Element))),
      cxxOperatorCallExpr(hasOverloadedOperatorName("<<"),
                          hasArgument(1, ignoringImplicit(Element))));
  auto Work =
      expr(anyOf(UsesElement, cxxConstructExpr(DeviceVector, hasArgument(0, hasType(isInteger()))),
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

/// Whether the line compiles nothing else, or has its source in `$<`.
bool canSingleOut(const Program &P, const BuildCommand &Command) {
  if (Command.FromPattern)
    return Command.Where.valid() && P.text(Command.Where).contains("$<");
  return llvm::none_of(P.Builds.Commands, [&](const BuildCommand &Other) {
    return !Other.Words.empty() && Other.Words[0].Where == Command.Words[0].Where &&
           compiledBy(P, Other) != compiledBy(P, Command);
  });
}

llvm::Expected<Fix> compileAsCuda(const Program &P, const std::string &Source) {
  Fix Remedy;
  bool IsCertain = true;
  for (const BuildCommand &Command : P.Builds.Commands)
    if (Command.What != BuildCommand::Listed &&
        llvm::is_contained(compiledBy(P, Command), Source)) {
      const Span &Compiler = Command.Words[0].Where;
      IsCertain &= runsNvcc(Command) && Compiler.valid() && takesOnlyCxx(Command) &&
                   (Command.Unset.empty() || !links(Command)) && canSingleOut(P, Command);
      // The other sources of a pattern rule stay C++.
      Remedy.Edits.insert({Compiler.finish(), Command.FromPattern
                                                  ? " $(if $(filter " +
                                                        llvm::sys::path::filename(Source).str() +
                                                        ",$(notdir $<)),-x cu)"
                                                  : " -x cu"});
    }
  if (!IsCertain || Remedy.Edits.empty())
    return failure("compile {0} with 'nvcc -x cu', or give it the extension .cu",
                   P.displayPath(Source));
  return Remedy;
}

/// The lines of a file that bring Thrust, CUB or libcu++ into a parse.
std::vector<const Inclusion *> linesOfCccl(const SourceFile &File, const UnitIndex &Index) {
  std::vector<const Inclusion *> Lines;
  for (const Inclusion &Line : File.includes())
    if (auto [Folder, Rest] = StringRef(Line.Name).split('/');
        !Rest.empty() && llvm::is_contained({"thrust", "cub", "cuda"}, Folder) &&
        (Line.Angled || Folder != "cuda") && Index.covers({File.path(), Line.Offset, Line.Offset}))
      Lines.push_back(&Line);
  return Lines;
}

/// Whether a host unit may spell the name, be that in another build.
bool maySpell(const Program &P, const UnitIndex &Index, StringRef Name) {
  return llvm::any_of(P.spellingsOf(Name), [&](const Span &Use) {
    const SourceFile &File = P.file(Use.File);
    bool IsHeaderName = llvm::any_of(
        File.includes(), [&](const Inclusion &Line) { return lineOf(File, Line).contains(Use); });
    return Index.Files.contains(Use.File) && !IsHeaderName &&
           !llvm::is_contained(File.conditionsAt(Use.Begin), "defined(__CUDACC__)");
  });
}

bool mayNeedCccl(const Program &P, const UnitIndex &Index) {
  // Without the overloads that come along, abs would take a float for an int.
  return !Index.AbsentHeaders.empty() ||
         llvm::any_of(std::array{"thrust", "cub", "cuda", "THRUST_VERSION", "THRUST_MAJOR_VERSION",
                                 "THRUST_DEVICE_SYSTEM", "CUB_VERSION", "abs"},
                      [&](StringRef Name) { return maySpell(P, Index, Name); });
}

/// Deletes the lines of the C++ file, and leaves those of its headers to CUDA files.
std::optional<Fix> keepCcclOut(Planner &Plan, const Parse &Done) {
  const Program &P = Plan.program();
  Fix Change;
  for (const std::string &Path : llvm::make_first_range(Done.Index->Files)) {
    if (!P.has(Path))
      continue;
    const SourceFile &File = P.file(Path);
    std::vector<const Inclusion *> Lines = linesOfCccl(File, *Done.Index);
    bool IsOnlyHost = Path == Done.Command.File;
    for (ParseId Id : Lines.empty() ? ArrayRef<ParseId>() : ArrayRef(Plan.readersOf(Path))) {
      bool IsCuda = P.command(Id).Lang == cuda_migrate::Language::Cuda;
      if (!IsCuda && mayNeedCccl(P, P.index(Id)))
        return std::nullopt;
      IsOnlyHost &= !IsCuda;
    }
    std::string Break = File.lineEnding().str();
    for (auto [Index, Line] : llvm::enumerate(Lines)) {
      Span Text = lineOf(File, *Line);
      auto IsOnLine = [&](size_t Other, int Distance) {
        return Other < Lines.size() &&
               int(File.lineOf(Lines[Other]->Offset)) == int(File.lineOf(Text.Begin)) + Distance;
      };
      if (IsOnlyHost)
        Change.Edits.insert(removal(File, Text));
      if (!IsOnlyHost && !IsOnLine(Index - 1, -1))
        Change.Edits.insert({Text.start(), "#ifdef __CUDACC__" + Break});
      if (!IsOnlyHost && !IsOnLine(Index + 1, 1))
        Change.Edits.insert({Text.finish(), Break + "#endif"});
    }
  }
  return Change;
}

/// The libraries then see the host compiler alone, as when the build runs that itself.
llvm::Expected<Fix> hideNvcc(const Program &P, const Parse &Done) {
  if (maySpell(P, *Done.Index, "__NVCC__"))
    return failure("compile {0} with the host compiler, or with 'nvcc -x cu'",
                   P.displayPath(Done.Command.File));
  const SourceFile &File = P.file(Done.Command.File);
  std::string Lines = llvm::formatv("#ifndef __CUDACC__{0}#undef __NVCC__ // Thrust would take "
                                    "this file for CUDA.{0}#endif{0}",
                                    File.lineEnding());
  return Fix{{{spanOf(File, File.tokens().front()).start(), Lines}}};
}

void planPlainCxx(Planner &Plan, const Parse &Done) {
  const Program &P = Plan.program();
  const SourceFile &Main = P.file(Done.Command.File);
  if (!from<13000>(Plan.options().Versions) || Done.Index->Facts.all<ReadsPtxHelpers>().empty() ||
      llvm::none_of(compilersOf(P, Main.path()),
                    [](const BuildCommand *Command) {
                      return Command->What == BuildCommand::Recipe && runsNvcc(*Command);
                    }) ||
      llvm::any_of(Main.spellingsOf("__NVCC__"),
                   [&](const Span &Use) { return tokenBefore(Main, Use).Text == "undef"; }))
    return;
  Span Where{Main.path(), 0, 0};
  for (const std::string &Path : llvm::make_first_range(Done.Index->Files))
    if (P.has(Path) && (Where.End == 0 || Path == Main.path()))
      if (auto Lines = linesOfCccl(P.file(Path), *Done.Index); !Lines.empty())
        Where = nameIn(P.file(Path), *Lines[0]);
  std::optional<Fix> Change;
  if (Where.End > 0 && !Plan.wasWithdrawn(Where))
    Change = keepCcclOut(Plan, Done);
  Plan.report(
      Where,
      llvm::formatv("nvcc compiles {0} as C++, where Thrust and CUB do not compile with CUDA 13.0",
                    P.displayPath(Main.path())),
      Change ? std::move(*Change) : hideNvcc(P, Done));
}

void planThrustInHostFile(Planner &Plan) {
  const Program &P = Plan.program();
  for (const Parse &Done : P.Parses) {
    const auto &[Command, Index, Failure] = Done;
    if (!isAsBuilt(Command) || Command.Lang != cuda_migrate::Language::Cxx)
      continue;
    // A parse outlives the fix that changes its command.
    for (const DeviceWork &Work : Index->Facts.all<DeviceWork>())
      if (!isBuiltAsCuda(P, Command.File))
        Plan.report(Work.Where, "Thrust runs this on the device, which needs nvcc",
                    compileAsCuda(P, Command.File));
    if (Index->Facts.all<DeviceWork>().empty() && !isBuiltAsCuda(P, Command.File))
      planPlainCxx(Plan, Done);
    if (!Plan.options().HasToolkit && Index->MissingHeaders.contains("thrust/device_vector.h"))
      Plan.note(Command.File, "a CUDA Toolkit is needed to tell whether " +
                                  P.displayPath(Command.File) + " needs nvcc for Thrust");
  }
}

const RuleRegistration ThrustInHostFileRule({
    .Name = "thrust-in-host-file",
    .Summary =
        "a C++ file runs Thrust on the device, or includes Thrust when nvcc compiles it as C++",
    .Needed = hasStrictHostCompiler,
    .ReadsHostUnits = true,
    .Mentions = {"thrust"},
    .Match = matchThrustInHostFile,
    .Collect = collectThrustInHostFile,
    .Plan = planThrustInHostFile,
    .Symptoms =
        {{.Pattern =
              "unimplemented for this system|/(cub|thrust|cuda)/.*'threadIdx' was not declared",
          .Cause =
              "Thrust has to run this on the device, but nvcc does not compile the file as CUDA."},
         {.Pattern = "'__cvta_generic_to_shared' was not declared",
          .Cause = "nvcc compiles a file as C++ that includes Thrust or CUB."}},
});

} // namespace
} // namespace cuda_migrate
