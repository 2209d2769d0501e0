#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

#include <functional>
#include <vector>

namespace cuda_migrate {

struct WorkerLimits {
  unsigned Jobs = 1;
  unsigned CpuSeconds = 120;
  /// For a worker that waits on something, such as an included pipe.
  unsigned WallSeconds = 600;
  size_t MemoryBytes = size_t(6) << 30;
};

struct Tasks {
  /// For the progress line: what is done, and the file of each task.
  llvm::StringRef Stage;
  std::vector<std::string> Files;
  /// Asked as each task's turn comes. One that it picks is not run, and gets no call of `Done`.
  std::function<bool(size_t)> IsNeedless = nullptr;
  /// If it is set, a worker takes one task after another for as long as this stays the same. A fork
  /// and its page faults cost as much as a small parse.
  std::function<size_t()> Edition = nullptr;
};

/// Adds this process's timed steps to the file that `CUDA_MIGRATE_PROFILE` names.
void saveProfile();

/// Leaves a worker only its limit on wall time. The rules take as long again as the parse did.
void liftCpuLimit();

/// Whether this worker will get no other task, and so need free nothing.
bool isLastTask();
/// Makes it so.
void takeNoMoreTasks();

/// Ends the worker that calls it, with this as its result.
[[noreturn]] void finishWith(llvm::StringRef Result);
/// Ends the worker that calls it. Its task fails with this reason.
[[noreturn]] void giveUp(const llvm::Twine &Reason);

/// Runs the tasks in forked processes, so that one which crashes or hangs costs only itself. `Done`
/// runs in this process, which must have no threads. No task starts once `IsStale` says so.
void runInWorkers(const Tasks &Wanted, const WorkerLimits &Limits,
                  llvm::function_ref<std::string(size_t)> Work,
                  llvm::function_ref<void(size_t, llvm::Expected<std::string>)> Done,
                  const std::function<bool()> &IsStale = nullptr);

} // namespace cuda_migrate
