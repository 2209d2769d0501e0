#pragma once

#include "matchers/rules/warp/lockstep/Places.h"
#include "matchers/rules/warp/lockstep/Trials.h"

namespace cuda_migrate::lockstep {

/// Chooses few barriers that end the races of a unit, and records them with their sites.
class BarrierPlacer {
public:
  BarrierPlacer(Unit &Parsed, Divergence &Analysis) : U(Parsed), Lanes(Analysis) {}

  /// `Origin` says how the races were found.
  void add(llvm::ArrayRef<Race> Races, const LockstepCode &Origin);
  void record();

private:
  void recordSitesIn(const clang::FunctionDecl *Function);

  Unit &U;
  Divergence &Lanes;
  std::set<std::pair<Span, Barrier::Kind>> Sites;
  std::set<Span> InMacros;
};

} // namespace cuda_migrate::lockstep
