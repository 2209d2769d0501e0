#include "matchers/model/Failure.h"
#include "matchers/project/Guards.h"
#include "matchers/rules/build/Architectures.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

#include <fnmatch.h>

using namespace llvm;

namespace cuda_migrate {
namespace {

/// CMake, OpenCV and PyTorch turn these into options themselves.
constexpr StringRef KnownLists[] = {"CMAKE_CUDA_ARCHITECTURES", "CUDAARCHS", "CUDA_ARCH_BIN",
                                    "CUDA_ARCH_PTX", "TORCH_CUDA_ARCH_LIST"};

/// FindCUDA and PyTorch also take a family's name. Each is given with its last member.
constexpr std::pair<StringRef, unsigned> Families[] = {
    {"Fermi", 21}, {"Kepler", 37}, {"Maxwell", 53}, {"Pascal", 62}, {"Volta", 72}};

/// Whether a `list(REMOVE_ITEM)` takes the value out again, always or by a test of a version.
bool isRemovedLater(const BuildText &Text, const Statement &In, StringRef Value) {
  if (In.Language != BuildFileKind::CMake || !In.File->text().contains("REMOVE_ITEM"))
    return false;
  return any_of(Text.beside(In), [&](const Statement &Call) {
    return Call.Keyword == "list" && Call.Arguments.size() > 2 &&
           Call.Arguments[0] == "REMOVE_ITEM" && unquoted(Call.Arguments[1]) == In.Name &&
           Call.Line.begin() > Value.begin() &&
           is_contained(map_range(Call.Arguments, unquoted), Value) &&
           (Call.Guards.empty() || any_of(termsOf(Call.Guards.back()), namesToolkitVersion));
  });
}

/// The text that follows each `sm_` or `compute_` in a word, up to a comma.
std::vector<StringRef> afterPrefixes(StringRef Word) {
  std::vector<StringRef> Tails;
  for (StringRef Prefix : {"sm_", "compute_"})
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

/// An assignment that loses its old values.
struct Retargeted {
  /// The first is reported. The tests on the last are kept true.
  Architecture First, Highest;
  Fix Change;
  std::string Obstacle;
};

class VariableEditor {
public:
  VariableEditor(Retargeting &Shared, ArrayRef<const Statement *> Given)
      : Job(Shared), All(Given) {}

  void run() {
    for (const Statement *Next : All)
      findHolders(*Next);
    for (const Statement *Next : All)
      if (Next->What == Statement::Assignment &&
          (Numbers.contains(Next) || Names.contains(Next) || namesArchitecture(Next->Name)))
        editValues(*Next);
    if (Edited.empty())
      return;
    for (const Statement *Next : All)
      addPtx(*Next);
    keepTestsTrue();
    checkComputedNames();
    for (auto &[In, Done] : Edited)
      Job.report(*In, Done.First,
                 Done.Obstacle.empty() ? Expected<Fix>(Done.Change)
                                       : failure("{0}", Done.Obstacle));
  }

private:
  /// The assignments whose words may stand for the references in a text.
  Statements holdersOf(StringRef Written, const Statement &User) {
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

  void findHolders(const Statement &In) {
    bool IsKnownList = In.What == Statement::Assignment && is_contained(KnownLists, In.Name);
    if (IsKnownList)
      Numbers.insert(&In);
    for (auto [Index, Word] : enumerate(In.Words)) {
      if (IsKnownList)
        Numbers.insert_range(holdersOf(Word.Text, In));
      if (std::optional<WrittenOption> Option =
              optionAt(In, Index, {"-arch", "--gpu-architecture", "-code", "--gpu-code"}))
        Names.insert_range(holdersOf(Option->Value, In));
      for (StringRef Tail : afterPrefixes(Word.Text)) {
        Numbers.insert_range(holdersOf(Tail, In));
        // `$(addprefix sm_,$(LIST))` and `sm_$(subst .,,$(VERSION))`
        if (Tail.empty() || Tail == "%")
          for (const WrittenWord &Next : ArrayRef(In.Words).drop_front(Index + 1).take_until(
                   std::mem_fn(&WrittenWord::isPlain)))
            Numbers.insert_range(holdersOf(Next.Text, In));
      }
    }
  }

  std::string respell(const Architecture &Gone) const {
    std::string Digits = Job.New;
    if (Gone.Digits.contains('.'))
      Digits.insert(utostr(Job.NewNumber).size() - 1, ".");
    return Gone.Prefix.str() + Digits + (Gone.Text.ends_with("+PTX") ? "+PTX" : "");
  }

  bool isTarget(const Statement &In, StringRef Name) const {
    return any_of(Job.Text.beside(In), [&](const Statement &Rule) {
      return Rule.What == Statement::Prerequisites && is_contained(split(Rule.Name, ' '), Name);
    });
  }

  void editValues(const Statement &In) {
    std::map<StringRef, std::vector<std::pair<size_t, Architecture>>> OldByPrefix;
    std::set<StringRef> HasNew;
    for (auto [Index, Word] : enumerate(In.Words)) {
      for (auto [Family, Last] : Families)
        if (Word.Text.split('+').first == Family && Last < Job.Oldest && Numbers.contains(&In))
          Job.report(In, {.Text = Word.Text, .Number = Last},
                     failure("it is the name of a family; write one that is left, or a number"));
      std::optional<Architecture> Value = asArchitecture(Word.Text);
      if (!Value || (Value->Prefix.empty() && !Numbers.contains(&In)) ||
          Job.Handled.contains(Word.Text.data()))
        continue;
      if (!Word.isPlain()) {
        if (Job.isGone(*Value) && Index && In.Words[Index - 1].Text == "echo")
          Job.report(In, *Value,
                     failure("a command computes the value; give it {0}", respell(*Value)));
        continue;
      }
      Job.Handled.insert(Word.Text.data());
      if (Job.isGone(*Value) && !isTarget(In, Word.Text) &&
          !isRemovedLater(Job.Text, In, Word.Text))
        OldByPrefix[Value->Prefix].emplace_back(Index, *Value);
      else if (Value->Number == Job.NewNumber)
        HasNew.insert(Value->Prefix);
    }
    if (OldByPrefix.empty() || !Job.Text.applies(In))
      return;

    Architecture First = OldByPrefix.begin()->second[0].second;
    Retargeted &Done = Edited[&In] = {First, First};
    // The words of `$(if $(A),13,20)` are no list.
    bool IsChoice = between(In.Words[0].Text.begin(), In.Words.back().Text.end()).contains(',');
    std::set<size_t> Gone;
    for (const auto &[Prefix, Old] : OldByPrefix)
      for (const auto &[Index, Value] : Old) {
        if (Value.Number > Done.Highest.Number)
          Done.Highest = Value;
        if (IsChoice || (Index == Old.back().first && !HasNew.contains(Prefix)))
          replace(In, Value.Text, respell(Value), Done.Change);
        else
          Gone.insert(Index);
      }
    Done.Obstacle = toString(removeWords(In, Gone, Done.Change));
  }

  /// Of the assignments that are edited, the one with the highest architecture.
  Retargeted *highestAmong(ArrayRef<const Statement *> Sources) {
    Retargeted *Best = nullptr;
    for (const Statement *Next : Sources)
      if (auto Found = Edited.find(Next);
          Found != Edited.end() && (!Best || Found->second.Highest.Number > Best->Highest.Number))
        Best = &Found->second;
    return Best;
  }

  /// `-gencode arch=compute_$(SM),code=sm_$(SM)` alone would not run on a later GPU.
  void addPtx(const Statement &In) {
    for (size_t Index = 0; Index < In.Words.size(); ++Index) {
      std::optional<WrittenOption> Option = optionAt(In, Index, GencodeOptions);
      StringRef Code = Option ? Option->Value.split("code=").second : "";
      Retargeted *Done = Code.starts_with("sm_") ? highestAmong(holdersOf(Code, In)) : nullptr;
      if (!Done || any_of(Job.Text.beside(In), [](const Statement &Other) {
            return any_of(Other.Words, [](const WrittenWord &Word) {
              return Word.Text.rsplit("code=").second.split("arch=").first.contains("compute_$");
            });
          }))
        continue;
      if (Job.reachesCubin(In)) {
        if (In.What == Statement::Command)
          continue;
        Done->Change.Assumption = NoCubinAssumption;
      }
      StringRef Written = textOf(In, *Option);
      std::string Copy = Written.str();
      Copy.replace(Code.begin() - Written.begin(), strlen("sm_"), "compute_");
      insertAfter(In, Written, separatorAfter(In, *Option) + Copy, Done->Change);
    }
  }

  static StringRef comparedValue(const WrittenWord &Word) {
    // `test "x$arch" = xsm_20`
    return Word.Text.starts_with("x") ? Word.Text.drop_front() : Word.Text;
  }

  static bool matches(const Statement &Test, const WrittenWord &Word, StringRef Value) {
    std::string Pattern = join(split(comparedValue(Word), '%'), "*");
    return Word.isPlain() &&
           (Test.Name.empty()
                ? Pattern == Value
                : Pattern != "*" && !fnmatch(Pattern.c_str(), Value.str().c_str(), 0));
  }

  /// What held for the highest old value must hold for the new one, unless a test knows that too.
  void keepTestsTrue() {
    std::map<Retargeted *, Statements> Tests;
    for (const Statement *Next : Job.Text.inFilesWith({""})) {
      if (Next->What != Statement::Test ||
          none_of(Next->Words, [](const WrittenWord &Word) { return any_of(Word.Text, isDigit); }))
        continue;
      std::vector<StringRef> Terms;
      for (const WrittenWord &Word : Next->Words) {
        append_range(Terms, referencesIn(Word.Text));
        if (Next->Language == BuildFileKind::CMake)
          Terms.push_back(Word.Text);
      }
      if (Retargeted *Done = highestAmong(Job.sourcesOfTerms(Terms, *Next)))
        Tests[Done].push_back(Next);
    }
    for (const auto &[Done, Found] : Tests) {
      auto KnowsNew = [&](const Statement *Test) {
        return any_of(Test->Words, [&](const WrittenWord &Word) {
          return matches(*Test, Word, respell(Done->Highest));
        });
      };
      // In a chain of alternatives, the new value may have an arm already.
      bool HasArm = any_of(
          Found, [&](const Statement *Test) { return Test->Name != "filter" && KnowsNew(Test); });
      for (const Statement *Test : Found)
        if (!KnowsNew(Test) && (Test->Name == "filter" || !HasArm))
          extendTest(*Test, *Done);
    }
  }

  void extendTest(const Statement &Test, Retargeted &Done) {
    auto Match = find_if(Test.Words, [&](const WrittenWord &Word) {
      return matches(Test, Word, Done.Highest.Text);
    });
    bool Orders = any_of(Test.Words, [](const WrittenWord &Word) { return isOrdering(Word.Text); });
    if (Match == Test.Words.end() || Orders)
      return;
    std::string Value = respell(Done.Highest);
    if (Test.Name != "case" && Test.Name != "filter")
      return replace(Test, comparedValue(*Match), Value, Done.Change);
    auto Last = find_if(reverse(Test.Words),
                        [&](const WrittenWord &Word) { return Word.Argument == Match->Argument; });
    StringRef Gap = Test.Name == "filter" ? " " : Last->Outer.begin()[-1] == '|' ? "|" : " | ";
    insertAfter(Test, Last->Outer, (Gap + (Match->Text.starts_with("x") ? "x" : "") + Value).str(),
                Done.Change);
  }

  /// `$(FLAGS_$(SM))` would give nothing for the new value.
  void checkComputedNames() {
    for (const Statement *Named : Job.Text.inFilesWith({"_$(", "_${"})) {
      if (Named->What != Statement::Assignment || Named->Name.empty() ||
          !isDigit(Named->Name.back()))
        continue;
      for (auto &[In, Done] : Edited)
        if (StringRef Stem = Named->Name;
            Stem.consume_back(Done.Highest.Text) && !Stem.empty() &&
            Named->File->text().contains((Stem + "$").str()) &&
            !Job.Text.assignmentsTo(Named->Name, *In).empty() &&
            Job.Text.assignmentsTo(Stem.str() + respell(Done.Highest), *In).empty())
          Done.Obstacle = formatv("the value selects the variable {0}; first add {1}{2}",
                                  Named->Name, Stem, respell(Done.Highest));
    }
  }

  Retargeting &Job;
  ArrayRef<const Statement *> All;
  /// Assignments whose values follow `sm_`, and those whose values follow `-arch`.
  DenseSet<const Statement *> Numbers, Names;
  std::map<const Statement *, Retargeted> Edited;
};

} // namespace

void retargetVariables(Retargeting &Job, ArrayRef<const Statement *> All) {
  VariableEditor(Job, All).run();
}

} // namespace cuda_migrate
