#include "matchers/rules/build/Architectures.h"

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
           GivenNames.emplace(Assignment.File, Name).second;
  };
  std::string Preferred = (Stem + New + between(Digits.end(), Old.end())).str(), Name = Preferred;
  for (unsigned Attempt = 2; !IsFree(Name); ++Attempt)
    Name = Preferred + "_" + utostr(Attempt);
  for (const Span &Use : Uses)
    if (none_of(Change.Edits, [&](const Edit &Other) { return Other.Where.contains(Use); }))
      Change.Edits.insert({Use, Name});
}

} // namespace cuda_migrate
