#pragma once

#include "matchers/model/Finding.h"
#include "matchers/source/Program.h"

/// What the menu of actions says. It is made from the planned edits, and takes no parse.
namespace cuda_migrate {

/// Such as: Replace '"gain"' with 'gain_symbol()', and edit symbols.cu
std::string titleOfFix(const Program &P, const Finding &Found);

/// For applying all these findings' fixes, which are in one file.
std::string titleOfFixAll(const Program &P, llvm::ArrayRef<const Finding *> Fixed);

} // namespace cuda_migrate
