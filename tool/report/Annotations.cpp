// The formats that put findings beside the lines of a pull or merge request.
#include "matchers/source/Suppressions.h"
#include "tool/report/Report.h"
#include "tool/report/Severity.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// For a workflow command, in which a property also ends at a colon or a comma.
std::string escaped(StringRef Text, bool IsProperty = false) {
  std::string Result;
  for (char Next : asUtf8(Text))
    if (StringRef(IsProperty ? "%\r\n:," : "%\r\n").contains(Next))
      Result += formatv("%{0:X-2}", unsigned(Next)).str();
    else
      Result += Next;
  return Result;
}

} // namespace

Error printGitHub(raw_ostream &Out, const Report &Shown) {
  for (const Finding &Found : Shown.Findings) {
    const SourceFile &File = Shown.P.file(Found.Where.File);
    Out << formatv("::{0} file={1},line={2},col={3},title={4}{5}::{6}\n",
                   severityOf(Found.Rule).GitHub,
                   escaped(asMessage(Shown.pathOf(File.path())), /*IsProperty=*/true),
                   File.lineOf(Found.Where.Begin), utf16Column(File, Found.Where.Begin) + 1,
                   CheckPrefix, Found.Rule, escaped(Report::describe(Found)));
  }
  for (const std::string &Note : Shown.Notes)
    Out << "::notice title=cuda-migrate::" << escaped(asMessage(Note)) << '\n';
  for (const std::string &Problem : Shown.Errors)
    Out << "::error title=cuda-migrate::" << escaped(asMessage(Problem)) << '\n';
  return Error::success();
}

Error printGitLab(raw_ostream &Out, const Report &Shown) {
  json::Array Issues;
  for (auto [Found, Fingerprint] : zip_equal(Shown.Findings, Shown.fingerprints())) {
    json::Object Lines{{"begin", Shown.P.file(Found.Where.File).lineOf(Found.Where.Begin)}};
    Issues.push_back(
        json::Object{{"check_name", CheckPrefix.str() + Found.Rule},
                     {"description", asUtf8(Report::describe(Found))},
                     {"fingerprint", Fingerprint},
                     {"severity", severityOf(Found.Rule).GitLab},
                     {"location", json::Object{{"path", asUtf8(Shown.pathOf(Found.Where.File))},
                                               {"lines", std::move(Lines)}}}});
  }
  Out << formatv("{0:2}\n", json::Value(std::move(Issues)));
  return Error::success();
}

} // namespace cuda_migrate
