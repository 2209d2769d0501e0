// A rule's page on a terminal.
#include "tool/report/RulePage.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Unicode.h"
#include "llvm/Support/WithColor.h"

#include <numeric>

using namespace llvm;

namespace cuda_migrate {
namespace {

constexpr size_t ColumnGap = 3, LeastColumnWidth = 10;

size_t widthOf(const StyledText &Text) {
  size_t Width = 0;
  for (const TextRun &Run : Text)
    Width += std::max(0, sys::unicode::columnWidthUTF8(Run.Text));
  return Width;
}

class PagePrinter {
public:
  PagePrinter(raw_ostream &Stream, size_t Columns) : Out(Stream), Width(Columns) {}

  void print(const PageBlock &Block) {
    switch (Block.What) {
    case PageBlock::Heading:
      return printHeading(Block);
    case PageBlock::Paragraph:
      return printWrapped(Block.Text, "");
    case PageBlock::Item:
      return printWrapped(Block.Text, "  " + Block.Label + " ");
    case PageBlock::Code:
      return printCode(Block);
    case PageBlock::Table:
      return printTable(Block.Rows);
    }
  }

private:
  /// Without colours, code keeps its backquotes.
  std::vector<StyledText> wordsIn(const StyledText &Text) const {
    std::vector<StyledText> Words(1);
    for (TextRun Run : Text) {
      std::string Whole = Run.IsCode && !Out.colors_enabled() ? "`" + Run.Text + "`" : Run.Text;
      SmallVector<StringRef> Parts;
      StringRef(Whole).split(Parts, ' ');
      for (auto [Index, Part] : enumerate(Parts)) {
        if (Index > 0)
          Words.emplace_back();
        Run.Text = Part;
        Words.back().push_back(Run);
      }
    }
    return Words;
  }

  std::vector<StyledText> wrap(const StyledText &Text, size_t Room) const {
    std::vector<StyledText> Lines;
    for (const StyledText &Word : wordsIn(Text)) {
      if (Lines.empty() || widthOf(Lines.back()) + 1 + widthOf(Word) > Room)
        Lines.emplace_back();
      else
        Lines.back().push_back({" "});
      append_range(Lines.back(), Word);
    }
    return Lines;
  }

  void printRuns(const StyledText &Line, bool Bold = false) {
    for (const TextRun &Run : Line)
      if (Run.IsCode)
        WithColor(Out, raw_ostream::CYAN, Bold) << Run.Text;
      else if (Bold || Run.IsStressed)
        WithColor(Out, raw_ostream::SAVEDCOLOR, /*Bold=*/true) << Run.Text;
      else
        Out << Run.Text;
  }

  void printHeading(const PageBlock &Block) {
    for (const StyledText &Line : wrap(Block.Text, Width)) {
      printRuns(Line, /*Bold=*/true);
      Out << '\n';
      if (Block.Label.size() <= 2)
        Out << std::string(widthOf(Line), Block.Label == "#" ? '=' : '-') << '\n';
    }
  }

  void printWrapped(const StyledText &Text, std::string Margin) {
    for (const StyledText &Line : wrap(Text, Width - Margin.size())) {
      Out << Margin;
      printRuns(Line);
      Out << '\n';
      Margin.assign(Margin.size(), ' ');
    }
  }

  void printCode(const PageBlock &Block) {
    for (StringRef Line : Block.Lines) {
      Out << "    ";
      if (Block.Label == "diff" && Line.starts_with("--- "))
        WithColor(Out, raw_ostream::SAVEDCOLOR, /*Bold=*/true) << Line;
      else if (Block.Label == "diff" && (Line.starts_with('-') || Line.starts_with('+')))
        WithColor(Out, Line[0] == '-' ? raw_ostream::RED : raw_ostream::GREEN) << Line;
      else
        Out << Line;
      Out << '\n';
    }
  }

  /// The widest column gives way until all fit, but not so far that a word would be broken.
  std::vector<size_t> columnWidths(ArrayRef<std::vector<StyledText>> Rows) const {
    std::vector<size_t> Widths(Rows[0].size()), Least(Widths.size(), LeastColumnWidth);
    for (const std::vector<StyledText> &Row : Rows)
      for (auto [Cell, Column, LongestWord] : zip(Row, Widths, Least)) {
        Column = std::max(Column, widthOf(wrap(Cell, SIZE_MAX)[0]));
        for (const StyledText &Word : wordsIn(Cell))
          LongestWord = std::max(LongestWord, widthOf(Word));
      }
    while (std::reduce(Widths.begin(), Widths.end()) + ColumnGap * (Widths.size() - 1) > Width) {
      size_t *Widest = nullptr;
      for (auto [Column, LongestWord] : zip(Widths, Least))
        if (Column > LongestWord && (!Widest || Column > *Widest))
          Widest = &Column;
      if (!Widest)
        break;
      --*Widest;
    }
    return Widths;
  }

  void printRow(ArrayRef<StyledText> Row, ArrayRef<size_t> Widths, bool Bold) {
    std::vector<std::vector<StyledText>> Cells;
    size_t Height = 0;
    for (auto [Cell, Room] : zip(Row, Widths))
      Height = std::max(Height, Cells.emplace_back(wrap(Cell, Room)).size());
    for (size_t Line = 0; Line < Height; ++Line) {
      size_t Padding = 0;
      for (auto [Cell, Room] : zip(Cells, Widths)) {
        if (Line >= Cell.size()) {
          Padding += Room + ColumnGap;
          continue;
        }
        Out.indent(Padding);
        printRuns(Cell[Line], Bold);
        Padding = Room + ColumnGap - widthOf(Cell[Line]);
      }
      Out << '\n';
    }
  }

  void printTable(ArrayRef<std::vector<StyledText>> Rows) {
    std::vector<size_t> Widths = columnWidths(Rows);
    std::string Rule;
    for (size_t Column : Widths)
      Rule += std::string(Rule.empty() ? 0 : ColumnGap, ' ') + std::string(Column, '-');
    for (auto [Index, Row] : enumerate(Rows)) {
      printRow(Row, Widths, /*Bold=*/Index == 0);
      Out << Rule << '\n';
    }
  }

  raw_ostream &Out;
  size_t Width;
};

} // namespace

void printPage(raw_ostream &Out, StringRef Markdown, size_t Width) {
  PagePrinter Printer(Out, Width);
  std::optional<PageBlock::Kind> Last;
  for (const PageBlock &Block : parsePage(Markdown)) {
    if (Last && (Last != PageBlock::Item || Block.What != PageBlock::Item))
      Out << '\n';
    Printer.print(Block);
    Last = Block.What;
  }
}

} // namespace cuda_migrate
