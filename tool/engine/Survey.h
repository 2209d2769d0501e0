#pragma once

#include "tool/engine/Session.h"

/// The findings of a program with no fix applied, to compare later ones with.
namespace cuda_migrate {

struct Survey {
  Program P;
  std::vector<Finding> Findings;
  /// Files on which a compiler hit a limit or crashed, with how.
  std::map<std::string, std::string> Breakdowns;
};

/// With `CompileAll`, nvcc sees every CUDA file, as it does in `fix`.
llvm::Expected<Survey> survey(Session &Tools, const Options &Given, const Scope &Wanted, Program P,
                              bool CompileAll);

/// From now on the session keeps only the findings in `P` that are on lines changed since the
/// revision of `--since`, or that this revision lacks. `Wanted` is the session's.
llvm::Error narrowToChanges(Session &Tools, const Options &Given, Scope &Wanted, Program &P);

} // namespace cuda_migrate
