#pragma once

#include "llvm/ADT/StringRef.h"

namespace cuda_migrate {

/// The parts of old Thrust that took the type of their values from a functor's `result_type`.
inline constexpr llvm::StringRef ResultTypeReaders[] = {
    "transform_iterator",       "make_transform_iterator", "transform_inclusive_scan",
    "transform_exclusive_scan", "inclusive_scan",          "exclusive_scan",
    "inclusive_scan_by_key",    "exclusive_scan_by_key",   "reduce_by_key"};

} // namespace cuda_migrate
