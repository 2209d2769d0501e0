#pragma once

#include "matchers/source/IncludeNames.h"

#include "llvm/ADT/IntrusiveRefCntPtr.h"

namespace llvm::vfs {
class FileSystem;
} // namespace llvm::vfs

namespace cuda_migrate {

/// Each path that Clang tried, found or not, with the stamp of what was there.
using Lookups = std::map<std::string, uint64_t>;

/// The disk as one round of parses sees it, with the program's text in the place of its files,
/// and templates in the place of what is configured from them.
class FileView {
public:
  struct Sight {
    /// Empty if nothing is there that a compiler should read. A pipe or a device is not.
    std::string Real;
    bool IsFolder = false;
    const SourceFile *Own = nullptr;
    uint64_t Size = 0;
    /// Changes whenever a parse could.
    uint64_t Stamp = 0;
  };

  explicit FileView(const Program &Project);

  const Sight &look(llvm::StringRef Path);
  bool confirms(const Lookups &Past);

  /// For a worker. `Extra` are files that exist only in memory, at the top of the tree.
  llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>
  fileSystem(const UnitCommand &Command, std::map<std::string, llvm::StringRef> Extra,
             Lookups &Tried);

private:
  class Served;

  Sight lookIn(const std::string &RealFolder, llvm::StringRef Name);
  /// Nothing unless the path is in the folder that holds a template's result.
  std::optional<Sight> lookInResults(llvm::StringRef Path);
  Sight sightOf(const SourceFile &File);
  /// The template to read in the place of a file that the program lacks, if there is one.
  const SourceFile *templateFor(const std::string &Path, bool IsOnDisk) const;

  const Program &P;
  IncludeNames Names;
  std::set<std::string> NewFolders;
  /// By the last component of what they make.
  llvm::StringMap<std::vector<const SourceFile *>> Templates;
  std::map<std::string, std::string> Results;
  llvm::StringMap<Sight> Seen;
};

} // namespace cuda_migrate
