#pragma once

#include "matchers/rules/warp/Votes.h"

namespace cuda_migrate {

struct Mask {
  /// An expression for the lanes that reach a site.
  std::string Text;
  /// The votes and parameters that it rests on, which other sites may share. The caller adds the
  /// site's own edits.
  std::shared_ptr<Fix> Change;
};

/// The mask of each site of these kinds, by its spelling. Where no vote can tell it, it is
/// `__activemask()` and the fix is unsafe.
std::map<Span, Mask> planMasks(Planner &Plan, llvm::ArrayRef<WarpSite::Kind> Kinds);

} // namespace cuda_migrate
