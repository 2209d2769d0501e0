#pragma once

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/raw_ostream.h"

#include <vector>

/// The Markdown of the rules' pages, read once for the terminal, the HTML report and SARIF.
namespace cuda_migrate {

/// Text in one style.
struct TextRun {
  std::string Text;
  bool IsCode = false, IsStressed = false;
  std::string Link;
};
using StyledText = std::vector<TextRun>;

struct PageBlock {
  enum Kind { Heading, Paragraph, Item, Code, Table };

  Kind What = Paragraph;
  /// A heading's `##`, an item's `-` or `1.` with its indentation, or the language of code.
  std::string Label;
  StyledText Text;
  /// Of code.
  std::vector<std::string> Lines;
  /// Of a table, whose first row is its head.
  std::vector<std::vector<StyledText>> Rows;
};

std::vector<PageBlock> parsePage(llvm::StringRef Markdown);

/// Wraps the text to a width, in colour if the stream has colours enabled.
void printPage(llvm::raw_ostream &Out, llvm::StringRef Markdown, size_t Width);

} // namespace cuda_migrate
