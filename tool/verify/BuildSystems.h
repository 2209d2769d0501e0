#pragma once

#include "matchers/source/Program.h"

namespace cuda_migrate {

/// The commands that build one folder of the project.
struct BuildSystem {
  std::string Dir;
  /// In order; none runs after one that failed.
  std::vector<std::vector<std::string>> Steps;
};

/// The build of the folder or of the nearest above it. Without one, those of its subfolders.
/// `MakeJobs` is for Makefiles that were written by hand, which often break under `-j`.
std::vector<BuildSystem> findBuildSystems(const Program &P, const std::string &Dir, unsigned Jobs,
                                          unsigned MakeJobs);

} // namespace cuda_migrate
