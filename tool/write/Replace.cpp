#include "tool/write/Replace.h"

#include "matchers/model/Failure.h"
#include "tool/project/Tree.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <fcntl.h>
#include <unistd.h>

using namespace llvm;
namespace fs = sys::fs;

namespace cuda_migrate {
namespace {

constexpr StringLiteral TemporaryName = ".cuda-migrate.tmp";

std::error_code writeDurably(int Descriptor, StringRef Bytes) {
  raw_fd_ostream Out(Descriptor, /*shouldClose=*/false, /*unbuffered=*/true);
  Out << Bytes;
  std::error_code Problem = Out.error();
  Out.clear_error();
  return Problem || fsync(Descriptor) == 0 ? Problem : errnoAsErrorCode();
}

std::error_code stage(const Replacement &File, const std::string &Temporary) {
  int Descriptor = -1;
  std::error_code Problem = fs::openFileForWrite(Temporary, Descriptor, fs::CD_CreateNew);
  if (Problem)
    return Problem;
  if (fs::file_status Old; !fs::status(File.Path, Old)) {
    (void)fs::changeFileOwnership(Descriptor, Old.getUser(), Old.getGroup());
    Problem = fs::setPermissions(Descriptor, Old.permissions());
  }
  if (!Problem)
    Problem = writeDurably(Descriptor, *File.New);
  close(Descriptor);
  return Problem;
}

Error commit(const Replacement &File, const std::string &Temporary) {
  auto Changed = [&] { return failure("{0} changed meanwhile", File.Path); };
  auto Rename = [&](unsigned How) {
    return renameat2(AT_FDCWD, Temporary.c_str(), AT_FDCWD, File.Path.c_str(), How) == 0;
  };
  if (currentText(File.Path) != File.Old)
    return Changed();
  // An exchange shows what was really replaced. Not every file system has it.
  if (!File.New || !Rename(File.Old ? RENAME_EXCHANGE : RENAME_NOREPLACE)) {
    if (File.New && errno == EEXIST)
      return Changed();
    std::error_code Problem = File.New ? fs::rename(Temporary, File.Path) : fs::remove(File.Path);
    return Problem ? createFileError(File.Path, Problem) : Error::success();
  }
  if (currentText(Temporary) == File.Old)
    return Error::success();
  Rename(RENAME_EXCHANGE);
  return Changed();
}

} // namespace

Error replaceFiles(ArrayRef<Replacement> Files) {
  std::vector<std::string> Temporaries;
  scope_exit CleanUp([&] {
    for (const std::string &Temporary : Temporaries)
      (void)fs::remove(Temporary);
  });
  // Hard links that change alike stay links. One that leads out of the project keeps the old text.
  std::map<std::pair<fs::UniqueID, StringRef>, std::string> Staged;
  for (auto [Index, File] : enumerate(Files)) {
    const std::string &Temporary = Temporaries.emplace_back(
        formatv("{0}/{1}{2}", sys::path::parent_path(File.Path), TemporaryName, Index));
    (void)fs::remove(Temporary);
    if (!File.New)
      continue;
    if (fs::UniqueID Id; !fs::getUniqueID(File.Path, Id))
      if (auto [Twin, IsNew] = Staged.try_emplace({Id, *File.New}, Temporary);
          !IsNew && !fs::create_hard_link(Twin->second, Temporary))
        continue;
    if (std::error_code Problem = stage(File, Temporary))
      return createFileError(File.Path, Problem);
  }
  std::set<StringRef> Folders;
  for (auto [File, Temporary] : zip(Files, Temporaries)) {
    if (Error Stuck = commit(File, Temporary))
      return Stuck;
    Folders.insert(sys::path::parent_path(File.Path));
  }
  // After a power cut, a later write must not be there without this one.
  for (StringRef Folder : Folders)
    if (int Descriptor = open(Folder.str().c_str(), O_RDONLY | O_DIRECTORY); Descriptor >= 0) {
      fsync(Descriptor);
      close(Descriptor);
    }
  return Error::success();
}

void removeTemporaries(StringRef Dir) {
  std::error_code Problem;
  for (fs::directory_iterator Entry(Dir, Problem, /*follow_symlinks=*/false), End;
       !Problem && Entry != End; Entry.increment(Problem))
    if (StringRef Name = sys::path::filename(Entry->path());
        Name.consume_front(TemporaryName) && Name.ltrim("0123456789").empty())
      (void)fs::remove(Entry->path());
}

std::optional<std::string> currentText(const std::string &Path) {
  return expectedToOptional(readBytes(Path));
}

bool isRealPath(const std::string &Path) {
  SmallString<256> Real;
  StringRef Existing = Path;
  while (!fs::exists(Existing) && !fs::is_symlink_file(Existing) &&
         sys::path::has_parent_path(Existing))
    Existing = sys::path::parent_path(Existing);
  return !StringRef(Path).contains("/../") && !fs::real_path(Existing, Real) && Real == Existing;
}

} // namespace cuda_migrate
