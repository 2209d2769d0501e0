#include "tool/write/Layout.h"

#include "clang/Format/Format.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
namespace format = clang::format;
namespace tok = clang::tok;

namespace cuda_migrate {
namespace {

constexpr unsigned ColumnLimit = 100;

/// Reads indentation and brace placement off the file's functions.
format::FormatStyle observedStyle(const SourceFile &File) {
  std::map<StringRef, unsigned> Indents;
  int OwnLine = 0, Depth = 0;
  Tokens All = File.tokens();
  for (size_t Index = 1; Index + 1 < All.size(); ++Index) {
    Depth = std::max(0, Depth - int(All[Index].is(tok::r_brace)));
    if (!All[Index].is(tok::l_brace) || (Depth == 0 && !All[Index - 1].is(tok::r_paren)))
      continue;
    if (++Depth > 1)
      continue;
    const RawToken &First = All[Index + 1];
    if (!First.StartsLine || First.is(tok::hash))
      continue;
    OwnLine += All[Index].StartsLine ? 1 : -1;
    ++Indents[File.text().slice(File.lineStart(File.lineOf(First.Begin)), First.Begin)];
  }
  Indents.erase("");
  StringRef Indent = Indents.empty() ? "    " : max_element(Indents, less_second())->first;

  format::FormatStyle Style = format::getLLVMStyle();
  Style.ColumnLimit = ColumnLimit;
  Style.AllowShortIfStatementsOnASingleLine = format::FormatStyle::SIS_WithoutElse;
  Style.IndentWidth = Style.TabWidth = Indent.contains('\t') ? 4 : Indent.size();
  Style.UseTab = Indent.contains('\t') ? format::FormatStyle::UT_ForIndentation
                                       : format::FormatStyle::UT_Never;
  Style.BreakBeforeBraces =
      OwnLine > 0 ? format::FormatStyle::BS_Linux : format::FormatStyle::BS_Attach;
  return Style;
}

format::FormatStyle styleOf(const SourceFile &File) {
  std::optional<format::FormatStyle> Own = expectedToOptional(format::getStyle(
      "file", File.path() + ".cpp", "none", "", nullptr, /*AllowUnknownOptions=*/true));
  format::FormatStyle Style = Own && !Own->DisableFormat ? *Own : observedStyle(File);
  Style.LineEnding = format::FormatStyle::LE_LF;
  return Style;
}

} // namespace

std::string layOut(const SourceFile &File, unsigned Offset, ArrayRef<const Helper *> Helpers) {
  format::FormatStyle Style = styleOf(File);
  std::string Text;
  for (auto [Index, Next] : enumerate(Helpers)) {
    auto SharesLinesWith = [&](size_t Other) {
      return Other < Helpers.size() && Helpers[Other]->Order == Next->Order &&
             Helpers[Other]->Open == Next->Open;
    };
    std::string Code = cantFail(clang::tooling::applyAllReplacements(
        Next->Code, format::reformat(Style, Next->Code, {{0, unsigned(Next->Code.size())}})));
    Code = StringRef(Code).rtrim('\n').str();
    bool Follows = SharesLinesWith(Index - 1);
    if (Index > 0 &&
        (!Follows || StringRef(Code).contains('\n') || StringRef(Text).ends_with("\n}\n")))
      Text += '\n';
    if (!Follows && !Next->Open.empty())
      Text += Next->Open + '\n';
    Text += Code + '\n';
    if (!SharesLinesWith(Index + 1) && !Next->Close.empty())
      Text += Next->Close + '\n';
  }

  StringRef Before = File.text().take_front(Offset), After = File.text().drop_front(Offset);
  Before.consume_front("\xEF\xBB\xBF");
  bool EndsLine = Before.empty() || Before.consume_back("\n");
  bool BlankAbove = Before.substr(Before.rfind('\n') + 1).trim().empty();
  // A backslash would join the first line to the one above.
  if (!BlankAbove && (Helpers.front()->Order != Helper::Include || Before.rtrim().ends_with("\\")))
    Text.insert(0, "\n");
  if (!EndsLine)
    Text.insert(0, "\n");
  if (!After.split('\n').first.trim().empty() &&
      (Helpers.back()->Order != Helper::Include || !After.starts_with("#")))
    Text += '\n';
  return join(split(Text, '\n'), File.lineEnding());
}

} // namespace cuda_migrate
