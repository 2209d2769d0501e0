// The data of page/report.html, whose script lays it out.
#include "tool/project/Git.h"
#include "tool/project/Printable.h"
#include "tool/report/Diff.h"
#include "tool/report/Report.h"
#include "tool/report/RulePage.h"
#include "tool/report/Severity.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

constexpr unsigned ShownContextLines = 3;

/// A changed line is never cut, since all of it is to be approved.
json::Array shownLinesOf(ArrayRef<std::string> Lines) {
  return json::Array(
      map_range(Lines, [](StringRef Line) { return asUtf8(printable(Line.rtrim("\r\n"))); }));
}

/// Lines count from 1, and `End` is not included.
json::Array shownLinesOf(const SourceFile &File, unsigned Begin, unsigned End, size_t Column = 0) {
  json::Array Lines;
  for (unsigned Line = Begin; Line < End && File.lineStart(Line) < File.text().size(); ++Line) {
    StringRef Text = File.text().slice(File.lineStart(Line), File.lineStart(Line + 1));
    Lines.push_back(asUtf8(Excerpt(Text, Column).whole()));
  }
  return Lines;
}

json::Array hunksOf(const SourceFile &File, const clang::tooling::Replacements &Replaced) {
  json::Array Hunks;
  std::vector<LineChange> Changed = changedLines(File.text(), Replaced);
  unsigned ShownUpTo = 1;
  for (auto [Index, Change] : enumerate(Changed)) {
    unsigned First = Change.At + 1, End = First + Change.Removed.size();
    unsigned Top = std::max(ShownUpTo, First - std::min(First, ShownContextLines));
    ShownUpTo = std::min<size_t>(End + ShownContextLines,
                                 Index + 1 < Changed.size() ? Changed[Index + 1].At + 1 : UINT_MAX);
    Hunks.push_back(json::Object{{"line", Top},
                                 {"above", shownLinesOf(File, Top, First)},
                                 {"removed", shownLinesOf(Change.Removed)},
                                 {"added", shownLinesOf(Change.Added)},
                                 {"below", shownLinesOf(File, End, ShownUpTo)}});
  }
  return Hunks;
}

/// Many fixes may ask for one new header, so only the whole patch has its text.
json::Array patchOf(const Report &Shown, const Changes &Made, bool WithNewFiles) {
  json::Array Files;
  for (const auto &[Path, Replaced] : Made) {
    bool IsNew = !Shown.P.has(Path);
    json::Array Hunks;
    if (!IsNew)
      Hunks = hunksOf(Shown.P.file(Path), Replaced);
    else if (WithNewFiles)
      Hunks = hunksOf(SourceFile(Path, ""), Replaced);
    Files.push_back(json::Object{
        {"file", asMessage(Shown.pathOf(Path))}, {"new", IsNew}, {"hunks", std::move(Hunks)}});
  }
  return Files;
}

json::Value runsAsJson(const StyledText &Text) {
  json::Array Runs;
  for (const TextRun &Run : Text) {
    json::Object Written{{"text", Run.Text}};
    if (Run.IsCode || Run.IsStressed)
      Written["tag"] = Run.IsCode ? "code" : "b";
    if (!Run.Link.empty())
      Written["link"] = Run.Link;
    Runs.push_back(std::move(Written));
  }
  return Runs;
}

json::Value blockAsJson(const PageBlock &Block) {
  constexpr StringRef Kinds[] = {"heading", "paragraph", "item", "code", "table"};
  json::Array Rows;
  for (const std::vector<StyledText> &Row : Block.Rows)
    Rows.push_back(json::Array(map_range(Row, runsAsJson)));
  return json::Object{{"kind", Kinds[Block.What]},
                      {"label", Block.Label},
                      {"text", runsAsJson(Block.Text)},
                      {"lines", Block.Lines},
                      {"rows", std::move(Rows)}};
}

