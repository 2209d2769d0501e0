#pragma once

#include "matchers/ast/AbsentHeaders.h"
#include "matchers/plan/Planner.h"

/// What the headers that were not found leave open, over all parses.
namespace cuda_migrate {

/// The name of one that precedes a point in any parse that reads it. Empty if there is none.
std::string absentHeaderBefore(Planner &Plan, const Span &Where);
/// The same, anywhere in a parse that reads the file.
std::string absentHeaderBeside(Planner &Plan, const std::string &File);
/// Whether a parse lacks a header in quotes after a point, where it may use what is declared there.
bool lacksOwnHeaderAfter(Planner &Plan, const Span &Where);

/// Adds what the parses gave to `noteUnchecked` to the summary.
void reportUnchecked(Planner &Plan);

} // namespace cuda_migrate
