#pragma once

#include "llvm/Support/VersionTuple.h"

namespace cuda_migrate {

/// A CUDA Toolkit version.
using Version = llvm::VersionTuple;

/// A version as `CUDART_VERSION` has it: 10010 is 10.1.
using Release = unsigned;

inline Version versionOf(Release Toolkit) { return Version(Toolkit / 1000, Toolkit % 1000 / 10); }

inline std::string nameOf(Release Toolkit) {
  Version Full = versionOf(Toolkit);
  return "CUDA " + (Full.getMinor() == 0U ? Version(Full.getMajor()) : Full).getAsString();
}

/// The lowest `__CUDA_ARCH__` that a toolkit compiles for.
inline unsigned oldestArchitecture(const Version &Toolkit) {
  constexpr std::pair<unsigned, unsigned> Since[] = {
      {13, 750}, {12, 500}, {11, 350}, {9, 300}, {7, 200}};
  for (auto [Major, Architecture] : Since)
    if (Toolkit.getMajor() >= Major)
      return Architecture;
  return 100;
}

/// The first toolkit without an old form, and the first with the form that replaces it.
struct Era {
  Release Ended = 0, Successor = 0;
};

/// The toolkits that must build the migrated code, both ends included.
struct VersionRange {
  Version Oldest{13};
  Version Target{13};

  Release first() const { return Oldest.getMajor() * 1000 + Oldest.getMinor().value_or(0) * 10; }
  /// A target without a minor number stands for all of its releases.
  Release last() const { return Target.getMajor() * 1000 + Target.getMinor().value_or(99) * 10; }
  /// The part from one release on, and the part before it. Neither may be empty.
  VersionRange since(Release Toolkit) const {
    return {std::max(Oldest, versionOf(Toolkit)), Target};
  }
  VersionRange before(Release Toolkit) const { return {Oldest, versionOf(Toolkit - 10)}; }
};

/// For `Rule::Needed`.
template <Release Toolkit> bool from(const VersionRange &Versions) {
  return Versions.last() >= Toolkit;
}

} // namespace cuda_migrate
