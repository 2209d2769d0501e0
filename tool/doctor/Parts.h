#pragma once

#include "tool/doctor/BuildNeeds.h"
#include "tool/doctor/Check.h"
#include "tool/doctor/Nvcc.h"
#include "tool/machine/Gpus.h"

/// doctor's steps, in order. Each adds its lines to the report, and hands on what it has learned.
namespace cuda_migrate {

std::optional<Nvcc> checkToolkit(const Workbench &Bench, const Options &Given, Checks &Report);
void checkOtherToolkits(const Workbench &Bench, const Nvcc &Chosen, const Options &Given,
                        const BuildNeeds &Needs, Checks &Report);

/// Builds `probe` from probe.cu. False if no compiler could.
bool checkHostCompiler(const Workbench &Bench, const Nvcc &Chosen, const Options &Given,
                       const BuildNeeds &Needs, Checks &Report);

struct Devices {
  std::vector<Gpu> Gpus;
  /// The latest toolkit whose PTX the driver reads. Zero if that is not known.
  Release Driver = 0;
};

Devices checkDevices(const Workbench &Bench, const std::optional<Nvcc> &Chosen, bool HasProbe,
                     Checks &Report);
void checkArchitectures(const Nvcc &Chosen, const Devices &Found, const Options &Given,
                        const BuildNeeds &Needs, Checks &Report);

} // namespace cuda_migrate
