#include "matchers/project/BuildEdits.h"
#include "matchers/project/Commands.h"
#include "matchers/project/CompilerFlags.h"
#include "matchers/rules/build/BuildChecker.h"
#include "matchers/rules/build/WordEdits.h"

#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

constexpr const char *ThrustPathMessage =
    "the host compiler does not look in include/cccl, where CUDA 13 keeps Thrust and CUB";

/// Whether a unit includes the toolkit's Thrust, CUB or libcu++, and not a copy of the project's.
bool includesCccl(const Program &P, const UnitIndex &Index) {
  bool Includes = false;
  for (const std::string &Path : make_first_range(Index.Files)) {
    if (Path.ends_with("/thrust/version.h") || Path.ends_with("/cub/util_arch.cuh"))
      return false;
    Includes |= any_of(P.file(Path).includes(), [&](const Inclusion &Line) {
      return (Line.Name.starts_with("thrust/") || Line.Name.starts_with("cub/") ||
              Line.Name.starts_with("cuda/std/")) &&
             Index.covers({Path, Line.Offset, Line.Offset});
    });
  }
  return Includes;
}

/// Only a CMake that is newer than CUDA 13 has the folder in these. The added one does it no harm.
bool extendIncludeVariable(BuildChecker &Text, const BuildCommand &Target) {
  for (const Statement *Next : Text.inFilesWith({"INCLUDE_DIR"}))
    for (const WrittenWord &Word : Next->Words)
      if (is_contained({"${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES}", "${CUDAToolkit_INCLUDE_DIRS}"},
                       Word.Text) &&
          Next->Keyword.ends_with("include_directories") &&
          isWithin(Target.Dir, folderServedBy(Text.program(), *Next)) &&
          (Next->Keyword == "include_directories" ||
           Text.program().text(Target.Words[1].Where) == Next->Words[0].Text) &&
          !Next->File->text().contains_insensitive("cccl")) {
        Fix Change;
        std::string Added = Word.Outer.str();
        Added.insert(Word.Text.end() - Word.Outer.begin(), "/cccl");
        insertAfter(*Next, Word.Outer, " " + Added, Change);
        Text.report(*Next, Word.Text, ThrustPathMessage, Change);
        return true;
      }
  return false;
}

void fixList(BuildChecker &Text, const BuildCommand &Target) {
  if (extendIncludeVariable(Text, Target))
    return;
  // The targets of FindCUDAToolkit know the folder, and FindCUDA's variables do not.
  for (const Statement *Next : Text.inFilesWith({"CUDA"}))
    if (Next->Name == "find_package" && !Next->Words.empty() && Next->Words[0].Text == "CUDA" &&
        Next->File->path().ends_with("/CMakeLists.txt") &&
        isWithin(Target.Dir, folderServedBy(Text.program(), *Next)) &&
        !Next->File->text().contains_insensitive("cccl")) {
      Edit Added =
          lineBeside(Text.program(), Next->span(Next->Whole),
                     "include_directories(${CUDA_TOOLKIT_ROOT_DIR}/include/cccl)", /*After=*/true);
      Text.report(*Next, Next->Words[0].Text, ThrustPathMessage, Fix{{Added}});
    }
}

/// `-I/usr/local/cuda/include` and `-I$(CUDA_HOME)/include`, but not the project's
/// `-Icuda/include`.
bool addsToolkitHeaders(const WrittenWord &Word) {
  StringRef Folder = Word.Text.rtrim('/');
  return Word.isPlain() && Folder.consume_front("-I") && Folder.consume_back("/include") &&
         (Folder.starts_with("/") ? sys::path::filename(Folder).starts_with("cuda")
                                  : namesToolkitRoot(variableIn({Folder})));
}

void fixRecipe(BuildChecker &Text, const BuildCommand &Compile) {
  const Statement *Command = Text.writtenAs(Compile);
  Statements Parts = Command ? Text.withSources(*Command) : Statements();
  if (mentions(Parts, "cccl"))
    return;
  for (const Statement *In : Parts)
    for (const WrittenWord &Word : make_filter_range(In->Words, addsToolkitHeaders)) {
      std::string Added = Word.Text.rtrim('/').str() + "/cccl";
      bool IsQuoted = Word.Outer != Word.Text && In->What == Statement::Command;
      Fix Change;
      appendWords(*In, Word, IsQuoted ? '"' + Added + '"' : Added, Change);
      Text.report(*In, Word.Text, ThrustPathMessage, Change);
    }
}

void planThrustIncludePath(Planner &Plan) {
  const Program &P = Plan.program();
  std::set<std::string> Users;
  for (const auto &[Command, Index, Failure] : P.Parses)
    if (Command.Lang == Language::Cxx && Command.Assumed.empty() && includesCccl(P, *Index))
      Users.insert(Command.File);
  if (Users.empty())
    return;
  BuildChecker Text(Plan);
  for (const BuildCommand &Compile : P.Builds.Commands) {
    if (none_of(compiledBy(P, Compile),
                [&](const std::string &File) { return Users.contains(File); }) ||
        any_of(Compile.Words,
               [](const Word &Given) { return StringRef(Given.Text).contains("cccl"); }))
      continue;
    if (Compile.What == BuildCommand::CMakeTarget)
      fixList(Text, Compile);
    else if (Compile.What == BuildCommand::Recipe && !runsNvcc(Compile))
      fixRecipe(Text, Compile);
  }
}

const RuleRegistration ThrustIncludePathRule({
    .Name = "thrust-include-path",
    .Summary = "a C++ file includes Thrust or CUB, which have moved to include/cccl",
    .Needed = from<13000>,
    .ReadsHostUnits = true,
    .Plan = planThrustIncludePath,
    .Symptoms = {{.Pattern = "(thrust|cub|cuda/std)/[a-z_/.]*: No such file",
                  .Cause = "The header was removed, or the host compiler does not look in "
                           "include/cccl, where CUDA 13 keeps Thrust and CUB."}},
});

} // namespace
} // namespace cuda_migrate
