#pragma once

#include "matchers/source/IncludeNames.h"

namespace cuda_migrate {

/// The origin of a unit's flags where nothing gives any.
inline constexpr llvm::StringLiteral NoBuildFile = "no build file";

/// A way to parse a file, and what it includes in any `#if` branch.
struct PlannedUnit {
  UnitCommand Command;
  /// For each file, the `#include` lines that name it.
  std::multimap<std::string, Span> IncludedAt;
  /// The command that its flags came from, if any did.
  const BuildCommand *From = nullptr;
  /// The file is built in more ways than are parsed.
  bool HasUnparsedWays = false;

  bool reaches(const std::string &File) const {
    return File == Command.File || IncludedAt.contains(File);
  }
};

/// For each template that a `configure_file` names: the path of its result, as it is written there.
std::map<std::string, std::string> configuredByCMake(const Program &P);
/// Added to a template's path, this names a folder that only the parser sees. It holds the result.
inline constexpr llvm::StringLiteral ResultFolderSuffix = ".configured";

/// Follows `#include` lines without a preprocessor, and finds in the tree what the flags do not.
class IncludeFinder {
public:
  explicit IncludeFinder(const Program &Project);

  /// More than one unit results where several folders are equally good for a header.
  std::vector<PlannedUnit> follow(const UnitCommand &Command);

private:
  /// Returns the folders to choose from, if it stops at a choice that the command has not made.
  std::vector<std::string> tryFollow(PlannedUnit &Unit, bool MayAsk);
  std::string findOnPath(const UnitCommand &Command, llvm::StringRef From,
                         const Inclusion &Header) const;
  /// The project's file at a path, or the template that makes it. Empty if there is neither.
  std::string fileAt(const std::string &Path) const;
  /// The nearest template whose result an `#include` can mean, under whatever name.
  std::string templateOf(llvm::StringRef Unit, llvm::StringRef Name) const;
  std::vector<std::string> nearestFolders(llvm::StringRef Unit, llvm::StringRef Name) const;

  const Program &P;
  IncludeNames Names;
  llvm::StringMap<std::vector<llvm::StringRef>> ByFilename;
  /// By the path of what they make.
  std::map<std::string, std::string> Templates;
  std::map<std::string, std::string> Results;
};

} // namespace cuda_migrate
