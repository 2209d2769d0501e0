#pragma once

#include "tool/engine/Session.h"

#include "llvm/Support/Chrono.h"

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

  /// The project's own files are watched anyway. A header from elsewhere may be in any unit.
  void noteChange(const std::string &File);

  const Program &program() const { return P; }
  llvm::ArrayRef<Finding> findings() const { return Found.Findings; }
  const std::set<std::string> &notes() const { return Found.Notes; }
  /// Why an open file was not checked, if it was not.
  std::string failureOf(const std::string &File) const;

  /// One finding's fix, once a parse has confirmed it.
  llvm::Expected<Changes> fixOne(const Finding &Chosen);
  /// What `fix FILE` would do.
  llvm::Expected<Changes> fixAll(const std::string &File);

private:
  using Stamp = std::pair<llvm::sys::TimePoint<>, uint64_t>;

  static Stamp stampOf(const std::string &Path);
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
  std::map<std::string, Stamp> SettingStamps, TreeStamps;
  Analysis Found;
  std::map<std::string, Changes> FixedAll;
};

} // namespace cuda_migrate
