#include "tool/report/Diff.h"
#include "tool/report/Report.h"
#include "tool/report/Severity.h"
#include "tool/report/Summary.h"
#include "tool/report/Text.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// GitHub takes 65,536 characters in a comment. The rest is for the lines that say what is left
/// out.
constexpr size_t MaxBytes = 64000;

std::string fenceFor(StringRef Text, size_t Least) {
  std::string Fence(Least, '`');
  while (Text.contains(Fence))
    Fence += '`';
  return Fence;
}

/// In a code span nothing is markup, a link or a mention.
std::string code(StringRef Text) {
  std::string Fence = fenceFor(Text, 1);
  return Fence + " " + asMessage(Text) + " " + Fence;
}

std::string tableOf(ArrayRef<Finding> Findings) {
  std::map<StringRef, std::map<StringRef, size_t>> Counts;
  for (const Finding &Found : Findings)
    ++Counts[Found.Rule][statusOf(Found)];
  std::string Table = "| Rule | Automatic | Unsafe fix | Manual change | Severity |\n"
                      "| --- | ---: | ---: | ---: | --- |\n";
  for (const SeverityNames &Level : Severities)
    for (auto &[Rule, Count] : Counts)
      if (severityOf(Rule).Harm == Level.Harm)
        Table += formatv("| `{0}` | {1} | {2} | {3} | {4} |\n", Rule, Count["automatic"],
                         Count["unsafe"], Count["manual"], Level.Title);
  return Table + "\n";
}

std::string foldedDiff(const Report &Shown, const std::string &Path) {
  std::string Hunks, Name;
  raw_string_ostream HunksOut(Hunks), NameOut(Name);
  printHunks(HunksOut, textOf(Shown.P, Path), Shown.Patch.at(Path));
  Hunks = join(map_range(to_vector(split(Hunks, '\n')),
                         [](StringRef Line) { return printable(Line.rtrim('\r')); }),
               "\n");
  printHTMLEscaped(asMessage(Shown.pathOf(Path)), NameOut);
  return formatv("<details><summary><code>{0}</code></summary>\n\n{1}diff\n{2}{1}\n\n</details>\n",
                 Name, fenceFor(Hunks, 3), asUtf8(Hunks));
}

/// Adds those of the items that keep the text within the size.
void addSection(std::string &Text, StringRef Title, ArrayRef<std::string> Items, size_t Size) {
  if (Items.empty())
    return;
  Text += "#### " + Title.str() + "\n\n";
  size_t LeftOut = 0;
  for (const std::string &Item : Items)
    if (Text.size() + Item.size() <= Size)
      Text += Item;
    else
      ++LeftOut;
  if (LeftOut)
    Text +=
        formatv("\n{0} more did not fit; `cuda-migrate check --format html` shows all.\n", LeftOut);
  Text += '\n';
}

} // namespace

Error printMarkdown(raw_ostream &Out, const Report &Shown) {
  std::string Text =
      "### cuda-migrate: " + (Shown.Findings.empty() ? "no findings" : tally(Shown.Findings)) +
      (Shown.Errors.empty() ? "" : ", but not all was checked") + "\n\n";
  if (!Shown.Findings.empty())
    Text += tableOf(Shown.Findings);
  auto Listed = [](const std::set<std::string> &Lines) {
    return to_vector(map_range(Lines, [](StringRef Line) { return "- " + code(Line) + "\n"; }));
  };
  std::vector<std::string> Left, Diffs;
  for (const Finding &Found : Shown.Findings)
    if (statusOf(Found) != "automatic")
      Left.push_back(
          formatv("- {0} {1}\n  - {2}\n",
                  code(Shown.pathOf(Found.Where.File) + ":" +
                       utostr(Shown.P.file(Found.Where.File).lineOf(Found.Where.Begin))),
                  code(Found.Message),
                  code(Found.Remedy ? "--unsafe-fixes assumes that " + Found.Remedy->Assumption
                                    : Found.Reason)));
  for (const std::string &Path : make_first_range(Shown.Patch))
    Diffs.push_back(foldedDiff(Shown, Path));
  addSection(Text, "Not checked", Listed(Shown.Errors), MaxBytes / 8);
  addSection(Text, "Notes", Listed(Shown.Notes), MaxBytes / 4);
  addSection(Text, "Needs a manual change", Left, Diffs.empty() ? MaxBytes : MaxBytes / 2);
  addSection(Text, "What `cuda-migrate fix` changes", Diffs, MaxBytes);
  Out << Text;
  return Error::success();
}

} // namespace cuda_migrate
