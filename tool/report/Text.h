#pragma once

#include "matchers/model/Finding.h"
#include "matchers/source/Program.h"
#include "tool/project/Printable.h"

namespace cuda_migrate {

/// Each finding as a compiler would print it, with its fix or the reason why it has none.
void printFindings(llvm::raw_ostream &Out, const Program &P, llvm::ArrayRef<Finding> Findings);

/// The first line of each.
void printConcise(llvm::raw_ostream &Out, const Program &P, llvm::ArrayRef<Finding> Findings);

} // namespace cuda_migrate
