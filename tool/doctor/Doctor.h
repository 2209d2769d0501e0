#pragma once

#include "tool/options/Options.h"

namespace cuda_migrate {

/// Says whether the toolkit, the host compiler, the driver, the GPUs and the build fit together.
llvm::Expected<ExitStatus> doctor(const Options &Given);

} // namespace cuda_migrate
