#include "tool/explain/MachineErrors.h"

#include "matchers/model/Rule.h"
#include "tool/machine/GpuArchitecture.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

constexpr StringRef ArchitectureRule = "removed-architecture";

struct MachineError {
  Regex Pattern;
  StringRef Cause;
  /// For the case that the build is at fault.
  StringRef Rule;
};

ArrayRef<MachineError> machineErrors() {
  static const MachineError Known[] = {
      {Regex("unsupported (GNU|clang|Microsoft Visual Studio) version"),
       "The toolkit does not support this host compiler, which is usually too new for it. Name an "
       "older one with -ccbin, or install a newer toolkit."},
      {Regex("(Unsupported gpu architecture|Value) '((sm|compute)_)?(native|all|all-major)'"),
       "The toolkit or CMake is too old for this value: nvcc supports 'all' since 11.5 and "
       "'native' since 11.6, and CMake since 3.23 and 3.24. Name the architecture by its number."},
      {Regex("(Unsupported gpu architecture|Value) '(sm|compute)_([0-9]+[.][0-9]+)?'"),
       "The build does not give nvcc a number such as 86: its GPU detection found nothing, or a "
       "variable is empty or has a dot."},
      {Regex("'_Float(32|64|128)x?' is undefined|std_function[.]h.*parameter packs not expanded|"
             "mathcalls[.]h.*exception specification is incompatible"),
       "The host compiler or the C library may be newer than the toolkit, whose nvcc then cannot "
       "read their headers."},
      {Regex("driver version is insufficient|cudaErrorInsufficientDriver|"
             "cudaErrorCallRequiresNewerDriver"),
       "The driver is older than the toolkit that built the program, or is not installed."},
      {Regex("compiled with an unsupported toolchain|cudaErrorUnsupportedPtxVersion|"
             "CUDA_ERROR_UNSUPPORTED_PTX_VERSION"),
       "The program has only PTX for this GPU, and the driver is too old to read it. Build for the "
       "GPU's architecture, or update the driver."},
      {Regex("no kernel image is available|cudaErrorNoKernelImageForDevice|"
             "CUDA_ERROR_NO_BINARY_FOR_GPU"),
       "The program contains no code that this GPU can run. Build for the GPU's architecture, with "
       "a toolkit that supports it.",
       ArchitectureRule},
      {Regex("no CUDA-capable device is detected|cudaErrorNoDevice|CUDA_ERROR_NO_DEVICE|"
             "Cannot find valid GPU for '-arch=native'"),
       "There is no GPU, or CUDA_VISIBLE_DEVICES or a container hides it."},
      {Regex("Driver/library version mismatch|unsupported display driver / cuda driver|"
             "forward compatibility was attempted|cudaErrorSystemDriverMismatch|"
             "cudaErrorCompatNotSupportedOnDevice"),
       "The driver's libraries and its kernel module have different versions."},
      {Regex("CUDA driver is a stub library|cudaErrorStubLibrary|CUDA_ERROR_STUB_LIBRARY|"
             "libcuda[.]so[.]1: cannot open|couldn't communicate with the NVIDIA driver"),
       "The driver is not installed or not loaded, or the toolkit's stub of libcuda hides it."},
      {Regex("lib(cudart|cublas|cublasLt|cufft|curand|cusparse|cusolver|nvrtc|nvJitLink)[.]so[.]"
             "[0-9.]+: cannot open"),
       "The loader does not find the libraries of the toolkit that built the program."},
      {Regex("Unsupported [.]version [0-9.]+; current version|newer than toolkit|"
             "CUDA compiler and CUDA toolkit headers are incompatible|"
             "undefined (reference to '|symbol: )("
             "cudaGetDeviceProperties_v2|__nvJitLink)|detected CUDA version .* mismatches"),
       "Parts of two toolkits are mixed."},
      {Regex(
           "(^|: )nvcc: ((command )?not found|No such file)|No CMAKE_CUDA_COMPILER could be found|"
           "Failed to find nvcc|Specify CUDA_TOOLKIT_ROOT_DIR"),
       "The build does not find nvcc: no toolkit is installed, or not where the build looks for "
       "it."}};
  return Known;
}

/// nvcc has the same words for a GPU that is too old and for one that is too new.
Diagnosis diagnoseArchitecture(GpuArchitecture Named) {
  Diagnosis Found{.Rule = ArchitectureRule, .AsksForDoctor = true};
  if (Named.laterNumber() != Named.Number) {
    Found.Cause =
        formatv("{0} has been called sm_{1} since {2}, and needs {3} or later.", Named.name(),
                Named.laterNumber(), nameOf(Named.droppedBy()), nameOf(Named.firstToolkit()));
    Found.Command = Symptom::Fix;
  } else if (Named.droppedBy()) {
    Found.Cause = formatv("The toolkit no longer compiles for this GPU: {0} is too old, and {1} "
                          "dropped it. To build for that GPU, use an older toolkit.",
                          Named.name(), nameOf(Named.droppedBy()));
    Found.Command = Symptom::Fix;
  } else if (Named.firstToolkit()) {
    Found.Cause = formatv("The toolkit is too old for this GPU: {0} needs {1} or later.",
                          Named.name(), nameOf(Named.firstToolkit()));
  } else {
    Found.Cause = formatv("No toolkit that cuda-migrate knows has {0}.", Named.name());
  }
  return Found;
}

} // namespace

Diagnosis diagnoseMachine(StringRef Line) {
  static const Regex Refused("(Unsupported gpu architecture|Value) '((sm|compute)_[0-9]+[af]?)'");
  if (SmallVector<StringRef> Groups; Refused.match(Line, &Groups))
    if (std::optional<GpuArchitecture> Named = GpuArchitecture::parse(Groups[2]))
      return diagnoseArchitecture(*Named);
  // Compilers quote source lines, which are indented, and identifiers.
  for (StringRef Start : {"cudaError", "CUDA_ERROR"})
    if (Line.contains(Start) &&
        (Line.starts_with(" ") || Line.starts_with("\t") || Line.contains("'" + Start.str())))
      return {};
  for (const MachineError &Next : machineErrors())
    if (Next.Pattern.match(Line))
      return {.Cause = Next.Cause.str(), .Rule = Next.Rule, .AsksForDoctor = true};
  return {};
}

} // namespace cuda_migrate
