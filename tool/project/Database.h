#pragma once

#include "matchers/model/Build.h"
#include "tool/project/Scope.h"

namespace cuda_migrate {

/// The commands of compile_commands.json, from the given folder or else from the usual places.
llvm::Expected<std::vector<BuildCommand>> readDatabase(const Scope &Wanted, llvm::StringRef Folder);

} // namespace cuda_migrate
