#pragma once

#include "matchers/api/ApiUse.h"
#include "matchers/plan/Planner.h"

namespace cuda_migrate {

enum class Fit {
  No,
  /// It takes a type or a value that no parse showed.
  Unknown,
  /// The call has the shape of a new one, and the compiler rejects it all the same.
  Rejected,
  Yes
};

/// Whether a use is one that the row is for.
Fit fitOf(const Program &P, const ApiChange &Row, const ApiUse &Use);

/// Adds the row's edits for a use that fits it, or says why there are none.
llvm::Error rewrite(Planner &Plan, const ApiChange &Row, const ApiUse &Use, Proposal &Found);

/// The text that is given for each of the row's parameters.
std::map<std::string, Span> bindParameters(const Program &P, const ApiChange &Row,
                                           const ApiUse &Use);
bool mayHaveSideEffects(const Program &P, const ApiUse &Use, size_t Argument);

/// The edits of rows with `delete`. Each fails where the name is used in another way.
llvm::Error deleteCaseLabel(const SourceFile &File, const Span &Name, Proposal &Found);
llvm::Error deleteBaseClass(const Program &P, const ApiChange &Row, const ApiUse &Use,
                            Proposal &Found);

} // namespace cuda_migrate
