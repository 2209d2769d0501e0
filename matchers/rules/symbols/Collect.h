#pragma once

namespace cuda_migrate {

class Unit;

/// Records the facts of Facts.h, for both symbol rules.
void collectSymbolFacts(Unit &U);

} // namespace cuda_migrate
