#include "tool/server/CodeActions.h"

#include "matchers/model/Failure.h"
#include "tool/frontend/Cache.h"
#include "tool/report/Report.h"
#include "tool/server/Nolint.h"
#include "tool/server/Protocol.h"
#include "tool/server/Titles.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// It holds for one text of the file, and one assumption of the fix.
std::string identityOf(const Program &P, const Finding &Found) {
  return utohexstr(hashOf(P.file(Found.Where.File).digest(), Found.Where, Found.Rule, Found.Message,
                          Found.Remedy->Assumption));
}

/// A kind stands for those below it: `source` for `source.fixAll`.
bool isKindWanted(StringRef Kind, Parameters Only) {
  return !Only.exists() || any_of(Only.items(), [&](Parameters Wanted) {
    return Kind == Wanted.text() || Kind.starts_with(Wanted.text().str() + ".");
  });
}

std::vector<const Finding *> findingsOnLines(const Workspace &Project, const std::string &Path,
                                             Parameters Range) {
  int64_t First = Range["start"]["line"].number().value_or(0);
  int64_t Last = Range["end"]["line"].number().value_or(First);
  std::vector<const Finding *> Found = Project.findingsIn(Path);
  erase_if(Found, [&](const Finding *Next) {
    const SourceFile &File = Project.program().file(Path);
    return File.lineOf(Next->Where.End) - 1 < First || File.lineOf(Next->Where.Begin) - 1 > Last;
  });
  return Found;
}

/// It never writes over a file.
Error createFile(const std::string &Path, StringRef Text) {
  if (std::error_code Problem = sys::fs::create_directories(sys::path::parent_path(Path)))
    return errorCodeToError(Problem);
  std::error_code Problem;
  raw_fd_ostream Out(Path, Problem, sys::fs::CD_CreateNew);
  if (Problem)
    return errorCodeToError(Problem);
  Out << Text;
  Out.close();
  Problem = Out.error();
  Out.clear_error();
  if (Problem)
    (void)sys::fs::remove(Path);
  return errorCodeToError(Problem);
}

} // namespace

Expected<json::Value> CodeActions::list(Parameters Sent) {
  json::Array Menu;
  std::optional<Target> In = Files.analysed(Sent["textDocument"]["uri"].text());
  if (!In)
    return json::Value(std::move(Menu));
  Parameters Only = Sent["context"]["only"];
  const Program &P = In->Project.program();
  std::vector<const Finding *> Near = findingsOnLines(In->Project, In->File.Path, Sent["range"]);
  bool WantsQuickFixes = isKindWanted(QuickFixKind, Only);

  std::set<const Fix *> Fixes;
  for (const Finding *Found : Near)
    if (Found->Remedy && Fixes.insert(Found->Remedy.get()).second && WantsQuickFixes)
      if (Error Stuck = offerFix(*In, Found, Menu))
        return Stuck;
  // Editors ask at each move of the cursor, and this takes parses.
  if (isKindWanted(FixAllKind, Only) && (!Fixes.empty() || Only.exists()))
    if (Error Stuck = offerFix(*In, nullptr, Menu))
      return Stuck;
  std::set<std::pair<unsigned, StringRef>> Silenced;
  for (const Finding *Found : Near) {
    unsigned Line = P.file(In->File.Path).lineOf(Found->Where.Begin);
    if (WantsQuickFixes && Silenced.emplace(Line, Found->Rule).second)
      offerNolint(*In, *Found, Menu);
  }
  return json::Value(std::move(Menu));
}

Error CodeActions::offerFix(const Target &In, const Finding *Chosen, json::Array &Menu) {
  const Program &P = In.Project.program();
  std::vector<const Finding *> Fixed = {Chosen};
  if (!Chosen)
    Fixed = In.Project.fixableIn(In.File.Path);
  bool Creates =
      any_of(Fixed, [&](const Finding *Found) { return !newFilesOf(P, *Found->Remedy).empty(); });
  if (Fixed.empty() || (Creates && !Editor.takesNewFiles()))
    return Error::success();

  json::Object Action{{"title", Chosen ? titleOfFix(P, *Chosen) : titleOfFixAll(P, Fixed)},
                      {"kind", Chosen ? QuickFixKind : FixAllKind}};
  if (Chosen) {
    Action["diagnostics"] = json::Array{diagnosticOf(P, *Chosen, Editor)};
    Action["isPreferred"] = Chosen->Remedy->safe();
  }
  bool NeedsCommand = Creates && !Editor.CreatesFiles;
  if (Editor.ResolvesEdits && (!NeedsCommand || Editor.ResolvesCommands)) {
    Action["data"] =
        json::Object{{"uri", In.File.Uri}, {"finding", Chosen ? identityOf(P, *Chosen) : ""}};
    Menu.push_back(std::move(Action));
    return Error::success();
  }
  Expected<bool> Applies = addEdit(In, Chosen, Action);
  if (Applies && *Applies)
    Menu.push_back(std::move(Action));
  return Applies.takeError();
}

