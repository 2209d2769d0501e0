#pragma once

#include "matchers/ast/Syntax.h"

#include <array>

namespace cuda_migrate {

/// What a `<<<>>>` gives a kernel, as far as that is constant.
struct Launch {
  /// All zero if it is not known.
  std::array<int64_t, 3> Block = {};
  std::vector<std::optional<int64_t>> Arguments;

  int64_t threads() const { return Block[0] * Block[1] * Block[2]; }
  auto operator<=>(const Launch &) const = default;
};

/// The different launches of each kernel that the unit defines.
llvm::DenseMap<const clang::FunctionDecl *, std::set<Launch>> launchesIn(const Unit &U);

} // namespace cuda_migrate
