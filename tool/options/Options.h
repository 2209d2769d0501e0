#pragma once

#include "matchers/model/Rule.h"
#include "matchers/source/Program.h"

#include "llvm/Support/Error.h"

namespace cuda_migrate {

enum ExitStatus { Clean = 0, Attention = 1, Failed = 2 };

/// What only `verify` takes.
struct VerifyOptions {
  /// Shell commands.
  std::string Build, OldBuild, Run;
  /// A file, and a toolkit's folder.
  std::string Expect, CompareWith;
  /// How far numbers in the output may differ. Without it, they are text like the rest.
  std::optional<double> Tolerance;
  /// In seconds.
  unsigned Timeout = 600;
  /// One unless `-j` is given.
  unsigned MakeJobs = 1;
  bool Races = false, AllowWrites = false;
};

/// The command line and the configuration file together.
struct Options {
  std::string Command;
  /// Paths, or the name that `explain` or `help` is asked about.
  std::vector<std::string> Operands;
  RuleOptions ForRules;
  std::vector<const Rule *> Rules;
  /// Those that the versions call for, and that `--select` or `--ignore` leaves out.
  std::vector<const Rule *> RulesOff;
  std::vector<std::string> Excluded;
  CompileFlags Extra;
  /// The words that gave `Extra`.
  std::vector<std::string> ExtraWords;
  std::string DatabaseDir, CudaPath, Since, ConfigurationFile, Format;
  std::string Color = "auto";
  /// Absolute paths: the baseline to use, and the one that `check` is to write.
  std::string Baseline, NewBaseline;
  unsigned Jobs = 1;
  bool Relocatable = false, UnsafeFixes = false, Statistics = false, NoCache = false,
       Verbose = false, Interactive = false, ExitZero = false;
  /// The words that these came from, without the command and its operands.
  std::vector<std::string> Arguments;
  /// The operands, and the options that bear on what is found and fixed.
  std::vector<std::string> Selection;
  VerifyOptions Verify;

  bool runs(llvm::StringRef RuleName) const;
};

/// `--help` and `--version` come back as the commands `help` and `version`.
llvm::Expected<Options> parseOptions(llvm::ArrayRef<std::string> Arguments);

/// The options that `check PATH` would have with the same arguments.
llvm::Expected<Options> optionsFor(const std::string &Path, llvm::ArrayRef<std::string> Arguments);

llvm::Expected<const Rule *> findRule(llvm::StringRef Name);

} // namespace cuda_migrate
