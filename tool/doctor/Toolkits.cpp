#include "tool/doctor/Parts.h"
#include "tool/project/Tree.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

constexpr const char *ToolkitsSubject = "toolkit";

std::string absolute(StringRef Path) {
  SmallString<128> Whole(Path);
  (void)sys::fs::make_absolute(Whole);
  sys::path::remove_dots(Whole);
  return std::string(Whole);
}

std::string findNvcc(ArrayRef<StringRef> Dirs = {}) {
  ErrorOr<std::string> Found = sys::findProgramByName("nvcc", Dirs);
  return Found ? absolute(*Found) : "";
}

/// Zero if the folder has no header of the runtime.
Release releaseOfHeaders(const Twine &Dir) {
  std::string Text = expectedToOptional(readBytes(Dir + "/cuda_runtime_api.h")).value_or("");
  Release Number = 0;
  (void)StringRef(Text).split("#define CUDART_VERSION").second.ltrim().consumeInteger(10, Number);
  return Number;
}

Release releaseOfToolkit(const std::string &Top) {
  for (StringRef Below : {"", "/targets/x86_64-linux", "/targets/sbsa-linux"})
    if (Release Number = releaseOfHeaders(Top + Below + "/include"))
      return Number;
  return 0;
}

/// The runtime that `-lcudart` finds in a folder. Its name may give only the major version.
std::optional<Version> runtimeIn(const std::string &Dir) {
  SmallString<128> Real;
  Version Named;
  if (sys::fs::real_path(Dir + "/libcudart.so", Real) ||
      Named.tryParse(sys::path::filename(Real).split(".so.").second))
    return std::nullopt;
  return Named.getSubminor() ? Version(Named.getMajor(), *Named.getMinor())
                             : Version(Named.getMajor());
}

/// Finds each way in which a build may come to a part of another toolkit.
class Mixing {
public:
  Mixing(const Workbench &Work, const Nvcc &Used, Checks &Lines)
      : Bench(Work), Chosen(Used), Report(Lines) {}

