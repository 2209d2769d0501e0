#include "matchers/model/Failure.h"
#include "matchers/project/Guards.h"
#include "matchers/project/Switches.h"
#include "matchers/rules/build/ArchitectureVariables.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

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

bool isTarget(const BuildText &Text, const Statement &In, StringRef Name) {
  return any_of(Text.beside(In), [&](const Statement &Rule) {
    return Rule.What == Statement::Prerequisites && is_contained(split(Rule.Name, ' '), Name);
  });
}

bool isCMakeList(StringRef Name) {
  return Name == "CMAKE_CUDA_ARCHITECTURES" || Name == "CUDAARCHS";
}

struct Entry {
  size_t Index;
  Architecture Value;
};

class ValueEditor {
public:
  ValueEditor(Retargeting &Shared, const Statement &Edited) : Job(Shared), In(Edited) {}

  std::optional<Retargeted> run(bool HoldsNumbers) {
    for (size_t Index = 0; Index < In.Words.size(); ++Index)
      read(Index, HoldsNumbers);
    if (Old.empty() || !Job.Text.applies(In))
      return std::nullopt;
    Done.First = Done.Highest = Old[0].Value;
    std::map<StringRef, std::vector<Entry>> ByPrefix;
    for (const Entry &Next : Old) {
      if (Next.Value.Number > Done.Highest.Number)
        Done.Highest = Next.Value;
      if (Job.isRenamed(Next.Value))
        rename(Next);
      else
        ByPrefix[Next.Value.Prefix].push_back(Next);
    }
    // The words of `$(if $(A),13,20)` are no list.
    bool IsChoice = between(In.Words[0].Text.begin(), In.Words.back().Text.end()).contains(',');
    for (const std::vector<Entry> &Entries : make_second_range(ByPrefix))
      if (!IsChoice)
        replaceAll(Entries);
      else
        for (const Entry &Next : Entries)
          replace(In, Next.Value.Text, respell(Job, Next.Value), Done.Change);
    Done.Obstacle = toString(removeWords(In, Gone, Done.Change));
    return std::move(Done);
  }

private:
  void read(size_t Index, bool HoldsNumbers) {
    const WrittenWord &Word = In.Words[Index];
    for (auto [Family, Last] : Families)
      if (Word.Text.split('+').first == Family && Last < Job.Oldest && HoldsNumbers)
        Job.report(
            In, {.Text = Word.Text, .Number = Last},
            failure("it names a GPU family; write one that is still supported, or a number"));
    std::optional<Architecture> Value = asArchitecture(Word.Text);
    if (!Value || (Value->Prefix.empty() && !HoldsNumbers) ||
        Job.Handled.contains(Word.Text.data()))
      return;
    if (!Word.isPlain()) {
      if (Job.isGone(*Value) && Index && In.Words[Index - 1].Text == "echo") {
        Job.Handled.insert(Word.Text.data());
        Job.report(
            In, *Value,
            failure("a command computes the value; make it produce {0}", respell(Job, *Value)));
      }
      return;
    }
    Job.Handled.insert(Word.Text.data());
    if (!Job.isGone(*Value))
      Kept.push_back(*Value);
    else if (isTranslated(Job, In, Word.Text))
      Job.Dismissed.insert(Word.Text.data());
    else if (!isTarget(Job.Text, In, Word.Text) && !isRemovedLater(Job.Text, In, Word.Text))
      Old.push_back({Index, *Value});
  }

  const Architecture *findKept(const Architecture &Model, StringRef Sought) const {
    auto Found = find_if(Kept, [&](const Architecture &Next) {
      return Next.Prefix == Model.Prefix && utostr(Next.Number) + Next.Variant.str() == Sought;
    });
    return Found == Kept.end() ? nullptr : &*Found;
  }

  void rename(const Entry &Next) {
    const Architecture &Value = Next.Value;
    StringRef Name = between(Value.Text.begin(), Value.Digits.end() + Value.Variant.size());
    if (findKept(Value, Job.successorOf(Value)) && Name == Value.Text)
      Gone.insert(Next.Index);
    else
      replace(In, Name, spellLike(Value, Job.successorOf(Value)), Done.Change);
  }

