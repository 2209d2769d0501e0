#include "tool/verify/OldSide.h"

#include "matchers/model/Failure.h"
#include "tool/machine/GpuArchitecture.h"
#include "tool/machine/Gpus.h"
#include "tool/project/Printable.h"
#include "tool/write/UndoRecord.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

constexpr unsigned SecondsForVersion = 60;

struct Record {
  sys::TimePoint<> Written;
  /// The folder that its paths start from.
  std::string Root, File;
};

Error missing(const Twine &Cause) {
  return failure("the sources from before the fix are missing: {0}. Run fix on the old sources, "
                 "and then verify there",
                 Cause.str());
}

/// Adds the records of the runs that took this folder for the project's root, oldest first.
Error addRecords(const Program &P, StringRef Root, std::vector<Record> &Records) {
  std::map<uint64_t, std::string> ByNumber;
  std::error_code Problem;
  std::string Folder = (Root + "/" + RecordFolder + "/undo").str();
  for (sys::fs::directory_iterator Entry(Folder, Problem), End; !Problem && Entry != End;
       Entry.increment(Problem)) {
    if (Entry->path().ends_with(".unfinished"))
      return failure("a fix is running or was interrupted, so the sources are half old and half "
                     "new; run fix again");
    if (uint64_t Number = 0; Entry->path().ends_with(".json") &&
                             !sys::path::stem(Entry->path()).getAsInteger(10, Number))
      ByNumber[Number] = Entry->path();
  }
  if (Problem && Problem != std::errc::no_such_file_or_directory)
    return missing(P.displayPath(Folder) + ": " + Problem.message());
  if (!ByNumber.empty() && ByNumber.rbegin()->first != ByNumber.size())
    return missing(P.displayPath(Folder) + " lacks the record of an earlier fix");
  // Within a folder the numbers give the order, whatever a copy did to the times.
  sys::TimePoint<> Latest;
  for (const std::string &File : make_second_range(ByNumber)) {
    sys::fs::file_status Status;
    if (sys::fs::status(File, Status) || !sys::fs::is_regular_file(Status))
      return missing(P.displayPath(File) + " is not a regular file");
    Latest = std::max(Latest + std::chrono::nanoseconds(1), Status.getLastModificationTime());
    Records.push_back({Latest, Root.str(), File});
  }
  return Error::success();
}

Error addTexts(const Program &P, const Record &Fix, OldTexts &Texts) {
  ErrorOr<std::unique_ptr<MemoryBuffer>> Bytes = MemoryBuffer::getFile(Fix.File);
  if (!Bytes)
    return missing(P.displayPath(Fix.File) + ": " + Bytes.getError().message());
  Expected<std::vector<RecordedFile>> Files = decodeRecord((*Bytes)->getBuffer());
  if (!Files) {
    // What follows the cause is advice for undo.
    std::string Message = toString(Files.takeError());
    return missing(P.displayPath(Fix.File) + ": " + StringRef(Message).split(';').first);
  }
  for (RecordedFile &File : *Files)
    Texts.try_emplace(Fix.Root + "/" + File.Path, std::move(File.Before));
  return Error::success();
}

} // namespace

Expected<OldTexts> readOldTexts(const Scope &Wanted, const Program &P) {
  // Without a repository, each fix may have taken another folder for the root.
  std::set<StringRef> Folders = {P.Root};
  for (StringRef File :
       concat<const std::string>(make_first_range(P.Files), make_first_range(P.OtherFiles)))
    while (isWithin(File = sys::path::parent_path(File), P.Root))
      Folders.insert(File);
  std::vector<Record> Records;
  for (StringRef Folder : Folders)
    if (Error Unread = addRecords(P, Folder, Records))
      return Unread;
  std::ranges::sort(Records, {}, &Record::Written);
  OldTexts Texts;
  for (const Record &Fix : Records)
    if (Error Unread = addTexts(P, Fix, Texts))
      return Unread;
  if (any_of(make_first_range(Texts),
             [&](StringRef Path) { return isWithin(Path, Wanted.Paths[0]); }))
    return Texts;
  // The project would be compared with itself, and pass.
  return missing("no fix of " + P.displayPath(Wanted.Paths[0]) + " is recorded");
}

Expected<Release> releaseOf(BuildSite &Site, const std::string &Nvcc) {
  Expected<Ending> Answer =
      Site.run({Site.Files.scratch(), {Nvcc, "--version"}, false, SecondsForVersion});
  if (!Answer)
    return Answer.takeError();
  Version Named;
  if (Named.tryParse(StringRef(Answer->Output).split(", release ").second.split(',').first))
    return failure("{0} --version {1}", Nvcc,
                   Answer->Failure.empty() ? "does not report a release" : Answer->Failure);
  return VersionRange{Named, Named}.first();
}

Error checkGpus(Release Toolkit) {
  const std::vector<Gpu> &Gpus = listGpus().Gpus;
  std::vector<GpuArchitecture> Known = architecturesOf(Toolkit);
  auto Serves = [&](bool AsPtx) {
    return any_of(Gpus, [&](const Gpu &Own) {
      return any_of(Known,
                    [&](GpuArchitecture Next) { return Next.runsOn(Own.Architecture, AsPtx); });
    });
  };
  if (Gpus.empty() || Serves(/*AsPtx=*/false))
    return Error::success();
  std::string Lack = formatv("{0} cannot build for this GPU ({1}, sm_{2})", nameOf(Toolkit),
                             Gpus[0].Name, Gpus[0].Architecture);
  if (!Serves(/*AsPtx=*/true))
    return failure("{0}; name another toolkit, or use another GPU", Lack);
  errs() << "note: " << printable(Lack) << ", so its build must keep PTX for an older one\n";
  return Error::success();
}

} // namespace cuda_migrate
