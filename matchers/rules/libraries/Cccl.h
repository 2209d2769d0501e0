#pragma once

#include "matchers/plan/Planner.h"

namespace cuda_migrate {

/// What CUDA 13 took out of Thrust and CUB, and copies of them in the project.
void planCccl(Planner &Plan);
/// Headers of Thrust that no longer come along with others, or that nvcc refuses in a host file.
void planThrustHeaders(Planner &Plan);
/// The `debug_synchronous` argument, which followed the stream in CUB's device-wide calls.
void collectDebugArguments(Unit &U);
void planDebugArguments(Planner &Plan);

} // namespace cuda_migrate
