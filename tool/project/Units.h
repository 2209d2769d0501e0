#pragma once

#include "tool/project/Includes.h"

namespace cuda_migrate {

/// Sets of flags that give a file other headers, or other values of the macros that it uses.
inline constexpr size_t MaxWaysForOneFile = 64;

/// What decides flags apart from the project's build files.
struct UnitSettings {
  std::vector<BuildCommand> Database;
  /// From the command line; they come last.
  CompileFlags Extra;
  /// The words that gave `Extra`.
  std::vector<std::string> ExtraWords;
  bool Relocatable = false;
  std::vector<std::string> SystemDirs;
  /// Commands that differ only in which `#if` branches they take give a unit each.
  bool EachSetOfMacros = false;
};

/// Decides which files are translation units, and with which flags.
class UnitCatalog {
public:
  UnitCatalog(const Program &Project, const UnitSettings &Given);

  llvm::ArrayRef<PlannedUnit> units() const { return Units; }
  /// For a file that no unit reaches.
  PlannedUnit standalone(const std::string &File);

private:
  /// Whether no build file names it, and the commands that list what it includes cannot mean it.
  bool isLeftover(const std::string &File, llvm::ArrayRef<const BuildCommand *> Lists) const;
  std::vector<PlannedUnit> plan(const std::string &File);
  std::vector<PlannedUnit> follow(const UnitCommand &Command, const BuildCommand *From);
  UnitCommand commandFor(const std::string &File, const BuildCommand *From) const;
  const BuildCommand *nearestLooseFlags(llvm::StringRef File) const;

  const Program &P;
  const UnitSettings &Settings;
  IncludeFinder Includes;
  std::map<std::string, std::vector<const BuildCommand *>> Compilers;
  std::map<std::string, const BuildCommand *, std::less<>> LooseByDir;
  std::vector<PlannedUnit> Units;
};

} // namespace cuda_migrate
