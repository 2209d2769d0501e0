#include "matchers/rules/warp/Votes.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace cuda_migrate {

std::string Votes::freshName(const std::string &File, StringRef Stem) {
  for (unsigned Attempt = 1;; ++Attempt) {
    std::string Name = Stem.str() + (Attempt > 1 ? utostr(Attempt) : "");
    auto IsMacro = [&](const Span &Use) {
      return P.file(Use.File).inDirective(Use.Begin) || P.file(Use.File).macroAround(Use.Begin);
    };
    if (P.file(File).spellingsOf(Name).empty() && none_of(P.spellingsOf(Name), IsMacro) &&
        Names.insert(Name).second)
      return Name;
  }
}

void Votes::surround(const Span &Where, std::string Before, std::string After) {
  int64_t Length = Where.End - Where.Begin;
  Insertions[Where.start()].emplace(UINT_MAX - Length, std::move(Before));
  Insertions[Where.finish()].emplace(Length - UINT_MAX, std::move(After));
}

void Votes::declare(const LaneTest &Test, const std::string &Declaration) {
  const SourceFile &File = P.file(Test.Anchor.File);
  if (Test.NeedsBraces)
    surround(Test.Anchor, "{ " + Declaration + " ", " }");
  else if (File.inDirective(Test.Anchor.Begin)) {
    unsigned Line = File.lineOf(Test.Anchor.Begin);
    Replacements.insert(
        {{File.path(), File.lineStart(Line), File.lineStart(Line)},
         (File.indentAt(File.lineStart(Line + 1)) + Declaration + File.lineEnding()).str()});
  } else
    surround(Test.Anchor, statementBefore(File, Test.Anchor.Begin, Declaration).Text, "");
}

/// Before: if (c)    After: const unsigned lanes = __ballot_sync(0xffffffff, c); if (c)
void Votes::voteBefore(const Span &Branch, const LaneTest &Test, const std::string &Result,
                       const std::string &Outer, const std::string &Then) {
  auto Vote = [&](StringRef Value) {
    return formatv("const unsigned {0} = __ballot_sync({1}, {2});{3}", Result, Outer, Value, Then)
        .str();
  };
  if (Test.IsPlain)
    return declare(Test, Vote(P.text(Test.Condition)));
  // The condition stays where it is, since it may hold edits of its own.
  const SourceFile &File = P.file(Branch.File);
  std::string Taken = freshName(Branch.File, "taken"),
              Break = Test.NeedsBraces ? " " : statementBefore(File, Branch.Begin, "").Text;
  Span Opening{Branch.File, Branch.Begin, Test.Condition.Begin};
  Replacements.insert(
      {Opening, (Test.NeedsBraces ? "{ " : "") + ("const bool " + Taken + " = bool(")});
  surround(Test.Condition, "", ");" + Break + Vote(Taken) + Break + P.text(Opening).str() + Taken);
  if (Test.NeedsBraces)
    surround(Test.Anchor, "", " }");
}

/// Before: while (c)    After: while (lanes = __ballot_sync(lanes, c), c)
std::string Votes::voteWithin(const LaneTest &Test, const std::string &Result,
                              const std::string &Outer, bool IsOperand) {
  std::string Open = IsOperand ? "(" : "", Close = IsOperand ? ")" : "";
  if (Test.IsPlain) {
    surround(
        Test.Condition,
        formatv("{0}{1} = __ballot_sync({2}, {3}), ", Open, Result, Outer, P.text(Test.Condition)),
        Close);
    return "";
  }
  std::string Taken = freshName(Test.Anchor.File, "taken");
  surround(Test.Condition, Open + Taken + " = bool(",
           formatv("), {0} = __ballot_sync({1}, {2}), {2}{3}", Result, Outer, Taken, Close));
  return " bool " + Taken + ";";
}

std::string Votes::past(const Guard &Branch, const std::string &Outer) {
  const LaneTest &Test = Branch.Test;
  std::string &Result = Results[Branch.What == Guard::If ? Branch.Where.start() : Branch.Where];
  if (Result.empty()) {
    Result = freshName(Branch.Where.File, "lanes");
    if (Branch.What == Guard::If)
      voteBefore(Branch.Where, Test, Result, Outer);
    else if (Branch.What == Guard::Choice)
      declare(Test,
              "unsigned " + Result + ";" + voteWithin(Test, Result, Outer, /*IsOperand=*/true));
    else
      declare(Test,
              "unsigned " + Result + " = " + Outer + ";" +
                  (Test.Condition.valid() ? voteWithin(Test, Result, Result, /*IsOperand=*/false)
                                          : ""));
    for (const LaneTest &Exit : Branch.Exits) {
      // The lanes that leave may make calls of their own on the way.
      std::string Leaving = Results[Exit.Anchor.start()] = freshName(Branch.Where.File, "leaving");
      voteBefore(Exit.Anchor, Exit, Leaving, Result, " " + Result + " &= ~" + Leaving + ";");
    }
  }
  if (Test.Taken)
    return Result;
  return (Outer == AllLanes ? "~" : Outer + " & ~") + Result;
}

void Votes::writeTo(Fix &Change) const {
  Change.Edits.insert(Replacements.begin(), Replacements.end());
  for (const auto &[Where, Texts] : Insertions)
    if (std::string Text = join(make_second_range(Texts), ""); !Text.empty())
      Change.Edits.insert({Where, Text});
}

} // namespace cuda_migrate
