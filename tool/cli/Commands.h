#pragma once

#include "tool/options/Options.h"

namespace cuda_migrate {

/// `check`, `diff` and `fix`.
llvm::Expected<ExitStatus> migrate(const Options &Given);
/// `check --write-baseline`.
llvm::Expected<ExitStatus> writeBaseline(const Options &Given);
llvm::Expected<ExitStatus> undo(const Options &Given);
llvm::Expected<ExitStatus> listRules(const Options &Given);
llvm::Expected<ExitStatus> explain(const Options &Given);

} // namespace cuda_migrate
