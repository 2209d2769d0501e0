#include "matchers/plan/Spellings.h"

#include "matchers/source/Edits.h"

using namespace llvm;
namespace tok = clang::tok;

namespace cuda_migrate {

bool isMember(const SourceFile &File, const Span &Name) {
  return is_contained({tok::period, tok::arrow}, tokenBefore(File, Name).Kind);
}

bool isWholeStatement(const SourceFile &File, const Span &Call) {
  return !File.macroAround(Call.Begin) && tokenAfter(File, Call).is(tok::semi) &&
         is_contained({tok::semi, tok::l_brace, tok::r_brace}, tokenBefore(File, Call).Kind);
}

std::vector<Span> toolkitUses(Planner &Plan, StringRef Name, const std::string &Message) {
  const Program &P = Plan.program();
  std::vector<Span> Uses = Plan.ownSpellings(Name);
  std::vector<Span> Definitions = Uses.empty() ? std::vector<Span>() : Plan.definitionsOf(Name);
  std::erase_if(Uses, [&](const Span &Use) {
    if (isMember(P.file(Use.File), Use) || is_contained(Definitions, Use))
      return true;
    if (Definitions.empty())
      return false;
    Plan.needWholeProject();
    const Span *Seen = nullptr;
    bool Always = true;
    for (ParseId Id : Plan.readersOf(Use.File)) {
      const UnitIndex &Index = P.index(Id);
      for (const Span &Definition : Definitions)
        if (Index.Files.contains(Definition.File))
          Seen = &Definition;
      Always &= !Index.covers(Use) ||
                any_of(Definitions, [&](const Span &Own) { return Index.covers(Own); });
    }
    if (Seen && !Always)
      Plan.leave(Use, Message,
                 "in some builds the name means the project's own, at " + P.displayPlace(*Seen) +
                     "; rename both");
    return Seen != nullptr;
  });
  return Uses;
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
