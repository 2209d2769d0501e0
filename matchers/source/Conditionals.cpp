#include "matchers/source/Conditionals.h"

#include "matchers/source/Edits.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;
namespace tok = clang::tok;

namespace cuda_migrate {
namespace {

constexpr tok::TokenKind Comparators[] = {tok::less,         tok::lessequal,  tok::greater,
                                          tok::greaterequal, tok::equalequal, tok::exclaimequal};

Tokens withoutParentheses(Tokens Text) {
  while (Text.size() > 2 && Text[0].is(tok::l_paren) && closingBracket(Text) == Text.size() - 1)
    Text = Text.drop_front().drop_back();
  return Text;
}

/// What holds in the last arm so far.
std::vector<std::pair<Condition, bool>> conditionsWithin(const Conditional &Open) {
  std::vector<std::pair<Condition, bool>> All = Open.Around;
  for (const Arm &Next : Open.Arms)
    All.emplace_back(Next.Test, &Next == &Open.Arms.back());
  return All;
}

} // namespace

std::vector<Conditional> conditionalsOf(const SourceFile &File) {
  // The conditions around an `#if` are copied, so their number needs a bound.
  constexpr size_t MaxAround = 256;
  std::vector<Conditional> Open, Closed;
  for (Tokens Rest = File.tokens(); !Rest.empty();) {
    Tokens Line = Rest.take_front(
        1 + Rest.drop_front().take_until(std::mem_fn(&RawToken::StartsLine)).size());
    Rest = Rest.drop_front(Line.size());
    if (!Line[0].is(tok::hash) || Line.size() < 2)
      continue;
    StringRef Keyword = Line[1].Text;
    Span Directive = spanOf(File, Line);
    if (is_contained({"if", "ifdef", "ifndef"}, Keyword)) {
      Conditional Started{.Whole = Directive};
      if (!Open.empty() && Open.back().Around.size() + Open.back().Arms.size() <= MaxAround)
        Started.Around = conditionsWithin(Open.back());
      Open.push_back(std::move(Started));
    } else if (Open.empty() ||
               !is_contained({"elif", "elifdef", "elifndef", "else", "endif"}, Keyword)) {
      continue;
    } else {
      Open.back().Arms.back().Body.End = Directive.Begin;
    }
    if (Keyword == "endif") {
      Open.back().Whole.End = Directive.End;
      Closed.push_back(std::move(Open.back()));
      Open.pop_back();
    } else {
      Open.back().Arms.push_back(
          {Condition::parse(Line.drop_front()), Keyword == "else", Directive, Directive.finish()});
    }
  }
  std::ranges::sort(Closed, {}, &Conditional::Whole);
  return Closed;
}

std::optional<Comparison> comparisonIn(const SourceFile &File, const Condition &Test) {
  Tokens Text = Test.Op == Condition::Test ? File.tokensIn(Test.Begin, Test.End) : Tokens();
  std::optional<Comparison> Found;
  for (tok::TokenKind Operator : Comparators) {
    std::vector<Tokens> Sides = splitOutsideBrackets(Text, Operator);
    if (Sides.size() < 2)
      continue;
    if (Found || Sides.size() > 2 || Sides[0].empty() || Sides[1].empty())
      return std::nullopt;
    Found = {withoutParentheses(Sides[0]), Text[Sides[0].size()], withoutParentheses(Sides[1])};
  }
  // These bind less tightly than a comparison.
  for (tok::TokenKind Operator : {tok::question, tok::amp, tok::pipe, tok::caret, tok::comma})
    if (splitOutsideBrackets(Text, Operator).size() > 1)
      return std::nullopt;
  return Found;
}

std::optional<int64_t> numberIn(Tokens Text) {
  int64_t Number = 0;
  if (Text.size() != 1 || Text[0].Text.rtrim("uUlL").getAsInteger(0, Number))
    return std::nullopt;
  return Number;
}

tok::TokenKind mirrored(tok::TokenKind Operator) {
  switch (Operator) {
  case tok::less:
    return tok::greater;
  case tok::lessequal:
    return tok::greaterequal;
  case tok::greater:
    return tok::less;
  case tok::greaterequal:
    return tok::lessequal;
  default:
    return Operator;
  }
}

bool holds(int64_t Left, tok::TokenKind Operator, int64_t Right) {
  if (Left == Right)
    return is_contained({tok::lessequal, tok::greaterequal, tok::equalequal}, Operator);
  if (Left < Right)
    return is_contained({tok::less, tok::lessequal, tok::exclaimequal}, Operator);
  return is_contained({tok::greater, tok::greaterequal, tok::exclaimequal}, Operator);
}

} // namespace cuda_migrate
