#pragma once

#include "matchers/model/Finding.h"
#include "matchers/source/Program.h"
#include "tool/options/Options.h"

namespace cuda_migrate {

/// The commands to run after `check` or `fix` has reported these findings.
void printNextSteps(llvm::raw_ostream &Out, const Options &Given, const Program &P,
                    llvm::ArrayRef<Finding> Findings);

} // namespace cuda_migrate
