#pragma once

#include "matchers/api/ApiUse.h"
#include "matchers/plan/Planner.h"

namespace cuda_migrate {

/// Lets a rule change what the engine makes of a use.
using Amendment = llvm::function_ref<void(const ApiChange &, const ApiUse &, Proposal &)>;

/// Ends each spelling of the current rule's rows as fixed, reported, or shown to mean something
/// else. The rule's `Match` must be `matchApiUses`, or call it.
void planTableWith(Planner &Plan, Amendment Amend);
inline void planTable(Planner &Plan) { planTableWith(Plan, nullptr); }

/// The project's own copies of Thrust and CUB: a file of each, by the table's name.
std::multimap<llvm::StringRef, const SourceFile *> bundledLibraries(const Program &P);
/// Whether such a copy is from before those became one library.
bool isOldCopy(const SourceFile &Bundled);

} // namespace cuda_migrate
