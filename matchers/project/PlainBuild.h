#pragma once

#include "matchers/source/Program.h"

namespace cuda_migrate {

/// What a plain `make` or `cmake` runs, or one that is asked for its CUDA code if that has none.
struct PlainBuild {
  Build Read;
  /// `GPU=1`, where it had to be asked.
  std::string Setting;
  /// Empty if no build file compiles anything.
  std::set<std::string> Sources;
};

PlainBuild readPlainBuild(const Program &P);

} // namespace cuda_migrate
