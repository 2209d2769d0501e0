#pragma once

#include "tool/explain/Log.h"

namespace cuda_migrate {

/// For a message whose cause may lie in the machine. Every quotation mark in `Line` is a `'`.
Diagnosis diagnoseMachine(llvm::StringRef Line);

} // namespace cuda_migrate
