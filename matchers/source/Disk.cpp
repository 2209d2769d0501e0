#include "matchers/source/Disk.h"

#include "matchers/model/Serialize.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/xxhash.h"

#include <sys/stat.h>

namespace cuda_migrate {
namespace {

std::map<std::string, uint64_t> Consulted;

constexpr llvm::StringRef Listing = "/.";

void addStatus(const struct stat &Status, bool IsListed, std::string &Bytes) {
  serialize(Status.st_mode, Bytes);
  // Unlike the time of modification, that of the last change cannot be set back.
  if (IsListed || !S_ISDIR(Status.st_mode))
    serialize(std::array<uint64_t, 4>{uint64_t(Status.st_size), Status.st_ino,
                                      uint64_t(Status.st_ctim.tv_sec),
                                      uint64_t(Status.st_ctim.tv_nsec)},
              Bytes);
}

} // namespace

uint64_t diskStampOf(const std::string &Path) {
  struct stat Status{};
  if (lstat(Path.c_str(), &Status) != 0)
    return 0;
  std::string Bytes;
  addStatus(Status, llvm::StringRef(Path).ends_with(Listing), Bytes);
  if (S_ISLNK(Status.st_mode) && stat(Path.c_str(), &Status) == 0)
    addStatus(Status, llvm::StringRef(Path).ends_with(Listing), Bytes);
  return llvm::xxh3_64bits(Bytes);
}

void noteConsulted(const llvm::Twine &Path) {
  if (auto [Entry, IsNew] = Consulted.try_emplace(Path.str()); IsNew)
    Entry->second = diskStampOf(Entry->first);
}

void noteListed(const llvm::Twine &Folder) { noteConsulted(Folder + Listing); }

// No file has the empty path.
void noteUnrepeatable() { Consulted[""] = 1; }

const std::map<std::string, uint64_t> &consultedPaths() { return Consulted; }

bool existsOnDisk(const llvm::Twine &Path) {
  noteConsulted(Path);
  return llvm::sys::fs::exists(Path);
}

} // namespace cuda_migrate
