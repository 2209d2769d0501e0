#pragma once

#include "matchers/ast/Matching.h"
#include "matchers/plan/Planner.h"
#include "matchers/rules/runtime/ValueFlow.h"

/// Choices by the compute capability, made at run time, that have nothing for a new GPU: a chain of
/// `if`, a `switch`, or a table with a row for each major number.
namespace cuda_migrate {

void matchCapabilityLadders(Finder &Find);
void reportCapabilityLadders(Planner &Plan, ValueFlows &Flows);

} // namespace cuda_migrate
