#pragma once

#include "tool/options/Options.h"
#include "tool/project/Process.h"
#include "tool/project/Units.h"
#include "tool/verify/BuildSystems.h"
#include "tool/verify/Copy.h"

namespace cuda_migrate {

/// Builds the copy, and prints what fails.
class Builder {
public:
  Builder(const Options &Chosen, const Program &Project, const Copy &Copied, const Runner &Commands)
      : Given(Chosen), P(Project), Work(Copied), Running(Commands) {}

  llvm::Error build(const BuildSystem &System);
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
  const Copy &Work;
  const Runner &Running;
  bool Failed = false;
};

} // namespace cuda_migrate
