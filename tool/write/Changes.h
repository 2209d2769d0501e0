#pragma once

#include "matchers/model/Finding.h"
#include "matchers/source/Program.h"

#include "clang/Tooling/Core/Replacement.h"

namespace cuda_migrate {

/// Replacements by file. A file that the program lacks is made.
using Changes = std::map<std::string, clang::tooling::Replacements>;

/// The fix's edits, and its helpers laid out. The edits must not overlap.
Changes changesOf(const Program &P, const Fix &Whole);

/// Empty for a file that does not exist yet.
llvm::StringRef textOf(const Program &P, const std::string &File);

/// The program with its text changed. The parses that read that text are left without an index.
Program withChanges(const Program &P, const Changes &Made);

/// Lets the next analysis parse again what is now built with other macros, such as one that holds
/// the architecture. It renumbers the parses, so the fixes must have been judged.
void dropParsesWithOldFlags(const Program &Before, Program &After);

/// Where a span is afterwards, with whatever was inserted at its ends.
Span shifted(const Changes &Made, Span Where);
/// Where a span was before. What lies in new text is put where that text starts.
Span unshifted(const Changes &Made, Span Where);

} // namespace cuda_migrate
