#pragma once

#include "llvm/ADT/StringRef.h"

#include <string>

namespace cuda_migrate {

/// While it lives, the CPU time goes to its name, less that of the steps inside it. It does nothing
/// unless `CUDA_MIGRATE_PROFILE` is set.
class TimedStep {
public:
  explicit TimedStep(llvm::StringRef Stage, llvm::StringRef Detail = "");
  TimedStep(const TimedStep &) = delete;
  TimedStep &operator=(const TimedStep &) = delete;
  ~TimedStep();

private:
  std::string Outer;
};

/// A line of seconds and a name for each step since the last call. A forked process must call it
/// first, to forget its parent's.
std::string takeProfile();

} // namespace cuda_migrate
