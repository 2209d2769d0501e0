#pragma once

#include "tool/engine/Settle.h"
#include "tool/engine/verdict/Verdict.h"

/// The last lines of `check`, `diff` and `fix`, which claim no more than was looked at.
namespace cuda_migrate {

/// How far a run has looked.
struct Coverage {
  /// Each way in which it saw less than the whole project, such as `on the changed lines`.
  std::vector<std::string> Limits;
  /// Nothing if `compile-error` is off.
  std::optional<Verdict> Compiled;
  size_t Sources = 0;
};

/// `1 file compiles, 2 have errors`, then the files that do not and why.
std::vector<std::string> describeVerdict(const Program &P, const Coverage &Seen, bool AfterFixes,
                                         bool All);
/// What the applied unsafe fixes take for granted.
std::vector<std::string> describeAssumptions(const Settled &Done);

/// `3 findings in 2 files: ...`, or what the fixes did and left.
std::string describeFindings(const Settled &Done, const Coverage &Seen, bool Written);

} // namespace cuda_migrate
