#include "tool/verify/Copy.h"

#include "matchers/model/Failure.h"
#include "matchers/project/Readers.h"
#include "tool/project/Process.h"
#include "tool/project/Progress.h"
#include "tool/project/Tree.h"
#include "tool/report/Summary.h"
#include "tool/write/Replace.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

#include <fstream>

using namespace llvm;
namespace fs = std::filesystem;

namespace cuda_migrate {
namespace {

/// In bytes. A larger file is taken for data.
constexpr uintmax_t MaxSettingsSize = 1 << 20;

/// Older than any source, so that make builds again what it has a rule for.
fs::file_time_type longAgo() {
  return std::chrono::file_clock::from_sys(std::chrono::sys_seconds(std::chrono::days(1)));
}

StringRef firstStem(StringRef Path) { return sys::path::filename(Path).split('.').first; }

bool isDeviceCode(StringRef Path) {
  return is_contained({".ptx", ".cubin", ".fatbin"}, sys::path::extension(Path));
}

bool isBinary(file_magic Kind) {
  return Kind == file_magic::elf_relocatable || Kind == file_magic::elf_executable ||
         Kind == file_magic::elf_shared_object || Kind == file_magic::archive;
}

file_magic kindOf(const fs::path &File) {
  // identify_magic would read all of a large data file.
  std::array<char, 64> Head{};
  std::ifstream(File, std::ios::binary).read(Head.data(), Head.size());
  return identify_magic(StringRef(Head.data(), Head.size()));
}

bool isInName(char Next) { return isAlnum(Next) || StringRef("_-.+").contains(Next); }

/// Whether a path can start behind this text: after `-I`, but not after `src` or `$(TOP)`.
bool mayStartPath(StringRef Before) {
  size_t Start = Before.size();
  while (Start > 0 && (isInName(Before[Start - 1]) || Before[Start - 1] == '/'))
    --Start;
  StringRef Word = Before.substr(Start);
  if (Word.ltrim('/').empty())
    return !Before.take_front(Start).ends_with(")") && !Before.take_front(Start).ends_with("}");
  return Word.starts_with("-") && !Word.contains('/');
}

/// Replaces a folder where it is not a part of another name.
std::string withFolder(StringRef Text, StringRef Old, StringRef New) {
  std::string Result;
  size_t Done = 0;
  for (size_t At; (At = Text.find(Old, Done)) != StringRef::npos; Done = At + Old.size()) {
    StringRef After = Text.drop_front(At + Old.size());
    bool IsWhole = (After.empty() || !isInName(After[0])) && mayStartPath(Text.take_front(At));
    Result += Text.slice(Done, At);
    Result += IsWhole ? New : Old;
  }
  return Result + Text.substr(Done).str();
}

std::error_code writeBytes(const std::string &File, StringRef Text) {
  std::error_code Problem;
  raw_fd_ostream Out(File, Problem);
  if (Problem)
    return Problem;
  Out << Text;
  Out.close();
  Problem = Out.error();
  Out.clear_error();
  return Problem;
}

bool isData(const fs::path &File) {
  std::string Path = File.string();
  return !isCode(Path) && !isBuildOrFortran(Path) && !isDeviceCode(Path) && !isBinary(kindOf(File));
}

} // namespace

Copy::Copy(const Program &Project, const Scope &Wanted)
    : P(Project), Asked(Wanted), Spellings{P.Root} {
  std::string Shown = sys::Process::GetEnv("PWD").value_or("");
  for (StringRef Dir = Shown; Dir.starts_with("/"); Dir = sys::path::parent_path(Dir))
    if (sys::fs::equivalent(Dir, P.Root))
      Spellings.emplace(Dir);
}

Copy::~Copy() {
  if (Top.empty())
    return;
  // A build may leave folders that are read-only.
  std::error_code Ignored;
  for (fs::recursive_directory_iterator Entry(Top, Ignored), End; Entry != End;
       Entry.increment(Ignored))
    if (fs::is_directory(Entry->symlink_status(Ignored)))
      fs::permissions(*Entry, fs::perms::owner_all, fs::perm_options::add, Ignored);
  (void)sys::fs::remove_directories(Top);
}

Error Copy::makeFolder() {
  if (holdsUnrelatedFiles(P.Root))
    return failure("{0} is not a project folder, and verify would copy all of it", P.Root);
  SmallString<128> Path, Real;
  sys::path::system_temp_directory(/*ErasedOnReboot=*/true, Path);
  std::error_code Problem = sys::fs::real_path(Path, Real);
  if (!Problem && isWithin(Real, P.Root))
    return failure("the temporary folder is in the project; set TMPDIR to another");
  if (Problem || (Problem = sys::fs::createUniqueDirectory(Real + "/cuda-migrate-verify", Path)))
    return failure("no temporary folder could be made ({0}); set TMPDIR", Problem.message());
  Top = Path.str();
  // Some builds reach their own files through the name of their folder.
  Root = (Top + "/copy/" + sys::path::filename(P.Root)).str();
  if ((Problem = sys::fs::setPermissions(Top, sys::fs::owner_all)) ||
      (Problem = sys::fs::create_directory(scratch())))
    return createFileError(Top, Problem);
  return Error::success();
}

Error Copy::fill(bool LinksData) {
  for (const std::string &File : make_first_range(P.Files))
    if (languageOf(File))
      SourceStems.emplace(firstStem(File));
  if (Progress Shown("copying"); Error Stuck = copyFolder(P.Root, /*IsExcluded=*/false, Shown))
    return Stuck;
  return placeData(LinksData);
}

Error Copy::notCopied(StringRef Path, std::error_code Problem) const {
  if (Problem == std::errc::no_space_on_device ||
      Problem == std::error_condition(EDQUOT, std::generic_category()))
    return failure("the disk of {0} is full, and has no room for {1}; set TMPDIR to a larger "
                   "folder, or leave data out with --exclude",
                   sys::path::parent_path(Top), P.displayPath(Path));
  return failure("{0} could not be copied: {1}; --exclude leaves data out", P.displayPath(Path),
                 Problem.message());
}

Error Copy::write(const std::string &File, StringRef Text) const {
  std::error_code Problem = writeBytes(File, Text);
  return Problem ? notCopied(translate(File), Problem) : Error::success();
}

Error Copy::replace(const std::string &Path, const std::optional<std::string> &Text) const {
  std::string To = of(Path);
  if (!holds(To) || !isRealPath(To))
    return failure(
        "{0} is not a plain path inside the project, so its old version cannot be put in the copy",
        P.displayPath(Path));
  std::error_code Problem =
      Text ? sys::fs::create_directories(sys::path::parent_path(To)) : sys::fs::remove(To);
  if (Problem)
    return notCopied(Path, Problem);
  return Text ? write(To, withOwnPaths(*Text)) : Error::success();
}

std::string Copy::withOwnPaths(std::string Text) const {
  for (const std::string &Spelling : Spellings)
    Text = withFolder(Text, Spelling, Root);
  return Text;
}

/// The smallest files are more likely a library's odds and ends, which its build may write.
Error Copy::placeData(bool Links) {
  constexpr uintmax_t BlockSize = 4096, LargestCopied = 64 << 10;
  std::ranges::sort(Data);
  uintmax_t Copied = 0;
  size_t LeftOut = 0;
  for (const auto &[Size, File] : Data) {
    if (Error Stopped = Runner::interruption())
      return Stopped;
    Copied += std::max(Size, BlockSize);
    std::error_code Problem;
    if (Size <= LargestCopied && Copied <= MaxSettingsSize && std::ifstream(File))
      Problem = copyFile(File);
    else if (Links)
      fs::create_symlink(File, of(File), Problem);
    else
      ++LeftOut;
    if (Problem)
      return notCopied(File, Problem);
  }
  if (LeftOut)
    errs() << "note: the copy lacks " << counted(LeftOut, "file") << " of excluded data\n";
  return Error::success();
}

Error Copy::copyFolder(const fs::path &From, bool IsExcluded, Progress &Shown) {
  std::error_code Problem;
  fs::create_directories(of(From.string()), Problem);
  for (fs::directory_iterator Entry = Problem ? fs::directory_iterator()
                                              : fs::directory_iterator(From, Problem);
       !Problem && Entry != fs::directory_iterator(); Entry.increment(Problem)) {
    if (Error Stopped = Runner::interruption())
      return Stopped;
    const fs::path &Path = Entry->path();
    if (is_contained<StringRef>(
            {".git", ".hg", ".svn", RecordFolder, "CMakeCache.txt", "CMakeFiles"},
            Path.filename().string()))
      continue;
    if (Shown.isShown())
      Shown.show(0, P.displayPath(Path.string()));
    fs::file_status Status = Entry->symlink_status(Problem);
    bool IsOut = IsExcluded || Asked.isExcluded(Path.string());
    if (fs::is_symlink(Status))
      Problem = copyLink(Path);
    else if (fs::is_regular_file(Status) && IsOut && isData(Path))
      Data.emplace_back(Entry->file_size(Problem), Path.string());
    else if (fs::is_regular_file(Status))
      Problem = copyFile(Path);
    else if (fs::is_directory(Status) && !isBuildFolder(Path.string()))
      if (Error Stuck = copyFolder(Path, IsOut, Shown))
        return Stuck;
    if (Problem)
      return notCopied(Path.string(), Problem);
  }
  if (!Problem || (IsExcluded && Problem == std::errc::permission_denied))
    return Error::success();
  return notCopied(From.string(), Problem);
}

/// A link must still reach what it did, and must never lead back into the project.
std::error_code Copy::copyLink(const fs::path &From) const {
  std::error_code Problem, Unresolved;
  fs::path Target = fs::read_symlink(From, Problem);
  if (Problem)
    return Problem;
  fs::path Whole = From.parent_path() / Target;
  fs::path Step = From.parent_path().lexically_relative(P.Root) / Target;
  if (Target.is_absolute() || *Step.lexically_normal().begin() == "..") {
    fs::path Real = fs::weakly_canonical(Whole, Unresolved);
    Target = of((Unresolved ? Whole.lexically_normal() : Real).string());
  }
  fs::create_symlink(Target, of(From.string()), Problem);
  return Problem;
}

std::error_code Copy::copyFile(const fs::path &From) {
  std::string Path = From.string(), To = of(Path);
  file_magic Kind = kindOf(From);
  // A library may have come without its sources, so it stays.
  bool IsLibrary = Kind == file_magic::archive || sys::path::filename(Path).contains(".so");
  if (Kind == file_magic::elf_relocatable ? SourceStems.contains(firstStem(Path))
                                          : isBinary(Kind) && !IsLibrary)
    return {};

  std::error_code Problem;
  fs::perms Mode = fs::status(From, Problem).permissions();
  fs::file_time_type Written = fs::last_write_time(From, Problem);
  // The library's own copy reports a full disk as an error of input or output.
  if (Problem || (Problem = sys::fs::copy_file(Path, To)))
    return Problem;
  fs::permissions(To, Mode | fs::perms::owner_write, Problem);
  // A file that spells the project's path would have the build or the run read and write there.
  if (std::error_code Unknown;
      buildFileKind(Path) != BuildFileKind::None || fs::file_size(From, Unknown) <= MaxSettingsSize)
    if (std::string Text = expectedToOptional(readBytes(Path)).value_or("");
        !StringRef(Text).contains('\0'))
      if (std::string Own = withOwnPaths(Text); Own != Text)
        Problem = writeBytes(To, Own);
  if (!Problem)
    fs::last_write_time(To,
                        isBinary(Kind) || isDeviceCode(Path) || Path.ends_with(".gch")
                            ? longAgo()
                            : std::max(Written, longAgo() + std::chrono::hours(1)),
                        Problem);
  return Problem;
}

std::string Copy::of(StringRef Path) const {
  return isWithin(Path, P.Root) ? Root + Path.drop_front(P.Root.size()).str() : Path.str();
}

std::string Copy::translate(StringRef Output) const {
  std::string Text = join(split(Output, Root), P.Root), Below = P.WorkingDir + "/";
  return join(split(Text, Below), "");
}

std::vector<std::string> Copy::results() const {
  std::vector<std::string> Found;
  std::error_code Problem;
  for (fs::recursive_directory_iterator Entry(Root, Problem), End; !Problem && Entry != End;
       Entry.increment(Problem)) {
    std::string Path = Entry->path().string();
    if (std::error_code Unread; Entry->is_regular_file(Unread) && !Entry->is_symlink(Unread) &&
                                !StringRef(Path).contains("/CompilerId") &&
                                Entry->last_write_time(Unread) > longAgo() &&
                                (isDeviceCode(Path) || isBinary(kindOf(Path))))
      Found.push_back(Path);
  }
  return Found;
}

bool Copy::hasNewDeviceCode() const {
  return any_of(results(), [](const std::string &Path) {
    return isDeviceCode(Path) ||
           StringRef(expectedToOptional(readBytes(Path)).value_or("")).contains("nv_fatbin");
  });
}

std::vector<std::string> Copy::withoutCode(std::vector<std::string> Sources) const {
  std::vector<std::string> Results = results();
  for (const std::string &Path : Results)
    std::erase_if(Sources, [&](StringRef Source) { return firstStem(Source) == firstStem(Path); });
  // The symbol table names the file that nvcc made of each source.
  for (const std::string &Path : Results) {
    std::string Bytes = Sources.empty() ? "" : expectedToOptional(readBytes(Path)).value_or("");
    std::erase_if(Sources, [&](StringRef Source) {
      std::string Stem = "_" + sys::path::stem(Source).str();
      return StringRef(Bytes).contains(Stem + ".cudafe") ||
             StringRef(Bytes).contains(Stem + ".compute_");
    });
  }
  return Sources;
}

} // namespace cuda_migrate
