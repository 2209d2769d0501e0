#include "matchers/rules/build/ArchitectureVariables.h"

#include "matchers/model/Failure.h"

#include "llvm/ADT/SetVector.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// CMake, OpenCV and PyTorch turn these into options themselves.
constexpr StringRef KnownLists[] = {"CMAKE_CUDA_ARCHITECTURES", "CUDAARCHS", "CUDA_ARCH_BIN",
                                    "CUDA_ARCH_PTX", "TORCH_CUDA_ARCH_LIST"};

/// The text that follows each `sm_` or `compute_` in a word, up to a comma.
std::vector<StringRef> afterPrefixes(StringRef Word) {
  std::vector<StringRef> Tails;
  for (StringRef Prefix : {"sm_", "compute_", "lto_"})
    for (size_t At = 0; (At = Word.find(Prefix, At)) != StringRef::npos; At += Prefix.size()) {
      StringRef Before = Word.take_front(At);
      StringRef Tail = Word.drop_front(At + Prefix.size()).split(',').first;
      // `./compute_$n` and `sm_$n.log` are names of files.
      bool InName = !Before.empty() && !Before.ends_with(":-") &&
                    (isAlnum(Before.back()) || StringRef("_-./").contains(Before.back()));
      if (!InName && !Tail.substr(Tail.find_last_of(")}") + 1).rtrim('.').contains('.'))
        Tails.push_back(Tail);
    }
  return Tails;
}

class VariableEditor {
public:
  VariableEditor(Retargeting &Shared, ArrayRef<const Statement *> Given)
      : Job(Shared), All(Given) {}

  void run() {
    for (const Statement *Next : All)
      findHolders(*Next);
    for (const Statement *Next : All)
      if (Next->What == Statement::Assignment &&
          (Known.contains(Next) || (namesArchitecture(Next->Name) && Next->Callee.empty())))
        if (std::optional<Retargeted> Done = editValues(Job, *Next, Known.Numbers.contains(Next)))
          Edited[Next] = std::move(*Done);
    if (Edited.empty())
      return;
    for (const Statement *Next : All)
      extendOptions(*Next);
    keepTestsTrue(Job, Edited);
    checkComputedNames(Job, Edited);
    for (auto &[In, Done] : Edited)
      report(*In, Done);
  }

private:
  void findHolders(const Statement &In) {
    bool IsKnownList = In.What == Statement::Assignment && is_contained(KnownLists, In.Name);
    if (IsKnownList)
      Known.Numbers.insert(&In);
    for (ArrayRef<StringRef> Names : {ArrayRef(NvccArchOptions), {CodeOptions}, {GencodeOptions}})
      for (const WrittenOption &Option : optionsIn(In, Names))
        Known.Names.insert_range(holdersOf(Job, Option.Value, In));
    for (auto [Index, Word] : enumerate(In.Words)) {
      if (IsKnownList)
        Known.Numbers.insert_range(holdersOf(Job, Word.Text, In));
      for (StringRef Tail : afterPrefixes(Word.Text)) {
        if (editParts(In, Tail))
          continue;
        Known.Numbers.insert_range(holdersOf(Job, Tail, In));
        // `$(addprefix sm_,$(LIST))` and `sm_$(subst .,,$(VERSION))`
        if (Tail.empty() || Tail == "%")
          for (const WrittenWord &Next : ArrayRef(In.Words).drop_front(Index + 1).take_until(
                   std::mem_fn(&WrittenWord::isPlain)))
            Known.Numbers.insert_range(holdersOf(Job, Next.Text, In));
      }
    }
  }

  /// `sm_$(MAJOR)$(MINOR)`, where each is set once to a number.
  bool editParts(const Statement &In, StringRef Tail) {
    std::vector<StringRef> Names = referencesIn(Tail);
    if (Names.size() != 2 || !between(Names[0].end(), Names[1].begin()).trim("$(){}").empty())
      return false;
    Statements Parts;
    for (StringRef Name : Names)
      if (Statements Found = Job.Text.assignmentsTo(Name, In);
          Found.size() == 1 && Found[0]->Words.size() == 1 &&
          all_of(Found[0]->Words[0].Text, isDigit))
        Parts.push_back(Found[0]);
    if (Parts.size() != 2 || Parts[1]->Words[0].Text.size() != 1)
      return false;
    StringRef Major = Parts[0]->Words[0].Text, Minor = Parts[1]->Words[0].Text;
    std::string Joined = (Major + Minor).str();
    std::optional<Architecture> Whole = asArchitecture(Joined);
    if (!Whole || !Job.isGone(*Whole) || !Job.Handled.insert(Major.data()).second)
      return true;
    Retargeted &Done = Edited[Parts[0]];
    Done.First = {.Text = Major, .Number = Whole->Number};
    Done.Highest.Number = Whole->Number;
    std::string New = Job.successorOf(Done.First);
    size_t Cut = StringRef(New).rtrim("af").size() - 1;
    replace(*Parts[0], Major, New.substr(0, Cut), Done.Change);
    replace(*Parts[1], Minor, New.substr(Cut), Done.Change);
    Known.Numbers.insert(Parts[0]);
    return true;
  }

