#include "matchers/plan/Spellings.h"

#include "matchers/source/Edits.h"

using namespace llvm;
namespace tok = clang::tok;

namespace cuda_migrate {

bool isMember(const SourceFile &File, const Span &Name) {
  return is_contained({tok::period, tok::arrow}, tokenBefore(File, Name).Kind);
}

std::vector<Span> unexplainedMembers(Planner &Plan, StringRef Name) {
  std::vector<Span> Uses = Plan.ownSpellings(Name);
  std::erase_if(Uses, [&](const Span &Use) {
    if (!isMember(Plan.program().file(Use.File), Use))
      return true;
    Plan.needParsed(Use);
    return Plan.isExplained(Use);
  });
  return Uses;
}

bool DeviceBodies::contain(const Span &Where) {
  auto [Entry, IsNew] = ByFile.try_emplace(Where.File);
  std::vector<Span> &Bodies = Entry->second;
  const SourceFile &File = P.file(Where.File);
  bool Marked = false;
  for (Tokens Rest = IsNew ? File.tokens() : Tokens(); !Rest.empty(); Rest = Rest.drop_front())
    if (Rest[0].Text == "__global__" || Rest[0].Text == "__device__") {
      Marked = true;
    } else if (Marked && Rest[0].is(tok::l_brace)) {
      size_t Length = closingBracket(Rest).value_or(Rest.size() - 1);
      Bodies.push_back(spanOf(File, Rest.take_front(Length + 1)));
      Rest = Rest.drop_front(Length);
      Marked = false;
    } else if (Rest[0].is(tok::semi)) {
      Marked = false;
    }
  auto Next = partition_point(Bodies, [&](const Span &Body) { return Body.End <= Where.Begin; });
  return Next != Bodies.end() && Next->contains(Where);
}

} // namespace cuda_migrate
