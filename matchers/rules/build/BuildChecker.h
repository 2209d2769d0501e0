#pragma once

#include "matchers/plan/Planner.h"
#include "matchers/project/BuildEffects.h"

namespace cuda_migrate {

/// The build files, for a rule that reports what the target toolkit would meet in them.
class BuildChecker : public BuildText {
public:
  /// `MayChange` is what the rule's fixes are meant to change in the build's commands.
  explicit BuildChecker(Planner &Planning,
                        Effect MayChange = Effect::Options | Effect::Folders | Effect::Libraries)
      : BuildText(Planning.program()), Plan(Planning), Meant(MayChange), Effects(*this) {}

  const VersionRange &versions() const { return Plan.options().Versions; }

  /// Drops a finding in a branch that the target toolkit never takes. If that cannot be told, the
  /// fix becomes unsafe. A fix with a side effect is left out. The words share the fix.
  void report(const Statement &In, llvm::ArrayRef<std::pair<llvm::StringRef, std::string>> Faults,
              llvm::Expected<Fix> RemedyOrReason);
  void report(const Statement &In, llvm::StringRef Word, std::string Message,
              llvm::Expected<Fix> RemedyOrReason) {
    report(In, {{Word, std::move(Message)}}, std::move(RemedyOrReason));
  }
  /// What the fix would change beside what it is meant to. Empty if nothing.
  const std::string &sideEffectOf(const Fix &Change);
  /// False if only other toolkits take the statement, or use the variable that it sets.
  bool applies(const Statement &Next);

private:
  enum class Reach { Never, Perhaps, Surely };

  Reach reachOf(const Statement &Next, unsigned Depth = 0);
  Reach reachByGuards(const Statement &Next);
  bool testsDerivedVersion(const Statement &Next);

  Planner &Plan;
  Effect Meant;
  EffectChecker Effects;
  std::map<const Statement *, Reach> Reaches;
};

} // namespace cuda_migrate
