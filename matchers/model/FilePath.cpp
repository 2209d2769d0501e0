#include "matchers/model/FilePath.h"

#include "llvm/ADT/StringMap.h"

namespace cuda_migrate {

FilePath::FilePath(llvm::StringRef Path) {
  // Never freed, since a span may outlive any other static object.
  static auto &Stored = *new llvm::StringMap<std::string>;
  // Most spans are in the file of the one before.
  static const std::string *Last = &None;
  if (Path.empty())
    return;
  if (Path != *Last)
    Last = &Stored.try_emplace(Path, Path).first->second;
  Text = Last;
}

} // namespace cuda_migrate
