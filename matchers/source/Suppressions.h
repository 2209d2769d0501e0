#pragma once

#include "matchers/source/SourceFile.h"

namespace cuda_migrate {

/// What a rule's name has before it in clang-tidy and in NOLINT comments.
inline constexpr llvm::StringLiteral CheckPrefix = "cuda-migrate-";

/// The lines that NOLINT, NOLINTNEXTLINE and NOLINTBEGIN/END silence, read as clang-tidy reads
/// them.
class Suppressions {
public:
  explicit Suppressions(const SourceFile &File);

  bool silences(unsigned Line, llvm::StringRef Rule) const;

private:
  struct Range {
    unsigned First, Last;
    /// Globs, separated by commas.
    std::string Checks;
  };
  std::vector<Range> Ranges;
};

} // namespace cuda_migrate
