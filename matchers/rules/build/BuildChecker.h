#pragma once

#include "matchers/plan/Planner.h"
#include "matchers/project/BuildText.h"

namespace cuda_migrate {

/// The build files, for a rule that reports what the target toolkit would meet in them.
class BuildChecker : public BuildText {
public:
  explicit BuildChecker(Planner &Planning) : BuildText(Planning.program()), Plan(Planning) {}

  const VersionRange &versions() const { return Plan.options().Versions; }

  /// Drops a finding in a branch that the target toolkit never takes. If that cannot be told, the
  /// fix becomes unsafe. The words share the fix.
  void report(const Statement &In, llvm::ArrayRef<std::pair<llvm::StringRef, std::string>> Faults,
              llvm::Expected<Fix> RemedyOrReason);
  void report(const Statement &In, llvm::StringRef Word, std::string Message,
              llvm::Expected<Fix> RemedyOrReason) {
    report(In, {{Word, std::move(Message)}}, std::move(RemedyOrReason));
  }
  /// False if only other toolkits take the statement, or use the variable that it sets.
  bool applies(const Statement &Next);

private:
  enum class Reach { Never, Perhaps, Surely };

  Reach reachOf(const Statement &Next, unsigned Depth = 0);
  Reach reachByGuards(const Statement &Next);
  bool testsDerivedVersion(const Statement &Next);

  Planner &Plan;
  std::map<const Statement *, Reach> Reaches;
};

} // namespace cuda_migrate
