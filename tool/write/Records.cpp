#include "tool/write/Records.h"

#include "matchers/model/Failure.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

#include <unistd.h>

using namespace llvm;
namespace fs = sys::fs;

namespace cuda_migrate {
namespace {

constexpr size_t Digits = 6;
constexpr unsigned LastNumber = 999'999;

/// For what is no secret, and what the next user's run must read.
Error writePublicFile(const std::string &Path, const std::string &Bytes) {
  std::optional<std::string> Old = currentText(Path);
  if (Old == Bytes)
    return Error::success();
  return replaceFiles(
      {{Path, Old, Bytes, accessForCopyOf(sys::path::parent_path(Path).str(), {})}});
}

Error removeFile(const std::string &Path) {
  std::error_code Problem = fs::remove(Path);
  return Problem ? createFileError(Path, Problem) : Error::success();
}

/// In a folder that several users write to, a record must not let one change another's files.
bool couldHaveWritten(uid_t User, const std::string &Root, const std::string &Path) {
  fs::file_status Top, File;
  if (User == 0 || User == geteuid() || fs::status(Path, File) || fs::status(Root, Top))
    return true;
  return User == Top.getUser() || User == File.getUser() ||
         (File.permissions() & (fs::group_write | fs::others_write));
}

bool mayRemove(const std::string &Path) {
  fs::file_status File, Folder;
  return fs::status(Path, File) || fs::status(sys::path::parent_path(Path), Folder) ||
         !(Folder.permissions() & fs::sticky_bit) ||
         is_contained({uid_t(0), File.getUser(), Folder.getUser()}, geteuid());
}

/// Moves the new files that a kept one names, or that those name, to `StillNeeded`.
void spareNeeded(std::vector<Replacement> &Removals, Undone &Result) {
  std::vector<std::string> Users(make_first_range(Result.Kept).begin(),
                                 make_first_range(Result.Kept).end());
  while (!Users.empty()) {
    std::string Text = currentText(Users.back()).value_or("");
    Users.pop_back();
    std::erase_if(Removals, [&](const Replacement &File) {
      if (!StringRef(Text).contains(sys::path::filename(File.Path)))
        return false;
      Users.push_back(File.Path);
      Result.StillNeeded.push_back(File.Path);
      erase(Result.Restored, File.Path);
      return true;
    });
  }
}

void removeTemporariesBeside(const std::string &Root, ArrayRef<RecordedFile> Record) {
  std::set<std::string> Folders;
  for (const RecordedFile &File : Record)
    if (auto [Folder, IsNew] = Folders.emplace(sys::path::parent_path(Root + "/" + File.Path));
        IsNew)
      removeTemporaries(*Folder);
}

} // namespace

bool isPlainPath(const std::string &Root, StringRef Path) {
  return isRealPath(Root + "/" + Path.str()) && !Path.contains('\0') && !Path.starts_with('/') &&
         none_of(make_range(sys::path::begin(Path), sys::path::end(Path)), [](StringRef Part) {
           return Part.equals_insensitive(".git") || Part.equals_insensitive(".hg") ||
                  Part == RecordFolder;
         });
}

Expected<Records> Records::find(const std::string &Root) {
  Records Found;
  Found.Root = Root;
  Found.Folder = (Root + "/" + RecordFolder + "/undo").str();
  std::error_code Problem;
  for (fs::directory_iterator Entry(Found.Folder, Problem), End; !Problem && Entry != End;
       Entry.increment(Problem)) {
    StringRef Name = sys::path::filename(Entry->path());
    unsigned Number = 0;
    if ((Name.consume_back(RecordSuffix) || Name.consume_back(MarkSuffix)) &&
        Name.size() == Digits && !Name.getAsInteger(10, Number) && Number > 0)
      Found.Numbers.insert(Number);
  }
  if (Problem && Problem != std::errc::no_such_file_or_directory)
    return createFileError(Found.Folder, Problem);
  return Found;
}

Expected<Records> Records::open(const std::string &Root) {
  std::string Top = (Root + "/" + RecordFolder).str(), Folder = Top + "/undo";
  if (!isRealPath(Folder) || !isRealPath(Top + "/.gitignore"))
    return failure("{0} holds a link; remove it, so that nothing is written outside the project",
                   Top);
  if (std::error_code Problem = makeFolders(Folder))
    return createFileError(Top, Problem);
  if (!fs::can_write(Folder))
    return failure("{0} is read-only; nothing was changed. Have its owner make it writable",
                   Folder);
  removeTemporaries(Top);
  removeTemporaries(Folder);
  if (Error Unwritten = writePublicFile(Top + "/.gitignore", "*\n"))
    return Unwritten;
  return find(Root);
}

std::string Records::pathOf(unsigned Number, StringRef Suffix) const {
  return formatv("{0}/{1,0+6}{2}", Folder, Number, Suffix);
}

std::string Records::identity() const {
  fs::UniqueID Id{0, 0};
  (void)fs::getUniqueID(Folder, Id);
  return formatv("{0} {1}\n", Id.getFile(), Folder);
}

bool Records::isMarked() const { return !empty() && fs::exists(markPath()); }

bool Records::isHalfDone() const {
  if (!isMarked())
    return false;
  std::optional<std::vector<RecordedFile>> Record = expectedToOptional(read());
  return !Record || any_of(*Record, [&](const RecordedFile &File) {
    std::optional<std::string> Now = currentText(Root + "/" + File.Path);
    return !Now || digestOf(*Now) != File.AfterDigest;
  });
}

bool Records::touches(StringRef Project) const {
  std::optional<std::vector<RecordedFile>> Record = expectedToOptional(read());
  return Record && any_of(*Record, [&](const RecordedFile &File) {
           return isWithin(Root + "/" + File.Path, Project);
         });
}

Error Records::dropMark() {
  if (!isMarked())
    return Error::success();
  if (std::optional<std::vector<RecordedFile>> Record = expectedToOptional(read()))
    removeTemporariesBeside(Root, *Record);
  return removeFile(markPath());
}

Error Records::takeNextNumber() {
  // Closing the gaps from below keeps the order at each step.
  if (newest() == LastNumber)
    for (unsigned Old : std::exchange(Numbers, {})) {
      unsigned New = newest() + 1;
      for (StringRef Suffix : {RecordSuffix, MarkSuffix})
        if (std::error_code Problem = fs::rename(pathOf(Old, Suffix), pathOf(New, Suffix));
            Problem && Problem != std::errc::no_such_file_or_directory)
          return createFileError(pathOf(Old, Suffix), Problem);
      Numbers.insert(New);
    }
  if (newest() == LastNumber)
    return failure("{0} is full; remove old records", Folder);
  Numbers.insert(newest() + 1);
  return Error::success();
}

Error Records::add(ArrayRef<RecordedFile> Record, ArrayRef<Replacement> Files) {
  if (Error Stuck = takeNextNumber())
    return Stuck;
  auto Paths = to_vector(map_range(Files, [](const Replacement &File) { return File.Path; }));
  Error Unwritten = writePublicFile(markPath(), identity());
  if (!Unwritten)
    Unwritten = replaceFiles(
        {{newestPath(), std::nullopt, encodeRecord(Record), accessForCopyOf(Root, Paths)}});
  if (!Unwritten)
    Unwritten = replaceFiles(Files);
  if (!Unwritten)
    Unwritten = removeFile(markPath());
  if (!Unwritten)
    return Error::success();
  std::string Cause = toString(std::move(Unwritten));
  std::optional<Undone> Back = expectedToOptional(takeBackNewest());
  if (!Back)
    return failure("{0}; 'cuda-migrate undo' restores the files that were written", Cause);
  for (const auto &[Path, Copy] : Back->Kept)
    if (!Copy.empty())
      Cause += formatv("; the old text of {0} is in {1}", Path, Copy);
  return failure("{0}; the fix was rolled back, so run it again", Cause);
}

Expected<std::vector<RecordedFile>> Records::read(bool *HasChecksum) const {
  std::vector<RecordedFile> Record;
  fs::file_status Status;
  // A run may have been killed before it had a record.
  if (fs::status(newestPath(), Status) == std::errc::no_such_file_or_directory)
    return Record;
  if (!fs::is_regular_file(Status))
    return failure("it is not a regular file; move it away to reach the previous record");
  // It holds all of a fix's files, so the limit for one file does not apply.
  ErrorOr<std::unique_ptr<MemoryBuffer>> Text = MemoryBuffer::getFile(newestPath());
  if (Text.getError() == std::errc::permission_denied)
    return failure("only users who can read all the files in it may read it; have the user who ran "
                   "fix run undo");
  if (!Text)
    return errorCodeToError(Text.getError());
  if (Error Unread = decodeRecord((*Text)->getBuffer(), HasChecksum).moveInto(Record))
    return Unread;
  for (const RecordedFile &File : Record) {
    if (!isPlainPath(Root, File.Path))
      return failure("{0} is not a plain path in the project; nothing was changed. If it has "
                     "become a link, put the file back",
                     File.Path);
    if (!couldHaveWritten(Status.getUser(), Root, Root + "/" + File.Path))
      return failure("it belongs to user {0}, who may not write {1}; nothing was changed. Have "
                     "that user run undo, or move the record away",
                     Status.getUser(), File.Path);
  }
  return Record;
}

Error Records::setAside(const std::string &Name, const std::string &Text, const FileAccess &Readers,
                        std::string &Copy) const {
  // An earlier copy may have been edited.
  for (unsigned Attempt = 0;; ++Attempt) {
    Copy = formatv("{0}/{1}/kept/{2}{3}/{4}", Root, RecordFolder, digestOf(Text).substr(0, 8),
                   Attempt ? "-" + std::to_string(Attempt) : "", Name);
    if (!isRealPath(Copy))
      return failure("{0} is behind a link", Copy);
    if (!fs::exists(Copy))
      break;
    if (currentText(Copy) == Text)
      return Error::success();
  }
  if (std::error_code Problem = makeFolders(sys::path::parent_path(Copy).str()))
    return createFileError(Copy, Problem);
  return replaceFiles({{Copy, std::nullopt, Text, Readers}});
}

Error Records::restore(ArrayRef<Replacement> Files) const {
  if (Files.empty())
    return Error::success();
  bool WasMarked = isMarked();
  if (Error Unwritten = writePublicFile(markPath(), identity()))
    return Unwritten;
  Error Stuck = replaceFiles(Files);
  if (!Stuck || WasMarked)
    return Stuck;
  // The fix stands whole again, or the next one would take its mark for a half-done run.
  std::vector<Replacement> Forward;
  for (const Replacement &File : Files)
    if (currentText(File.Path) == File.New)
      Forward.push_back({File.Path, File.New, File.Old});
  bool IsWhole = !errorToBool(replaceFiles(Forward)) && !errorToBool(removeFile(markPath()));
  return failure("{0}; {1}", toString(std::move(Stuck)),
                 IsWhole ? "the fix is still in place, so run undo again"
                         : "some files are restored, so run undo again for the rest");
}

Expected<Undone> Records::takeBackNewest() {
  std::vector<RecordedFile> Record;
  bool HasChecksum = true;
  if (Error Unread = read(&HasChecksum).moveInto(Record))
    return createFileError(newestPath(), std::move(Unread));
  if (!mayRemove(newestPath()))
    return failure("{0} belongs to another user, in a sticky folder; nothing was changed. Have "
                   "that user run undo",
                   newestPath());
  removeTemporariesBeside(Root, Record);
  Undone Result;
  std::vector<Replacement> Files, Removals;
  for (const RecordedFile &File : Record) {
    std::string Path = Root + "/" + File.Path;
    std::optional<std::string> Now;
    if (Error Unread = readIfPresent(Path).moveInto(Now))
      return failure("{0}: {1}; nothing was changed", Path, toString(std::move(Unread)));
    // A fix that was interrupted never got to this file.
    if (Now == File.Before)
      continue;
    if (!Now || digestOf(*Now) != File.AfterDigest) {
      std::string &Copy = Result.Kept.emplace_back(Path, "").second;
      // The record's readers may be fewer than the file's are now.
      FileAccess Readers = accessForCopyOf(Root, {Path, newestPath()});
      if (Error Lost =
              File.Before ? setAside(File.Path, *File.Before, Readers, Copy) : Error::success())
        return Lost;
      continue;
    }
    // Nothing shows that such a record's text is whole, so what it replaces must not be lost.
    if (!HasChecksum && File.Before)
      if (Error Lost = setAside(File.Path, *Now, accessForCopyOf(Root, Path),
                                Result.Replaced.emplace_back()))
        return Lost;
    (File.Before ? Files : Removals).push_back({Path, Now, File.Before});
    Result.Restored.push_back(Path);
  }
  // A new header goes when nothing includes it any more.
  spareNeeded(Removals, Result);
  append_range(Files, Removals);
  if (Error Stuck = restore(Files))
    return Stuck;
  for (const std::string &Path : {newestPath(), markPath()})
    if (Error Stuck = removeFile(Path))
      return Stuck;
  return Result;
}

} // namespace cuda_migrate
