#pragma once

#include "tool/engine/Session.h"

namespace cuda_migrate {

/// The unsaved text of open files, by real path.
using Buffers = std::map<std::string, std::string>;

/// One project as the editor has it. Parses are kept for as long as their text stays the same.
class Workspace {
public:
  explicit Workspace(std::vector<std::string> ServerArguments)
      : Arguments(std::move(ServerArguments)) {}

  /// Analyses the open files. Gives up, with no findings, once `IsStale` says so.
  llvm::Error refresh(const Buffers &Open, const std::function<bool()> &IsStale);

  /// The editor says that a file or a folder has changed, which its stamp may not show.
  void noteChange(const std::string &Path);
  /// Whether the project's files and settings on disk are as the last analysis read them.
  bool matchesDisk() const { return Tools && areCurrent(SettingStamps) && areCurrent(TreeStamps); }

  const Program &program() const { return P; }
  std::vector<const Finding *> findingsIn(const std::string &File) const;
  /// Those that `fixAll` starts from.
  std::vector<const Finding *> fixableIn(const std::string &File) const;
  const std::set<std::string> &notes() const { return Found.Notes; }
  /// Why an open file was not checked, if it was not.
  std::string failureOf(const std::string &File) const;

  /// One finding's fix, once a parse has confirmed it.
  llvm::Expected<Changes> fixOne(const Finding &Chosen);
  /// What `fix FILE` would do.
  llvm::Expected<Changes> fixAll(const std::string &File);

private:
  using Stamps = std::map<std::string, uint64_t>;

  static bool areCurrent(const Stamps &Taken);
  llvm::Error setUp(const std::string &File);
  void readDisk(const Buffers &Open);
  void takeText(const Buffers &Open);
  llvm::Expected<Changes> settleThoroughly(const FixChoice &Choice);

  std::vector<std::string> Arguments;
  Options Given;
  Scope Wanted;
  std::unique_ptr<Session> Tools;
  Program Disk, P;
  /// `P` with all errors in libraries, which a fix must not add to.
  std::optional<Program> Thorough;
  /// Of what `Tools` and `Disk` were made from.
  Stamps SettingStamps, TreeStamps;
  Analysis Found;
  std::map<std::string, Changes> FixedAll;
};

} // namespace cuda_migrate
