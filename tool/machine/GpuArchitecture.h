#pragma once

#include "matchers/model/Version.h"

#include "llvm/ADT/StringRef.h"

#include <compare>
#include <vector>

namespace cuda_migrate {

/// What follows `sm_` or `compute_`.
struct GpuArchitecture {
  unsigned Number = 0;
  /// `a` for one GPU's own instructions, `f` for those of its family, or none.
  char Suffix = 0;

  /// Takes `86`, `8.6`, `sm_90a` and `compute_100f`, whether they exist or not.
  static std::optional<GpuArchitecture> parse(llvm::StringRef Text);
  /// `90a`.
  std::string code() const;
  /// `sm_90a`.
  std::string name() const { return "sm_" + code(); }

  /// The first toolkit that compiles for it. Zero if none does.
  Release firstToolkit() const;
  /// The first that no longer does. Zero if the latest still does.
  Release droppedBy() const;
  bool isIn(Release Toolkit) const;
  /// Its number in the toolkits that have renamed it, or else its own.
  unsigned laterNumber() const { return Number == 101 ? 110 : Number; }

  /// Whether machine code, or else PTX, for this architecture runs on a GPU.
  bool runsOn(unsigned Gpu, bool AsPtx) const;

  auto operator<=>(const GpuArchitecture &) const = default;
};

/// Those without a suffix that a toolkit compiles for, oldest first.
std::vector<GpuArchitecture> architecturesOf(Release Toolkit);

} // namespace cuda_migrate
