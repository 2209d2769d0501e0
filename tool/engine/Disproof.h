#pragma once

#include "tool/engine/Analyser.h"
#include "tool/write/Changes.h"

namespace cuda_migrate {

/// The applied fixes that added a parse error, or whose references name something else than was
/// meant, each with the reason. Where several fixes share a unit that broke, it is parsed again
/// with some of them until the ones that did it are found.
llvm::Expected<std::map<const Fix *, std::string>>
disprove(Analyser &Analysing, const Program &Before, const Program &After, const Changes &Made,
         llvm::ArrayRef<const Fix *> Applied);

/// Each span that a fix changes or has an expectation of.
std::vector<Span> placesOf(const Fix &Applied);

std::vector<ParseId> parsesWithNewErrors(const Program &Before, const Program &After,
                                         const Changes &Made);

/// Whether `disprove` would find nothing. It needs no rule's facts, and is stricter without them.
bool confirms(const Program &Before, const Program &After, const Changes &Made,
              llvm::ArrayRef<const Fix *> Applied);

} // namespace cuda_migrate
