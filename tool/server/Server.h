#pragma once

#include "tool/options/Options.h"

namespace cuda_migrate {

/// Speaks the Language Server Protocol on stdio until the editor ends it.
llvm::Expected<ExitStatus> serve(const Options &Given);

} // namespace cuda_migrate
