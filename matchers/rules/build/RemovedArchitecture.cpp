#include "matchers/project/Commands.h"
#include "matchers/project/Switches.h"
#include "matchers/rules/build/Architectures.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

constexpr StringRef ArchOptions[] = {"-arch", "--gpu-architecture", "--gpu-name", "--cuda-gpu-arch",
                                     "--offload-arch"};

/// `-code sm_13,compute_13` keeps the codes that are left, and has PTX.
void retargetCodes(Retargeting &Job, const Statement &In, const WrittenOption &Option,
                   const std::string &Virtual, Fix &Change) {
  std::vector<Architecture> Codes = architecturesIn(Option.Value);
  if (Virtual.empty() && Codes.size() == 1) {
    // nvcc no longer takes -code alone, and this option is right beside another file's -arch too.
    replace(In, Option.Name, "-arch", Change);
    return replace(In, Codes[0].Text, "sm_" + Job.successorOf(Codes[0]), Change);
  }
  std::vector<std::string> Kept;
  for (const Architecture &Code : Codes) {
    std::string Text = Code.Text.str();
    if (Job.isGone(Code))
      Text = Code.isVirtual() && !Virtual.empty() ? Virtual
                                                  : Code.Prefix.str() + Job.successorOf(Code);
    if (!is_contained(Kept, Text))
      Kept.push_back(Text);
  }
  bool ForCubin = Job.reachesCubin(In);
  if (none_of(Codes,
              [](const Architecture &Code) { return Code.isVirtual() || Code.Prefix == "lto_"; }) &&
      !(ForCubin && In.What == Statement::Command)) {
    // The PTX must be that of -arch.
    Kept.push_back(Virtual.empty() ? "compute_" + Job.New : Virtual);
    if (ForCubin)
      Change.Assumption = NoCubinAssumption;
  }
  replace(In, between(Codes[0].Text.begin(), Codes.back().Text.end()), join(Kept, ","), Change);
}

/// Unlike nvcc, ptxas still calls the option --gpu-name.
bool namesPtxas(const Statement &In) {
  return StringRef(In.Name).contains_insensitive("ptxas") ||
         (!In.Words.empty() && In.Words[0].Text.contains_insensitive("ptxas"));
}

/// What `-arch` must be for the codes that stay: none of them may be older.
std::string successorBeside(const Retargeting &Job, const Architecture &Gone,
                            ArrayRef<WrittenOption> Codes) {
  std::string Successor = Job.successorOf(Gone);
  for (const WrittenOption &Option : Codes)
    for (const Architecture &Code : architecturesIn(Option.Value))
      if (!Job.isGone(Code) && !Job.isRenamed(Gone))
        Successor = utostr(std::min(Code.Number, architectureNumber(Successor)));
  return Successor;
}

void retargetOptions(Retargeting &Job, const Statement &In) {
  std::vector<WrittenOption> Arches = optionsIn(In, ArchOptions),
                             Codes = optionsIn(In, CodeOptions);
  std::optional<Architecture> First;
  auto IsGone = [&](const Architecture &Named) { return Job.isGone(Named); };
  auto IsOld = [&](const WrittenOption &Option) {
    return any_of(architecturesIn(Option.Value), IsGone);
  };
  for (const WrittenOption &Option : concat<WrittenOption>(Arches, Codes))
    for (const Architecture &Named : architecturesIn(Option.Value))
      if (IsGone(Named)) {
        Job.Handled.insert(In.Words[Option.Last].Text.data());
        First = First.value_or(Named);
      }
  Fix Change;
  for (const WrittenOption &Option : make_filter_range(Arches, IsOld)) {
    std::vector<Architecture> Named = architecturesIn(Option.Value);
    Architecture Gone = *find_if(Named, IsGone);
    if (all_of(Named, IsGone) && !Option.Value.contains('$'))
      Gone.Text = between(Gone.Text.begin(), Named.back().Text.end());
    // Beside -code, the architecture must now be a virtual one.
    replace(In, Gone.Text,
            (Codes.empty() ? Gone.Prefix.str() : "compute_") + successorBeside(Job, Gone, Codes),
            Change);
    if (Option.Name == "--gpu-name" && !Job.Text.reaches(In, namesPtxas) &&
        !isPassedOn(In, Option.First, {"-Xptxas", "--ptxas-options"}))
      replace(In, Option.Name, "--gpu-architecture", Change);
  }
  if (!First)
    return;
  std::string Virtual = Arches.empty() ? "" : "compute_" + successorBeside(Job, *First, Codes);
  for (const WrittenOption &Option : make_filter_range(Codes, IsOld))
    retargetCodes(Job, In, Option, Virtual, Change);
  for (const WrittenOption &Option : make_filter_range(Arches, IsOld))
    if (is_contained(NvccArchOptions, Option.Name) && !Job.isRenamed(*First) &&
        !Job.Text.reaches(In, namesPtxas) &&
        !isPassedOn(In, Option.First, {"-Xptxas", "--ptxas-options"}))
      if (Error Stuck = Job.addFurther(In, Codes.empty() ? Option : Codes.back(), Change))
        return Job.report(In, *First, std::move(Stuck));
  // Later GPUs cannot run compute_90a.
  if (!Codes.empty() && !Virtual.empty() && !isDigit(Virtual.back()) && Job.Targets.size() == 1 &&
      !Job.isRenamed(*First))
    if (Error Stuck = Job.addOptions(In, Codes.back(), {Job.portablePtx()}, Change))
      return Job.report(In, *First, std::move(Stuck));
  Job.renameVariable(In, Change);
  Job.report(In, *First, Change);
}

