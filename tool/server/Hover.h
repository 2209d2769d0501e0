#pragma once

#include "tool/server/Client.h"
#include "tool/server/Workspace.h"

namespace cuda_migrate {

/// The pages of the rules that have a finding at a position. Null if there is none.
llvm::Expected<llvm::json::Value> hoverAt(const Workspace &Project, const std::string &Path,
                                          Parameters Position, const Client &Editor);

} // namespace cuda_migrate
