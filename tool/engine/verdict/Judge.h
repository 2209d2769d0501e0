#pragma once

#include "tool/engine/Settle.h"
#include "tool/engine/verdict/Examiner.h"
#include "tool/engine/verdict/Verdict.h"

namespace cuda_migrate {

/// Gives the compiler the last word on a settled program.
class Judge {
public:
  /// The findings of the rules that are off, as far as they bear on these files.
  using OtherRules = std::function<llvm::Expected<std::vector<Finding>>(
      const Program &, const std::vector<std::string> &Files)>;

  Judge(const Scope &Asked, const UnitSettings &Given, Analyser &Rules, Examiner &Compiling,
        OtherRules Ignored)
      : Wanted(Asked), Settings(Given), Analysing(Rules), Examining(Compiling),
        AskOtherRules(std::move(Ignored)) {}

  /// Adds the errors that are left to `Done.Left`, and to `Done.Tried` at their old places. With
  /// `Choice`, the one that `Done` was settled with, every CUDA file and every changed file is
  /// compiled, and `Done` is settled anew without the fixes that broke one.
  llvm::Expected<Verdict> judge(Settled &Done, const FixChoice *Choice);

private:
  llvm::Expected<std::vector<Examined>> examine(const Settled &Done, bool CompileAll);
  /// Where flags are a guess, only errors that are there with the other guess too count.
  llvm::Error retryWithOtherFlags(const Program &P, std::vector<Examined> &Units);
  /// Why the file does not compile in this program. Empty if it does.
  llvm::Expected<std::string> problemWith(const Program &P, const std::string &File);
  /// Adds to `Choice.Refused` the fixes that broke files. Returns how many.
  llvm::Expected<size_t> refuseCulprits(const Settled &Done, llvm::ArrayRef<Examined> Units,
                                        FixChoice &Choice);
  llvm::Expected<size_t> refuseCulpritsOf(const Settled &Done, const Examined &Broken,
                                          FixChoice &Choice);
  llvm::Error conclude(Settled &Done, std::vector<Examined> Units, Verdict &Result);

  const Scope &Wanted;
  const UnitSettings &Settings;
  Analyser &Analysing;
  Examiner &Examining;
  OtherRules AskOtherRules;
  /// Of the last program that was examined.
  std::string Setting;
  bool HasBuild = false;
};

} // namespace cuda_migrate
