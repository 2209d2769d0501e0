#pragma once

#include "tool/frontend/Toolchain.h"

namespace cuda_migrate {

/// The Clang command that parses `File` as nvcc's command would for the host. Options that do not
/// bear on what the code means are dropped. Without `Tools`, no CUDA header is found.
std::vector<std::string> clangCommandFor(const BuildCommand &Nvcc, const std::string &File,
                                         const std::optional<Toolchain> &Tools);

} // namespace cuda_migrate
