#include "matchers/ast/WordSize.h"
#include "matchers/project/Commands.h"
#include "matchers/project/Guards.h"
#include "matchers/rules/build/BuildChecker.h"
#include "matchers/rules/build/WordEdits.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// The words of `-m32`, `-m 32` or `--machine=32`, with an `-Xcompiler` that passes on nothing
/// else.
std::set<size_t> wordsOfFlag(const Statement &In, size_t Index) {
  const WrittenWord &Word = In.Words[Index];
  if (std::optional<WrittenOption> Option = optionAt(In, Index, {"-m", "--machine"});
      Option && Option->Value == "32")
    return {Option->First, Option->Last};
  if (!Word.isPlain() || !is_contained({"-m32", "-Xcompiler=-m32"}, Word.Text))
    return {};
  bool IsWholeValue =
      Index && is_contained({"-Xcompiler", "--compiler-options"}, In.Words[Index - 1].Text) &&
      (Word.Quote == In.Words[Index - 1].Quote || Word.Outer != Word.Text);
  return {Index - IsWholeValue, Index};
}

/// In `-Xcompiler -m32,-O2`, the flag and one comma.
StringRef flagInList(const Statement &In, size_t Index) {
  StringRef Word = In.Words[Index].Text;
  if (!In.Words[Index].isPlain() || !isForHostCompiler(In, Index))
    return "";
  if (size_t At = Word.find("-m32,"); At != StringRef::npos)
    return Word.substr(At, strlen("-m32,"));
  return Word.ends_with(",-m32") ? Word.take_back(strlen(",-m32")) : "";
}

/// Reports the flag, and the code that relies on it. With such code, the fix is unsafe.
void reportFlag(Planner &Plan, BuildChecker &Text, const Statement &In, StringRef Word,
                Expected<Fix> Change) {
  const Program &P = Plan.program();
  std::vector<WordSizeUse> Uses;
  if (Text.applies(In)) {
    Plan.needWholeProject();
    Uses = wordSizeUsesIn(P, In.File->text().contains("../") ? P.Root : folderServedBy(P, In));
  }
  for (const WordSizeUse &Use : Uses)
    Plan.leave(Use.Where, "in a 64-bit program, " + Use.Message,
               "use a type of fixed width, such as uint32_t, before -m32 is dropped");
  if (Change && !Uses.empty())
    Change->Assumption =
        formatv("the code at {0}{1} does not need 'long', 'size_t' or pointers to be 32 bits wide",
                P.displayPlace(Uses[0].Where), Uses.size() > 1 ? " and elsewhere" : "");
  Text.report(In, Word, "nvcc no longer builds 32-bit programs", std::move(Change));
  Plan.note(In.File->path(), "without -m32, pointers and 'long' are 64 bits wide; check the code "
                             "that stores them in an 'int' or writes them to files");
}

/// To `ifdef` and `$(if)`, a variable that holds 0 is still on.
bool isOnlyCompared(BuildChecker &Text, const Statement &Switch) {
  return all_of(Text.usesOf(Switch),
                [](const Statement *In) {
                  return In->What == Statement::Test && hasWord(*In, {"0", "1"});
                }) &&
         none_of(Text.beside(Switch), [&](const Statement &In) {
           return In.What == Statement::Test && hasWord(In, {Switch.Name});
         });
}

/// The author's own way to a 64-bit program is to turn off a switch such as `BUILD_32 := 1`.
void turnOffSwitches(Planner &Plan, BuildChecker &Text, const Statement &In) {
  if (In.Language != BuildFileKind::Make || !hasWord(In, {"-m32"}) || !Text.reachesNvcc(In))
    return;
  for (const BuildGuard &Guard : In.Guards)
    for (StringRef Name : referencesIn(Guard.Test))
      if (Statements Settings = Text.assignmentsTo(Name, In);
          Guard.Holds && !Guard.Test.starts_with("ifn") &&
          Guard.Test.rtrim("\") \t").ends_with("1") && Name.contains("32") &&
          Settings.size() == 1 && Settings[0]->Guards.empty() && Settings[0]->Words.size() == 1 &&
          Settings[0]->Words[0].Text == "1") {
        const Statement &Switch = *Settings[0];
        reportFlag(Plan, Text, Switch, Switch.Words[0].Text,
                   isOnlyCompared(Text, Switch)
                       ? Expected<Fix>(replacement(Switch, Switch.Words[0].Text, "0"))
                       : createStringError("turn " + Name + " off everywhere it is tested"));
      }
}

/// Host objects must match nvcc's, so the flag goes from all the statements of a file at once.
void planFile(Planner &Plan, BuildChecker &Text, ArrayRef<Statement> All) {
  Fix Change;
  std::string Obstacle;
  std::vector<std::pair<const Statement *, StringRef>> ForNvcc;
  for (const Statement &In : All) {
    if (dependsOnProcessor(In))
      turnOffSwitches(Plan, Text, In);
    if (In.What == Statement::Test || dependsOnProcessor(In) || isForOtherSystem(In) ||
        StringRef(In.Name).contains("32"))
      continue;
    std::set<size_t> Gone;
    StringRef Listed;
    for (size_t Index = 0; Index < In.Words.size(); ++Index) {
      Gone.merge(wordsOfFlag(In, Index));
      if (StringRef Flag = flagInList(In, Index); !Flag.empty()) {
        replace(In, Flag, "", Change);
        Listed = Flag;
      }
    }
    if ((!Gone.empty() || !Listed.empty()) && Text.reachesNvcc(In))
      ForNvcc.emplace_back(&In, Gone.empty() ? Listed : In.Words[*Gone.begin()].Text);
    if (Error Stuck = removeWords(In, Gone, Change))
      Obstacle = toString(std::move(Stuck));
  }
  for (auto [In, Word] : ForNvcc)
    reportFlag(Plan, Text, *In, Word,
               Obstacle.empty() ? Expected<Fix>(Change) : createStringError(Obstacle));
}

void planThirtyTwoBitBuild(Planner &Plan) {
  BuildChecker Text(Plan);
  const SourceFile *Done = nullptr;
  // Visual Studio has a configuration for each word size, and FindCUDA a branch.
  for (const Statement *Next : Text.inFilesWith({"-m32", "-m 32", "-m=32", "--machine"}))
    if (std::exchange(Done, Next->File) != Next->File &&
        Next->Language != BuildFileKind::VisualStudio &&
        !Next->File->path().ends_with("/FindCUDA.cmake"))
      planFile(Plan, Text, Text.beside(*Next));
}

const RuleRegistration ThirtyTwoBitBuildRule({
    .Name = "32-bit-build",
    .Summary = "the build asks nvcc for a 32-bit program",
    .Needed = from<12000>,
    .Match = matchWordSizeUses,
    .Plan = planThirtyTwoBitBuild,
    .Symptoms = {{.Pattern = "Unknown option '-(m32|-machine)|32 bit compilation is only|"
                             "Value '32' is not defined for option 'machine'",
                  .Cause = "nvcc no longer builds 32-bit programs."}},
});

} // namespace
} // namespace cuda_migrate
