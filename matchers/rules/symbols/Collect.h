#pragma once

#include "matchers/model/Rule.h"

/// These record the facts of Facts.h, for both symbol rules.
namespace cuda_migrate {

void matchSymbolCalls(Finder &Find);
/// The calls in a macro that is not used, and those that the parser dropped.
void collectUnparsedCalls(Unit &U);

} // namespace cuda_migrate
