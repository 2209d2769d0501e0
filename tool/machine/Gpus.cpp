#include "tool/machine/Gpus.h"

#include "tool/machine/GpuArchitecture.h"
#include "tool/project/Tree.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

constexpr unsigned SecondsForDriver = 60;

/// A `Runner` would take over the signals of clang-tidy, which reads options too.
std::string query(StringRef Tool) {
  SmallString<128> Output;
  if (std::error_code Problem = sys::fs::createTemporaryFile("cuda-migrate-gpus", "txt", Output))
    return "no temporary file could be made: " + Problem.message();
  FileRemover Removal(Output);
  sys::ExecuteAndWait(
      Tool, {Tool, "--query-gpu=compute_cap,driver_version,name", "--format=csv,noheader"},
      std::nullopt, {"", Output.str(), Output.str()}, SecondsForDriver);
  return expectedToOptional(readBytes(Output)).value_or("");
}

GpuList askDriver() {
  ErrorOr<std::string> Tool = sys::findProgramByName("nvidia-smi");
  if (!Tool)
    return {.Complaint = "nvidia-smi is not on PATH"};
  GpuList Found{.HasTool = true};
  std::string Answer = query(*Tool);
  for (StringRef Line : split(Answer, '\n')) {
    auto [Capability, Rest] = Line.split(", ");
    auto [Driver, Name] = Rest.split(", ");
    if (std::optional<GpuArchitecture> Architecture = GpuArchitecture::parse(Capability);
        Architecture && !Name.empty()) {
      Found.Gpus.push_back({Architecture->Number, Name.trim().str()});
      Found.Driver = Driver;
    }
  }
  if (Found.Gpus.empty())
    Found.Complaint = Answer.empty()
                          ? "nvidia-smi gave no answer"
                          : "nvidia-smi says: " + StringRef(Answer).trim().split('\n').first.str();
  return Found;
}

} // namespace

const GpuList &listGpus() {
  static const GpuList Found = askDriver();
  return Found;
}

} // namespace cuda_migrate
