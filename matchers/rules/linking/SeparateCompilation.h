#pragma once

#include "matchers/plan/Planner.h"

namespace cuda_migrate {

/// Whether a host compiler links the unit's object, with no device link before it.
bool lacksDeviceLink(const Program &P, const std::string &Unit);

/// Compiles the units to relocatable device code, and adds a device link where nvcc does not link.
llvm::Expected<Fix> compileSeparately(Planner &Plan, const std::set<std::string> &Units);

} // namespace cuda_migrate