/// Visual Studio makes code and PTX of each `compute_20,sm_20`.
void retargetCodeGeneration(Retargeting &Job, const Statement &In) {
  std::set<size_t> Gone;
  std::vector<std::string> Missing = Job.Targets;
  for (auto [Index, Word] : enumerate(In.Words))
    if (std::vector<Architecture> Pair = architecturesIn(Word.Text); !Pair.empty()) {
      // A GPU with a new name is for a later step.
      if (Job.isRenamed(Pair[0]))
        continue;
      Job.Handled.insert(Word.Text.data());
      erase(Missing, (Pair[0].Digits + Pair[0].Variant).str());
      if (Job.isGone(Pair[0]))
        Gone.insert(Index);
    }
  if (Gone.empty())
    return;
  StringRef First = In.Words[*Gone.begin()].Text;
  Fix Change;
  if (!Missing.empty()) {
    for (std::string &Next : Missing)
      Next = formatv("compute_{0},sm_{0}", Next);
    replace(In, First, join(Missing, ";"), Change);
    Gone.erase(Gone.begin());
  }
  Error Stuck = removeWords(In, Gone, Change);
  Job.report(In, architecturesIn(First)[0], Stuck ? Expected<Fix>(std::move(Stuck)) : Change);
}

/// `nvcc --help | grep -o 'compute_[0-9][0-9]'` takes compute_100 for compute_10.
void checkHelpPatterns(Planner &Plan) {
  for (const auto &[Path, File] : Plan.program().OtherFiles)
    for (StringRef Digits : {"_[0-9][0-9]", "_[[0-9]][[0-9]]"})
      for (size_t At = 0; (At = File->text().find(Digits, At)) != StringRef::npos;) {
        At += Digits.size();
        StringRef Before = File->text().slice(File->lineStart(File->lineOf(At)), At);
        StringRef Prefix = Before.drop_back(Digits.size()), Rest = File->text().substr(At);
        // Other languages would take the backslash for their own.
        if (!is_contained({BuildFileKind::CMake, BuildFileKind::Python}, buildFileKind(Path)) &&
            (Prefix.ends_with("compute") || Prefix.ends_with("sm")) &&
            Before.contains_insensitive("nvcc") && Before.contains("grep -o ") &&
            !Before.ltrim().starts_with("#") && (Rest.starts_with("\"") || Rest.starts_with("'")))
          Plan.report({Path, unsigned(At - Digits.size()), unsigned(At)},
                      "this pattern mistakes nvcc's compute_100 for compute_10, which was removed",
                      Fix{{{{Path, unsigned(At), unsigned(At)}, "\\b"}}});
      }
}

void planRemovedArchitecture(Planner &Plan) {
  if (Plan.options().Versions.last() >= 12080)
    checkHelpPatterns(Plan);
  Retargeting Job(Plan);
  Statements All =
      Job.Text.inFilesWith({"sm_", "compute_", "lto_", "CUDA_ARCH", "CUDAARCHS", "nvcc_arch"});
  // A file may hold just the number for another.
  SetVector<const Statement *> Settings(All.begin(), All.end());
  for (const Statement *Next : All)
    if (mentions(*Next, "sm_") || mentions(*Next, "compute_") ||
        StringRef(Next->Name).contains("CUDA_ARCH"))
      Settings.insert_range(Job.Text.withSources(*Next));
  All.assign(Settings.begin(), Settings.end());
  erase_if(All, [&](const Statement *Next) {
    return Next->What == Statement::Test || Next->What == Statement::Prerequisites ||
           (!Next->Guards.empty() && Job.isAskedFor(*Next));
  });

  retargetGencodes(Job, All);
  for (const Statement *Next : All)
    if (Next->Name == "CodeGeneration")
      retargetCodeGeneration(Job, *Next);
    else
      retargetOptions(Job, *Next);
  retargetVariables(Job, All);
  reportRemaining(Job, All);
  retargetStrings(Job);
}

const RuleRegistration RemovedArchitectureRule({
    .Name = "removed-architecture",
    .Summary = "the build asks for a GPU architecture that the toolkit no longer supports",
    .Needed = from<7000>,
    .Plan = planRemovedArchitecture,
    .Symptoms = {{.Pattern =
                      "Unsupported gpu architecture|Value '(sm|compute)_[0-9]+' is not defined",
                  .Cause = "The toolkit no longer compiles for this GPU."}},
});

} // namespace
} // namespace cuda_migrate
