#pragma once

#include "matchers/source/Program.h"

#include "llvm/Support/Error.h"

#include <filesystem>

namespace cuda_migrate {

/// The project in a temporary folder, without the results of earlier builds.
class Copy {
public:
  explicit Copy(const Program &Project) : P(Project) {}
  ~Copy();
  Copy(const Copy &) = delete;
  Copy &operator=(const Copy &) = delete;

  llvm::Error make();

  /// The counterpart of a path. One outside the project is its own.
  std::string of(llvm::StringRef Path) const;
  bool holds(llvm::StringRef Path) const { return isWithin(Path, Root); }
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
  llvm::Error copyFolder(const std::filesystem::path &From);
  std::error_code copyLink(const std::filesystem::path &From) const;
  std::error_code copyFile(const std::filesystem::path &From);

  const Program &P;
  std::string Top, Root;
  std::set<std::string, std::less<>> SourceStems;
};

} // namespace cuda_migrate
