#pragma once

#include "matchers/plan/Planner.h"

namespace cuda_migrate {

/// Finds the scripts that take their libraries from behind the `-o` that `nvcc -dryrun` prints.
void checkDryRuns(Planner &Plan);

} // namespace cuda_migrate
