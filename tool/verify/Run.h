#pragma once

#include "tool/options/Options.h"
#include "tool/project/Process.h"
#include "tool/verify/Copy.h"

namespace cuda_migrate {

/// Runs the user's command in a folder of the built copy, if there is a GPU, and prints the
/// verdict.
llvm::Expected<ExitStatus> runOnGpu(const Options &Given, const Copy &Work, const Runner &Running,
                                    const std::string &Dir,
                                    const std::optional<std::string> &ExpectedOutput);

} // namespace cuda_migrate
