#pragma once

#include "matchers/plan/Planner.h"

namespace cuda_migrate {

/// A kernel or device variable that one unit uses and another defines.
struct SymbolImport {
  std::string User, Definer;
  /// With its template arguments.
  std::string Name;
  /// Its declaration in the user.
  Span Where;
  /// The definer makes it from a template. An explicit specialisation is an ordinary function.
  bool IsInstance = false;
  bool HasOwnVisibility = false;
};

void collectLinkage(Unit &U);
std::vector<SymbolImport> importsOf(Planner &Plan);

/// Whether all the commands that compile the unit, of which there must be one, have the option.
bool isBuiltWith(const Program &P, const std::string &Unit, llvm::StringRef Option);

/// The fix that gives the option to both units, if all toolkits take it.
llvm::Expected<Fix> buildWith(Planner &Plan, const SymbolImport &Used, llvm::StringRef Option);

} // namespace cuda_migrate
