#pragma once

#include <string>
#include <vector>

namespace cuda_migrate {

/// One line of doctor's report.
struct Check {
  /// Only a `Problem` changes the exit status.
  enum State { Fits, Note, Problem };

  State Result = Fits;
  std::string Subject, Text, Advice;
};

using Checks = std::vector<Check>;

} // namespace cuda_migrate
