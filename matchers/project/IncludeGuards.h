#pragma once

#include "matchers/source/Program.h"

namespace cuda_migrate {

/// `#ifndef X`, `#define X` around a whole file is an include guard only if neither the build nor
/// another file of a unit sets `X`.
/// This replaces the files where that differs from what they were read with. It needs the builds.
void tellGuardsFromSwitches(Program &P);

} // namespace cuda_migrate
