#pragma once

#include "tool/engine/verdict/BuiltSources.h"
#include "tool/engine/verdict/Mirror.h"

namespace cuda_migrate {

/// A folder from which a compiler reaches one unit by fixed names alone.
class Stage {
public:
  Stage(const Mirror &Tree, const UnitCommand &Compiled, std::string Path);

  llvm::Error make() const;
  const std::string &folder() const { return Folder; }
  /// The file to compile.
  std::string source() const;
  /// The options that give a GCC-like compiler the unit's macros and folders.
  std::vector<std::string> preprocessorOptions() const;
  /// The file behind a path in the compiler's output. Empty for one of the compiler's own.
  std::string original(llvm::StringRef Path) const;
  /// A message of the compiler, with paths as the user knows them.
  std::string translate(const Program &P, std::string Message) const;

private:
  const Mirror &Files;
  const UnitCommand &Command;
  std::string Folder;
  /// What the links in the folder lead to: the source's folder, then those of the headers.
  std::vector<std::string> Linked;
};

} // namespace cuda_migrate
