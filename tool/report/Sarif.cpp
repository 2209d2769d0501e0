// Clang's own SARIF writer has no fixes, and needs a source manager.
#include "tool/report/LineHashes.h"
#include "tool/report/Report.h"
#include "tool/report/RulePage.h"
#include "tool/report/Severity.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

json::Object textOf(StringRef Text) { return json::Object{{"text", asUtf8(Text)}}; }

/// In a message, brackets would start a link and braces a placeholder.
json::Object messageOf(StringRef Text) {
  std::string Escaped;
  for (char Next : Text)
    Escaped += StringRef("[]\\").contains(Next)
                   ? std::string{'\\', Next}
                   : std::string(1 + StringRef("{}").contains(Next), Next);
  return textOf(Escaped);
}

json::Object locationOf(const Report &Shown, const std::string &File) {
  std::string Uri;
  for (char Next : Shown.pathOf(File))
    Uri += isAlnum(Next) || StringRef("/-._~").contains(Next) ? std::string{Next}
                                                              : "%" + toHex(StringRef(&Next, 1));
  return json::Object{{"uri", Uri}, {"uriBaseId", "%SRCROOT%"}};
}

json::Object regionOf(const SourceFile &File, unsigned Begin, unsigned End) {
  return json::Object{{"startLine", File.lineOf(Begin)},
                      {"startColumn", utf16Column(File, Begin) + 1},
                      {"endLine", File.lineOf(End)},
                      {"endColumn", utf16Column(File, End) + 1}};
}

json::Object fixOf(const Report &Shown, const Fix &Remedy) {
  json::Array Files;
  for (const auto &[Path, Replaced] : changesOf(Shown.P, Remedy)) {
    SourceFile New(Path, "");
    json::Array Replacements;
    for (const clang::tooling::Replacement &Next : Replaced)
      Replacements.push_back(json::Object{
          {"deletedRegion", regionOf(Shown.P.has(Path) ? Shown.P.file(Path) : New, Next.getOffset(),
                                     Next.getOffset() + Next.getLength())},
          {"insertedContent", textOf(Next.getReplacementText())}});
    Files.push_back(json::Object{{"artifactLocation", locationOf(Shown, Path)},
                                 {"replacements", std::move(Replacements)}});
  }
  return json::Object{{"description", messageOf(Remedy.safe() ? "What cuda-migrate fix does"
                                                              : "Unsafe: it assumes that " +
                                                                    asMessage(Remedy.Assumption))},
                      {"artifactChanges", std::move(Files)}};
}

json::Array resultsOf(const Report &Shown) {
  json::Array Results;
  std::set<const Fix *> Given;
  std::map<std::string, std::vector<std::string>> LineHashes;
  for (auto [Found, Fingerprint] : zip_equal(Shown.Findings, Shown.fingerprints())) {
    const SourceFile &File = Shown.P.file(Found.Where.File);
    std::vector<std::string> &Hashes = LineHashes[File.path()];
    if (Hashes.empty())
      Hashes = lineHashesOf(File.text());
    json::Object Fingerprints{
        {"cudaMigrate/v1", Fingerprint},
        {"primaryLocationLineHash", Hashes.at(File.lineOf(Found.Where.Begin) - 1)}};
    json::Object Place{{"artifactLocation", locationOf(Shown, Found.Where.File)},
                       {"region", regionOf(File, Found.Where.Begin, Found.Where.End)}};
    json::Object Result{
        {"ruleId", Found.Rule},
        {"ruleIndex", &ruleNamed(Found.Rule) - allRules().data()},
        {"level", severityOf(Found.Rule).Sarif},
        {"message", messageOf(Report::describe(Found))},
        {"locations", json::Array{json::Object{{"physicalLocation", std::move(Place)}}}},
        {"partialFingerprints", std::move(Fingerprints)}};
    if (Found.Remedy && Given.insert(Found.Remedy.get()).second &&
        hasExactColumns(Shown.P, changesOf(Shown.P, *Found.Remedy)))
      Result["fixes"] = json::Array{fixOf(Shown, *Found.Remedy)};
    Results.push_back(std::move(Result));
  }
  return Results;
}

/// The first paragraph of a rule's page, within GitHub's limit.
std::string openingOf(StringRef Page) {
  constexpr size_t MaxDescription = 1000;
  std::string Text;
  for (const PageBlock &Block : parsePage(Page))
    if (Text.empty() && Block.What == PageBlock::Paragraph)
      for (const TextRun &Run : Block.Text)
        Text += Run.Text;
  return Text.substr(0, MaxDescription);
}

json::Object descriptorOf(const Rule &Next, const std::string &Page) {
  const SeverityNames &Level = severityOf(Next.Name);
  json::Object Properties{{"tags", json::Array{"cuda", Level.Id}},
                          {"precision", "high"},
                          {"problem.severity", Level.CodeScanning}};
  return json::Object{{"id", Next.Name},
                      {"name", Next.Name},
                      {"shortDescription", textOf(Next.Summary)},
                      {"fullDescription", textOf(openingOf(Page))},
                      {"defaultConfiguration", json::Object{{"level", Level.Sarif}}},
                      {"help", json::Object{{"text", Page}, {"markdown", Page}}},
                      {"properties", std::move(Properties)}};
}

} // namespace

Error printSarif(raw_ostream &Out, const Report &Shown) {
  json::Array Rules, Notifications;
  for (const Rule &Next : allRules()) {
    Expected<std::string> Page = pageOf(Next.Name);
    if (!Page)
      return Page.takeError();
    Rules.push_back(descriptorOf(Next, *Page));
  }
  for (auto [Level, Lines] : {std::pair("error", &Shown.Errors), {"note", &Shown.Notes}})
    for (const std::string &Line : *Lines)
      Notifications.push_back(
          json::Object{{"level", Level}, {"message", messageOf(asMessage(Line))}});
  json::Object Driver{{"name", "cuda-migrate"},
                      {"version", PROJECT_VERSION},
                      {"semanticVersion", PROJECT_VERSION},
                      {"rules", std::move(Rules)}};
  json::Object Run{{"tool", json::Object{{"driver", std::move(Driver)}}},
                   {"columnKind", "utf16CodeUnits"},
                   {"invocations", json::Array{json::Object{
                                       {"executionSuccessful", Shown.Errors.empty()},
                                       {"toolExecutionNotifications", std::move(Notifications)}}}},
                   {"results", resultsOf(Shown)}};
  Out << formatv("{0:2}\n", json::Value(json::Object{
                                {"$schema", "https://docs.oasis-open.org/sarif/sarif/v2.1.0/"
                                            "errata01/os/schemas/sarif-schema-2.1.0.json"},
                                {"version", "2.1.0"},
                                {"runs", json::Array{std::move(Run)}}}));
  return Error::success();
}

} // namespace cuda_migrate
