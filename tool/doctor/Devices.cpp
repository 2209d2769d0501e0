#include "tool/doctor/Parts.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// The first driver for each major version of CUDA on Linux.
constexpr std::pair<unsigned, unsigned> FirstDrivers[] = {
    {13, 580}, {12, 525}, {11, 450}, {10, 410}, {9, 384}};

/// What probe.cu printed.
struct Probe {
  Release Driver = 0;
  /// The name of the error that kept it from all GPUs.
  std::string Failure;
  /// Each with the status of a launch.
  std::vector<std::pair<Gpu, std::string>> Launches;
};

Probe runProbe(const Workbench &Bench) {
  Ending Ended = Bench.run({"./probe"});
  Probe Found;
  for (StringRef Line : split(Ended.Output, '\n')) {
    if (Line.consume_front("driver ")) {
      (void)to_integer(Line, Found.Driver, 10);
    } else if (Line.consume_front("failure ")) {
      Found.Failure = Line;
    } else if (unsigned Number = 0;
               Line.consume_front("gpu ") && !Line.consumeInteger(10, Number)) {
      auto [Status, Name] = Line.ltrim().split(' ');
      Found.Launches.emplace_back(Gpu{Number, Name.str()}, Status);
    }
  }
  if (!Ended.Failure.empty())
    Found.Failure = firstError(Ended);
  return Found;
}

/// The bus shows a card that has no driver.
bool hasCard(const Workbench &Bench) {
  std::string Listed = Bench.run({"lspci", "-d", "10de:"}).Output;
  return StringRef(Listed).contains("VGA") || StringRef(Listed).contains("3D controller");
}

/// Zero for one that is older than all that are listed.
unsigned latestMajorFor(StringRef Driver) {
  unsigned Number = 0;
  (void)Driver.consumeInteger(10, Number);
  for (auto [Major, First] : FirstDrivers)
    if (Number >= First)
      return Major;
  return 0;
}

Check tooOldDriver(const std::string &Name, unsigned Major, const Nvcc &Chosen) {
  std::string Needed = "a newer driver";
  for (auto [Toolkit, First] : FirstDrivers)
    if (Toolkit == Chosen.Toolkit / 1000)
      Needed = formatv("driver {0} or later", First);
  return {Check::Problem, "driver", Name + " is too old for " + nameOf(Chosen.Toolkit),
          "install " + Needed +
              (Major ? formatv(", or use CUDA {0} and migrate with --to {0}", Major).str() : "")};
}

Check withoutDriver(const Workbench &Bench, const GpuList &Listed) {
  StringRef Complaint = Listed.Complaint;
  if (Complaint.contains("mismatch"))
    return {Check::Problem, "driver", Listed.Complaint,
            "the driver was updated while its old kernel module is loaded; reboot"};
  if (hasCard(Bench))
    return {Check::Problem, "driver", "there is an NVIDIA card, but " + Listed.Complaint,
            "install NVIDIA's driver and reboot; a container must be started with its GPUs"};
  return {Check::Note, "GPU", "none was found, so no kernel can run here: " + Listed.Complaint,
          "also run doctor on the machine where the program will run"};
}

Check failedProbe(const Probe &Ran, const std::string &Name) {
  Check Failed{Check::Problem, "driver", Name + ": CUDA does not start (" + Ran.Failure + ")"};
  if (Ran.Failure == "cudaErrorStubLibrary")
    Failed.Advice =
        "a stub of libcuda.so.1 is loaded; take the stubs folder out of LD_LIBRARY_PATH";
  else if (Ran.Failure == "cudaErrorInsufficientDriver")
    Failed.Advice = "libcuda.so.1 is not found; install the driver's libraries, or add their "
                    "folder to LD_LIBRARY_PATH";
  else if (Ran.Failure == "cudaErrorNoDevice" && getenv("CUDA_VISIBLE_DEVICES"))
    Failed.Advice = "CUDA_VISIBLE_DEVICES hides every GPU; unset it";
  else if (Ran.Failure == "cudaErrorSystemDriverMismatch" ||
           Ran.Failure == "cudaErrorCompatNotSupportedOnDevice")
    Failed.Advice = "libcuda.so.1 does not match the kernel module; take any compat folder out of "
                    "LD_LIBRARY_PATH, or reboot after an update";
  else if (Ran.Failure == "cudaErrorSystemNotReady")
    Failed.Advice = "start the service nvidia-fabricmanager";
  else
    Failed.Advice = "check that you have access to /dev/nvidia*, and that nvidia_uvm is loaded";
  return Failed;
}

