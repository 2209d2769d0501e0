#include "matchers/project/CompilerFlags.h"
#include "matchers/rules/build/BuildChecker.h"
#include "matchers/rules/build/WordEdits.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

constexpr StringRef Macro = "__CUDA_ARCH__";

struct Definition {
  const Statement *In;
  size_t Index;
  StringRef Name;
};

std::vector<Definition> definitionsIn(BuildChecker &Text) {
  std::vector<Definition> Found;
  for (const Statement *Next : Text.inFilesWith(Macro))
    for (auto [Index, Word] : enumerate(Next->Words)) {
      StringRef Name = Word.Text.split('=').first;
      bool Defines = Name.consume_front("-D") || (Index && Next->Words[Index - 1].Text == "-D") ||
                     Next->Name == "Defines" || Next->Name.ends_with("compile_definitions");
      if (Defines && Name == Macro && Word.isPlain() && Next->What != Statement::Test)
        Found.push_back({Next, Index, Name});
    }
  return Found;
}

/// A build of a CUDA source that leaves the macro to nvcc. Its code would lose that meaning.
const BuildCommand *buildWithout(const Program &P, ArrayRef<StringRef> Folders) {
  for (const BuildCommand &Command : P.Builds.Commands)
    if (Command.What != BuildCommand::Listed && none_of(Command.Words, [](const Word &Next) {
          return StringRef(Next.Text).contains(Macro);
        }))
      for (StringRef Source : compiledBy(P, Command))
        if (languageOf(Source) == Language::Cuda &&
            any_of(Folders, [&](StringRef Folder) { return isWithin(Source, Folder); }))
          return &Command;
  return nullptr;
}

/// Each pass saw the build's value, the host's too. Only a macro of the project's own keeps that.
void planDefinedCudaArch(Planner &Plan) {
  BuildChecker Text(Plan, Effect::Macros);
  const Program &P = Plan.program();
  std::vector<Definition> Definitions = definitionsIn(Text);
  std::vector<StringRef> Folders;
  for (const Definition &Next : Definitions)
    if (Text.reachesNvcc(*Next.In) || Next.In->Name == "add_definitions")
      Folders.push_back(folderServedBy(P, *Next.In));
  auto IsServed = [&](StringRef File) {
    return any_of(Folders, [&](StringRef Folder) { return isWithin(File, Folder); });
  };
  erase_if(Definitions, [&](const Definition &Next) { return !IsServed(Next.In->File->path()); });
  if (Definitions.empty())
    return;

  std::vector<Span> Uses = P.spellingsOf(Macro);
  std::string Own = Plan.freshName(Macro.str(), "TARGET_CUDA_ARCH"), Obstacle;
  Fix Change;
  for (const Span &Use : Uses)
    if (!IsServed(Use.File))
      Change.Assumption = "the build does not compile " + P.displayPath(Use.File);
    else if (Plan.isOurs(Use))
      Change.Edits.insert({Use, Own});
  bool IsUsed = !Change.Edits.empty();
  if (const BuildCommand *Other = IsUsed ? buildWithout(P, Folders) : nullptr)
    Change.Assumption =
        formatv("{0} builds no code that tests {1}", P.displayPath(Other->File), Macro);
  for (const auto &[In, Index, Name] : Definitions)
    if (IsUsed)
      replace(*In, Name, Own, Change);
    else if (Error Stuck = removeWords(
                 *In, {Index - (Index && In->Words[Index - 1].Text == "-D"), Index}, Change))
      Obstacle = toString(std::move(Stuck));
  const Definition &First = Definitions[0];
  Text.report(*First.In, First.Name,
              "the build defines __CUDA_ARCH__, which the toolkit's headers use to tell host code "
              "from device code",
              Obstacle.empty() ? Expected<Fix>(Change) : createStringError(Obstacle));
}

const RuleRegistration DefinedCudaArchRule({
    .Name = "defined-cuda-arch",
    .Summary = "the build defines __CUDA_ARCH__, which only nvcc may set",
    .Harm = Severity::WrongResult,
    .Needed = from<7000>,
    .Plan = planDefinedCudaArch,
    .Symptoms = {{.Pattern = "crt/device_functions\\.hpp.*calling a __device__ function",
                  .Cause = "The build defines __CUDA_ARCH__, which only nvcc may do."},
                 {.Pattern = "#error.*(__CUDA_ARCH__|[Cc]ompute [Cc]apability)",
                  .Cause = "The sources test __CUDA_ARCH__, which nvcc sets only while it compiles "
                           "for the device.",
                  .Command = Symptom::Manual}},
});

} // namespace
} // namespace cuda_migrate
