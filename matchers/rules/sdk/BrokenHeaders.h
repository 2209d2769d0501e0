#pragma once

#include "matchers/plan/Planner.h"

namespace cuda_migrate {

/// The names of the SDK's headers that each file cannot go on using.
///
/// A file that one build reads without the header gets the new one. So must all files that any
/// build reads with it, since the project's copy and the new header would clash.
std::map<std::string, std::set<std::string>> brokenHeadersByFile(const Planner &Plan);

} // namespace cuda_migrate
