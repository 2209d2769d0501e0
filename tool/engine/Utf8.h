#pragma once

#include "llvm/Support/JSON.h"

namespace cuda_migrate {

/// Users' bytes, with U+FFFD for what is not UTF-8.
inline std::string asUtf8(llvm::StringRef Bytes) {
  return llvm::json::isUTF8(Bytes) ? Bytes.str() : llvm::json::fixUTF8(Bytes);
}

} // namespace cuda_migrate
