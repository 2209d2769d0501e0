#pragma once

#include "llvm/ADT/StringRef.h"

#include <optional>

namespace cuda_migrate {

struct OutputDifference {
  unsigned Line = 0;
  /// Safe to print, and cut to the part around the difference.
  std::string Wanted, Printed;
};

/// Line ends do not count. With a tolerance, two numbers are the same if they differ by no more
/// than that: relative to the larger, or absolutely where both are below 1.
std::optional<OutputDifference> firstDifference(llvm::StringRef Wanted, llvm::StringRef Printed,
                                                std::optional<double> Tolerance);

} // namespace cuda_migrate
