#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>

namespace cuda_migrate {

/// The most readable abbreviation of an identifier that fits the length and is free: its leading
/// words, else its words cut short, else a numbered stub.
std::optional<std::string> shorten(llvm::StringRef Name, size_t Length,
                                   llvm::function_ref<bool(const std::string &)> IsFree);

} // namespace cuda_migrate
