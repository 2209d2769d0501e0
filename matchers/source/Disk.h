#pragma once

#include "llvm/ADT/Twine.h"

#include <map>

/// What this process has asked of the disk, beyond the project's text. A report that is kept holds
/// while the answers do.
namespace cuda_migrate {

/// Changes whenever the file or the link does. A folder's does not, and a missing path has 0.
uint64_t diskStampOf(const std::string &Path);

/// To be called before the path is read.
void noteConsulted(const llvm::Twine &Path);
/// The same for the names in a folder.
void noteListed(const llvm::Twine &Folder);
/// The stamps do not explain the result, as when the disk changed while it was read.
void noteUnrepeatable();
const std::map<std::string, uint64_t> &consultedPaths();

bool existsOnDisk(const llvm::Twine &Path);

} // namespace cuda_migrate
