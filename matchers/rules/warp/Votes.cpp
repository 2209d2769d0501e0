#include "matchers/rules/warp/Votes.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;
namespace tok = clang::tok;

namespace cuda_migrate {
namespace {

bool isCompiledWith(const SourceFile &File, unsigned Offset, const Span &Site) {
  std::vector<std::string> Given = File.conditionsAt(Site.Begin);
  return all_of(File.conditionsAt(Offset),
                [&](const std::string &Test) { return is_contained(Given, Test); });
}

/// Whether an `#if` can leave the guard out and keep the site.
bool isOptional(const Program &P, const Guard &Branch, const Span &Site) {
  const Span &Anchor = Branch.Test.Anchor;
  return Anchor.File == Site.File && !isCompiledWith(P.file(Site.File), Anchor.Begin, Site);
}

/// The end of the statement before that `#if`, in the same block. Invalid if there is none.
Span tokenBeforeOption(const Program &P, const Guard &Branch, const Span &Site) {
  const SourceFile &File = P.file(Site.File);
  int Depth = 0;
  for (const RawToken &Token : reverse(File.tokensIn(0, Branch.Test.Anchor.Begin))) {
    if (File.inDirective(Token.Begin) || File.macroAround(Token.Begin))
      continue;
    if (isCompiledWith(File, Token.Begin, Site))
      return Depth == 0 && is_contained({tok::semi, tok::l_brace, tok::r_brace}, Token.Kind)
                 ? spanOf(File, Token)
                 : Span();
    Depth += int(Token.is(tok::r_brace)) - int(Token.is(tok::l_brace));
  }
  return {};
}

} // namespace

bool canVote(const Program &P, const Guard &Branch, const Span &Site) {
  if (Branch.What == Guard::Unknown)
    return false;
  return !isOptional(P, Branch, Site) || (Branch.What == Guard::If && !Branch.Test.NeedsBraces &&
                                          tokenBeforeOption(P, Branch, Site).valid());
}

std::string Votes::freshName(const std::string &File, StringRef Stem) {
  for (unsigned Attempt = 1;; ++Attempt) {
    std::string Name = Stem.str() + (Attempt > 1 ? utostr(Attempt) : "");
    auto IsMacro = [&](const Span &Use) {
      return P.file(Use.File).inDirective(Use.Begin) || P.file(Use.File).macroAround(Use.Begin);
    };
    // A macro's variable must hide none that an argument names, in any file.
    bool IsTaken = Edits.isForMacro() ? !P.spellingsOf(Name).empty()
                                      : !P.file(File).spellingsOf(Name).empty() ||
                                            any_of(P.spellingsOf(Name), IsMacro);
    if (!IsTaken && Names.insert(Name).second)
      return Name;
  }
}

void Votes::declare(const LaneTest &Test, const std::string &Declaration) {
  if (Test.NeedsBraces)
    Edits.enclose(Test.Anchor);
  Edits.before(Test.Anchor, Declaration);
}

Votes::Hoisted &Votes::hoist(const LaneTest &Test) {
  auto [Entry, IsNew] = Conditions.try_emplace(Test.Condition);
  if (IsNew)
    Entry->second = {Test, freshName(Test.Anchor.File, Stems.Taken)};
  return Entry->second;
}

void Votes::afterCondition(const LaneTest &Test, const std::string &Statement) {
  std::vector<std::string> &Statements = hoist(Test).Statements;
  Statements.insert(Statements.begin(), Statement);
}

/// Before: if (c)    After: const unsigned lanes = __ballot_sync(0xffffffff, c); if (c)
void Votes::voteBefore(const LaneTest &Test, function_ref<std::string(StringRef)> Vote) {
  if (Test.IsPlain)
    return declare(Test, Vote(P.text(Test.Condition)));
  Hoisted &Condition = hoist(Test);
  Condition.Statements.push_back(Vote(Condition.Name));
}

/// Before: while (c)    After: while (lanes = __ballot_sync(lanes, c), c)
void Votes::voteWithin(const LaneTest &Test, const std::string &Result, const std::string &Outer,
                       bool IsOperand) {
  std::string Open = IsOperand ? "(" : "", Close = IsOperand ? ")" : "";
  if (Test.IsPlain)
    return Edits.surround(
        Test.Condition,
        formatv("{0}{1} = __ballot_sync({2}, {3}), ", Open, Result, Outer, P.text(Test.Condition)),
        Close);
  std::string Taken = freshName(Test.Anchor.File, Stems.Taken);
  declare(Test, "bool " + Taken + ";");
  Edits.surround(
      Test.Condition, Open + Taken + " = bool(" + (Test.HasComma ? "(" : ""),
      (Test.HasComma ? ")" : "") +
          formatv("), {0} = __ballot_sync({1}, {2}), {2}{3}", Result, Outer, Taken, Close).str());
}

/// Before: #ifdef X if (c) #endif
/// After: unsigned lanes = 0xffffffff; #ifdef X lanes = __ballot_sync(lanes, c); if (c) #endif
std::string Votes::pastOptional(const LaneTest &Test, const std::string &Outer,
                                const Span &Before) {
  std::string &Result = Results[Before];
  if (Result.empty()) {
    Result = freshName(Before.File, Stems.Lanes);
    Edits.after(Before, "unsigned " + Result + " = " + Outer + ";");
  }
  if (Narrowed.insert(Test.Condition).second)
    voteBefore(Test, [&](StringRef Value) {
      return formatv("{0} {1}__ballot_sync({0}, {2});", Result, Test.Taken ? "= " : "&= ~", Value)
          .str();
    });
  return Result;
}

std::string Votes::past(const Guard &Branch, const std::string &Outer, const Span &Site) {
  const LaneTest &Test = Branch.Test;
  if (isOptional(P, Branch, Site))
    return pastOptional(Test, Outer, tokenBeforeOption(P, Branch, Site));
  auto Vote = [&](const LaneTest &On, const std::string &Result, const std::string &Voters) {
    voteBefore(On, [&](StringRef Value) {
      return formatv("const unsigned {0} = __ballot_sync({1}, {2});", Result, Voters, Value).str();
    });
  };
  std::string &Result = Results[Branch.What == Guard::If ? Test.Anchor.start() : Branch.Where];
  if (Result.empty()) {
    Result = freshName(Test.Anchor.File, Stems.Lanes);
    if (Branch.What == Guard::If) {
      Vote(Test, Result, Outer);
    } else if (Branch.What == Guard::Choice) {
      declare(Test, "unsigned " + Result + ";");
      voteWithin(Test, Result, Outer, /*IsOperand=*/true);
    } else {
      declare(Test, "unsigned " + Result + " = " + Outer + ";");
      if (Test.Condition.valid())
        voteWithin(Test, Result, Result, /*IsOperand=*/false);
    }
    for (const LaneTest &Exit : Branch.Exits) {
      // The lanes that leave may make calls of their own on the way.
      std::string Leaving = Results[Exit.Anchor.start()] =
          freshName(Test.Anchor.File, Stems.Leaving);
      Vote(Exit, Leaving, Result);
      voteBefore(Exit, [&](StringRef) { return Result + " &= ~" + Leaving + ";"; });
    }
  }
  if (Test.Taken)
    return Result;
  return (Outer == AllLanes ? "~" : Outer + " & ~") + Result;
}

void Votes::writeTo(Fix &Change) {
  // The condition stays where it is, since it may hold edits of its own.
  for (const auto &[Where, Moved] : Conditions) {
    const Span &Anchor = Moved.Test.Anchor;
    Span Opening{Anchor.File, Anchor.Begin, Where.Begin};
    if (Moved.Test.NeedsBraces)
      Edits.enclose(Anchor);
    std::string Break = Edits.separatorIn(Anchor);
    Edits.replace(Opening,
                  "const bool " + Moved.Name + " = bool(" + (Moved.Test.HasComma ? "(" : ""));
    Edits.surround(Where, "",
                   (Moved.Test.HasComma ? "));" : ");") + Break + join(Moved.Statements, Break) +
                       Break + P.text(Opening).str() + Moved.Name);
  }
  Edits.writeTo(Change);
}

} // namespace cuda_migrate
