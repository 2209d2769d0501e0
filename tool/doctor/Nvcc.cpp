#include "tool/doctor/Nvcc.h"

#include "matchers/model/Failure.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Process.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

constexpr unsigned SecondsForOne = 120;

constexpr char ProbeText[] = {
#embed "probe.cu"
    , 0};

} // namespace

Workbench::~Workbench() {
  if (!Running.Scratch.empty())
    (void)sys::fs::remove_directories(Running.Scratch);
}

Error Workbench::make() {
  SmallString<128> Dir;
  if (std::error_code Problem = sys::fs::createUniqueDirectory("cuda-migrate-doctor", Dir))
    return failure("no temporary folder could be made ({0}); set TMPDIR", Problem.message());
  (void)sys::fs::make_absolute(Dir);
  Running.Scratch = Dir.str();
  return writeToOutput(Running.Scratch + "/probe.cu", [](raw_ostream &Out) {
    Out << ProbeText;
    return Error::success();
  });
}

Ending Workbench::run(std::vector<std::string> Words) const {
  Words.insert(Words.begin(), {"env", "LC_ALL=C", "TMPDIR=."});
  Expected<Ending> Ended =
      Running.run({.Dir = Running.Scratch, .Words = std::move(Words), .Limit = SecondsForOne});
  return Ended ? *Ended : Ending{toString(Ended.takeError())};
}

std::optional<Nvcc> Nvcc::ask(const Workbench &Bench, const std::string &Path) {
  std::string Answer = Bench.run({Path, "--version"}).Output;
  Version Named;
  if (Named.tryParse(StringRef(Answer).split(", release ").second.split(',').first))
    return std::nullopt;
  Nvcc Found{Path, VersionRange{Named, Named}.first()};
  // Its own list also holds what is newer than this program.
  Ending List = Bench.run({Path, "--list-gpu-code"});
  for (StringRef Line : split(List.Output, '\n'))
    if (std::optional<GpuArchitecture> Listed = GpuArchitecture::parse(Line.trim());
        Listed && !Listed->Suffix)
      Found.Architectures.push_back(*Listed);
  if (Found.Architectures.empty())
    Found.Architectures = architecturesOf(Found.Toolkit);
  sort(Found.Architectures);
  return Found.Architectures.empty() ? std::nullopt : std::optional(Found);
}

bool Nvcc::compilesFor(GpuArchitecture Named) const {
  GpuArchitecture Plain{Named.Number};
  return is_contained(Architectures, Plain) &&
         (!Named.Suffix || !Plain.firstToolkit() || Named.isIn(Toolkit));
}

GpuArchitecture Nvcc::defaultArchitecture() const {
  return Toolkit >= 11000 && Toolkit < 13000 ? GpuArchitecture{52} : Architectures.front();
}

std::string environmentValue(StringRef Name) { return sys::Process::GetEnv(Name).value_or(""); }

std::string firstError(const Ending &Ended) {
  for (StringRef Line : split(Ended.Output, '\n')) {
    // The header's message goes on about an option that turns its test off.
    if (Line.contains("unsupported "))
      return Line.substr(Line.find("unsupported ")).split(" The nvcc flag").first.rtrim(" .").str();
    if (any_of(std::array{"error", "fatal", "No such file", "not found", "cannot find"},
               [&](StringRef Sign) { return Line.contains(Sign); }))
      return Line.trim().str();
  }
  return "it " + Ended.Failure;
}

} // namespace cuda_migrate
