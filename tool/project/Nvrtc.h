#pragma once

#include "matchers/source/Program.h"

namespace cuda_migrate {

/// The CUDA sources that a program which uses NVRTC names in a string, and that hold no host
/// program: it loads them at run time.
std::set<std::string> loadedByNvrtc(const Program &P);

} // namespace cuda_migrate
