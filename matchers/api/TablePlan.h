#pragma once

#include "matchers/api/ApiUse.h"
#include "matchers/api/Reach.h"

namespace cuda_migrate {

/// Lets a rule change what the engine makes of a use.
using Amendment = llvm::function_ref<void(const ApiChange &, const ApiUse &, Proposal &)>;

/// Ends each spelling of the current rule's rows as fixed, reported, or shown to mean something
/// else. The rule's `Match` must be `matchApiUses`, or call it.
void planTableWith(Planner &Plan, Amendment Amend);
inline void planTable(Planner &Plan) { planTableWith(Plan, nullptr); }

/// The part of that for `#include` lines.
void planHeaders(Planner &Plan, const ApiIndex &Wanted, const BundledLibraries &Bundled);

} // namespace cuda_migrate