  Retargeted *editedBehind(StringRef Written, const Statement &In) {
    return highestAmong(Edited, holdersOf(Job, Written, In));
  }

  /// `-gencode arch=compute_$(SM),code=sm_$(SM)` alone would not run on a later GPU.
  void extendOptions(const Statement &In) {
    std::vector<WrittenOption> Arches = optionsIn(In, NvccArchOptions),
                               Codes = optionsIn(In, CodeOptions);
    for (const WrittenOption &Option : optionsIn(In, GencodeOptions)) {
      StringRef Virtual = Option.Value.split("arch=").second.split(',').first;
      StringRef Code = Option.Value.split("code=").second.split(",arch=").first.trim("\\\"'[]");
      Retargeted *Done = editedBehind(Code, In);
      if (!Done || Code.starts_with("compute_"))
        continue;
      addFurther(In, Option, *Done);
      if (Virtual.empty() || Code.starts_with("lto_") || addsPortablePtx(In, Option, *Done) ||
          Code.contains(',') || !mayAddPtx(In, *Done))
        continue;
      if (!Job.takesMore(In, Option)) {
        bool IsList = Code.begin()[-1] != '=';
        if (!IsList)
          insertAfter(In, Code.take_front(0), "[", Done->Ptx);
        insertAfter(In, Code, "," + Virtual.str() + (IsList ? "" : "]"), Done->Ptx);
        continue;
      }
      StringRef Written = textOf(In, Option);
      std::string Copy = Written.str();
      Copy.replace(Code.begin() - Written.begin(), Code.size(), Virtual);
      insertAfter(In, Written, separatorAfter(In, Option) + Job.besideItself(In, Option, Copy),
                  Done->Ptx);
    }
    if (Arches.size() != 1)
      return;
    const WrittenOption &Last = Codes.empty() ? Arches[0] : Codes.back();
    Retargeted *Done = editedBehind(Last.Value, In);
    if (!Done)
      return;
    addFurther(In, Last, *Done);
    if (Codes.empty())
      return;
    std::string Virtual = Arches[0].Value.str();
    // Beside -code, the architecture must now be a virtual one.
    if (Arches[0].Value.starts_with("sm_$")) {
      replace(In, Arches[0].Value.take_front(strlen("sm")), "compute", Done->Further);
      Virtual.replace(0, strlen("sm"), "compute");
    }
    if (!addsPortablePtx(In, Last, *Done) && !Last.Value.contains("compute_") &&
        !Virtual.starts_with("sm_") && mayAddPtx(In, *Done))
      insertAfter(In, Last.Value, "," + Virtual, Done->Ptx);
  }

  void addFurther(const Statement &In, const WrittenOption &Option, Retargeted &Done) {
    if (Done.IsList || Job.isRenamed(Done.Highest))
      return;
    if (Error Stuck = Job.addFurther(In, Option, Done.Further))
      Done.Obstacle = toString(std::move(Stuck));
  }

  /// `compute_$(SM)` is no PTX for later GPUs once SM is 90a.
  bool addsPortablePtx(const Statement &In, const WrittenOption &Option, Retargeted &Done) {
    if (Job.isRenamed(Done.Highest) || isDigit(Job.Targets.back().back()) ||
        (Job.Targets.size() > 1 && !Done.IsList))
      return false;
    if (Error Stuck = Job.addOptions(In, Option, {Job.portablePtx()}, Done.Ptx))
      Done.Obstacle = toString(std::move(Stuck));
    return true;
  }

