#include "tool/doctor/Parts.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

constexpr const char *ArchitecturesSubject = "build";

std::string describe(const DeviceCode &Code) {
  std::vector<std::string> Names;
  Names.reserve(Code.Machine.size() + Code.Ptx.size());
  for (GpuArchitecture Next : Code.Machine)
    Names.push_back(Next.name());
  for (GpuArchitecture Next : Code.Ptx)
    Names.push_back("compute_" + Next.code());
  return join(Names, ", ");
}

Check refusal(GpuArchitecture Named, const Nvcc &Chosen, const std::string &Place) {
  Check Refused{Check::Problem, ArchitecturesSubject, Place + " compiles for " + Named.name()};
  if (Named.firstToolkit() > Chosen.Toolkit) {
    Refused.Text += ", for which " + nameOf(Chosen.Toolkit) + " is too old";
    Refused.Advice = "install " + nameOf(Named.firstToolkit()) + " or later, or leave it out";
  } else if (Named.droppedBy()) {
    Refused.Text += ", which " + nameOf(Named.droppedBy()) + " dropped";
    Refused.Advice = formatv("cuda-migrate fix --to {0} .", Chosen.Toolkit / 1000);
  } else {
    Refused.Text += ", which nvcc does not know";
    Refused.Advice = "'nvcc --list-gpu-code' lists the ones that it knows";
  }
  return Refused;
}

/// Nothing if the code runs on the GPU.
std::optional<Check> misfit(const DeviceCode &Code, const Gpu &Card, const Nvcc &Chosen,
                            Release Driver, const std::string &Text) {
  auto Runs = [&](const std::set<GpuArchitecture> &Codes, bool AsPtx) {
    return any_of(Codes, [&](auto Next) { return Next.runsOn(Card.Architecture, AsPtx); });
  };
  std::string Advice = formatv("give nvcc -gencode=arch=compute_{0},code=sm_{0}, or add {0} to "
                               "CMake's CUDA_ARCHITECTURES",
                               Card.Architecture);
  if (!Chosen.compilesFor({Card.Architecture}))
    Advice = "use a toolkit that compiles for this GPU";
  if (Runs(Code.Machine, /*AsPtx=*/false))
    return std::nullopt;
  if (!Runs(Code.Ptx, /*AsPtx=*/true))
    return Check{Check::Problem, ArchitecturesSubject,
                 Text + ", and none of that runs on " + Card.Name, Advice};
  if (Driver && Driver < Chosen.Toolkit)
    return Check{Check::Problem, ArchitecturesSubject,
                 Text + ", so " + Card.Name + " needs its PTX, for which the driver is too old",
                 Advice + "; or update the driver"};
  return std::nullopt;
}

Check checkCode(DeviceCode Code, const Nvcc &Chosen, const Devices &Found,
                const std::string &Place) {
  for (GpuArchitecture Named : concat<const GpuArchitecture>(Code.Machine, Code.Ptx))
    if (!Chosen.compilesFor(Named))
      return refusal(Named, Chosen, Place);
  if (Code.IsComputed)
    return {Check::Note, ArchitecturesSubject,
            Place + " computes its architectures, so they were not checked",
            "name them with --arch, or a compile_commands.json with -p"};
  if (Code.IsLeftToNvcc)
    return {Check::Fits, ArchitecturesSubject, Place + " lets nvcc choose the architectures"};
  std::string Text = Place + " compiles for " + describe(Code);
  if (Code.Machine.empty() && Code.Ptx.empty()) {
    Code.Machine = Code.Ptx = {Chosen.defaultArchitecture()};
    Text = Place + " names no architecture that could be read; nvcc's default is " + describe(Code);
  }
  for (const Gpu &Card : Found.Gpus)
    if (std::optional<Check> Wrong = misfit(Code, Card, Chosen, Found.Driver, Text))
      return *Wrong;
  if (Code.Ptx.empty())
    return {Check::Note, ArchitecturesSubject, Text + ", with no PTX for newer GPUs"};
  return {Check::Fits, ArchitecturesSubject, Text};
}

} // namespace

void checkArchitectures(const Nvcc &Chosen, const Devices &Found, const Options &Given,
                        const BuildNeeds &Needs, Checks &Report) {
  for (const auto &[Code, Place] : Needs.Codes)
    Report.push_back(checkCode(Code, Chosen, Found, Place));
  DeviceCode Asked;
  for (const std::string &Next : Given.ForRules.Architectures)
    Asked.Machine.insert(GpuArchitecture::parse(Next).value_or(GpuArchitecture()));
  if (!Asked.Machine.empty()) {
    Asked.Ptx = {{Asked.Machine.rbegin()->Number}};
    Report.push_back(checkCode(Asked, Chosen, Found, "--arch"));
  } else if (Needs.Codes.empty()) {
    Report.push_back(
        {Check::Note, ArchitecturesSubject, "no command that compiles CUDA was found here"});
  }
}

} // namespace cuda_migrate
