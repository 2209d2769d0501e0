#include "matchers/rules/build/ArchitectureVariables.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// Each `$(NAME)` and `${NAME}`, and a shell's `$NAME`.
std::vector<StringRef> referencesTo(StringRef Name, StringRef Text) {
  std::vector<StringRef> Found;
  for (StringRef Next : referencesIn(Text)) {
    if (Next != Name)
      continue;
    if (Next.begin()[-1] == '$')
      Found.push_back(between(Next.begin() - 1, Next.end()));
    else if (Next.end() != Text.end() && (*Next.end() == ')' || *Next.end() == '}'))
      Found.push_back(between(Next.begin() - 2, Next.end() + 1));
  }
  return Found;
}

void addWithValue(const Fix &Added, StringRef Name, StringRef Value, Fix &Change) {
  for (const Edit &Next : Added.Edits) {
    std::string Text = Next.Text;
    std::vector<StringRef> References = referencesTo(Name, Next.Text);
    for (StringRef Reference : reverse(References))
      Text.replace(Reference.begin() - Next.Text.data(), Reference.size(), Value);
    Change.Edits.insert({Next.Where, Text});
  }
  Change.Assumption = Added.Assumption;
}

std::vector<StringRef> architectureValuesIn(const Statement &User) {
  std::vector<StringRef> Values;
  for (ArrayRef<StringRef> Names : {ArrayRef(NvccArchOptions), {CodeOptions}, {GencodeOptions}})
    for (const WrittenOption &Option : optionsIn(User, Names))
      Values.push_back(Option.Value);
  return Values;
}

class UseEditor {
public:
  UseEditor(Retargeting &Shared, const Statement &Kept) : Job(Shared), Assignment(Kept) {}

  std::optional<Fix> run(const Holders &Known, const Fix &Added) {
    for (const Statement *User : usesBehindHandovers(Job, Assignment))
      if (User->Name != Assignment.Name)
        findUses(*User, Known);
    if (Uses.empty())
      return std::nullopt;
    // One value in a list of CMake's would leave the other architectures out.
    if (Job.Targets.size() > 1 && any_of(make_first_range(Uses), [&](const Statement *In) {
          return In->Language == BuildFileKind::CMake && Known.contains(In);
        }))
      return std::nullopt;
    const Statement &First = *Uses[0].first;
    std::string New =
        First.Language == BuildFileKind::Make ? defineTranslation(First) : literal(First);
    if (New.empty())
      return std::nullopt;
    for (auto [In, Reference] : Uses)
      replace(*In, Reference, New, Change);
    addWithValue(Added, Assignment.Name, New, Change);
    return std::move(Change);
  }

private:
  void findUses(const Statement &User, const Holders &Known) {
    std::vector<StringRef> Texts = architectureValuesIn(User);
    if (Texts.empty() && Known.contains(&User))
      append_range(Texts, map_range(User.Words, std::mem_fn(&WrittenWord::Text)));
    for (StringRef Text : Texts)
      for (StringRef Reference : referencesTo(Assignment.Name, Text))
        Uses.emplace_back(&User, Reference);
  }

  /// The old values of all the variable's assignments, each with its successor. `OnlyOld` tells
  /// whether it never has another.
  std::map<std::string, std::string> oldValues(const Statement &User, bool &OnlyOld) {
    std::map<std::string, std::string> Values;
    Statements All = Job.Text.assignmentsTo(Assignment.Name, User);
    All.push_back(&Assignment);
    for (const Statement *In : All)
      for (const WrittenWord &Word : In->Words)
        if (std::optional<Architecture> Value = asArchitecture(Word.Text);
            Value && Job.isGone(*Value))
          Values[Word.Text.str()] = respell(Job, *Value);
        else
          OnlyOld = false;
    return Values;
  }

  std::string literal(const Statement &User) {
    bool OnlyOld = true;
    std::map<std::string, std::string> Values = oldValues(User, OnlyOld);
    // CMake's cache lets the user choose another.
    bool IsFixed =
        OnlyOld && !Assignment.Line.contains("CACHE") && all_equal(make_second_range(Values));
    return IsFixed && !Values.empty() ? Values.begin()->second : "";
  }

