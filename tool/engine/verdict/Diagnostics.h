#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"

#include <map>
#include <string>
#include <vector>

namespace cuda_migrate {

/// A line or a column is 0 where the compiler gave none.
struct Location {
  std::string File;
  unsigned Line = 0, Column = 0;
};

/// An error of nvcc, ptxas or the host compiler, or a warning that the code is wrong.
struct Diagnostic {
  std::string Message;
  /// Its own place, then the instantiations and the `#include` lines that lead there.
  std::vector<Location> Places;
  /// nvcc's warning that a `__host__ __device__` function calls a host function.
  bool IsHostCall = false;

  /// Empty unless it says that a header was not found.
  llvm::StringRef missingHeader() const;
};

struct CompilerLog {
  std::vector<Diagnostic> Errors;
  /// From `-H`: each header that was read, with the file that first included it.
  std::map<std::string, std::string> Includers;
  /// A line that tells of a crash, or of a lack of memory or of disk space.
  std::string Breakdown;
};

/// `Resolve` gives the path for a file as the compiler spells it.
CompilerLog readCompilerLog(llvm::StringRef Log,
                            llvm::function_ref<std::string(llvm::StringRef)> Resolve);

/// The source line behind a line of PTX that was made with `-lineinfo`.
Location sourceOfPtxLine(llvm::StringRef Ptx, unsigned Line);

/// The identifiers among the words that a message quotes.
std::vector<llvm::StringRef> quotedNames(llvm::StringRef Message);

} // namespace cuda_migrate