Error addRules(const Report &Shown, json::Object &Data) {
  json::Object Rules;
  json::Array Levels;
  for (const Finding &Found : Shown.Findings) {
    if (Rules.get(Found.Rule))
      continue;
    Expected<std::string> Page = pageOf(Found.Rule);
    if (!Page)
      return Page.takeError();
    std::vector<PageBlock> Blocks = parsePage(*Page);
    Rules[Found.Rule] = json::Object{{"summary", ruleNamed(Found.Rule).Summary},
                                     {"severity", severityOf(Found.Rule).Id},
                                     {"page", json::Array(map_range(Blocks, blockAsJson))}};
  }
  for (const SeverityNames &Next : Severities)
    Levels.push_back(
        json::Object{{"id", Next.Id}, {"title", Next.Title}, {"meaning", Next.Meaning}});
  Data["rules"] = std::move(Rules);
  Data["severities"] = std::move(Levels);
  return Error::success();
}

void addFindings(const Report &Shown, json::Object &Data) {
  json::Array Findings, Fixes;
  std::map<const Fix *, size_t> Indices;
  for (auto [Found, Fingerprint] : zip_equal(Shown.Findings, Shown.fingerprints())) {
    const SourceFile &File = Shown.P.file(Found.Where.File);
    const Fix *Remedy = Found.Remedy.get();
    bool InPatch = Remedy && !Shown.Patch.empty() && (Remedy->safe() || Shown.Given.UnsafeFixes);
    bool HasOwnDiff = Remedy && !InPatch;
    if (HasOwnDiff && Indices.try_emplace(Remedy, Fixes.size()).second)
      Fixes.push_back(patchOf(Shown, changesOf(Shown.P, *Remedy), /*WithNewFiles=*/false));
    unsigned Line = File.lineOf(Found.Where.Begin);
    Findings.push_back(json::Object{
        {"id", Fingerprint},
        {"rule", Found.Rule},
        {"file", asMessage(Shown.pathOf(File.path()))},
        {"line", Line},
        {"source", shownLinesOf(File, Line, Line + 1, Found.Where.Begin - File.lineStart(Line))},
        {"message", asMessage(Found.Message)},
        {"status", statusOf(Found)},
        {"reason", asMessage(Remedy ? Remedy->Assumption : Found.Reason)},
        {"inPatch", InPatch},
        {"fix", HasOwnDiff ? json::Value(Indices[Remedy]) : nullptr}});
  }
  Data["findings"] = std::move(Findings);
  Data["fixes"] = std::move(Fixes);
}

void addRun(const Report &Shown, json::Object &Data) {
  const RuleOptions &Chosen = Shown.Given.ForRules;
  Data["project"] = asMessage(sys::path::filename(Shown.P.Root));
  Data["version"] = PROJECT_VERSION;
  Data["target"] = Chosen.Versions.Target.getAsString();
  Data["oldest"] = Chosen.Versions.Oldest.getAsString();
  Data["architectures"] = Chosen.Architectures;
  Data["command"] = asMessage(Shown.Given.Command + " " + join(Shown.Given.Selection, " "));
  Data["checkout"] = nullptr;
  if (std::optional<Checkout> Head = checkoutAt(Shown.P.Root))
    Data["checkout"] = json::Object{{"commit", Head->Commit}, {"edited", Head->IsEdited}};
}

void addVerdict(const Report &Shown, json::Object &Data) {
  std::set<std::string> Notes = Shown.Notes;
  for (StringRef Line : Shown.VerdictLines)
    Notes.erase(Line.ltrim().str());
  Data["verdictLines"] = json::Array(map_range(Shown.VerdictLines, asMessage));
  Data["verdict"] = Shown.verdictAsJson();
  Data["notes"] = json::Array(map_range(Notes, asMessage));
  Data["errors"] = json::Array(map_range(Shown.Errors, asMessage));
}

} // namespace

Error printHtml(raw_ostream &Out, const Report &Shown) {
  Expected<std::string> Page = readResource("page/report.html");
  if (!Page)
    return Page.takeError();
  json::Object Data{{"patch", patchOf(Shown, Shown.Patch, /*WithNewFiles=*/true)}};
  addRun(Shown, Data);
  addVerdict(Shown, Data);
  addFindings(Shown, Data);
  if (Error Missing = addRules(Shown, Data))
    return Missing;
  std::string Text = formatv("{0}", json::Value(std::move(Data)));
  // Without a `<`, no text can end the script element.
  auto [Before, After] = StringRef(*Page).split("@DATA@");
  Out << Before << join(split(Text, '<'), "\\u003c") << After;
  return Error::success();
}

} // namespace cuda_migrate
