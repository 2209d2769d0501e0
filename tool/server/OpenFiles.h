#pragma once

#include "tool/server/Client.h"
#include "tool/server/Connection.h"
#include "tool/server/Document.h"
#include "tool/server/Workspace.h"

namespace cuda_migrate {

/// The editor's buffers and the projects around them. It keeps their findings published.
class OpenFiles {
public:
  OpenFiles(const Options &Chosen, Connection &Line, const Client &Abilities)
      : Given(Chosen), Peer(Line), Editor(Abilities) {}

  /// Outside a repository, a project's root is searched for up to this folder.
  void workIn(std::string Folder) { WorkingDir = std::move(Folder); }

  void open(Document Opened);
  void change(llvm::StringRef Uri, std::string Text, std::optional<int64_t> Version);
  void close(llvm::StringRef Uri);
  void noteDiskChanges(llvm::ArrayRef<std::string> Paths);

  /// Analyses what has changed, and publishes the findings. Gives up once `IsStale` says so.
  void refresh(const std::function<bool()> &IsStale);

  struct Analysed {
    const Document &File;
    Workspace &Project;
  };
  /// Waits for the file's findings. Nothing if it is not open, or could not be checked.
  std::optional<Analysed> analysed(llvm::StringRef Uri);

  const Documents &all() const { return Open; }

private:
  Document *find(llvm::StringRef Uri);
  void enterWorkingDir() const;
  /// Sorts the open files by the keys of their projects.
  std::map<std::string, Buffers> findProjects();
  void logNotes(const Workspace &Project);
  void publishFindings(const Document &File, const Workspace &Project);
  void publish(const Document &File, llvm::json::Array Diagnostics);

  const Options &Given;
  Connection &Peer;
  const Client &Editor;
  std::string WorkingDir;
  Documents Open;
  /// A project's key is its root and its configuration file.
  std::map<std::string, Workspace> Projects;
  /// The key of each file that was checked, by its path.
  std::map<std::string, std::string> ProjectOf;
  std::set<std::string> Logged;
  bool IsCurrent = true;
};

} // namespace cuda_migrate