  bool mayAddPtx(const Statement &In, Retargeted &Done) {
    // The further options bring it.
    if (Job.Targets.size() > 1 && !Done.IsList && !Job.isRenamed(Done.Highest))
      return false;
    if (!Job.reachesCubin(In))
      return true;
    if (In.What != Statement::Command)
      Done.Ptx.Assumption = NoCubinAssumption;
    return In.What != Statement::Command;
  }

  /// `code=compute_$(HIGHEST)` may give the PTX already.
  bool mayHavePtx(const Fix &Ptx) const {
    return any_of(Ptx.files(), [&](const std::string &Path) {
      return any_of(
          statementsOf(Job.Text.program().OtherFiles.at(Path)).All, [](const Statement &Other) {
            return any_of(Other.Words, [](const WrittenWord &Word) {
              return Word.Text.rsplit("code=").second.split("arch=").first.contains("compute_$");
            });
          });
    });
  }

  /// The narrow edit changes the variables that are made of this one for nvcc.
  bool derivedHasOtherUse(const Statement &In, const Architecture &Old) {
    return any_of(usesBehindHandovers(Job, In), [&](const Statement *User) {
      return User->Name != In.Name && Known.contains(User) && !otherUseOf(Job, *User, Old).empty();
    });
  }

  /// Takes the plainest edit that changes nothing but the architecture.
  void report(const Statement &In, Retargeted &Done) {
    if (!Done.Obstacle.empty() && !Done.Selects)
      return Job.report(In, Done.First, failure("{0}", Done.Obstacle));
    Job.renameVariable(In, Done.Change);
    std::vector<Fix> Additions = {Done.Ptx};
    Additions[0].absorb(Done.Further);
    if (mayHavePtx(Done.Ptx))
      Additions.insert(Additions.begin(), Done.Further);
    std::string Obstacle = Done.Obstacle;
    for (Fix Whole : Done.Selects ? std::vector<Fix>() : Additions) {
      Whole.absorb(Done.Change);
      Obstacle = Job.Text.sideEffectOf(Whole);
      if (Obstacle.empty())
        Obstacle = otherUseOf(Job, In, Done.Highest);
      if (Obstacle.empty())
        return Job.report(In, Done.First, Whole);
    }
    for (const Fix &Added : Additions)
      if (std::optional<Fix> Narrow = retargetUsesOnly(Job, In, Known, Added);
          Narrow && Job.Text.sideEffectOf(*Narrow).empty() && !derivedHasOtherUse(In, Done.Highest))
        return Job.report(In, Done.First, *Narrow);
    for (const Fix &Added : Additions)
      if (std::optional<Fix> Narrow = retargetTemplate(Job, In, Added);
          Narrow && Job.Text.sideEffectOf(*Narrow).empty())
        return Job.report(In, Done.First, *Narrow);
    // It was taken for its name alone, and it only names other things.
    if (!Known.contains(&In) && !Job.Text.usesOf(In).empty() && !Done.Selects) {
      for (const WrittenWord &Word : In.Words)
        Job.Dismissed.insert(Word.Text.data());
      return;
    }
    Job.report(In, Done.First, failure("{0}", Obstacle));
  }

  Retargeting &Job;
  ArrayRef<const Statement *> All;
  Holders Known;
  RetargetedMap Edited;
};

} // namespace

Statements holdersOf(Retargeting &Job, StringRef Written, const Statement &User) {
  SetVector<const Statement *> Found;
  for (StringRef Name : referencesIn(Written))
    Found.insert_range(Job.Text.assignmentsTo(Name, User));
  for (size_t Done = 0; Done < Found.size();) {
    const Statement &Next = *Found[Done++];
    for (const WrittenWord &Word : Next.Words)
      if (Word.isPlain() || is_contained({"subst", "word", "lastword"}, Word.Function))
        for (StringRef Name : referencesIn(Word.Text))
          Found.insert_range(Job.Text.assignmentsTo(Name, Next));
  }
  return {Found.begin(), Found.end()};
}

Retargeted *highestAmong(RetargetedMap &Edited, ArrayRef<const Statement *> Sources) {
  Retargeted *Best = nullptr;
  for (const Statement *Next : Sources)
    if (auto Found = Edited.find(Next);
        Found != Edited.end() && (!Best || Found->second.Highest.Number > Best->Highest.Number))
      Best = &Found->second;
  return Best;
}

void retargetVariables(Retargeting &Job, ArrayRef<const Statement *> All) {
  VariableEditor(Job, All).run();
}

} // namespace cuda_migrate