  /// Where a definition can stand that the first use sees in any setting.
  unsigned placeBefore(const Statement &User) {
    const SourceFile &File = *User.File;
    auto IsPlain = [&](const Statement &In) {
      return In.File == &File && In.What == Statement::Assignment && In.Guards.empty() &&
             !In.Whole.empty() && !In.Line.empty();
    };
    const Statement &Last = *Job.Text.assignmentsTo(Assignment.Name, User).back();
    if (IsPlain(Last) && Last.Whole.end() < Uses[0].second.begin())
      return File.lineStart(File.lineOf(Last.span(Last.Whole).End) + 1);
    auto IsComment = [&](unsigned Line) {
      return File.text().substr(File.lineStart(Line)).ltrim("\xEF\xBB\xBF").starts_with("#");
    };
    unsigned Line = IsPlain(User) ? File.lineOf(User.span(User.Whole).Begin) : 1;
    while (Line > 1 && IsComment(Line - 1))
      --Line;
    // A file starts with its own comment, and with its byte-order mark.
    if (Line == 1)
      while (IsComment(Line))
        ++Line;
    return std::max(File.lineStart(Line), File.text().starts_with("\xEF\xBB\xBF") ? 3U : 0U);
  }

  /// `NVCC_SM = $(patsubst 13,75,$(SM))` is right for any value that the user gives, too.
  std::string defineTranslation(const Statement &User) {
    bool OnlyOld = true;
    std::map<std::string, std::string> Values = oldValues(User, OnlyOld);
    std::string Name = "NVCC_" + Assignment.Name, Value = "$(" + Assignment.Name + ")";
    if (Values.empty() || !Job.Text.assignmentsTo(Name, User).empty() ||
        any_of(make_first_range(Uses), [&](const Statement *In) { return In->File != User.File; }))
      return "";
    for (const auto &[Old, New] : Values)
      Value = formatv("$(patsubst {0},{1},{2})", Old, New, Value);
    if (Values.size() > 1)
      Value = "$(sort " + Value + ")";

    const SourceFile &File = *User.File;
    unsigned At = placeBefore(User);
    Change.Edits.insert({{File.path(), At, At},
                         formatv("# {0} also selects other things, so only nvcc gets a newer "
                                 "architecture.{1}{2} = {3}{1}",
                                 Assignment.Name, File.lineEnding(), Name, Value)});
    return "$(" + Name + ")";
  }

  Retargeting &Job;
  const Statement &Assignment;
  std::vector<std::pair<const Statement *, StringRef>> Uses;
  Fix Change;
};

} // namespace

bool isTranslated(Retargeting &Job, const Statement &Assignment, StringRef Value) {
  for (const Statement *User : usesBehindHandovers(Job, Assignment))
    for (auto [From, To] : zip(User->Words, drop_begin(User->Words)))
      if (std::optional<Architecture> New = asArchitecture(To.Text);
          From.Function == "patsubst" && From.Argument == 0 && From.Text == Value && New &&
          !Job.isGone(*New))
        return true;
  return false;
}

std::optional<Fix> retargetUsesOnly(Retargeting &Job, const Statement &Assignment,
                                    const Holders &Known, const Fix &Added) {
  return UseEditor(Job, Assignment).run(Known, Added);
}

std::optional<Fix> retargetTemplate(Retargeting &Job, const Statement &Assignment,
                                    const Fix &Added) {
  constexpr StringRef Parameter = "1";
  auto IsOldOrHandedOn = [&](const WrittenWord &Word) {
    std::optional<Architecture> Value = asArchitecture(Word.Text);
    return Value ? Value->Number < Job.Oldest && Value->Prefix.empty() : Word.Text.starts_with("$");
  };
  if (Assignment.Language != BuildFileKind::Make || Assignment.Keyword == "?=" ||
      Job.Targets.size() > 1 || !all_of(Assignment.Words, IsOldOrHandedOn) ||
      Job.Text.assignmentsTo(Assignment.Name, Assignment).size() != 1)
    return std::nullopt;
  Fix Change;
  for (const Statement &User : Job.Text.beside(Assignment))
    for (StringRef Value : architectureValuesIn(User))
      for (StringRef Reference : referencesTo(Parameter, Value)) {
        Statements Sources = holdersOf(Job, Reference, User);
        if (!is_contained(Sources, &Assignment) || any_of(Sources, [&](const Statement *Source) {
              return !all_of(Source->Words, IsOldOrHandedOn);
            }))
          return std::nullopt;
        replace(User, Reference, Job.New, Change);
      }
  if (Change.Edits.empty())
    return std::nullopt;
  addWithValue(Added, Parameter, Job.New, Change);
  return Change;
}

} // namespace cuda_migrate
