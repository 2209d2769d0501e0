#pragma once

#include "tool/engine/Settle.h"

namespace cuda_migrate {

/// The applied fixes as a series for `git am`, with one commit a rule.
void printMailbox(llvm::raw_ostream &Out, const Settled &Done, const Version &Target);

} // namespace cuda_migrate
