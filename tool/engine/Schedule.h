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
  bool grant(const Requests &Asked);

  llvm::ArrayRef<PlannedUnit> units() const { return Catalog.units(); }
  /// The covered sources that `addCovered` left out.
  const std::set<std::string> &unbuilt() const { return Unbuilt; }

private:
  using UnitKey = std::pair<std::string, std::map<std::string, std::string>>;
  /// Points under an `#if 0` that a unit of this language has parsed, or is about to.
  using DeadPoints = std::set<std::pair<Span, Language>>;

  std::vector<ParseId> &parsesOf(const UnitCommand &Command) {
    return ByUnit[{Command.File, Command.Choices}];
  }
  void add(UnitCommand Command, const Assumptions &Assumed = {});
  void reach(const PlannedUnit &Unit, const std::map<std::string, std::vector<Span>> &Points,
             DeadPoints &Taken);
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
