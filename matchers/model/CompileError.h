#pragma once

#include "matchers/model/Span.h"

#include "llvm/ADT/StringRef.h"

namespace cuda_migrate {

/// Its findings come from the compilers, once the other rules' fixes have settled.
inline constexpr llvm::StringLiteral CompileErrorRule = "compile-error";

/// A `__host__ __device__` function, or an instance of one. nvcc warns of each host function that
/// it calls, but the call is lost only where a kernel reaches it.
struct HostDeviceFunction {
  Span Definition;
  bool CallsHostFunction = false;
  bool MayRunOnDevice = false;
  /// With separate compilation, kernels of other files can reach it too.
  bool MayRunOnDeviceWithRdc = false;
};

} // namespace cuda_migrate
