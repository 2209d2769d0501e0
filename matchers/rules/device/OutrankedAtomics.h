#pragma once

#include "matchers/ast/Unit.h"

namespace cuda_migrate {

/// Proposes a change for each call of an atomic that was the project's template or overload, until
/// CUDA got one that fits better.
void collectOutrankedAtomics(Unit &U);

} // namespace cuda_migrate
