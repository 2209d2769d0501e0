#pragma once

#include "matchers/model/Proposal.h"
#include "matchers/source/SourceFile.h"

#include "llvm/Support/Error.h"

namespace cuda_migrate {

/// Writes the lines of the statement twice under an `#if`: edited for the toolkits that have the
/// new form, and as they are for the others.
llvm::Expected<Fix> guardByVersion(const SourceFile &File, const Proposal &Proposed);

} // namespace cuda_migrate
