#include "tool/report/Report.h"

#include "tool/project/SavedText.h"
#include "tool/report/Severity.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

constexpr int FormatVersion = 1;

json::Value toJson(const Report &Shown, const Fix &Remedy) {
  json::Array Edits;
  for (const auto &[Path, Replaced] : changesOf(Shown.P, Remedy))
    for (const clang::tooling::Replacement &Next : asSaved(Shown.P, Path, Replaced))
      Edits.push_back(json::Object{{"file", asUtf8(Shown.pathOf(Path))},
                                   {"offset", Next.getOffset()},
                                   {"length", Next.getLength()},
                                   {"text", asUtf8(Next.getReplacementText())}});
  return json::Object{
      {"edits", std::move(Edits)},
      {"assumption", Remedy.safe() ? json::Value(nullptr) : asMessage(Remedy.Assumption)}};
}

} // namespace

Error printJson(raw_ostream &Out, const Report &Shown) {
  json::Array Findings, Fixes;
  std::map<const Fix *, size_t> Indices;
  for (auto [Found, Fingerprint] : zip_equal(Shown.Findings, Shown.fingerprints())) {
    const SourceFile &File = Shown.P.file(Found.Where.File);
    const Fix *Remedy = Found.Remedy.get();
    if (Remedy && Indices.try_emplace(Remedy, Fixes.size()).second)
      Fixes.push_back(toJson(Shown, *Remedy));
    Findings.push_back(
        json::Object{{"rule", Found.Rule},
                     {"file", asUtf8(Shown.pathOf(File.path()))},
                     {"line", File.lineOf(Found.Where.Begin)},
                     {"column", File.columnOf(Found.Where.Begin)},
                     {"end_line", File.lineOf(Found.Where.End)},
                     {"end_column", File.columnOf(Found.Where.End)},
                     {"message", asMessage(Found.Message)},
                     {"severity", severityOf(Found.Rule).Id},
                     {"status", statusOf(Found)},
                     {"fingerprint", Fingerprint},
                     {"fix", Remedy ? json::Value(Indices[Remedy]) : nullptr},
                     {"reason", Remedy ? json::Value(nullptr) : asMessage(Found.Reason)}});
  }
  Out << formatv("{0:2}\n", json::Value(json::Object{
                                {"version", FormatVersion},
                                {"findings", std::move(Findings)},
                                {"fixes", std::move(Fixes)},
                                {"verdict", Shown.verdictAsJson()},
                                {"notes", json::Array(map_range(Shown.Notes, asMessage))},
                                {"errors", json::Array(map_range(Shown.Errors, asMessage))}}));
  return Error::success();
}

} // namespace cuda_migrate
