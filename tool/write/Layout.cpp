#include "tool/write/Layout.h"

#include "matchers/source/Style.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;
namespace format = clang::format;

namespace cuda_migrate {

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
