#pragma once

#include "tool/engine/Approvals.h"

namespace cuda_migrate {

/// Shows a fix on stderr, and reads the answer from stdin. The end of the input means quit.
Answer askAbout(const Offer &Next);

} // namespace cuda_migrate
