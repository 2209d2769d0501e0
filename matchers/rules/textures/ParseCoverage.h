#pragma once

#include "matchers/plan/Planner.h"

namespace cuda_migrate {

/// Whether the parses of some units show all the code that an edit must agree with.
class ParseCoverage {
public:
  ParseCoverage(Planner &Planning, std::vector<ParseId> Chosen)
      : Plan(Planning), P(Planning.program()), Parses(std::move(Chosen)) {}

  /// A place that no parse has shown: this one, or a use of the macro that holds it.
  std::optional<Span> unseenAt(const Span &Where) { return unseen({Where.start()}); }
  std::optional<Span> unseenSpelling(llvm::StringRef Identifier);
  /// The same for each arm of an `#if` in a stretch of text.
  std::optional<Span> unseenBranch(const Span &Within);
  /// Notes that the unit is to be parsed with each branch around a declaration turned off, unless
  /// the use is in that branch too.
  void needWithout(ParseId Id, const Place &Declared, const Place &Use);
  /// Asks for the parses that were found lacking. If they are too many, it asks for none and fails.
  bool askForLacking();

private:
  /// The last point, in a parse that also has the macros' definitions before it.
  std::optional<Span> unseen(std::vector<Span> Points);

  Planner &Plan;
  const Program &P;
  std::vector<ParseId> Parses;
  std::map<std::vector<Span>, std::optional<Span>> Answers;
  std::set<Span> Needed;
  std::set<std::pair<ParseId, Assumptions>> Variations;
};

} // namespace cuda_migrate
