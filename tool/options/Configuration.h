#pragma once

#include "tool/project/Scope.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace cuda_migrate {

/// A word that the user wrote, and for errors, where: `FILE:LINE: `, or nothing on the command
/// line.
struct Written {
  std::string Text, Origin;
};

struct Setting {
  Written Key;
  std::vector<Written> Values;
  /// For a list of mappings: the keys of each.
  std::vector<std::vector<Setting>> Rows;
};

/// The nearest configuration file that is above all the paths. Empty if there is none.
std::string findConfiguration(llvm::ArrayRef<std::string> Paths);

using KeyCheck = llvm::function_ref<llvm::Error(const Written &Key)>;

/// Its keys, each with a value or a list of them. A key is checked before its value is read.
llvm::Expected<std::vector<Setting>> readConfiguration(const std::string &Path, KeyCheck CheckKey);

} // namespace cuda_migrate
