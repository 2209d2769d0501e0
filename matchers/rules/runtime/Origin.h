#pragma once

#include "matchers/model/Span.h"

#include <set>

namespace cuda_migrate {

/// The highest of the runtime's error codes that CUDA 10.1 changed.
inline constexpr int64_t LastOldErrorCode = 82;

/// Where an integer got its value.
struct Origin {
  enum Kind {
    Other,
    /// Code that the parser dropped.
    Unknown,
    Constant,
    /// What other functions can set too. Only all units together show what it holds.
    Carrier,
    Status,
    /// The two parts of a compute capability.
    DeviceMajor,
    DeviceMinor,
    /// As in `CUDART_VERSION`, and its parts.
    ToolkitVersion,
    ToolkitMajor,
    ToolkitMinor,
    RegistersPerBlock,
  };

  Kind What = Other;
  /// For a carrier: the same in all units, and the identifier by which code reaches it.
  std::string Id, Name;
  /// For a constant. It has a place if it is a number that could be an old error code.
  int64_t Value = 0;
  Span Where;

  auto operator<=>(const Origin &) const = default;
};

using Origins = std::set<Origin>;

inline bool hasOrigin(const Origins &All, Origin::Kind What) {
  return std::ranges::find(All, What, &Origin::What) != All.end();
}

} // namespace cuda_migrate
