#pragma once

#include "matchers/model/Finding.h"
#include "matchers/source/Program.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

namespace cuda_migrate {

/// A finding without its position, so that it is recognised when its line moves.
struct KnownFinding {
  KnownFinding() = default;
  KnownFinding(const Program &P, const Finding &Found);

  /// Absolute.
  std::string File;
  std::string Rule;
  /// The text of its line. Blanks do not count.
  std::string Code;
  /// A hash of the lines around it. It only tells which of several equal lines is the known one.
  std::string Context;

  auto operator<=>(const KnownFinding &) const = default;
};

/// Findings that are known, and so neither reported nor fixed. Each entry stands for one.
struct Baseline {
  std::vector<KnownFinding> Entries;

  /// docs/code-review.md gives the format. `Root` is the project's.
  static llvm::Expected<Baseline> read(const std::string &Path, llvm::StringRef Root);
  llvm::Error write(const std::string &Path, llvm::StringRef Root) const;

  /// Returns how many it dropped. It passes over those for which `IsNew` holds.
  size_t dropKnown(const Program &P, std::vector<Finding> &Findings,
                   llvm::function_ref<bool(const Finding &)> IsNew = nullptr) const;
};

} // namespace cuda_migrate
