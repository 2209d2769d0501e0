#pragma once

#include "matchers/source/Program.h"
#include "tool/project/Progress.h"
#include "tool/project/Scope.h"

#include "llvm/Support/Error.h"

#include <filesystem>

namespace cuda_migrate {

/// The project in a temporary folder, without the results of earlier builds.
class Copy {
public:
  Copy(const Program &Project, const Scope &Wanted);
  ~Copy();
  Copy(const Copy &) = delete;
  Copy &operator=(const Copy &) = delete;

  llvm::Error makeFolder();
  /// Excluded data is not copied. `LinksData` puts links to it in its place.
  llvm::Error fill(bool LinksData);
  /// Gives the counterpart of a file of the project another text, or removes it.
  llvm::Error replace(const std::string &Path, const std::optional<std::string> &Text) const;
  /// Writes a file below `top`.
  llvm::Error write(const std::string &File, llvm::StringRef Text) const;

  /// The counterpart of a path. One outside the project is its own.
  std::string of(llvm::StringRef Path) const;
  bool holds(llvm::StringRef Path) const { return isWithin(Path, Root); }
  /// The folder that holds the copy and `scratch`.
  const std::string &top() const { return Top; }
  /// A folder beside the copy, for what is not the project's.
  std::string scratch() const { return Top + "/scratch"; }
  /// The output of a command, with paths as the user knows them.
  std::string translate(llvm::StringRef Output) const;
  /// Whether a build has left code for a GPU in the copy.
  bool hasNewDeviceCode() const;
  /// Those of these CUDA sources of which a build has left no trace in the copy.
  std::vector<std::string> withoutCode(std::vector<std::string> Sources) const;

private:
  /// The binaries and the device code that a build has written.
  std::vector<std::string> results() const;
  std::string withOwnPaths(std::string Text) const;
  llvm::Error notCopied(llvm::StringRef Path, std::error_code Problem) const;
  llvm::Error copyFolder(const std::filesystem::path &From, bool IsExcluded, Progress &Shown);
  llvm::Error placeData(bool Links);
  std::error_code copyLink(const std::filesystem::path &From) const;
  std::error_code copyFile(const std::filesystem::path &From);

  const Program &P;
  Scope Asked;
  std::string Top, Root;
  /// The project's real path, and the one by which the user came there.
  std::set<std::string> Spellings;
  /// The excluded files that are no code, each after its size.
  std::vector<std::pair<uintmax_t, std::string>> Data;
  std::set<std::string, std::less<>> SourceStems;
};

} // namespace cuda_migrate
