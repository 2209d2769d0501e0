#include "tool/report/RulePage.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// Takes a code span from the front of the text, if one starts there.
std::optional<StringRef> takeCodeSpan(StringRef &Text) {
  StringRef Ticks = Text.take_while([](char Next) { return Next == '`'; });
  size_t End = Ticks.empty() ? StringRef::npos : Text.find(Ticks, Ticks.size());
  if (End == StringRef::npos)
    return std::nullopt;
  StringRef Code = Text.slice(Ticks.size(), End).trim(' ');
  Text = Text.drop_front(End + Ticks.size());
  return Code;
}

/// `Style` is that of the text around, and has no text itself.
void addRuns(StringRef Text, const TextRun &Style, StyledText &Runs) {
  for (bool Continues = false; !Text.empty();) {
    TextRun Inner = Style;
    StringRef Stars = Text.take_while([](char Next) { return Next == '*'; });
    size_t Closing = Stars.empty() ? StringRef::npos : Text.find(Stars, Stars.size());
    size_t LabelEnd = Text.starts_with('[') ? Text.find(']') : StringRef::npos;
    bool WasPlain = std::exchange(Continues, false);
    if (std::optional<StringRef> Code = takeCodeSpan(Text)) {
      Inner.Text = *Code;
      Inner.IsCode = true;
      Runs.push_back(Inner);
    } else if (Closing != StringRef::npos && !isSpace(Text[Stars.size()])) {
      Inner.IsStressed = true;
      addRuns(Text.slice(Stars.size(), Closing), Inner, Runs);
      Text = Text.drop_front(Closing + Stars.size());
    } else if (Text.substr(LabelEnd).starts_with("](")) {
      auto [Target, Rest] = Text.drop_front(LabelEnd + 2).split(')');
      Inner.Link = Target;
      addRuns(Text.slice(1, LabelEnd), Inner, Runs);
      Text = Rest;
    } else {
      if (Text.size() > 1 && Text[0] == '\\' && isPunct(Text[1]))
        Text = Text.drop_front();
      if (!WasPlain)
        Runs.push_back(Style);
      Runs.back().Text += Text[0];
      Text = Text.drop_front();
      Continues = true;
    }
  }
}

StyledText runsOf(StringRef Text) {
  StyledText Runs;
  addRuns(Text.trim(), {}, Runs);
  return Runs;
}

std::vector<StyledText> cellsOf(StringRef Row) {
  std::vector<StyledText> Cells;
  std::string Cell;
  for (char Next : Row.trim().drop_front())
    if (Next != '|')
      Cell += Next;
    else if (Cell.ends_with('\\'))
      Cell.back() = '|';
    else
      Cells.push_back(runsOf(std::exchange(Cell, "")));
  return Cells;
}

/// Empty if the line starts no item of a list.
StringRef itemLabelOf(StringRef Line) {
  StringRef Rest = Line.ltrim(' ');
  StringRef Number = Rest.take_while(isDigit);
  Rest = Rest.drop_front(Number.size());
  bool IsItem =
      Number.empty() ? Rest.starts_with("- ") : Number.size() < 3 && Rest.starts_with(". ");
  return IsItem ? Line.drop_back(Rest.size() - 1) : "";
}

bool startsBlock(StringRef Line) {
  StringRef Text = Line.ltrim();
  return Text.empty() || Text.starts_with("```") || Line.starts_with('|') ||
         (Line.starts_with('#') && Line.ltrim('#').starts_with(' ')) || !itemLabelOf(Line).empty();
}

/// Takes the block that starts with the first line, which is not empty.
PageBlock takeBlock(ArrayRef<StringRef> &Lines) {
  constexpr StringRef CodeIndent = "    ";
  StringRef First = Lines[0];
  PageBlock Block;
  if (auto [Indent, Language] = First.split("```"); First.ltrim().starts_with("```")) {
    Block = {PageBlock::Code, Language.str()};
    for (Lines.consume_front(); !Lines.empty();) {
      StringRef Line = Lines.consume_front();
      if (Line.trim() == "```")
        break;
      Line.consume_front(Indent);
      Block.Lines.push_back(Line.str());
    }
  } else if (First.starts_with(CodeIndent) && itemLabelOf(First).empty()) {
    Block.What = PageBlock::Code;
    while (!Lines.empty() && Lines[0].starts_with(CodeIndent))
      Block.Lines.push_back(Lines.consume_front().drop_front(CodeIndent.size()).str());
  } else if (First.starts_with('|')) {
    Block.What = PageBlock::Table;
    while (!Lines.empty() && Lines[0].starts_with('|'))
      if (StringRef Row = Lines.consume_front(); !Row.trim("|-: ").empty())
        Block.Rows.push_back(cellsOf(Row));
  } else if (auto [Hashes, Title] = First.split(' ');
             Hashes.starts_with('#') && Hashes.ltrim('#').empty()) {
    Block = {PageBlock::Heading, Hashes.str(), runsOf(Title)};
    Lines.consume_front();
  } else {
    Block.Label = itemLabelOf(First);
    Block.What = Block.Label.empty() ? PageBlock::Paragraph : PageBlock::Item;
    std::string Text = Lines.consume_front().drop_front(Block.Label.size()).str();
    while (!Lines.empty() && !startsBlock(Lines[0]))
      Text += " " + Lines.consume_front().trim().str();
    Block.Text = runsOf(Text);
  }
  return Block;
}

} // namespace

std::vector<PageBlock> parsePage(StringRef Markdown) {
  SmallVector<StringRef> All;
  Markdown.split(All, '\n');
  std::vector<PageBlock> Blocks;
  for (ArrayRef<StringRef> Lines = All; !Lines.empty();)
    if (Lines[0].trim().empty())
      Lines.consume_front();
    else
      Blocks.push_back(takeBlock(Lines));
  return Blocks;
}

} // namespace cuda_migrate