void CodeActions::offerNolint(const Target &In, const Finding &Found, json::Array &Menu) const {
  const Program &P = In.Project.program();
  std::vector<Edit> Comments = nolintFor(P, Found);
  if (Comments.empty())
    return;
  Changes Made = changesOf(P, Fix{.Edits = {Comments.begin(), Comments.end()}});
  if (!hasExactColumns(P, Made))
    return;
  std::string Title = formatv("Add a NOLINT comment that silences {0} {1}", Found.Rule,
                              Comments.size() == 1 ? "on this line" : "in this statement");
  Menu.push_back(json::Object{{"title", Title},
                              {"kind", QuickFixKind},
                              {"diagnostics", json::Array{diagnosticOf(P, Found, Editor)}},
                              {"edit", workspaceEditOf(P, Made, Files.all(), Editor)}});
}

Expected<json::Value> CodeActions::resolve(Parameters Action) {
  // A NOLINT comment is complete from the start.
  if (Action["edit"].exists())
    return Action.value();
  std::optional<Target> In = Files.analysed(Action["data"]["uri"].text());
  if (!In)
    return failure("the file of this fix is not open, or could not be checked");
  const Finding *Chosen = nullptr;
  if (StringRef Identity = Action["data"]["finding"].text(); !Identity.empty()) {
    for (const Finding *Found : In->Project.findingsIn(In->File.Path))
      if (Found->Remedy && identityOf(In->Project.program(), *Found) == Identity)
        Chosen = Found;
    if (!Chosen)
      return failure("the code has changed since this fix was offered");
  }
  json::Value Resolved = Action.value();
  Expected<bool> Applies = addEdit(*In, Chosen, *Resolved.getAsObject());
  if (!Applies)
    return Applies.takeError();
  if (!*Applies)
    return failure("{0}; run 'cuda-migrate fix', which applies what it can and explains the rest",
                   Chosen ? "this fix cannot be applied in the editor"
                          : "no fix in this file can be applied in the editor");
  return Resolved;
}

Expected<bool> CodeActions::addEdit(const Target &In, const Finding *Chosen, json::Object &Action) {
  const Program &P = In.Project.program();
  Expected<Changes> Made = Chosen ? In.Project.fixOne(*Chosen) : In.Project.fixAll(In.File.Path);
  if (!Made)
    return Made.takeError();
  bool Creates =
      any_of(make_first_range(*Made), [&](const std::string &Path) { return !P.has(Path); });
  if (Made->empty() || !hasExactColumns(P, *Made) || (Creates && !Editor.takesNewFiles()))
    return false;
  if (Creates && !Editor.CreatesFiles)
    Action["command"] = commandToCreate(P, *Made);
  Action["edit"] = workspaceEditOf(P, *Made, Files.all(), Editor);
  return true;
}

json::Object CodeActions::commandToCreate(const Program &P, Changes &Made) {
  NewFiles Texts;
  for (const auto &[Path, Replaced] : Made)
    if (!P.has(Path))
      Texts[Path] = cantFail(clang::tooling::applyAllReplacements("", Replaced));
  std::erase_if(Made, [&](const auto &Entry) { return Texts.contains(Entry.first); });
  std::string Key = utohexstr(hashOf(Texts));
  Offered[Key] = std::move(Texts);
  return json::Object{{"title", "Create the new files of this fix"},
                      {"command", CreateFilesCommand},
                      {"arguments", json::Array{Key}}};
}

Expected<json::Value> CodeActions::runCommand(Parameters Sent) {
  std::vector<Parameters> Arguments = Sent["arguments"].items();
  auto Texts = Offered.find(Arguments.empty() ? "" : Arguments[0].text().str());
  if (Sent["command"].text() != CreateFilesCommand || Texts == Offered.end())
    return protocolError(lsp::ErrorCode::InvalidParams, "no fix has offered this command");
  for (const auto &[Path, Text] : Texts->second) {
    if (Error Stuck = createFile(Path, Text))
      return failure("{0} was not created: {1}; undo the fix in the editor", Path,
                     toString(std::move(Stuck)));
    Files.noteDiskChanges({Path});
  }
  return nullptr;
}

} // namespace cuda_migrate
