#pragma once

#include "tool/frontend/Workers.h"

#include <sys/resource.h>

/// What passes between a worker and its parent.
namespace cuda_migrate {

inline constexpr int OutOfMemoryStatus = 3;

/// What a worker is told.
struct Order {
  size_t Task = 0;
  bool IsLast = true;
};

/// What precedes a result.
struct Receipt {
  size_t Size = 0;
  bool WasLast = true, GaveUp = false;
};
inline constexpr size_t ReceiptSize = sizeof(size_t) + 2 * sizeof(bool);

/// The user's own limit holds if it is lower.
rlimit lowered(int Resource, rlim_t Value);

/// The life of a forked worker.
[[noreturn]] void serveParent(int Socket, const WorkerLimits &Limits,
                              llvm::function_ref<std::string(size_t)> Work);

} // namespace cuda_migrate
