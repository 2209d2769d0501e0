#include "tool/frontend/FileView.h"

#include "matchers/source/Configured.h"
#include "matchers/source/Disk.h"
#include "matchers/source/Edits.h"
#include "tool/frontend/Cache.h"
#include "tool/project/Includes.h"
#include "tool/project/Tree.h"

#include "llvm/Support/Path.h"
#include "llvm/Support/VirtualFileSystem.h"

#include <sys/stat.h>

using namespace llvm;
namespace fs = sys::fs;

namespace cuda_migrate {
namespace {

class OpenFile : public vfs::File {
public:
  using Reader = std::function<ErrorOr<std::unique_ptr<MemoryBuffer>>(const Twine &Name)>;

  OpenFile(vfs::Status Found, Reader Reading) : Known(std::move(Found)), Read(std::move(Reading)) {}

  ErrorOr<vfs::Status> status() override { return Known; }
  ErrorOr<std::unique_ptr<MemoryBuffer>> getBuffer(const Twine &Name, int64_t, bool,
                                                   bool) override {
    return Read(Name);
  }
  std::error_code close() override { return {}; }

private:
  vfs::Status Known;
  Reader Read;
};

FileView::Sight folderAt(const std::string &Real) {
  return {.Real = Real, .IsFolder = true, .Stamp = hashOf(Real)};
}

} // namespace

class FileView::Served : public vfs::ProxyFileSystem {
public:
  Served(FileView &Whole, UnitCommand Parsed, std::map<std::string, StringRef> InMemory,
         Lookups &Record)
      : ProxyFileSystem(vfs::getRealFileSystem()), View(Whole), Command(std::move(Parsed)),
        Extra(std::move(InMemory)), Tried(Record) {}

  ErrorOr<vfs::Status> status(const Twine &Path) override {
    Sight Found = look(Path.str());
    if (Found.Real.empty())
      return std::errc::no_such_file_or_directory;
    return vfs::Status(Path, {0, xxh3_64bits(Found.Real)}, {}, 0, 0, Found.Size,
                       Found.IsFolder ? fs::file_type::directory_file : fs::file_type::regular_file,
                       fs::all_read);
  }

  bool exists(const Twine &Path) override { return bool(status(Path)); }

  std::error_code getRealPath(const Twine &Path, SmallVectorImpl<char> &Output) override {
    std::string Real = look(Path.str()).Real;
    Output.assign(Real.begin(), Real.end());
    return Real.empty() ? std::make_error_code(std::errc::no_such_file_or_directory)
                        : std::error_code();
  }

  ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const Twine &Path) override {
    ErrorOr<vfs::Status> Status = status(Path);
    if (!Status)
      return Status.getError();
    return std::make_unique<OpenFile>(
        *Status, [this, Found = look(Path.str())](const Twine &Name) { return read(Found, Name); });
  }

private:
  Sight look(const std::string &Path) {
    if (auto Found = Extra.find(Path); Found != Extra.end())
      return {.Real = Path, .Size = Found->second.size()};
    const Sight &Found = View.look(Path);
    Tried.try_emplace(Path, Found.Stamp);
    return Found;
  }

  ErrorOr<std::unique_ptr<MemoryBuffer>> read(const Sight &Found, const Twine &Name) {
    if (auto Bytes = Extra.find(Found.Real); Bytes != Extra.end())
      return MemoryBuffer::getMemBuffer(Bytes->second, Name.str(), false);
    if (!Found.Own)
      return MemoryBuffer::getFile(Name);
    std::string Text = Found.Own->parserView(Command.Assumed).value_or(Found.Own->text().str());
    for (const Inclusion &Line : Found.Own->includes())
      if (auto Corrected = View.Names.corrected(*Found.Own, Line, Command.Flags.IncludeDirs,
                                                [&](const Twine &Path) { return exists(Path); }))
        Text.replace(nameIn(*Found.Own, Line).Begin, Line.Name.size(), Corrected->Name);
    if (!configuredPath(Found.Real).empty())
      maskPlaceholders(*Found.Own, Text);
    return MemoryBuffer::getMemBufferCopy(Text, Name);
  }

  FileView &View;
  UnitCommand Command;
  std::map<std::string, StringRef> Extra;
  Lookups &Tried;
};

FileView::FileView(const Program &Project) : P(Project), Names(P), Results(configuredByCMake(P)) {
  for (const auto &[Path, Text] : P.OnDisk)
    for (StringRef Dir = Path; !Text && !(Dir = sys::path::parent_path(Dir)).empty();)
      NewFolders.insert(Dir.str());
  for (const auto &[Path, File] : P.Files) {
    std::string Made = configuredPath(Path);
    // A template of `stdint.h` is for systems that lack the header.
    if (!Made.empty() && !Names.isSystemHeader(sys::path::filename(Made)))
      Templates[sys::path::filename(Made)].push_back(File.get());
  }
  for (const auto &[Path, Result] : Results)
    if (sys::path::filename(Result) != sys::path::filename(configuredPath(Path)))
      Templates[sys::path::filename(Result)].push_back(&P.file(Path));
}

