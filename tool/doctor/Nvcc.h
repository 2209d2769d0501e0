#pragma once

#include "tool/machine/GpuArchitecture.h"
#include "tool/project/Process.h"

namespace cuda_migrate {

/// Runs the machine's programs in a temporary folder.
class Workbench {
public:
  ~Workbench();
  llvm::Error make();

  /// After an interrupt every command fails, and `Runner::interruption` tells.
  Ending run(std::vector<std::string> Words) const;

private:
  Runner Running;
};

/// A compiler driver that answered.
struct Nvcc {
  std::string Path;
  Release Toolkit = 0;
  /// Without suffixes, oldest first.
  std::vector<GpuArchitecture> Architectures;

  /// Nothing if it does not run, or names no release.
  static std::optional<Nvcc> ask(const Workbench &Bench, const std::string &Path);
  bool compilesFor(GpuArchitecture Named) const;
  GpuArchitecture defaultArchitecture() const;
};

/// Empty if it is not set.
std::string environmentValue(llvm::StringRef Name);
/// The line that best says why a compiler gave up.
std::string firstError(const Ending &Ended);

} // namespace cuda_migrate
