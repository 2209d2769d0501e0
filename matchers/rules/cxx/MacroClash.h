#pragma once

#include "matchers/ast/Unit.h"
#include "matchers/plan/Planner.h"

/// A macro of the project has a name that a library's header now uses for something else.
namespace cuda_migrate {

void collectMacroClashes(Unit &U);
void planMacroClashes(Planner &Plan);

} // namespace cuda_migrate
