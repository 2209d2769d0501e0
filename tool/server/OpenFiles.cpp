#include "tool/server/OpenFiles.h"

#include "matchers/model/Failure.h"
#include "tool/options/Configuration.h"
#include "tool/project/Git.h"
#include "tool/project/Root.h"
#include "tool/report/Report.h"
#include "tool/server/Protocol.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

Expected<std::string> projectKeyOf(StringRef File) {
  std::string Dir = sys::path::parent_path(File).str();
  if (!sys::fs::is_directory(Dir))
    return failure("its folder {0} does not exist", Dir);
  Expected<Scope> Around = locateProject({Dir});
  if (!Around)
    return Around.takeError();
  return Around->Root + '\n' + findConfiguration({Dir});
}

} // namespace

void OpenFiles::open(Document Opened) {
  if (Opened.Path.empty() || sys::fs::is_directory(Opened.Path))
    return;
  std::string Path = Opened.Path;
  Open[Path] = std::move(Opened);
  IsCurrent = false;
}

void OpenFiles::change(StringRef Uri, std::string Text, std::optional<int64_t> Version) {
  Document *Changed = find(Uri);
  if (!Changed)
    return;
  Changed->Text = std::move(Text);
  Changed->Version = Version;
  IsCurrent = false;
}

void OpenFiles::close(StringRef Uri) {
  Document *Closed = find(Uri);
  if (!Closed)
    return;
  publish(*Closed, {});
  Open.erase(Open.find(Closed->Path));
  IsCurrent = false;
}

void OpenFiles::noteDiskChanges(ArrayRef<std::string> Paths) {
  for (Workspace &Project : make_second_range(Projects))
    for (const std::string &Path : Paths)
      Project.noteChange(Path);
  IsCurrent = false;
}

Document *OpenFiles::find(StringRef Uri) {
  // A link in the path may have been deleted or moved since the file was opened.
  for (Document &File : make_second_range(Open))
    if (File.Uri == Uri)
      return &File;
  auto Found = Open.find(pathOfUri(Uri));
  return Found == Open.end() ? nullptr : &Found->second;
}

/// The folder may have been deleted, or deleted and made again.
void OpenFiles::enterWorkingDir() const {
  StringRef Dir = WorkingDir;
  while (!Dir.empty() && sys::fs::set_current_path(Dir))
    Dir = sys::path::parent_path(Dir);
}

std::map<std::string, Buffers> OpenFiles::findProjects() {
  enterWorkingDir();
  forgetWhatGitTracks();
  std::map<std::string, Buffers> ByProject;
  for (const auto &[Path, File] : Open) {
    if (Expected<std::string> Key = projectKeyOf(Path))
      ByProject[*Key][Path] = File.Text;
    else
      publish(File, json::Array{failureDiagnostic(toString(Key.takeError()))});
  }
  return ByProject;
}

void OpenFiles::refresh(const std::function<bool()> &IsStale) {
  if (IsCurrent)
    return;
  ProjectOf.clear();
  std::map<std::string, Buffers> ByProject = findProjects();
  std::erase_if(Projects, [&](const auto &Entry) { return !ByProject.contains(Entry.first); });
  for (const auto &[Key, Texts] : ByProject) {
    Workspace &Project = Projects.try_emplace(Key, Given.Arguments).first->second;
    std::string Problem = toString(Project.refresh(Texts, IsStale));
    if (IsStale())
      return;
    logNotes(Project);
    for (const std::string &Path : make_first_range(Texts)) {
      if (!Problem.empty()) {
        publish(Open.at(Path), json::Array{failureDiagnostic(Problem)});
        continue;
      }
      ProjectOf[Path] = Key;
      publishFindings(Open.at(Path), Project);
    }
  }
  IsCurrent = true;
}

std::optional<OpenFiles::Analysed> OpenFiles::analysed(StringRef Uri) {
  const Document *File = find(Uri);
  if (!File)
    return std::nullopt;
  // Not every editor watches the disk, and an edit for a file's old text would land anywhere.
  if (IsCurrent && ProjectOf.contains(File->Path))
    IsCurrent = Projects.at(ProjectOf.at(File->Path)).matchesDisk();
  refresh([] { return false; });
  if (!ProjectOf.contains(File->Path))
    return std::nullopt;
  return Analysed{*File, Projects.at(ProjectOf.at(File->Path))};
}

void OpenFiles::logNotes(const Workspace &Project) {
  constexpr int InfoMessage = 3;
  for (const std::string &Note : Project.notes())
    if (Logged.insert(Note).second)
      Peer.notify("window/logMessage",
                  json::Object{{"type", InfoMessage}, {"message", asUtf8(Note)}});
}

void OpenFiles::publishFindings(const Document &File, const Workspace &Project) {
  json::Array Diagnostics;
  if (std::string Failure = Project.failureOf(File.Path); !Failure.empty())
    Diagnostics.push_back(failureDiagnostic(Failure));
  for (const Finding *Found : Project.findingsIn(File.Path))
    Diagnostics.push_back(diagnosticOf(Project.program(), *Found, Editor));
  publish(File, std::move(Diagnostics));
}

void OpenFiles::publish(const Document &File, json::Array Diagnostics) {
  json::Object Sent{{"uri", File.Uri}, {"diagnostics", std::move(Diagnostics)}};
  if (File.Version)
    Sent["version"] = *File.Version;
  Peer.notify("textDocument/publishDiagnostics", std::move(Sent));
}

} // namespace cuda_migrate
