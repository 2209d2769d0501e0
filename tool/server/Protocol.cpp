#include "tool/server/Protocol.h"

#include "matchers/model/Rule.h"
#include "tool/frontend/Toolchain.h"
#include "tool/report/Report.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/LSP/Protocol.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// The file may not have been saved yet, or have been deleted with its folder.
std::string resolvedAsFarAsItExists(StringRef Path) {
  SmallString<256> Real;
  if (!sys::fs::real_path(Path, Real))
    return std::string(Real);
  if (!sys::path::has_parent_path(Path))
    return Path.str();
  Real = resolvedAsFarAsItExists(sys::path::parent_path(Path));
  sys::path::append(Real, sys::path::filename(Path));
  return std::string(Real);
}

std::string uriOf(StringRef Path) { return cantFail(lsp::URIForFile::fromFile(Path)).uri().str(); }

json::Object positionOf(const SourceFile &File, unsigned Offset) {
  return json::Object{{"line", File.lineOf(Offset) - 1}, {"character", utf16Column(File, Offset)}};
}

lsp::DiagnosticSeverity levelOf(const Finding &Found) {
  const Rule *Broken =
      find_if(allRules(), [&](const Rule &Next) { return Next.Name == Found.Rule; });
  switch (Broken->Harm) {
  case Severity::WrongResult:
    return lsp::DiagnosticSeverity::Error;
  case Severity::BuildError:
    return lsp::DiagnosticSeverity::Warning;
  case Severity::Advice:
    return lsp::DiagnosticSeverity::Information;
  }
  llvm_unreachable("unknown severity");
}

json::Array textEditsOf(const SourceFile &File, const clang::tooling::Replacements &Replaced) {
  json::Array Edits;
  for (const clang::tooling::Replacement &Next : Replaced)
    Edits.push_back(json::Object{
        {"range", rangeOf(File, Next.getOffset(), Next.getOffset() + Next.getLength())},
        {"newText", asUtf8(Next.getReplacementText())}});
  return Edits;
}

} // namespace

std::string pathOfUri(StringRef Uri) {
  std::optional<lsp::URIForFile> Parsed = expectedToOptional(lsp::URIForFile::fromURI(Uri));
  if (!Parsed || Parsed->scheme() != "file" || !sys::path::is_absolute(Parsed->file()))
    return "";
  return resolvedAsFarAsItExists(Parsed->file());
}

json::Object rangeOf(const SourceFile &File, unsigned Begin, unsigned End) {
  return json::Object{{"start", positionOf(File, Begin)}, {"end", positionOf(File, End)}};
}

json::Object diagnosticOf(const Program &P, const Finding &Found, const Client &Editor) {
  std::string Message = Report::describe(Found);
  if (Found.Remedy && !Editor.takesNewFiles() && !newFilesOf(P, *Found.Remedy).empty())
    Message += "\nThe fix creates a file, which this editor cannot do; run 'cuda-migrate fix'";
  json::Object Diagnostic{
      {"range", rangeOf(P.file(Found.Where.File), Found.Where.Begin, Found.Where.End)},
      {"severity", int(levelOf(Found))},
      {"source", "cuda-migrate"},
      {"code", Found.Rule},
      {"message", asUtf8(Message)}};
  if (!Editor.LinksRuleNames)
    return Diagnostic;
  if (auto Page = expectedToOptional(findResource("rules/" + Found.Rule + ".md")))
    Diagnostic["codeDescription"] = json::Object{{"href", uriOf(*Page)}};
  return Diagnostic;
}

json::Object failureDiagnostic(StringRef Message) {
  return json::Object{{"range", rangeOf(SourceFile("", ""), 0, 0)},
                      {"severity", int(lsp::DiagnosticSeverity::Error)},
                      {"source", "cuda-migrate"},
                      {"message", asUtf8(("this file was not checked: " + Message).str())}};
}

json::Object workspaceEditOf(const Program &P, const Changes &Made, const Documents &Open,
                             const Client &Editor) {
  // Every editor takes `changes`, which has no versions and cannot create a file.
  json::Object Plain;
  json::Array Steps;
  bool Creates = false;
  for (const auto &[Path, Replaced] : Made) {
    Document Target = Open.contains(Path) ? Open.at(Path) : Document{.Uri = uriOf(Path)};
    SourceFile New(Path, "");
    json::Array Edits = textEditsOf(P.has(Path) ? P.file(Path) : New, Replaced);
    if (!P.has(Path)) {
      Creates = true;
      Steps.push_back(json::Object{{"kind", "create"}, {"uri", Target.Uri}});
    }
    Steps.push_back(json::Object{
        {"textDocument", json::Object{{"uri", Target.Uri}, {"version", Target.Version}}},
        {"edits", json::Array(Edits)}});
    Plain[Target.Uri] = std::move(Edits);
  }
  if (Creates || Editor.ChecksVersions)
    return json::Object{{"documentChanges", std::move(Steps)}};
  return json::Object{{"changes", std::move(Plain)}};
}

std::vector<std::string> newFilesOf(const Program &P, const Fix &Remedy) {
  std::vector<std::string> New;
  for (const std::string &Path : Remedy.files())
    if (!P.has(Path))
      New.push_back(Path);
  return New;
}

} // namespace cuda_migrate
