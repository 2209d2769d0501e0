#pragma once

#include "matchers/rules/symbols/FlowGraph.h"
#include "matchers/rules/symbols/Resolver.h"

namespace cuda_migrate {

/// Reports the names that no slot's trace leads to, and that may reach the runtime all the same.
void reportLeftovers(Planner &Plan, Resolver &Symbols, const FlowGraph &Graph,
                     const std::map<const Slot *, Trace> &Traces);

} // namespace cuda_migrate
