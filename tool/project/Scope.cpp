#include "tool/project/Scope.h"

#include "matchers/model/Failure.h"
#include "matchers/project/Readers.h"
#include "tool/project/Git.h"
#include "tool/project/Tree.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <filesystem>
#include <fnmatch.h>

using namespace llvm;
namespace fs = sys::fs;

namespace cuda_migrate {
namespace {

/// The text of each build file in a folder. Scripts name folders for too many reasons to count.
std::vector<std::string> buildFilesIn(StringRef Dir) {
  std::vector<std::string> Texts;
  std::error_code Problem;
  for (fs::directory_iterator Entry(Dir, Problem), End; !Problem && Entry != End;
       Entry.increment(Problem))
    if (BuildFileKind Kind = buildFileKind(Entry->path());
        Kind != BuildFileKind::None && Kind != BuildFileKind::Shell)
      Texts.push_back(expectedToOptional(readBytes(Entry->path())).value_or(""));
  return Texts;
}

bool namesFolder(StringRef Text, StringRef Folder) {
  auto InName = [](char Next) { return isAlnum(Next) || StringRef("_-.").contains(Next); };
  for (size_t At = Text.find(Folder); At != StringRef::npos; At = Text.find(Folder, At + 1)) {
    StringRef Before = Text.take_front(At), After = Text.drop_front(At + Folder.size());
    if ((Before.empty() || !InName(Before.back()) || Before.ends_with("-I")) &&
        (After.empty() || !InName(After[0])))
      return true;
  }
  return false;
}

/// The repository around a folder. Without one: the nearest folder with a build file up to the
/// working directory, else that directory; and from there each folder above whose build names it.
std::string findRoot(StringRef Start, StringRef WorkingDir) {
  std::vector<StringRef> Above;
  for (StringRef Dir = Start; !Dir.empty() && !holdsUnrelatedFiles(Dir) && !isBuildFolder(Dir);
       Dir = sys::path::parent_path(Dir)) {
    if (fs::exists(Dir + "/.git") || fs::exists(Dir + "/.hg"))
      return Dir.str();
    Above.push_back(Dir);
  }
  StringRef Root = is_contained(Above, WorkingDir) ? WorkingDir : Start;
  if (auto Built = find_if(
          Above, [&](StringRef Dir) { return isWithin(Dir, Root) && !buildFilesIn(Dir).empty(); });
      Built != Above.end())
    Root = *Built;
  for (StringRef Dir : Above)
    if (!isWithin(Dir, Root) && any_of(buildFilesIn(Dir), [&](StringRef Text) {
          return namesFolder(Text, Root.drop_front(Dir.size() + 1));
        }))
      Root = Dir;
  return Root.str();
}

} // namespace

bool holdsUnrelatedFiles(StringRef Dir) {
  SmallString<128> Home, Temporary;
  sys::path::home_directory(Home);
  sys::path::system_temp_directory(/*ErasedOnReboot=*/true, Temporary);
  return Dir == Home || Dir == Temporary || is_contained({"/", "/tmp"}, Dir);
}

bool isBuildFolder(const Twine &Dir) {
  return fs::exists(Dir + "/CMakeCache.txt") && fs::exists(Dir + "/CMakeFiles") &&
         !fs::exists(Dir + "/CMakeLists.txt");
}

Expected<Scope> Scope::create(ArrayRef<std::string> Given, ArrayRef<std::string> Excluded) {
  Scope Result{.ExcludedGlobs = Excluded};
  SmallString<256> Real;
  if (std::error_code Problem = fs::real_path(".", Real))
    return failure("the working directory cannot be read: {0}", Problem.message());
  Result.WorkingDir = Real.str();

  std::string Common;
  for (const std::string &Path : Given.empty() ? std::vector<std::string>{"."} : Given.vec()) {
    if (std::error_code Problem = fs::real_path(Path, Real))
      return failure("{0}: {1}; name a source file or a folder", Path, Problem.message());
    if (!fs::is_directory(Real) && !fs::is_regular_file(Real))
      return failure("{0}: not a file or a folder", Path);
    Result.Paths.emplace_back(Real);
    if (Common.empty())
      Common = fs::is_directory(Real) ? Real.str() : sys::path::parent_path(Real);
    while (!isWithin(Real, Common))
      Common = sys::path::parent_path(Common).str();
  }
  Result.Root = findRoot(Common, Result.WorkingDir);
  if (Error Stuck = Result.askGit())
    return Stuck;
  return Result;
}

Error Scope::askGit() {
  if (Error Stuck = ignoredByGit(Root).moveInto(Ignored))
    return Stuck;
  std::erase_if(Ignored, [&](StringRef Entry) {
    return any_of(Paths, [&](StringRef Path) { return isWithin(Path, Entry); });
  });
  return Error::success();
}

bool Scope::covers(StringRef File) const {
  return any_of(Paths, [&](StringRef Path) { return isWithin(File, Path); }) && mayEdit(File);
}

bool Scope::mayEdit(StringRef File) const {
  for (StringRef Path = File; Path != Root; Path = sys::path::parent_path(Path)) {
    if (!isWithin(Path, Root) || isBuildFolder(Path) || Ignored.contains(Path.str()))
      return false;
    for (StringRef Glob : ExcludedGlobs) {
      Glob.consume_front("./");
      if (Glob.starts_with("**/") && fnmatch(Glob.rtrim('/').str().c_str(),
                                             Path.drop_front(Root.size()).str().c_str(), 0) == 0)
        return false;
      std::filesystem::path Whole(Path.str());
      for (const std::filesystem::path &Name :
           {Glob.starts_with("/") ? Whole : Whole.filename(), Whole.lexically_relative(Root),
            Whole.lexically_relative(WorkingDir)})
        if (fnmatch(Glob.rtrim('/').str().c_str(), Name.c_str(), 0) == 0)
          return false;
    }
  }
  return true;
}

} // namespace cuda_migrate
