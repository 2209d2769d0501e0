#pragma once

#include "matchers/rules/symbols/FlowGraph.h"
#include "matchers/rules/symbols/Resolver.h"

namespace cuda_migrate {

/// The names that can arrive at a slot.
struct Arrivals {
  std::vector<NamedSymbol> Literals;
  /// Globs for those that are made at run time.
  std::set<std::string> Patterns;
  /// What programs pass that seem to link another version of the slot's function.
  std::set<std::string> OtherNames;
  bool MayBeNull = false;
};

/// Leaves the names as strings, and wraps the slot in a generated function that maps each name that
/// can arrive to its symbol. Any other name gives null, which the runtime refuses as it used to.
/// A literal that the function cannot serve is given a problem, and left out.
llvm::Expected<Fix> lookUpAtRunTime(Planner &Plan, Resolver &Symbols, const Slot &Argument,
                                    Arrivals &Names);

} // namespace cuda_migrate