  /// What joins two values here. Empty if the variable holds just one.
  std::string separator(const Entry &At) const {
    if (In.Words.size() > 1 && Old.size() + Kept.size() > 1) {
      size_t Left = At.Index ? At.Index - 1 : 0;
      StringRef Gap = between(In.Words[Left].Text.end(), In.Words[Left + 1].Text.begin());
      if (Gap == ";" || Gap == "\\;")
        return Gap.str();
      return In.Language == BuildFileKind::CMake && In.Words[At.Index].Quote &&
                     In.Words[Left].Quote != In.Words[Left + 1].Quote
                 ? ";"
                 : " ";
    }
    if (isCMakeList(In.Name) || In.Name == "TORCH_CUDA_ARCH_LIST") {
      const char *Begin = At.Value.Text.begin();
      bool IsBare = Begin[-1] == '=' && !In.Words[At.Index].Quote && In.Keyword.empty() &&
                    In.Language != BuildFileKind::Python;
      return IsBare ? "\\;" : ";";
    }
    bool IsLooped = any_of(Job.Text.usesOf(In), [](const Statement *User) {
      return User->Keyword == "foreach" || isCMakeList(User->Name) ||
             any_of(User->Words,
                    [](const WrittenWord &Word) { return Word.Function == "foreach"; });
    });
    return !IsLooped ? "" : In.Language == BuildFileKind::CMake ? ";" : " ";
  }

  /// The last old value becomes the new ones that the list lacks.
  void replaceAll(ArrayRef<Entry> Entries) {
    const Architecture &Model = Entries.back().Value;
    std::string Separator = separator(Entries.back());
    Done.IsList = !Separator.empty();
    ArrayRef<std::string> Wanted = ArrayRef(Job.Targets).take_front(Done.IsList ? SIZE_MAX : 1);
    std::vector<std::string> Added;
    for (const std::string &Next : Wanted)
      if (!findKept(Model, Next))
        Added.push_back(spellLike(Model, Next));
    keepPtx(Model, Wanted.back(), Added);
    for (const Entry &Next : Entries.drop_back(Added.empty() ? 0 : 1))
      Gone.insert(Next.Index);
    // Without quotes, a property's list would be several arguments.
    bool Quotes = In.Language == BuildFileKind::CMake && In.Words.size() == 1 &&
                  !In.Words[0].Quote && !In.IsPassed && Added.size() > 1;
    std::string Text = join(Added, Separator);
    if (!Added.empty())
      replace(In, Model.Text, Quotes ? '"' + Text + '"' : Text, Done.Change);
  }

  /// To CMake a plain number gives PTX and `-real` does not. To PyTorch only `+PTX` gives it.
  void keepPtx(const Architecture &Model, StringRef Newest, std::vector<std::string> &Added) {
    StringRef Portable = Newest.rtrim("af");
    const Architecture *Known = findKept(Model, Portable);
    std::string Spelled = spellLike(Model, Portable);
    auto KeepsPtx = [&](bool (*Gives)(StringRef)) {
      return any_of(
          Kept, [&](const Architecture &Next) { return Next.Variant.empty() && Gives(Next.Text); });
    };
    if (In.Name == "TORCH_CUDA_ARCH_LIST" ||
        any_of(Old, [](const Entry &Next) { return Next.Value.Text.ends_with("+PTX"); })) {
      if (KeepsPtx([](StringRef Text) { return Text.ends_with("+PTX"); }))
        return;
      if (Known)
        return insertAfter(In, Known->Text, "+PTX", Done.Change);
      erase(Added, Spelled);
      Added.push_back(Spelled + "+PTX");
    } else if (!KeepsPtx([](StringRef Text) { return !Text.ends_with("-real"); })) {
      if (Known)
        replace(In, Known->Text.take_back(strlen("-real")), "", Done.Change);
      else if (Portable != Newest && isCMakeList(In.Name))
        Added.push_back(Spelled + "-virtual");
    }
  }

  Retargeting &Job;
  const Statement &In;
  std::vector<Entry> Old;
  std::vector<Architecture> Kept;
  std::set<size_t> Gone;
  Retargeted Done;
};

} // namespace

std::string spellLike(const Architecture &Model, StringRef New) {
  std::string Digits = New.str();
  if (Model.Digits.contains('.'))
    Digits.insert(utostr(architectureNumber(New)).size() - 1, ".");
  return Model.Prefix.str() + Digits;
}

std::string respell(const Retargeting &Job, const Architecture &Gone) {
  return spellLike(Gone, Job.successorOf(Gone)) + (Gone.Text.ends_with("+PTX") ? "+PTX" : "");
}

std::optional<Retargeted> editValues(Retargeting &Job, const Statement &In, bool HoldsNumbers) {
  return ValueEditor(Job, In).run(HoldsNumbers);
}

} // namespace cuda_migrate
