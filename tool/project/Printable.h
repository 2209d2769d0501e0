#pragma once

#include "llvm/Support/FormatVariadic.h"

namespace cuda_migrate {

/// Users' text, with the control characters that would steer a terminal written as `\xNN`.
inline std::string printable(llvm::StringRef Text) {
  std::string Result;
  for (unsigned char Byte : Text)
    if (std::iscntrl(Byte) && Byte != '\t')
      Result += llvm::formatv("\\x{0:x-2}", unsigned(Byte)).str();
    else
      Result += char(Byte);
  return Result;
}

} // namespace cuda_migrate
