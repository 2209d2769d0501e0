#pragma once

#include "matchers/source/Program.h"

namespace cuda_migrate {

/// Whether some file has `main` or the like, in any `#if` branch. A project without it is a
/// library, whose callers are not known.
bool hasEntryPoint(const Program &P);

} // namespace cuda_migrate
