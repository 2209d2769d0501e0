#pragma once

#include "matchers/rules/symbols/FlowGraph.h"
#include "matchers/rules/symbols/Resolver.h"

namespace cuda_migrate {

/// Slots that share carriers, and so must change together, with all that reaches them.
struct Network {
  std::vector<const Slot *> Slots;
  std::set<std::string> Carriers;
  /// The literals that go through a carrier or a `?:`. Empty strings stand for "no symbol".
  std::vector<NamedSymbol> Literals;
};

/// Makes the carriers hold the symbol's address in place of its name. A parameter whose name is
/// still needed, say for a message, gets a companion parameter for the address. A literal that is
/// not resolved stays, and takes the address's way to the call, where it fails as it did.
llvm::Expected<Fix> passSymbol(Planner &Plan, Resolver &Symbols, const FlowGraph &Graph,
                               const Network &Names);

/// Asks for every use of the carriers to be parsed. True if one is in no AST.
bool hasUnseenUse(Planner &Plan, const FlowGraph &Graph, const std::set<std::string> &Carriers);

} // namespace cuda_migrate
