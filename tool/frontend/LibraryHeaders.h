#pragma once

#include "tool/frontend/FileView.h"

namespace clang {
class Preprocessor;
} // namespace clang

namespace cuda_migrate {

/// A header of the standard library, the toolkit or Boost. These may come in any order.
struct LibraryHeader {
  std::string Name;
  /// The same under each of its names.
  uint64_t File = 0;

  auto operator<=>(const LibraryHeader &) const = default;
};
using LibraryHeaders = std::set<LibraryHeader>;

/// Runs the preprocessor without entering the system's headers. So the result is only likely.
LibraryHeaders readLibraryHeaders(clang::Preprocessor &PP, FileView &View,
                                  llvm::ArrayRef<std::string> SystemDirs, llvm::StringRef StandIns);

/// About how many milliseconds Clang takes to parse the headers, once it has the earlier ones.
unsigned parsingCost(const LibraryHeaders &Headers, const LibraryHeaders &Earlier);

/// Whether a file is the header, or belongs to the same part of a library, such as `boost/python`.
bool isInComponentOf(llvm::StringRef File, llvm::StringRef Header,
                     llvm::ArrayRef<std::string> SystemDirs);

} // namespace cuda_migrate
