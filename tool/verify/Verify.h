#pragma once

#include "tool/options/Options.h"

namespace cuda_migrate {

/// Builds a copy of the project, and may run it.
llvm::Expected<ExitStatus> verify(const Options &Given);

} // namespace cuda_migrate
