#pragma once

#include "matchers/plan/Planner.h"

namespace cuda_migrate::lockstep {

/// A parse reads code as the host pass does. If a test of `__CUDA_ARCH__` would go another way on
/// the GPU, this asks for the same parse with that outcome, and says whether it has been made.
bool hasDeviceTwin(Planner &Plan, ParseId Id);

} // namespace cuda_migrate::lockstep
