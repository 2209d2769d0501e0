#include "tool/verify/BuildSystems.h"

#include "matchers/project/CompilerFlags.h"
#include "matchers/project/Readers.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

using Steps = std::vector<std::vector<std::string>>;

class Chooser {
public:
  Chooser(const Program &Project, unsigned AllJobs, unsigned MakeJobs)
      : P(Project), Jobs("-j" + std::to_string(AllJobs)),
        Make{"make", "-k", "-j" + std::to_string(MakeJobs)} {}

  Steps stepsIn(const std::string &Dir) const {
    auto Has = [&](StringRef Name) { return sys::fs::is_regular_file(Dir + "/" + Name); };
    if (Has("CMakeLists.txt"))
      return isPartOfOuterList(Dir)
                 ? Steps()
                 : Steps{{"cmake", "-S", ".", "-B", "build", "-G", "Unix Makefiles"},
                         {"cmake", "--build", "build", Jobs, "--", "-k"}};
    if (Has("configure") && (Has("Makefile.in") || Has("configure.ac") || !Has("Makefile")))
      return {script(Dir, "configure"), Make};
    if (Has("configure.ac") || Has("configure.in"))
      return {{"autoreconf", "-fi"}, {"./configure"}, Make};
    if (Has("Makefile.am") || Has("Makefile.in"))
      return {};
    if (Has("GNUmakefile") || Has("makefile") || Has("Makefile"))
      return {Make};
    for (StringRef Name : {"build.sh", "compile.sh", "make.sh"})
      if (Has(Name))
        return {script(Dir, Name.str())};
    return onlyOtherBuild(Dir);
  }

private:
  bool isPartOfOuterList(StringRef Dir) const {
    auto Own = P.OtherFiles.find((Dir + "/CMakeLists.txt").str());
    if (Own == P.OtherFiles.end() || Own->second->text().contains_insensitive("cmake_minimum"))
      return false;
    while (isWithin(Dir = sys::path::parent_path(Dir), P.Root))
      if (P.OtherFiles.contains((Dir + "/CMakeLists.txt").str()))
        return true;
    return false;
  }

  /// Archives and checkouts often lose the permission to execute.
  static std::vector<std::string> script(const std::string &Dir, const std::string &Name) {
    if (sys::fs::can_execute(Dir + "/" + Name))
      return {"./" + Name};
    return {"bash", Name};
  }

  /// A script or a Makefile of another name, if it alone runs nvcc here.
  Steps onlyOtherBuild(const std::string &Dir) const {
    std::set<std::string> Files;
    for (const BuildCommand &Command : P.Builds.Commands)
      if (runsNvcc(Command) && sys::path::parent_path(Command.File) == Dir &&
          !compiledBy(P, Command).empty())
        Files.insert(Command.File);
    if (Files.size() != 1)
      return {};
    std::string Name = sys::path::filename(*Files.begin()).str();
    if (buildFileKind(Name) == BuildFileKind::Shell)
      return {script(Dir, Name)};
    Steps Found = {Make};
    append_values(Found[0], "-f", Name);
    return Found;
  }

  const Program &P;
  std::string Jobs;
  std::vector<std::string> Make;
};

} // namespace

std::vector<BuildSystem> findBuildSystems(const Program &P, const std::string &Dir, unsigned Jobs,
                                          unsigned MakeJobs) {
  Chooser Choosing(P, Jobs, MakeJobs);
  for (StringRef Above = Dir; isWithin(Above, P.Root); Above = sys::path::parent_path(Above))
    if (Steps Found = Choosing.stepsIn(Above.str()); !Found.empty())
      return {{Above.str(), Found}};

  // Only folders with sources below them count: a manual has a Makefile too.
  std::set<std::string> Folders;
  for (StringRef File : make_first_range(P.Files))
    if (languageOf(File))
      while (isWithin(File = sys::path::parent_path(File), Dir) && File != Dir)
        Folders.insert(File.str());
  std::vector<BuildSystem> All;
  for (const std::string &Folder : Folders)
    if (none_of(All, [&](const BuildSystem &Outer) { return isWithin(Folder, Outer.Dir); }))
      if (Steps Found = Choosing.stepsIn(Folder); !Found.empty())
        All.push_back({Folder, Found});
  return All;
}

} // namespace cuda_migrate
