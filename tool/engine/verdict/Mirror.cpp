#include "tool/engine/verdict/Mirror.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"

#include <filesystem>

using namespace llvm;
namespace fs = sys::fs;

namespace cuda_migrate {

Error writeFile(const std::string &Path, StringRef Text) {
  std::error_code Problem;
  // A file that is there already could be a link into the project.
  raw_fd_ostream Out(Path, Problem, fs::CD_CreateNew);
  if (!Problem) {
    Out << Text;
    Out.close();
    Problem = Out.error();
    Out.clear_error();
  }
  return Problem ? createFileError(Path, Problem) : Error::success();
}

Mirror::~Mirror() {
  if (std::error_code Ignored; !Top.empty())
    std::filesystem::remove_all(Top, Ignored);
}

Error Mirror::make(std::set<std::string> Read) {
  Written = std::move(Read);
  for (const std::string &Path : make_first_range(P.OnDisk))
    if (P.Files.contains(Path))
      Written.insert(Path);
  SmallString<128> Made, Real;
  if (std::error_code Problem = fs::createUniqueDirectory("cuda-migrate", Made))
    return createFileError(Made, Problem);
  Top = fs::real_path(Made, Real) ? Made.str() : Real.str();
  (void)fs::setPermissions(Top, fs::owner_all);

  // Each folder with code is a real one, so that `..` in an #include stays in the mirror.
  std::set<std::string> Folders;
  for (StringRef Path : make_first_range(P.Files))
    while (!(Path = sys::path::parent_path(Path)).empty() && Folders.insert(Path.str()).second)
      ;
  for (const std::string &Folder : Folders) {
    std::error_code Problem = fs::create_directory(of(Folder));
    if (Problem || (Problem = linkEntries(Folder, Folders)))
      return createFileError(of(Folder), Problem);
  }
  for (const std::string &Path : Written)
    if (Error Unwritten = writeFile(of(Path), P.file(Path).text()))
      return Unwritten;
  return Error::success();
}

std::error_code Mirror::linkEntries(const std::string &Folder,
                                    const std::set<std::string> &Folders) const {
  // A folder that is new, or that cannot be listed, has only what is put there.
  std::error_code Unlisted;
  for (fs::directory_iterator Entry(Folder, Unlisted, /*follow_symlinks=*/false), End;
       !Unlisted && Entry != End; Entry.increment(Unlisted)) {
    const std::string &Path = Entry->path();
    if (Folders.contains(Path) || Written.contains(Path))
      continue;
    std::string Target = Path;
    if (Entry->type() == fs::file_type::symlink_file) {
      SmallString<256> Real;
      if (fs::real_path(Path, Real))
        continue;
      Target = of(Real);
    }
    // A compiler would wait on a pipe.
    if (Entry->type() == fs::file_type::fifo_file)
      continue;
    if (std::error_code Problem = fs::create_link(Target, of(Path)))
      return Problem;
  }
  return {};
}

std::string Mirror::original(const Twine &Path) const {
  SmallString<256> Real;
  if (fs::real_path(Path, Real))
    return "";
  StringRef Found = Real;
  Found.consume_front(of(""));
  return Found.str();
}

} // namespace cuda_migrate
