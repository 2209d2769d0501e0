#pragma once

#include "matchers/model/Finding.h"
#include "matchers/source/Program.h"

namespace cuda_migrate {

/// Whether one command links both Fortran files.
bool areLinkedTogether(const Program &P, const std::string &Left, const std::string &Right);

/// Links a CUDA file, which may not exist yet, wherever a Fortran file is linked. False if no build
/// file shows where that is.
bool linkBeside(const Program &P, const std::string &Fortran, const std::string &Added, Fix &Whole);

} // namespace cuda_migrate
