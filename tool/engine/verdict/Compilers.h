#pragma once

#include "matchers/model/Rule.h"
#include "tool/engine/verdict/BuiltSources.h"
#include "tool/engine/verdict/Diagnostics.h"
#include "tool/frontend/Cache.h"
#include "tool/frontend/Toolchain.h"
#include "tool/frontend/Workers.h"

namespace cuda_migrate {

struct Compilation {
  std::vector<Diagnostic> Errors;
  /// Why the compiler came to no end, if it did not.
  std::string Failure;
};

/// The toolkit's nvcc and the host compiler. nvcc runs its steps through a shell, so it is given no
/// name, macro or option as the project spells it.
class Compilers {
public:
  struct Request {
    const BuiltUnit *Unit;
    /// Clang's parse of it, which tells the cache what it reads.
    const UnitIndex *Index;
  };

  Compilers(const Toolchain &Chain, RuleOptions Chosen, WorkerLimits Allowed, bool UseCache);

  /// `nvcc 13.0`.
  std::string nvccName() const;
  /// Why no file of this language can be judged. Empty if they can.
  std::string whyUnusable(Language Lang) const;
  /// Those of `--arch`.
  llvm::ArrayRef<std::string> chosenArchitectures() const { return Options.Architectures; }
  /// As after `sm_`: the oldest of the unit's that the toolkit has.
  std::string architectureFor(const BuiltUnit &Unit) const;

  /// Compiles the program's text in parallel, and writes nothing in the project.
  llvm::Expected<std::vector<Compilation>> compile(const Program &P,
                                                   llvm::ArrayRef<Request> Requests);

private:
  class Batch;

  std::string keyOf(const Program &P, const Request &Wanted) const;

  const Toolchain &Tools;
  RuleOptions Options;
  WorkerLimits Limits;
  Cache Store;
  std::string Nvcc;
  /// By its headers.
  Version Toolkit;
  /// Set once nvcc has failed on an empty file.
  std::string NvccProblem;
};

} // namespace cuda_migrate