const SourceFile *FileView::templateFor(const std::string &Path, bool IsOnDisk) const {
  auto Named = Templates.find(sys::path::filename(Path));
  if (Named == Templates.end() || !isWithin(Path, P.Root))
    return nullptr;
  for (const SourceFile *Template : Named->second)
    if (configuredPath(Template->path()) == Path)
      return !IsOnDisk || holdsCode(*Template) ? Template : nullptr;
  if (!IsOnDisk)
    return nullptr;
  // In a build folder, only the text tells a copy from a library's header of the same name.
  std::string Text = expectedToOptional(readBytes(Path)).value_or("");
  const SourceFile *Found = nullptr;
  for (const SourceFile *Template : Named->second) {
    auto Unedited = P.OnDisk.find(Template->path());
    bool IsEdited = Unedited != P.OnDisk.end() && Unedited->second;
    if (!holdsCode(*Template) ||
        !isConfiguredFrom(Text, IsEdited ? StringRef(*Unedited->second) : Template->text()))
      continue;
    if (Found)
      return nullptr;
    Found = Template;
  }
  return Found;
}

std::optional<FileView::Sight> FileView::lookInResults(StringRef Path) {
  for (const auto &[Template, Result] : Results) {
    StringRef Inner = Path;
    if (!Inner.consume_front(Template) || !Inner.consume_front(ResultFolderSuffix))
      continue;
    if (!Inner.empty() && StringRef(Result).ends_with(Inner))
      return sightOf(P.file(Template));
    return StringRef(Result).contains(Inner.str() + "/") ? folderAt(Path.str()) : Sight();
  }
  return std::nullopt;
}

FileView::Sight FileView::sightOf(const SourceFile &File) {
  std::string Corrected;
  for (const Inclusion &Line : File.includes())
    Corrected += Names.nameIn(File, Line);
  return {File.path(), false, &File, File.text().size(),
          hashOf(File.path(), File.digest(), Corrected)};
}

const FileView::Sight &FileView::look(StringRef Path) {
  if (auto Known = Seen.find(Path); Known != Seen.end())
    return Known->second;
  Sight Found;
  auto [Dir, Name] = Path.rsplit('/');
  if (Path.empty() || Path == "/")
    Found = folderAt("/");
  else if (!Path.starts_with('/'))
    Found = look(P.WorkingDir + "/" + Path.str());
  else if (const Sight &Folder = look(Dir); Folder.IsFolder)
    Found = lookIn(Folder.Real, Name);
  return Seen[Path] = std::move(Found);
}

FileView::Sight FileView::lookIn(const std::string &RealFolder, StringRef Name) {
  if (Name.empty() || Name == ".")
    return folderAt(RealFolder);
  if (Name == "..")
    return look(sys::path::parent_path(RealFolder));
  std::string Path = (StringRef(RealFolder).rtrim('/') + "/" + Name).str();
  if (auto Own = P.Files.find(Path); Own != P.Files.end())
    return sightOf(*Own->second);
  if (std::optional<Sight> Result = lookInResults(Path))
    return *Result;
  noteConsulted(Path);
  struct stat Status{};
  bool Exists = lstat(Path.c_str(), &Status) == 0;
  if (Exists ? S_ISDIR(Status.st_mode) : NewFolders.contains(Path))
    return folderAt(Path);
  if (SmallString<256> Real; S_ISLNK(Status.st_mode) && !fs::real_path(Path, Real) && Real != Path)
    return look(Real);
  if (const SourceFile *Template = templateFor(Path, Exists))
    return sightOf(*Template);
  if (!S_ISREG(Status.st_mode))
    return {};
  // Unlike the time of modification, that of the last change cannot be set back.
  return {
      Path, false, nullptr, uint64_t(Status.st_size),
      hashOf(Path, Status.st_size, Status.st_ino, Status.st_ctim.tv_sec, Status.st_ctim.tv_nsec)};
}

bool FileView::confirms(const Lookups &Past) {
  return all_of(Past, [&](const auto &Tried) { return look(Tried.first).Stamp == Tried.second; });
}

IntrusiveRefCntPtr<vfs::FileSystem> FileView::fileSystem(const UnitCommand &Command,
                                                         std::map<std::string, StringRef> Extra,
                                                         Lookups &Tried) {
  return makeIntrusiveRefCnt<Served>(*this, Command, std::move(Extra), Tried);
}

} // namespace cuda_migrate
