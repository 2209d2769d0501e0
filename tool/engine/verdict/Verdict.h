#pragma once

#include "matchers/model/Finding.h"

#include <map>

namespace cuda_migrate {

struct FileVerdict {
  /// From the best to the worst.
  enum Kind { Compiles, NotChecked, HasErrors };

  Kind State = Compiles;
  /// Why it was not checked.
  std::string Cause;
  /// A real compiler has seen it, and not Clang alone.
  bool Compiled = false;
};

/// Whether the source files in scope compile once the fixes are applied.
struct Verdict {
  std::map<std::string, FileVerdict> Files;
  /// `GPU=1`, where the build had to be asked for its CUDA code.
  std::string Setting;
  /// Files on which a compiler hit a limit or crashed, with how.
  std::map<std::string, std::string> Breakdowns;
  /// The fixes that were taken back because a file stopped compiling.
  size_t TakenBack = 0;

  size_t count(FileVerdict::Kind State) const {
    return std::ranges::count_if(Files,
                                 [&](const auto &File) { return File.second.State == State; });
  }
};

} // namespace cuda_migrate
