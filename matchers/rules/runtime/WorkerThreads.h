#pragma once

#include "matchers/plan/Planner.h"
#include "matchers/rules/runtime/ThreadUses.h"

namespace cuda_migrate {

/// Why other threads may be using the GPU at this spelling of cudaThreadExit. Empty if the project
/// is a program that starts none, or only calls from the main thread lead there.
std::string whyThreadsMayRun(Planner &Plan, const Span &Where);

} // namespace cuda_migrate
