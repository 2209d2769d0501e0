#pragma once

#include "matchers/ast/Syntax.h"

namespace cuda_migrate {

/// Whether each warp has 32 consecutive values of `threadIdx.x`, as far as the unit shows: it reads
/// no other axis, and launches no block with several rows whose width may split a warp.
bool warpsFollowFirstAxis(const Unit &U);

} // namespace cuda_migrate
