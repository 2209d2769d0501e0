#include "tool/options/ChosenArchitectures.h"

#include "matchers/model/Failure.h"
#include "tool/machine/GpuArchitecture.h"
#include "tool/machine/Gpus.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

std::string choicesFor(const VersionRange &Versions) {
  return join(map_range(architecturesOf(Versions.last()), std::mem_fn(&GpuArchitecture::name)),
              ", ");
}

Error checkTarget(GpuArchitecture Named, const VersionRange &Versions) {
  if (Named.isIn(Versions.last()))
    return Error::success();
  if (!Named.firstToolkit())
    return failure("no toolkit has {0}; CUDA {1} has {2}", Named.name(), Versions.Target,
                   choicesFor(Versions));
  if (Named.firstToolkit() > Versions.last())
    return failure("{0} needs {1} or later; raise --to", Named.name(),
                   nameOf(Named.firstToolkit()));
  if (GpuArchitecture Renamed{Named.laterNumber(), Named.Suffix}; Renamed != Named)
    return failure("since {0}, {1} is called {2}", nameOf(Named.droppedBy()), Named.name(),
                   Renamed.name());
  return failure("{0} dropped {1}; give {2} or a later architecture, or lower --to",
                 nameOf(Named.droppedBy()), Named.name(),
                 architecturesOf(Versions.last()).front().name());
}

Error add(StringRef Item, const VersionRange &Versions, std::set<GpuArchitecture> &Chosen) {
  std::vector<GpuArchitecture> Named;
  if (Item == "native") {
    if (listGpus().Gpus.empty())
      return failure("no GPU was found ({0}); name an architecture, such as sm_86",
                     listGpus().Complaint);
    for (const Gpu &Next : listGpus().Gpus)
      Named.push_back({Next.Architecture});
  } else if (std::optional<GpuArchitecture> One = GpuArchitecture::parse(Item)) {
    Named.push_back(*One);
  } else {
    return failure("give 'native', or one or more of {0}", choicesFor(Versions));
  }
  for (GpuArchitecture Next : Named)
    if (Error Wrong = checkTarget(Next, Versions))
      return Wrong;
  Chosen.insert(Named.begin(), Named.end());
  return Error::success();
}

} // namespace

Expected<std::vector<std::string>> chooseArchitectures(ArrayRef<Written> Lists,
                                                       const VersionRange &Versions) {
  std::set<GpuArchitecture> Chosen;
  for (const Written &List : Lists)
    for (StringRef Item : split(List.Text, ','))
      if (Error Wrong = add(Item.trim(), Versions, Chosen))
        return failure("{0}arch {1}: {2}", List.Origin.empty() ? "--" : List.Origin, List.Text,
                       toString(std::move(Wrong)));
  std::vector<std::string> Codes;
  append_range(Codes, map_range(Chosen, std::mem_fn(&GpuArchitecture::code)));
  return Codes;
}

} // namespace cuda_migrate
