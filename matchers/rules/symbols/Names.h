#pragma once

#include "matchers/model/Index.h"

namespace cuda_migrate {

/// How well a string names a symbol, best first.
enum class NameMatch {
  Registered, ///< The name that the old runtime knew it by.
  Qualified,  ///< A C++ kernel's name without its parameters.
  Bare,       ///< Without its namespace or template arguments.
  None,
};

NameMatch matchOf(const DeviceSymbol &Symbol, llvm::StringRef Name);

/// False for text that can name no symbol, such as a message or a path.
bool looksLikeSymbolName(llvm::StringRef Text);

/// `audio::taps` gives `audio_taps`.
std::string asIdentifier(llvm::StringRef Name);

} // namespace cuda_migrate
