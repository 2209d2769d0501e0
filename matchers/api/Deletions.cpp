// The parser drops a `case` and a base class whose name is gone, so these go by the tokens.

#include "matchers/api/ResultTypes.h"
#include "matchers/api/Rewrite.h"
#include "matchers/api/Table.h"
#include "matchers/model/Failure.h"

using namespace llvm;
namespace tok = clang::tok;

namespace cuda_migrate {
namespace {

/// The last tokens, from the last one that passes the test.
Tokens fromLast(Tokens Text, function_ref<bool(const RawToken &)> Test) {
  return Text.take_back(find_if(reverse(Text), Test) - Text.rbegin() + 1);
}

/// Whether the statements that end the tokens may run on into what follows.
bool fallsThrough(Tokens Before) {
  if (Before.back().is(tok::l_brace))
    return false;
  Tokens Last = fromLast(Before.drop_back(), [](const RawToken &Token) {
    return is_contained({tok::semi, tok::colon, tok::l_brace, tok::r_brace}, Token.Kind);
  });
  return Last.size() < 2 || !is_contained({"return", "break"}, Last[1].Text);
}

/// Whether a class has an `operator()`, and each spells this as its return type.
bool alwaysReturns(Tokens Body, Tokens Type) {
  auto IsSame = [](const RawToken &One, const RawToken &Other) { return One.Text == Other.Text; };
  bool Found = false;
  for (size_t At = 0; At + 1 < Body.size(); ++At) {
    if (Body[At].Text != "operator" || !Body[At + 1].is(tok::l_paren))
      continue;
    Tokens Before = Body.take_front(At);
    if (Before.size() <= Type.size() || !equal(Before.take_back(Type.size()), Type, IsSame) ||
        is_contained({"unsigned", "signed", "long", "short", "::"},
                     Before.drop_back(Type.size()).back().Text))
      return false;
    Found = true;
  }
  return Found;
}

/// Such a `result_type` stays, so that the next parse can compare the two types.
bool mayDecideResult(const Program &P, Tokens Body, const Span &Type) {
  return !alwaysReturns(Body, P.tokens(Type)) &&
         any_of(ResultTypeReaders, [&](StringRef Name) { return !P.spellingsOf(Name).empty(); });
}

} // namespace

Error deleteCaseLabel(const SourceFile &File, const Span &Name, Proposal &Found) {
  Tokens Before = File.tokensIn(0, Name.Begin), After = File.tokensIn(Name.End, UINT_MAX);
  if (Before.size() < 2 || Before.back().Text != "case" || After.size() < 2 ||
      !After[0].is(tok::colon))
    return failure("the library no longer returns this value; remove the test for it");
  Span Deleted{Name.File, Before.back().Begin, After[0].end()};
  Tokens Body = After.drop_front().take_until([](const RawToken &Token) {
    return is_contained({"case", "default", "}", "{", "#"}, Token.Text);
  });
  // Its statements go too, where nothing else runs them.
  if (!fallsThrough(Before.drop_back()) && !Body.empty() && Body.back().is(tok::semi))
    Deleted.End = Body.back().end();
  Found.Edits = {removal(File, Deleted)};
  return Error::success();
}

Error deleteBaseClass(const Program &P, const ApiChange &Row, const ApiUse &Use, Proposal &Found) {
  const SourceFile &File = P.file(Use.Written.Where.File);
  std::optional<WrittenCall> List = templateArgumentsAt(File, Use.Written.Where);
  if (!List || !Use.Qualified.contains(Use.Written.Where))
    return failure("{0}", adviceFor(Row));
  Tokens Before = File.tokensIn(0, Use.Qualified.Begin),
         After = File.tokensIn(List->Close.End, UINT_MAX);
  while (!Before.empty() &&
         is_contained({"::", "public", "private", "protected", "virtual"}, Before.back().Text))
    Before = Before.drop_back();
  Tokens Head = fromLast(Before, [](const RawToken &Token) {
    return is_contained({"struct", "class", ";", "{", "}"}, Token.Text);
  });
  Tokens Body = After.drop_until(
      [](const RawToken &Token) { return Token.is(tok::l_brace) || Token.is(tok::semi); });
  if (Head.size() < 2 || !is_contained({"struct", "class"}, Head[0].Text) ||
      !is_contained({tok::colon, tok::comma}, Before.back().Kind) || Body.empty() ||
      !is_contained({tok::comma, tok::l_brace}, After[0].Kind) || !Body[0].is(tok::l_brace))
    return failure("{0}", adviceFor(Row));
  // A comment before the colon or the comma stays.
  unsigned Previous = Before.drop_back().back().end();
  if (Before.back().is(tok::colon) && After[0].is(tok::comma))
    Found.Edits = {{{File.path(), Before.back().end(), After[0].end()}, ""}};
  else if (File.text().slice(Previous, Before.back().Begin).trim().empty())
    Found.Edits = {{{File.path(), Previous, List->Close.End}, ""}};
  else
    Found.Edits = {removal(File, {File.path(), Before.back().Begin, List->Close.End})};

  // The base gave a typedef for each parameter, and those that the project uses move into the
  // class.
  std::string Typedefs, Break = " ";
  if (Body.size() > 1 && Body[1].StartsLine && !File.macroAround(Body[1].Begin))
    Break = (File.lineEnding() + File.indentAt(Body[1].Begin)).str();
  Body = Body.take_front(closingBracket(Body).value_or(0) + 1);
  for (auto [Name, Type] : zip(Row.TemplateParameters, List->Arguments)) {
    bool IsDeclared = any_of(zip(Body, Body.drop_front()), [&](const auto &Pair) {
      return std::get<0>(Pair).Text == Name &&
             is_contained({tok::semi, tok::equal}, std::get<1>(Pair).Kind);
    });
    bool IsNeeded =
        !P.spellingsOf(Name).empty() || (Name == "result_type" && mayDecideResult(P, Body, Type));
    if (IsNeeded && !IsDeclared)
      Typedefs += formatv("{0}typedef {1} {2};", Break, P.text(Type), Name);
  }
  if (!Typedefs.empty() && Head[0].Text == "class")
    Typedefs = Break + "public:" + Typedefs + Break + "private:";
  if (!Typedefs.empty())
    Found.Edits.insert({spanOf(File, Body[0]).finish(), Typedefs});
  return Error::success();
}

} // namespace cuda_migrate
