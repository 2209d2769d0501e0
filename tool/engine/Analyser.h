#pragma once

#include "matchers/plan/Planner.h"
#include "tool/engine/Baseline.h"
#include "tool/frontend/Parser.h"
#include "tool/project/Scope.h"
#include "tool/project/Units.h"

namespace cuda_migrate {

struct Analysis {
  /// In scope, in order of place.
  std::vector<Finding> Findings;
  /// Lines for the summary.
  std::set<std::string> Notes;
  /// With those that are silenced or out of scope.
  std::vector<Finding> Unfiltered;
  /// Files in scope that are built in more ways than were parsed.
  std::set<std::string> PartlyParsed;
  /// How many findings in scope the baseline has.
  size_t InBaseline = 0;
};

/// Parses and plans in turns, until the rules ask for nothing that is new.
class Analyser {
public:
  Analyser(const Scope &Asked, const UnitSettings &Given, Parser &Parsing, RuleOptions Chosen)
      : Wanted(Asked), Settings(Given), Frontend(Parsing), Options(std::move(Chosen)) {}

  /// Finds nothing if `IsStale` says so between two turns.
  llvm::Expected<Analysis> analyse(Program &P, const std::function<bool()> &IsStale = nullptr);
  llvm::Error parse(Program &P) { return Frontend.complete(P); }
  llvm::Error parseWithoutRules(Program &P) { return Frontend.completeWithoutRules(P); }
  /// Drops the findings that are silenced, known or out of scope.
  void keepWanted(const Program &P, Analysis &Result) const;

  Baseline Known;
  /// The findings from before `Program::ChangedLines` were changed, if any file was.
  std::optional<Baseline> BeforeChange;

private:
  const Scope &Wanted;
  const UnitSettings &Settings;
  Parser &Frontend;
  RuleOptions Options;
};

} // namespace cuda_migrate
