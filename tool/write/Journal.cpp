#include "tool/write/Journal.h"

#include "matchers/model/Failure.h"
#include "tool/project/Printable.h"
#include "tool/project/Root.h"
#include "tool/write/Records.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

using namespace llvm;
namespace fs = sys::fs;

namespace cuda_migrate {
namespace {

/// Holds the project against other runs until this one ends. The lock is on the folder itself, so
/// a run that fixes nothing writes nothing.
void lock(const std::string &Root) {
  static std::set<std::string> Held;
  int Folder = Held.insert(Root).second ? open(Root.c_str(), O_RDONLY | O_CLOEXEC) : -1;
  if (Folder < 0 || flock(Folder, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
    return;
  errs() << "waiting for another run in this project\n";
  flock(Folder, LOCK_EX);
}

bool hasRecords(const std::string &Root) { return fs::exists(Root + "/" + RecordFolder); }

/// At any depth.
std::vector<std::string> submodulesBelow(const std::string &Root) {
  std::vector<std::string> Found = submodulesOf(Root);
  for (size_t Next = 0; Next < Found.size(); ++Next)
    append_range(Found, submodulesOf(Found[Next]));
  return Found;
}

/// An earlier run can have taken a wider folder for the project's root, or a submodule.
std::string lastFixedRoot(const Scope &Wanted) {
  std::vector<std::string> Roots = submodulesBelow(Wanted.Root);
  for (StringRef Dir = Wanted.Paths[0]; !Dir.empty(); Dir = sys::path::parent_path(Dir))
    Roots.push_back(Dir.str());
  std::map<std::pair<time_t, long>, std::string> ByTime;
  for (const std::string &Dir : Roots) {
    std::optional<Records> Log = expectedToOptional(Records::find(Dir));
    struct stat Status{};
    if (!Log || stat(Log->newestPath().c_str(), &Status) != 0 ||
        !(isWithin(Dir, Wanted.Root) || Log->touches(Wanted.Root)))
      continue;
    // An archive can date a record ahead, but cannot set the time of its last change.
    ByTime[std::min(std::pair(Status.st_mtim.tv_sec, Status.st_mtim.tv_nsec),
                    std::pair(Status.st_ctim.tv_sec, Status.st_ctim.tv_nsec))] = Dir;
  }
  // A first fix may have been killed before it had a record.
  return ByTime.empty() ? Wanted.Root : ByTime.rbegin()->second;
}

} // namespace

Error beginFix(const std::string &Root) {
  lock(Root);
  for (const std::string &Submodule : submodulesBelow(Root))
    if (std::optional<Records> Log = expectedToOptional(Records::find(Submodule));
        Log && Log->isMarked())
      if (Error Stuck = beginFix(Submodule))
        return Stuck;
  if (!hasRecords(Root))
    return Error::success();
  Expected<Records> Log = Records::open(Root);
  if (!Log)
    return Log.takeError();
  if (!Log->isHalfDone())
    return Log->dropMark();
  if (!Log->wasLeftHere())
    return failure(
        "{0}/{1} holds an interrupted run that was not made here; run undo, or remove the folder",
        Root, RecordFolder);
  Expected<Undone> Result = Log->takeBackNewest();
  if (!Result)
    return Result.takeError();
  errs() << "rolling back a run that was interrupted\n";
  for (const std::string &Path : Result->Restored)
    errs() << "  restored " << printable(Path) << '\n';
  for (const auto &[Path, Copy] : Result->Kept)
    errs() << "  kept " << printable(Path) << ", which was edited since"
           << (Copy.empty() ? "" : "; its old text is in " + printable(Copy)) << '\n';
  if (!Result->Kept.empty())
    return failure("a kept file still has its edits from the interrupted run, which may depend on "
                   "the rest; remove those edits, and run fix again");
  return Error::success();
}

Error writeChanges(const std::string &Root, ArrayRef<FileChange> Files) {
  lock(Root);
  Expected<Records> Log = Records::open(Root);
  if (!Log)
    return Log.takeError();
  std::vector<RecordedFile> Record;
  std::vector<Replacement> Replaced;
  for (const FileChange &File : Files) {
    StringRef Name = StringRef(File.Path).drop_front(Root.size()).ltrim('/');
    if (!isWithin(File.Path, Root) || !isPlainPath(Root, Name))
      return failure("{0} is not a plain path in the project; nothing was written", File.Path);
    if (currentText(File.Path) != File.Before)
      return failure("{0} changed while it was analysed; nothing was written, so run fix again",
                     File.Path);
    if ((File.Before && !fs::can_write(File.Path)) ||
        !fs::can_write(sys::path::parent_path(File.Path)))
      return failure("{0} is read-only; nothing was written. Make it writable, or --exclude it",
                     File.Path);
    Record.push_back({Name.str(), File.Before, digestOf(File.After)});
    Replaced.push_back({File.Path, File.Before, File.After});
  }
  return Log->add(Record, Replaced);
}

bool wasInterrupted(const Scope &Wanted) {
  std::optional<Records> Log = expectedToOptional(Records::find(lastFixedRoot(Wanted)));
  return Log && Log->isMarked();
}

Expected<std::optional<Undone>> undoLast(const Scope &Wanted) {
  lock(Wanted.Root);
  std::string Root = lastFixedRoot(Wanted);
  if (!hasRecords(Root))
    return std::nullopt;
  lock(Root);
  Expected<Records> Log = Records::open(Root);
  if (!Log)
    return Log.takeError();
  if (Log->empty())
    return std::nullopt;
  return Log->takeBackNewest();
}

} // namespace cuda_migrate
