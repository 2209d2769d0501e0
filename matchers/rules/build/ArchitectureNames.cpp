#include "matchers/rules/build/Architectures.h"
#include "matchers/source/Edits.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// Where the text has the name as a whole word.
std::vector<Span> spellingsIn(const SourceFile &File, StringRef Name) {
  std::vector<Span> Found;
  StringRef Text = File.text();
  for (size_t At = 0; (At = Text.find(Name, At)) != StringRef::npos; At += Name.size())
    if (!(At && isNameChar(Text[At - 1])) && none_of(Text.substr(At + Name.size(), 1), isNameChar))
      Found.push_back({File.path(), unsigned(At), unsigned(At + Name.size())});
  return Found;
}

std::string valueAfter(const Statement &Assignment, const Fix &Change) {
  if (Assignment.Value.empty())
    return "";
  Span Whole = Assignment.span(Assignment.Value);
  std::string Value = Assignment.Value.str();
  for (const auto &[Where, Text] : reverse(Change.Edits))
    if (Whole.contains(Where))
      Value.replace(Where.Begin - Whole.Begin, Where.End - Where.Begin, Text);
  return StringRef(Value).trim().str();
}

} // namespace

StringRef staleNumberIn(const Retargeting &Job, StringRef Variable) {
  StringRef Digits = Variable.drop_until(isDigit).take_while(isDigit);
  StringRef Before = Variable.take_until(isDigit).rtrim('_');
  std::optional<Architecture> Named = asArchitecture(Digits);
  bool FollowsKind = any_of(std::array{"sm", "arch", "compute", "code"},
                            [&](StringRef Kind) { return Before.ends_with_insensitive(Kind); });
  return Named && Named->Number < Job.Oldest && FollowsKind ? Digits : "";
}

void Retargeting::renameVariable(const Statement &Assignment, Fix &Change) {
  StringRef Old = Assignment.Name, Digits = staleNumberIn(*this, Old);
  // Others may set such a variable, or a missing file may read it.
  if (Digits.empty() || Assignment.What != Statement::Assignment || Assignment.IsPassed ||
      Assignment.Keyword == "?=" || Text.assignmentsTo(Old, Assignment).size() != 1 ||
      Text.usesOf(Assignment).empty())
    return;
  const Program &P = Text.program();
  StringRef Stem = between(Old.begin(), Digits.begin());
  std::vector<Span> Uses;
  for (const std::string &Path : Text.relativesOf(Assignment)) {
    // `$(GENCODE_SM$(N))`
    if (P.file(Path).text().contains((Stem + "$").str()))
      return;
    append_range(Uses, spellingsIn(P.file(Path), Old));
  }
  // A file that several include would lose the variable of the others.
  bool LeavesFile =
      any_of(Uses, [&](const Span &Use) { return Use.File != Assignment.File->path(); });
  if (LeavesFile && any_of(make_second_range(P.OtherFiles), [&](const auto &File) {
        return File.get() != Assignment.File && statementsOf(File).Assignments.contains(Old);
      }))
    return;

  auto IsFree = [&](const std::string &Name) {
    return all_of(
               Text.relativesOf(Assignment),
               [&](const std::string &Path) { return spellingsIn(P.file(Path), Name).empty(); }) &&
           !GivenNames.contains({Assignment.File, Name});
  };
  std::string Preferred = (Stem + New + between(Digits.end(), Old.end())).str(), Name = Preferred;
  std::string Value = valueAfter(Assignment, Change);
  auto Twin = GivenNames.find({Assignment.File, Preferred});
  if (Twin != GivenNames.end() && !Value.empty() && Twin->second.Value == Value &&
      Twin->second.Assignment < &Assignment && Twin->second.Assignment->Guards.empty() &&
      !Assignment.Whole.empty()) {
    Edit Removal = removal(*Assignment.File, Assignment.span(Assignment.Whole));
    std::erase_if(Change.Edits,
                  [&](const Edit &Next) { return Removal.Where.contains(Next.Where); });
    Change.Edits.insert(Removal);
    Change.absorb(Twin->second.Change);
  } else {
    for (unsigned Attempt = 2; !IsFree(Name); ++Attempt)
      Name = Preferred + "_" + utostr(Attempt);
  }
  for (const Span &Use : Uses)
    if (none_of(Change.Edits, [&](const Edit &Other) { return Other.Where.contains(Use); }))
      Change.Edits.insert({Use, Name});
  GivenNames.try_emplace({Assignment.File, Name}, Renamed{&Assignment, Value, Change});
}

} // namespace cuda_migrate
