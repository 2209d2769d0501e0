#include "tool/write/Journal.h"

#include "matchers/model/Failure.h"
#include "tool/project/Printable.h"
#include "tool/project/Tree.h"
#include "tool/write/Replace.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <fcntl.h>
#include <sys/file.h>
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

Error writeFile(const std::string &Path, const std::string &Bytes) {
  std::optional<std::string> Old = currentText(Path);
  return Old == Bytes ? Error::success() : replaceFiles({{Path, Old, Bytes}});
}

/// A record may have come with the project, and must not reach what Git would run.
bool isPlainPath(const std::string &Root, StringRef Path) {
  return isRealPath(Root + "/" + Path.str()) && !Path.contains('\0') && !Path.starts_with('/') &&
         none_of(make_range(sys::path::begin(Path), sys::path::end(Path)), [](StringRef Part) {
           return Part.equals_insensitive(".git") || Part.equals_insensitive(".hg") ||
                  Part == RecordFolder;
         });
}

Expected<std::string> setAside(const std::string &Root, const RecordedFile &File) {
  if (!File.Before)
    return "";
  std::string Copy = formatv("{0}/{1}/kept/{2}/{3}", Root, RecordFolder,
                             digestOf(*File.Before).substr(0, 8), File.Path);
  if (!isRealPath(Copy))
    return failure("{0} is behind a link", Copy);
  if (std::error_code Problem = fs::create_directories(sys::path::parent_path(Copy)))
    return createFileError(Copy, Problem);
  if (Error Unwritten = writeFile(Copy, *File.Before))
    return Unwritten;
  return Copy;
}

/// The folder of records. While files are half way between two states, the record that leads back
/// has a file NNNNNN.unfinished beside it.
class Records {
public:
  static Expected<Records> open(const std::string &Root) {
    lock(Root);
    Records Opened;
    std::string Top = (Root + "/" + RecordFolder).str();
    Opened.Root = Root;
    Opened.Folder = Top + "/undo";
    if (!isRealPath(Opened.Folder) || !isRealPath(Top + "/.gitignore"))
      return failure("{0} holds a link; remove it, so that nothing is written outside the project",
                     Top);
    if (std::error_code Problem = fs::create_directories(Opened.Folder))
      return createFileError(Top, Problem);
    removeTemporaries(Top);
    removeTemporaries(Opened.Folder);
    std::error_code Problem;
    for (fs::directory_iterator Entry(Opened.Folder, Problem), End; !Problem && Entry != End;
         Entry.increment(Problem))
      if (unsigned Number = 0;
          is_contained({".json", ".unfinished"}, sys::path::extension(Entry->path())) &&
          !sys::path::stem(Entry->path()).getAsInteger(10, Number))
        Opened.Newest = std::max(Opened.Newest, Number);
    if (Problem)
      return createFileError(Top, Problem);
    if (Error Unwritten = writeFile(Top + "/.gitignore", "*\n"))
      return Unwritten;
    return Opened;
  }

  bool empty() const { return Newest == 0; }
  bool isUnfinished() const { return fs::exists(markPath()); }
  /// A mark that came with the project must not make `fix` replay its record.
  bool wasLeftHere() const { return currentText(markPath()) == identity(); }

  Error add(ArrayRef<RecordedFile> Record, ArrayRef<Replacement> Files) {
    ++Newest;
    if (Error Unwritten = writeFile(markPath(), identity()))
      return Unwritten;
    if (Error Unwritten = writeFile(recordPath(), encodeRecord(Record)))
      return Unwritten;
    if (Error Unwritten = replaceFiles(Files))
      return Unwritten;
    return remove(markPath());
  }

  Expected<Undone> takeBackNewest() {
    std::vector<RecordedFile> Record;
    if (Error Unread = read().moveInto(Record))
      return createFileError(recordPath(), std::move(Unread));
    Undone Result;
    std::vector<Replacement> Files;
    std::set<std::string> Folders;
    for (const RecordedFile &File : Record) {
      std::string Path = Root + "/" + File.Path;
      if (auto [Folder, IsNew] = Folders.emplace(sys::path::parent_path(Path)); IsNew)
        removeTemporaries(*Folder);
      std::optional<std::string> Now = currentText(Path);
      // A fix that was interrupted never got to this file.
      if (Now == File.Before)
        continue;
      if (Now && digestOf(*Now) == File.AfterDigest) {
        Files.push_back({Path, Now, File.Before});
        Result.Restored.push_back(Path);
      } else if (Error Lost =
                     setAside(Root, File).moveInto(Result.Kept.emplace_back(Path, "").second)) {
        return Lost;
      }
    }
    if (Error Stuck = Files.empty() ? Error::success() : writeFile(markPath(), identity()))
      return Stuck;
    if (Error Stuck = replaceFiles(Files))
      return Stuck;
    for (const std::string &Path : {recordPath(), markPath()})
      if (Error Stuck = remove(Path))
        return Stuck;
    return Result;
  }

private:
  std::string identity() const {
    fs::UniqueID Id{0, 0};
    (void)fs::getUniqueID(Folder, Id);
    return formatv("{0} {1}\n", Id.getFile(), Folder);
  }
  std::string recordPath() const { return formatv("{0}/{1,0+6}.json", Folder, Newest); }
  std::string markPath() const { return formatv("{0}/{1,0+6}.unfinished", Folder, Newest); }

