#pragma once

#include "matchers/plan/Planner.h"
#include "tool/project/Scope.h"
#include "tool/project/Units.h"

namespace cuda_migrate {

/// Adds to a program the parses that are wanted of it.
class Schedule {
public:
  Schedule(Program &Project, const UnitSettings &Settings);

  /// Adds each CUDA unit that reaches a file in scope, and if asked each C and C++ unit too.
  void addCovered(const Scope &Wanted, bool WithHostUnits);
  /// False if nothing new can be done for these requests.
  bool grant(const Requests &Asked, llvm::ArrayRef<Finding> Findings);

  llvm::ArrayRef<PlannedUnit> units() const { return Catalog.units(); }
  /// The covered sources that `addCovered` left out.
  const std::set<std::string> &unbuilt() const { return Unbuilt; }

private:
  using UnitKey = std::pair<std::string, std::map<std::string, std::string>>;
  /// What is under an `#if 0`.
  struct DeadCode {
    /// The files in which a fix edits some.
    std::set<std::string> Edited;
    /// Points that a unit of this language has parsed, or is about to.
    std::set<std::pair<Span, Language>> Taken;
  };

  std::vector<ParseId> &parsesOf(const UnitCommand &Command) {
    return ByUnit[{Command.File, Command.Choices}];
  }
  void add(UnitCommand Command, const Assumptions &Assumed = {});
  void reach(const PlannedUnit &Unit, const std::map<std::string, std::vector<Span>> &Points,
             DeadCode &Dead);
  bool assumeIncluded(const PlannedUnit &Unit, const std::string &File, Assumptions &Assumed,
                      std::set<std::string> &Visited) const;
  void addOrphans(const std::map<std::string, std::vector<Span>> &Points);

  Program &P;
  UnitCatalog Catalog;
  std::map<UnitKey, std::vector<ParseId>> ByUnit;
  std::map<std::string, PlannedUnit> Orphans;
  std::set<std::string> Unbuilt;
};

} // namespace cuda_migrate
