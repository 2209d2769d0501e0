#pragma once

#include "matchers/project/BuildEffects.h"

namespace cuda_migrate {

/// What one command compiles or links, without the order and the spelling of its options.
struct CommandParts {
  /// The file that it makes, or CMake's target.
  std::string Target;
  std::set<std::pair<Effect, std::string>> Parts;
  /// What nvcc puts into its output: `sm_75`, `compute_75`, `lto_75`.
  std::set<std::string> Codes;
  /// Its output is code for one GPU, or PTX alone.
  bool TakesOneCode = false;
};

/// Nothing for a command such as `cp` or `rm`.
std::optional<CommandParts> partsOf(const BuildCommand &Command);

/// The 90 of `compute_90a`.
unsigned numberOfCode(llvm::StringRef Code);
/// PTX that later GPUs can run, unlike `compute_90a` and `compute_100f`.
bool isPortablePtx(llvm::StringRef Code);

} // namespace cuda_migrate
