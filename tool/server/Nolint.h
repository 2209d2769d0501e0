#pragma once

#include "matchers/model/Finding.h"
#include "matchers/source/Program.h"

namespace cuda_migrate {

/// The edits that add a NOLINT comment for a finding, and change nothing that a compiler or a build
/// tool reads. None if no comment can go there, as inside a string.
std::vector<Edit> nolintFor(const Program &P, const Finding &Found);

} // namespace cuda_migrate
