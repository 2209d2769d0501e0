#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

namespace cuda_migrate {

struct WorkerLimits {
  unsigned Jobs = 1;
  unsigned CpuSeconds = 120;
  /// For a worker that waits on something, such as an included pipe.
  unsigned WallSeconds = 600;
  size_t MemoryBytes = size_t(6) << 30;
};

/// On a terminal: `parsing 3 of 20`, over the line before.
void showProgress(llvm::StringRef Activity, size_t Done, size_t All);

/// Ends the worker that calls it. Its task fails with this reason.
[[noreturn]] void giveUp(const llvm::Twine &Reason);

/// Runs each task in a forked process, so that one which crashes or hangs costs only itself. `Done`
/// runs in this process, which must have no threads. No task starts once `IsStale` says so.
void runInWorkers(size_t Tasks, const WorkerLimits &Limits,
                  llvm::function_ref<std::string(size_t)> Work,
                  llvm::function_ref<void(size_t, llvm::Expected<std::string>)> Done,
                  const std::function<bool()> &IsStale = nullptr);

} // namespace cuda_migrate
