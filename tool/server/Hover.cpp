#include "tool/server/Hover.h"

#include "tool/report/Report.h"
#include "tool/server/Protocol.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

using LineAndColumn = std::pair<int64_t, int64_t>;

LineAndColumn lineAndColumnOf(const SourceFile &File, unsigned Offset) {
  return {File.lineOf(Offset) - 1, utf16Column(File, Offset)};
}

/// A link to another page of the manual would lead nowhere, so only its text stays.
std::string withoutPageLinks(std::string Page) {
  Regex Link(R"(\[([^][]*)\]\([^():]*\.md(#[^()]*)?\))");
  while (Link.match(Page))
    Page = Link.sub(R"(\1)", Page);
  return Page;
}

} // namespace

Expected<json::Value> hoverAt(const Workspace &Project, const std::string &Path,
                              Parameters Position, const Client &Editor) {
  LineAndColumn Cursor(Position["line"].number().value_or(-1),
                       Position["character"].number().value_or(0));
  MapVector<StringRef, Span> Rules;
  for (const Finding *Found : Project.findingsIn(Path)) {
    const SourceFile &File = Project.program().file(Path);
    if (lineAndColumnOf(File, Found->Where.Begin) <= Cursor &&
        Cursor <= lineAndColumnOf(File, Found->Where.End))
      Rules.try_emplace(Found->Rule, Found->Where);
  }
  if (Rules.empty())
    return nullptr;

  std::vector<std::string> Pages;
  for (StringRef Rule : make_first_range(Rules)) {
    Expected<std::string> Page = pageOf(Rule);
    if (!Page)
      return Page.takeError();
    Pages.push_back(withoutPageLinks(std::move(*Page)));
  }
  const Span &First = Rules.front().second;
  return json::Object{
      {"contents", json::Object{{"kind", Editor.ShowsMarkdown ? "markdown" : "plaintext"},
                                {"value", asUtf8(join(Pages, "\n"))}}},
      {"range", rangeOf(Project.program().file(Path), First.Begin, First.End)}};
}

} // namespace cuda_migrate
