#include "tool/write/Replace.h"

#include "matchers/model/Failure.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

#include <csignal>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

using namespace llvm;
namespace fs = sys::fs;

namespace cuda_migrate {
namespace {

constexpr llvm::StringLiteral TemporaryName = ".cuda-migrate.tmp";

enum class Way { Rename, Overwrite };

std::error_code writeFromStart(int Descriptor, StringRef Bytes) {
  lseek(Descriptor, 0, SEEK_SET);
  raw_fd_ostream Out(Descriptor, /*shouldClose=*/false, /*unbuffered=*/true);
  Out << Bytes;
  std::error_code Problem = Out.error();
  Out.clear_error();
  return Problem;
}

Error checkOverwriting(const std::string &Path) {
  fs::file_status Status;
  StringRef Obstacle;
  if (fs::status(Path, Status) || !fs::can_write(Path))
    Obstacle = "it is read-only";
  else if (Status.getLinkCount() > 1)
    Obstacle = "it has other hard links";
  else if (Status.permissions() & (fs::set_uid_on_exe | fs::set_gid_on_exe))
    Obstacle = "a write would clear its set-ID bit";
  else
    return Error::success();
  return failure("{0} cannot be replaced with its owner, group and attributes, nor overwritten, "
                 "since {1}; have its owner run the command",
                 Path, Obstacle);
}

Expected<Way> stage(const Replacement &File, const std::string &Temporary) {
  // Until the file has its own rights, no one else may open it.
  mode_t Mode = File.Old || File.Readers ? S_IRUSR | S_IWUSR : DEFFILEMODE;
  int Descriptor = open(Temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, Mode);
  if (Descriptor < 0)
    return createFileError(File.Path, errnoAsErrorCode());
  scope_exit Close([&] { close(Descriptor); });
  if (std::error_code Problem = writeFromStart(Descriptor, *File.New))
    return createFileError(File.Path, Problem);
  if (File.Old) {
    std::optional<FileAccess> Old = accessOf(File.Path);
    if (!Old || !giveAccess(Descriptor, *Old)) {
      (void)fs::remove(Temporary);
      if (Error Obstacle = checkOverwriting(File.Path))
        return Obstacle;
      return Way::Overwrite;
    }
  } else if (File.Readers) {
    offerAccess(Descriptor, *File.Readers);
  } else {
    shareWithFolder(Descriptor, sys::path::parent_path(File.Path).str());
  }
  if (fsync(Descriptor) != 0)
    return createFileError(File.Path, errnoAsErrorCode());
  return Way::Rename;
}

std::error_code overwrite(const Replacement &File) {
  int Descriptor = open(File.Path.c_str(), O_WRONLY | O_NOFOLLOW | O_CLOEXEC);
  if (Descriptor < 0)
    return errnoAsErrorCode();
  sigset_t All, Before;
  sigfillset(&All);
  sigprocmask(SIG_BLOCK, &All, &Before);
  scope_exit Finish([&] {
    close(Descriptor);
    sigprocmask(SIG_SETMASK, &Before, nullptr);
  });
  // Empty lines cover the old text's end, so that the file is whole even before it is cut.
  std::string Padded = *File.New;
  Padded.resize(std::max(Padded.size(), File.Old->size()), '\n');
  // A full disk shows before the first byte changes, on the file systems that can tell.
  if (fallocate(Descriptor, FALLOC_FL_KEEP_SIZE, 0, off_t(Padded.size())) != 0 &&
      (errno == ENOSPC || errno == EDQUOT))
    return errnoAsErrorCode();
  std::error_code Problem = writeFromStart(Descriptor, Padded);
  if (!Problem && (ftruncate(Descriptor, off_t(File.New->size())) != 0 || fsync(Descriptor) != 0))
    Problem = errnoAsErrorCode();
  if (Problem) {
    (void)writeFromStart(Descriptor, *File.Old);
    (void)fs::resize_file(Descriptor, File.Old->size());
  }
  return Problem;
}

Error commit(const Replacement &File, const std::string &Temporary, Way Chosen) {
  auto Changed = [&] { return failure("{0} changed in the meantime", File.Path); };
  auto Rename = [&](unsigned How) {
    return renameat2(AT_FDCWD, Temporary.c_str(), AT_FDCWD, File.Path.c_str(), How) == 0;
  };
  if (currentText(File.Path) != File.Old)
    return Changed();
  if (Chosen == Way::Overwrite) {
    std::error_code Problem = overwrite(File);
    return Problem ? createFileError(File.Path, Problem) : Error::success();
  }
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
  std::vector<Way> Ways(Files.size(), Way::Rename);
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
    if (Error Stuck = stage(File, Temporary).moveInto(Ways[Index]))
      return Stuck;
  }
  std::set<StringRef> Folders;
  for (auto [File, Temporary, Chosen] : zip(Files, Temporaries, Ways)) {
    if (Error Stuck = commit(File, Temporary, Chosen))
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

Expected<std::optional<std::string>> readIfPresent(const std::string &Path) {
  fs::file_status Status;
  std::error_code Problem = fs::status(Path, Status);
  if (Problem == std::errc::no_such_file_or_directory || Problem == std::errc::not_a_directory)
    return std::nullopt;
  if (!Problem && !fs::is_regular_file(Status))
    return failure("it is not a regular file");
  // A fix may have taken the file past the limit of `readBytes`.
  ErrorOr<std::unique_ptr<MemoryBuffer>> Buffer = MemoryBuffer::getFile(Path);
  if (!Buffer)
    return errorCodeToError(Buffer.getError());
  return (*Buffer)->getBuffer().str();
}

std::optional<std::string> currentText(const std::string &Path) {
  return expectedToOptional(readIfPresent(Path)).value_or(std::nullopt);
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
