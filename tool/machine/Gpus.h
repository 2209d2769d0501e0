#pragma once

#include <string>
#include <vector>

namespace cuda_migrate {

struct Gpu {
  /// 90 for compute capability 9.0.
  unsigned Architecture = 0;
  std::string Name;
};

/// What nvidia-smi says of this machine.
struct GpuList {
  std::vector<Gpu> Gpus;
  /// Such as `580.178.04`.
  std::string Driver;
  bool HasTool = false;
  /// Its first line, if it listed no GPU.
  std::string Complaint;
};

/// Asks once for each run of this program.
const GpuList &listGpus();

} // namespace cuda_migrate
