#pragma once

#include "matchers/ast/Matching.h"

namespace cuda_migrate {

/// A loop of device code that ends when another thread writes to memory.
struct WaitingLoop {
  Span Where;
};

void matchWaitingLoops(Finder &Find);

} // namespace cuda_migrate
