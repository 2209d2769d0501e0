#pragma once

#include "matchers/plan/Planner.h"
#include "matchers/rules/warp/Sites.h"

namespace cuda_migrate {

/// A branch of an `#if` that is off may part the lanes: in a function, or in a macro or a function
/// that it uses.
class OffBranches {
public:
  explicit OffBranches(Planner &Planning) : Plan(Planning), P(Planning.program()) {}

  /// Asks for those to be parsed, and returns a place in one that has not been.
  const std::optional<Span> &askFor(const WarpFunction &Function);

private:
  llvm::ArrayRef<Span> bodiesOf(llvm::StringRef Name);

  Planner &Plan;
  const Program &P;
  std::map<std::string, std::vector<Span>> Bodies;
  std::map<std::string, std::optional<Span>> UnparsedByFunction;
};

} // namespace cuda_migrate
