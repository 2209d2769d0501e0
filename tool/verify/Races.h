#pragma once

#include "tool/verify/Copy.h"
#include "tool/verify/Sanitizer.h"

namespace cuda_migrate {

/// Prints each different race and bad barrier as a compiler would, at its place in the project.
void printHazards(const Copy &Work, const SanitizerReport &Report);

} // namespace cuda_migrate
