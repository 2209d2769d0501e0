#pragma once

#include "matchers/model/Span.h"

namespace cuda_migrate {

/// A stretch of text that produces a string literal. In a macro it may produce others too, and can
/// be edited only if all of them want the edit.
struct Writing {
  Span Where;
  /// The string tokens that it gives this literal, and that it gives the whole unit.
  unsigned OwnTokens = 0, AllTokens = 0;
};

} // namespace cuda_migrate
