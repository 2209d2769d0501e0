#include "matchers/source/Edits.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;
namespace tok = clang::tok;

namespace cuda_migrate {

std::optional<WrittenCall> callAt(const SourceFile &File, const Span &Name) {
  const MacroDefinition *Macro = File.macroAround(Name.Begin);
  Tokens Rest = File.tokensIn(Name.End, Macro ? Macro->Body.End : UINT_MAX);
  std::optional<size_t> Close =
      !Rest.empty() && Rest[0].is(tok::l_paren) ? closingBracket(Rest) : std::nullopt;
  if (!Close)
    return std::nullopt;
  Tokens Inside = Rest.slice(1, *Close - 1);
  if (any_of(Inside, [&](const RawToken &Token) { return File.inDirective(Token.Begin); }))
    return std::nullopt;
  WrittenCall Call{Name, {}, spanOf(File, Rest[*Close])};
  if (!Inside.empty())
    for (Tokens Argument : splitOutsideBrackets(Inside, tok::comma)) {
      if (Argument.empty())
        return std::nullopt;
      Call.Arguments.push_back(spanOf(File, Argument));
    }
  return Call;
}

std::optional<WrittenCall> templateArgumentsAt(const SourceFile &File, const Span &Name) {
  Tokens Rest = File.tokensIn(Name.End, UINT_MAX);
  if (Rest.empty() || !Rest[0].is(tok::less))
    return std::nullopt;
  WrittenCall List{Name};
  unsigned Start = Rest[0].end();
  auto EndArgument = [&](unsigned End) {
    StringRef Text = File.text().slice(Start, End).trim();
    auto Begin = unsigned(Text.data() - File.text().data());
    if (!Text.empty())
      List.Arguments.push_back({Name.File, Begin, Begin + unsigned(Text.size())});
    Start = End + 1;
  };
  for (size_t Depth = 0; !Rest.empty(); Rest = Rest.drop_front()) {
    if (is_contained({tok::semi, tok::l_brace, tok::r_paren}, Rest[0].Kind))
      break;
    if (Rest[0].is(tok::l_paren))
      Rest = Rest.drop_front(closingBracket(Rest).value_or(0));
    size_t Closed = Rest[0].Text.take_while([](char Next) { return Next == '>'; }).size();
    Depth += Rest[0].is(tok::less);
    if (Closed >= Depth) {
      auto End = unsigned(Rest[0].Begin + Depth);
      EndArgument(End - 1);
      List.Close = {Name.File, End - 1, End};
      return List;
    }
    Depth -= Closed;
    if (Depth == 1 && Rest[0].is(tok::comma))
      EndArgument(Rest[0].Begin);
  }
  return std::nullopt;
}

RawToken tokenBefore(const SourceFile &File, const Span &Where) {
  Tokens Before = File.tokensIn(0, Where.Begin);
  return Before.empty() ? RawToken() : Before.back();
}

RawToken tokenAfter(const SourceFile &File, const Span &Where) {
  Tokens After = File.tokensIn(Where.End, UINT_MAX);
  return After.empty() ? RawToken() : After.front();
}

Span spanOf(const SourceFile &File, Tokens Text) {
  return {File.path(), Text.front().Begin, Text.back().end()};
}

StringRef textAt(const SourceFile &File, const Span &Where) {
  return File.text().slice(Where.Begin, Where.End);
}

Span nameIn(const SourceFile &File, const Inclusion &Header) {
  auto Begin = unsigned(File.text().find_first_of("<\"", Header.Offset) + 1);
  return {File.path(), Begin, Begin + unsigned(Header.Name.size())};
}

Span lineOf(const SourceFile &File, const Inclusion &Header) {
  unsigned End = nameIn(File, Header).End + 1;
  return {File.path(), Header.Offset,
          std::max(End, unsigned(File.text().take_front(File.lineAfter(End)).rtrim().size()))};
}

Edit removal(const SourceFile &File, const Span &Where) {
  StringRef Before = File.text().take_front(Where.Begin).rtrim(" \t");
  StringRef After = File.text().drop_front(Where.End).ltrim(" \t");
  auto Rest = [&] { return unsigned(File.text().size() - After.size()); };
  bool StartsLine = Before.empty() || Before.ends_with("\n") || Before == "\xEF\xBB\xBF";
  if (!After.empty() && !After.starts_with("\n") && !After.starts_with("\r\n"))
    return {{Where.File, Where.Begin, Rest()}, ""};
  if (!StartsLine)
    return {{Where.File, unsigned(Before.size()), Where.End}, ""};
  After = After.split('\n').second;
  return {{Where.File, unsigned(Before.size()), Rest()}, ""};
}

Edit statementBefore(const SourceFile &File, unsigned Offset, const std::string &Statement) {
  StringRef Indent = File.indentAt(Offset);
  bool StartsLine = File.columnOf(Offset) == Indent.size() + 1 && !File.macroAround(Offset);
  return {{File.path(), Offset, Offset},
          Statement + (StartsLine ? (File.lineEnding() + Indent).str() : " ")};
}

Helper inclusion(const SourceFile &File, unsigned Offset, const std::string &Header) {
  return {.Where = {File.path(), Offset, Offset},
          .Order = Helper::Include,
          .Code = "#include " + Header};
}

Helper inclusionFor(const SourceFile &File, unsigned Use, const std::string &Header) {
  return inclusion(
      File, Use < File.preambleEnd() ? File.tokens().front().Begin : File.preambleEnd(), Header);
}

bool isGeneratedHeader(const SourceFile &File, StringRef Stem) {
  return !File.macros().empty() && File.macros()[0].Name == Stem.upper() + "_H" &&
         File.text().contains(EndOfParts);
}

std::string asOperand(StringRef Expression) {
  std::string Text = Expression.str();
  std::vector<RawToken> All = lex(Text);
  for (Tokens Rest = All; !Rest.empty(); Rest = Rest.drop_front())
    if (Rest[0].is(tok::l_square) ||
        (Rest[0].is(tok::l_paren) &&
         (Rest.size() < All.size() || closingBracket(Rest) == All.size() - 1)))
      Rest = Rest.drop_front(closingBracket(Rest).value_or(0));
    else if (!is_contained({tok::raw_identifier, tok::numeric_constant, tok::period, tok::arrow,
                            tok::coloncolon},
                           Rest[0].Kind))
      return "(" + Text + ")";
  return Text;
}

} // namespace cuda_migrate
