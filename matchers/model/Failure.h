#pragma once

#include "llvm/Support/Error.h"
#include "llvm/Support/FormatVariadic.h"

namespace cuda_migrate {

/// An error whose message is meant for the user: bad input, or why a finding has no fix.
template <class... Values> llvm::Error failure(const char *Format, Values &&...Arguments) {
  return llvm::createStringError(llvm::formatv(Format, std::forward<Values>(Arguments)...).str());
}

} // namespace cuda_migrate
