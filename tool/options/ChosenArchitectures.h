#pragma once

#include "matchers/model/Version.h"
#include "tool/options/Configuration.h"

namespace cuda_migrate {

/// The values of `--arch` or of its key, as `RuleOptions::Architectures` has them.
llvm::Expected<std::vector<std::string>> chooseArchitectures(llvm::ArrayRef<Written> Lists,
                                                             const VersionRange &Versions);

} // namespace cuda_migrate
