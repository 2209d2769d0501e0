#pragma once

#include "tool/project/Units.h"
#include "tool/verify/BuildSite.h"
#include "tool/verify/BuildSystems.h"

namespace cuda_migrate {

/// Builds the copy, and prints what fails.
class Builder {
public:
  /// `Targets` are the architectures for the units that no build file compiles.
  Builder(const Options &Chosen, const Program &Project, BuildSite &Place,
          std::vector<std::string> Targets)
      : Given(Chosen), P(Project), Site(Place), Work(Place.Files),
        Architectures(std::move(Targets)) {}

  llvm::Error build(const BuildSystem &System, llvm::ArrayRef<UnitCommand> Units);
  /// `Links` makes a program beside each file with `main`, and names it after that file.
  llvm::Error compile(llvm::ArrayRef<UnitCommand> Units, bool Links);

  bool failed() const { return Failed; }

private:
  Job compilation(const UnitCommand &Unit, const std::string &Object) const;
  std::vector<std::string> nvcc() const;
  llvm::Error link(const std::map<std::string, std::string> &ObjectsBySource);
  llvm::Error runAll(llvm::ArrayRef<Job> Jobs);
  /// False if the job failed.
  bool judge(const Job &Done, const Ending &Result);

  const Options &Given;
  const Program &P;
  BuildSite &Site;
  const Copy &Work;
  std::vector<std::string> Architectures;
  bool Failed = false;
};

} // namespace cuda_migrate