  void checkEnvironment() {
    checkNvcc(findNvcc(), "the nvcc on PATH",
              "put " + sys::path::parent_path(Chosen.Path).str() + " first on PATH");
    checkNvcc(environmentValue("CUDACXX"), "CUDACXX", "set it to " + Chosen.Path + ", or unset it");
    for (StringRef Name :
         {"CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "CUDAToolkit_ROOT", "CUDA_BIN_PATH"})
      if (std::string Dir = environmentValue(Name); !Dir.empty())
        compare(releaseOfToolkit(Dir), Name, Dir, "set it to " + top() + ", or unset it");
    for (StringRef Name : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"})
      searchPath(Name, &Mixing::checkHeaders);
    searchPath("LIBRARY_PATH", &Mixing::checkLibraries);
    searchPath("LD_LIBRARY_PATH", &Mixing::checkLoadedRuntime);
    if (Release Other = releaseOfHeaders("/usr/include"); Other && Other != Chosen.Toolkit)
      Report.push_back({Check::Note, ToolkitsSubject,
                        "/usr/include has the headers of " + nameOf(Other) +
                            ", which a C or C++ file gets unless -I points to others",
                        "remove the system's package of that toolkit"});
  }

  /// Packages of nvcc and of the runtime can be installed apart.
  void checkOwnHeaders() {
    Ending Steps = Bench.run({Chosen.Path, "--dryrun", "-E", "probe.cu"});
    StringRef Dir = StringRef(Steps.Output).split("#$ INCLUDES=\"-I").second.split('"').first;
    if (!Dir.empty())
      checkHeaders(Dir.str(), "nvcc's own include folder",
                   "install nvcc and the runtime in the same version");
  }

  void checkBuild(const BuildNeeds &Needs) {
    std::string Advice = "make the build use " + top();
    for (const auto &[Path, Place] : Needs.Nvccs)
      // An empty variable before /bin/nvcc is one that the build computes.
      if (!sys::fs::exists(Path) && Path != "/bin/nvcc")
        Report.push_back({Check::Problem, ToolkitsSubject,
                          Place + " runs " + Path + ", which does not exist", Advice});
      else
        checkNvcc(Path, "the nvcc at " + Place, Advice);
    for (const auto &[Dir, Place] : Needs.HeaderDirs)
      checkHeaders(Dir, "-I at " + Place, Advice);
    for (const auto &[Dir, Place] : Needs.LibraryDirs)
      checkLibraries(Dir, "-L at " + Place, Advice);
  }

  /// The cache may be the project's own file, so the nvcc that it names is not run.
  void checkCMakeCache(const std::string &File) {
    std::string Text = expectedToOptional(readBytes(File)).value_or("");
    for (StringRef Line : split(Text, '\n'))
      if (Line.starts_with("CMAKE_CUDA_COMPILER:") || Line.starts_with("CUDA_NVCC_EXECUTABLE:"))
        checkNvcc(Line.split('=').second.rtrim().str(), "the nvcc in " + File,
                  "delete that file, and run cmake again");
  }

private:
  /// Each is true if the folder has what is searched for.
  using FolderCheck = bool (Mixing::*)(const std::string &, const Twine &, const std::string &);

  static std::string topOf(StringRef Program) {
    SmallString<128> Real;
    if (sys::fs::real_path(Program, Real))
      Real = Program;
    return sys::path::parent_path(sys::path::parent_path(Real)).str();
  }
  std::string top() const { return topOf(Chosen.Path); }

  void report(StringRef Other, const Twine &Way, StringRef Path, const std::string &Advice) {
    Report.push_back({Check::Problem, ToolkitsSubject,
                      formatv("two toolkits are mixed: {0} is from {1} ({2}), and nvcc from {3}",
                              Way.str(), Other, Path, nameOf(Chosen.Toolkit)),
                      Advice});
  }

  void compare(Release Other, const Twine &Way, StringRef Path, const std::string &Advice) {
    if (Other && Other != Chosen.Toolkit)
      report(nameOf(Other), Way, Path, Advice);
  }

  /// By the headers beside it, since a build may name any program.
  void checkNvcc(const std::string &Path, const Twine &Way, const std::string &Advice) {
    if (StringRef(Path).starts_with("/") && topOf(Path) != top())
      compare(releaseOfToolkit(topOf(Path)), Way, Path, Advice);
  }

  bool checkHeaders(const std::string &Dir, const Twine &Way, const std::string &Advice) {
    compare(releaseOfHeaders(Dir), Way, Dir, Advice);
    return releaseOfHeaders(Dir) != 0;
  }

  bool checkLibraries(const std::string &Dir, const Twine &Way, const std::string &Advice) {
    std::optional<Version> Other = runtimeIn(Dir);
    Version Own = versionOf(Chosen.Toolkit);
    if (Other && *Other != (Other->getMinor() ? Own : Version(Own.getMajor())))
      report("CUDA " + Other->getAsString(), Way, Dir, Advice);
    return Other.has_value();
  }

  /// The loader passes over another major version, and a later minor one serves as well.
  bool checkLoadedRuntime(const std::string &Dir, const Twine &Way, const std::string &Advice) {
    std::optional<Version> Other = runtimeIn(Dir);
    Version Own = versionOf(Chosen.Toolkit);
    if (!Other || Other->getMajor() != Own.getMajor())
      return false;
    return !Other->getMinor() || *Other >= Own || checkLibraries(Dir, Way, Advice);
  }

  void searchPath(StringRef Name, FolderCheck Look) {
    std::string List = environmentValue(Name);
    for (StringRef Dir : split(List, ':'))
      if (!Dir.empty() && (this->*Look)(Dir.str(), Name, "take that folder out of " + Name.str()))
        return;
  }

  const Workbench &Bench;
  const Nvcc &Chosen;
  Checks &Report;
};

} // namespace

std::optional<Nvcc> checkToolkit(const Workbench &Bench, const Options &Given, Checks &Report) {
  std::string Named = Given.CudaPath.empty() ? environmentValue("CUDA_PATH") : Given.CudaPath;
  std::string Path = Named.empty() ? findNvcc() : findNvcc({Named + "/bin"});
  if (Path.empty() && Named.empty())
    Path = findNvcc({"/usr/local/cuda/bin", "/opt/cuda/bin"});
  if (Path.empty()) {
    Report.push_back(
        {Check::Problem, ToolkitsSubject,
         Named.empty() ? "nvcc is not on PATH" : "there is no nvcc in " + Named + "/bin",
         "install the CUDA Toolkit, or name its folder with --cuda-path"});
    return std::nullopt;
  }
  std::optional<Nvcc> Found = Nvcc::ask(Bench, Path);
  if (!Found) {
    Report.push_back({Check::Problem, ToolkitsSubject,
                      Path + " --version does not report a CUDA release",
                      "install the CUDA Toolkit again, or name another with --cuda-path"});
    return std::nullopt;
  }
  Version Own = versionOf(Found->Toolkit);
  Report.push_back({Check::Fits, ToolkitsSubject, formatv("nvcc {0} ({1})", Own, Path)});
  if (findNvcc().empty())
    Report.push_back({Check::Note, ToolkitsSubject,
                      "nvcc is not on PATH, where most builds look for it",
                      "add " + sys::path::parent_path(Path).str() + " to PATH"});
  if (const Version &Target = Given.ForRules.Versions.Target; Target.getMajor() != Own.getMajor())
    Report.push_back(
        {Check::Note, ToolkitsSubject, formatv("fix would migrate to CUDA {0}", Target),
         Own < Version(14) ? formatv("for this toolkit, give it --to {0}", Own).str() : ""});
  return Found;
}

void checkOtherToolkits(const Workbench &Bench, const Nvcc &Chosen, const Options &Given,
                        const BuildNeeds &Needs, Checks &Report) {
  Mixing Search(Bench, Chosen, Report);
  Search.checkOwnHeaders();
  Search.checkEnvironment();
  Search.checkBuild(Needs);
  Search.checkCMakeCache(cmakeCacheOf(Given));
}

} // namespace cuda_migrate
