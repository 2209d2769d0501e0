#pragma once

#include "matchers/source/Program.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace cuda_migrate {

/// The lines of a Makefile or script, with those that end in a backslash joined to the next.
std::vector<Span> logicalLines(const SourceFile &File);

/// Splits as a shell would, and removes the quotes.
std::vector<std::string> shellWords(llvm::StringRef Text);

/// The commands on a line. `Expand` is given each written word; a `cd` changes `Dir`.
std::vector<BuildCommand> readCommandLine(const Program &P, const Span &Line, std::string &Dir,
                                          llvm::function_ref<std::string(llvm::StringRef)> Expand);

} // namespace cuda_migrate
