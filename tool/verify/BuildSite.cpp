#include "tool/verify/BuildSite.h"

#include "matchers/model/Failure.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

#include <unistd.h>

using namespace llvm;

namespace cuda_migrate {
namespace {

/// In bytes. With less, a job may have lost its output without a word.
constexpr uint64_t LeastRoom = 64 << 10;

constexpr StringRef ReleaseHeader = "cuda_migrate_release.h";
constexpr StringRef OtherRelease = "this nvcc is not from the toolkit that verify was given";

} // namespace

Error BuildSite::make() {
  if (Error Stuck = Files.makeFolder())
    return Stuck;
  if (!Given.Verify.AllowWrites)
    if (Error Lacking = Guard.prepare(Root, Files.top()))
      return failure("nothing was built: {0}, so the build could write in the project itself. Pass "
                     "--allow-writes to accept that risk",
                     toString(std::move(Lacking)));
  // What a compiler leaves behind when it is stopped goes with the copy.
  Environment["TMPDIR"] = Files.scratch();
  // The sanitizer then knows files and lines.
  if (Given.Verify.Races)
    addFlags("-lineinfo");
  return Files.fill(/*LinksData=*/!Given.Verify.AllowWrites);
}

std::string BuildSite::valueOf(const std::string &Variable) const {
  auto Own = Environment.find(Variable);
  return Own != Environment.end() ? Own->second : sys::Process::GetEnv(Variable).value_or("");
}

/// Every nvcc from 11.5 on reads this variable.
void BuildSite::addFlags(StringRef Flags) {
  Environment["NVCC_APPEND_FLAGS"] = valueOf("NVCC_APPEND_FLAGS") + " " + Flags.str();
}

void BuildSite::addFolder(const std::string &Variable, const std::string &Dir) {
  std::string Rest = valueOf(Variable);
  Environment[Variable] = Rest.empty() ? Dir : Dir + ":" + Rest;
}

void BuildSite::useToolkit(const std::string &Top) {
  addFolder("PATH", Top + "/bin");
  addFolder("LD_LIBRARY_PATH", Top + (sys::fs::is_directory(Top + "/lib64") ? "/lib64" : "/lib"));
  for (const char *Variable :
       {"CUDA_PATH", "CUDA_HOME", "CUDA_ROOT", "CUDA_INSTALL_PATH", "CUDAToolkit_ROOT"})
    Environment[Variable] = Top;
  Environment["CUDACXX"] = Top + "/bin/nvcc";
}

Error BuildSite::requireRelease(Release Toolkit) {
  std::string Header = Files.scratch() + "/" + ReleaseHeader.str();
  // No quoting takes a space or a comma through nvcc's variable.
  if (all_of(Header, [](char Next) { return isAlnum(Next) || StringRef("/._-").contains(Next); })) {
    addFlags("-include " + Header);
  } else {
    addFolder("CPATH", Files.scratch());
    addFlags("-include " + ReleaseHeader.str());
  }
  return Files.write(Header,
                     formatv("#if defined(__CUDACC_VER_MAJOR__) && "
                             "__CUDACC_VER_MAJOR__ * 1000 + __CUDACC_VER_MINOR__ * 10 != {0}\n"
                             "#error {1}, {2}\n#endif\n",
                             Toolkit, OtherRelease, nameOf(Toolkit))
                         .str());
}

Error BuildSite::check(const Ending &Result) {
  auto Says = [&](StringRef Text) {
    return StringRef(Result.Output).contains(Text) || StringRef(Result.Errors).contains(Text);
  };
  ErrorOr<sys::fs::space_info> Disk = sys::fs::disk_space(Files.top());
  // The last blocks of a disk are root's.
  bool IsFull =
      Disk && Disk->capacity > 0 && (geteuid() == 0 ? Disk->free : Disk->available) < LeastRoom;
  if (IsFull || Result.LackedRoom || Says("No space left on device") || Says("Disk quota exceeded"))
    return failure("a disk is full, so nothing was verified; make room, or set TMPDIR to a larger "
                   "folder than {0}",
                   sys::path::parent_path(Files.top()));
  if (Says(OtherRelease))
    return failure(
        "the build runs the nvcc of the wrong toolkit, so a comparison would prove nothing; give "
        "--old-build or --build a command that names the right one, such as 'make NVCC=nvcc'");
  if (!Given.Verify.AllowWrites && Says(Guard.refusal()) && !std::exchange(WasRefused, true))
    errs() << "note: a command said '" << Guard.refusal()
           << "'; verify works in a copy, and the project itself is read-only to it\n";
  return Error::success();
}

Expected<std::vector<Ending>> BuildSite::runAll(std::vector<Job> Jobs) {
  for (Job &Next : Jobs)
    Next.Prepare = [this] {
      for (const auto &[Variable, Value] : Environment)
        setenv(Variable.c_str(), Value.c_str(), 1);
      return Given.Verify.AllowWrites ? Error::success() : Guard.enter();
    };
  Running.Scratch = Files.scratch();
  Expected<std::vector<Ending>> Results = Running.runAll(Jobs, Given.Jobs);
  if (Results)
    for (const Ending &Result : *Results)
      if (Error Stuck = check(Result))
        return Stuck;
  return Results;
}

Expected<Ending> BuildSite::run(const Job &One) {
  Expected<std::vector<Ending>> Results = runAll({One});
  if (!Results)
    return Results.takeError();
  return std::move(Results->front());
}

Expected<Ending> BuildSite::runFreely(const Job &One) {
  Running.Scratch = Files.scratch();
  return Running.run(One);
}

} // namespace cuda_migrate