Check checkDriver(const Workbench &Bench, const std::optional<Nvcc> &Chosen,
                  const std::optional<Probe> &Ran) {
  const GpuList &Listed = listGpus();
  bool Starts = Ran && !Ran->Launches.empty();
  std::string Name = Listed.Driver.empty() ? "the driver" : Listed.Driver;
  if (Ran && Ran->Driver)
    Name += " (for " + nameOf(Ran->Driver) + ")";
  // The runtime has the last word: a compatibility package makes an old driver serve.
  if (Starts && Ran->Driver < Chosen->Toolkit)
    return {Check::Note, "driver",
            Name + " runs machine code from " + nameOf(Chosen->Toolkit) + ", but not its PTX",
            "build for the GPU's own architecture, or update the driver"};
  if (Starts)
    return {Check::Fits, "driver", Name};
  if (Ran && Ran->Driver && Ran->Failure == "cudaErrorInsufficientDriver")
    return tooOldDriver(Name, Ran->Driver / 1000, *Chosen);
  if (Listed.Gpus.empty() && (!Ran || !Ran->Driver || Ran->Failure == "cudaErrorNoDevice" ||
                              StringRef(Listed.Complaint).contains("mismatch")))
    return withoutDriver(Bench, Listed);
  if (Ran)
    return failedProbe(*Ran, Name);
  if (unsigned Major = latestMajorFor(Listed.Driver); Chosen && Major < Chosen->Toolkit / 1000)
    return tooOldDriver(Name, Major, *Chosen);
  return {Check::Note, "driver", Name + " was not tested, since no program could be built"};
}

/// `Status` is empty if no kernel was launched.
Check checkGpu(const Gpu &Card, const std::optional<Nvcc> &Chosen, const std::string &Status) {
  GpuArchitecture Own{Card.Architecture};
  std::string Name = Card.Name + " (" + Own.name() + ")";
  if (Chosen && Own < Chosen->Architectures.front()) {
    unsigned Major = (Own.droppedBy() ? Own.droppedBy() : Chosen->Toolkit) / 1000 - 1;
    return {Check::Problem, "GPU", Name + " is too old for " + nameOf(Chosen->Toolkit),
            formatv("use CUDA {0}, and migrate with --to {0} --arch {1}", Major, Own.name())};
  }
  if (Chosen && !Chosen->compilesFor(Own))
    return {Status == "cudaSuccess" ? Check::Note : Check::Problem, "GPU",
            nameOf(Chosen->Toolkit) + " is too old to compile for " + Name +
                (Status == "cudaSuccess" ? ", which runs code for an older GPU" : ""),
            Own.firstToolkit() > Chosen->Toolkit
                ? "install " + nameOf(Own.firstToolkit()) + " or later"
                : "install a newer toolkit"};
  if (Status.empty())
    return {Check::Note, "GPU", Name + " was not tested"};
  if (Status == "cudaSuccess")
    return {Check::Fits, "GPU", Name + " ran a kernel"};
  return {Check::Problem, "GPU", Name + " could not run a kernel (" + Status + ")",
          StringRef(Status).contains("Ptx") || StringRef(Status).contains("KernelImage")
              ? "update the driver"
              : "check in nvidia-smi whether another program holds the GPU or all its memory"};
}

} // namespace

Devices checkDevices(const Workbench &Bench, const std::optional<Nvcc> &Chosen, bool HasProbe,
                     Checks &Report) {
  std::optional<Probe> Ran = HasProbe ? std::optional(runProbe(Bench)) : std::nullopt;
  Report.push_back(checkDriver(Bench, Chosen, Ran));
  Probe Seen = Ran.value_or(Probe());
  if (Seen.Launches.empty())
    for (const Gpu &Next : listGpus().Gpus)
      Seen.Launches.emplace_back(Next, "");
  Devices Found{.Driver = Seen.Driver};
  std::set<std::pair<std::string, std::string>> Shown;
  for (const auto &[Card, Status] : Seen.Launches)
    if (Shown.emplace(Card.Name, Status).second) {
      Found.Gpus.push_back(Card);
      Report.push_back(checkGpu(Card, Chosen, Status));
    }
  return Found;
}

} // namespace cuda_migrate