  static Error remove(const std::string &Path) {
    std::error_code Problem = fs::remove(Path);
    return Problem ? createFileError(Path, Problem) : Error::success();
  }

  Expected<std::vector<RecordedFile>> read() const {
    std::vector<RecordedFile> Record;
    std::string Text;
    if (!fs::exists(recordPath()))
      return Record;
    if (Error Unread = readBytes(recordPath()).moveInto(Text))
      return Unread;
    if (Error Unread = decodeRecord(Text).moveInto(Record))
      return Unread;
    for (const RecordedFile &File : Record)
      if (!isPlainPath(Root, File.Path))
        return failure("{0} is not a plain path in the project; nothing was changed. If it has "
                       "become a link, put the file back",
                       File.Path);
    return Record;
  }

  std::string Root, Folder;
  unsigned Newest = 0;
};

bool hasRecords(const std::string &Root) { return fs::exists(Root + "/" + RecordFolder); }

bool touches(const std::string &RecordPath, StringRef RecordRoot, StringRef Project) {
  std::optional<std::vector<RecordedFile>> Record =
      expectedToOptional(decodeRecord(expectedToOptional(readBytes(RecordPath)).value_or("")));
  return Record && any_of(*Record, [&](const RecordedFile &File) {
           return isWithin((RecordRoot + "/" + File.Path).str(), Project);
         });
}

/// A run from further up can have taken a wider folder for the project's root.
std::string lastFixedRoot(StringRef Inside, StringRef Project) {
  std::map<sys::TimePoint<>, StringRef> ByTime;
  for (StringRef Dir = Inside; !Dir.empty(); Dir = sys::path::parent_path(Dir)) {
    std::string Newest;
    std::error_code Problem;
    for (fs::directory_iterator Entry(Dir + "/" + RecordFolder + "/undo", Problem), End;
         !Problem && Entry != End; Entry.increment(Problem))
      if (Entry->path().ends_with(".json"))
        Newest = std::max(Newest, Entry->path());
    if (fs::file_status Status; !Newest.empty() && !fs::status(Newest, Status) &&
                                (isWithin(Dir, Project) || touches(Newest, Dir, Project)))
      ByTime[Status.getLastModificationTime()] = Dir;
  }
  return ByTime.empty() ? "" : ByTime.rbegin()->second.str();
}

} // namespace

Error beginFix(const std::string &Root) {
  lock(Root);
  if (!hasRecords(Root))
    return Error::success();
  Expected<Records> Log = Records::open(Root);
  if (!Log || !Log->isUnfinished())
    return Log.takeError();
  if (!Log->wasLeftHere())
    return failure(
        "{0}/{1} holds an interrupted run that was not made here; run undo, or remove the folder",
        Root, RecordFolder);
  Expected<Undone> Result = Log->takeBackNewest();
  if (!Result)
    return Result.takeError();
  errs() << "taking back the half of a run that was interrupted\n";
  for (const std::string &Path : Result->Restored)
    errs() << "  restored " << printable(Path) << '\n';
  for (const auto &[Path, Copy] : Result->Kept)
    errs() << "  kept " << printable(Path) << ", which was edited since"
           << (Copy.empty() ? "" : "; its old text is in " + printable(Copy)) << '\n';
  if (!Result->Kept.empty())
    return failure("a kept file holds its part of the interrupted run, which may need the rest; "
                   "take that part out, and run fix again");
  return Error::success();
}

Error writeChanges(const std::string &Root, ArrayRef<FileChange> Files) {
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
  Error Unwritten = Log->add(Record, Replaced);
  if (!Unwritten)
    return Error::success();
  return failure("{0}; {1}", toString(std::move(Unwritten)),
                 errorToBool(Log->takeBackNewest().takeError())
                     ? "'cuda-migrate undo' restores the files that were written"
                     : "nothing was changed, so run fix again");
}

Expected<std::optional<Undone>> undoLast(const Scope &Wanted) {
  lock(Wanted.Root);
  std::string Root = lastFixedRoot(Wanted.Paths[0], Wanted.Root);
  // A first fix may have been killed before it had a record.
  if (Root.empty() && !hasRecords(Root = Wanted.Root))
    return std::nullopt;
  Expected<Records> Log = Records::open(Root);
  if (!Log)
    return Log.takeError();
  if (Log->empty())
    return std::nullopt;
  return Log->takeBackNewest();
}

} // namespace cuda_migrate
