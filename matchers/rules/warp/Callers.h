#pragma once

#include "matchers/plan/Planner.h"
#include "matchers/rules/warp/Sites.h"

namespace cuda_migrate {

/// Joins the units, to tell with which lanes each function that holds a site is called.
class Callers {
public:
  Callers(Planner &Planning, llvm::function_ref<bool(const WarpSite &)> IsWanted);

  /// The wanted sites, and the calls that lead to them.
  llvm::ArrayRef<WarpSite> sites() const { return Sites; }
  const WarpFunction &function(const std::string &Id) { return changeable(Id); }
  /// Whether only code outside the project can lead to the site.
  bool isUnreached(const WarpSite &Next) const;
  /// Whether whole warps get to the site, or to the macro that holds it.
  bool isFull(const WarpSite &Next) const { return Next.Guards.empty() && !dependsOnCallers(Next); }
  bool dependsOnCallers(const WarpSite &Next) const {
    return Partial.contains(Next.Function) && !Next.FollowsWholeWarpTest;
  }
  bool passesMask(const WarpSite &Call) const {
    return !isFull(Call) && !isUnreached(Call) && !Closed.contains(*Call.Callees.begin());
  }
  /// Whether votes and parameters can tell its lanes.
  bool isKnown(const WarpSite &Next) const;

private:
  class JoinedFacts;

  WarpFunction &changeable(const std::string &Id);
  void gather(llvm::function_ref<bool(const WarpSite &)> IsWanted);
  void findNeeds();
  void passOnAssumptions();

  Planner &Plan;
  const Program &P;
  const JoinedFacts &Joined;
  std::vector<WarpSite> Sites;
  std::map<std::string, WarpFunction> Functions;
  /// Functions that hold or reach a site; that only some lanes call; that cannot be told which.
  std::set<std::string> Needy, Partial, Closed;
};

/// Where the site's function has it: for one in a macro, the outermost use.
const Span &placeInFunction(const WarpSite &Next);

} // namespace cuda_migrate
