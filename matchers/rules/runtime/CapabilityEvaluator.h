#pragma once

#include "matchers/rules/runtime/VersionReader.h"

namespace cuda_migrate {

/// Works out integer expressions for one GPU, whose number is as after `sm_`.
class CapabilityEvaluator {
public:
  CapabilityEvaluator(Unit &Parsed, VersionReader &Parts) : U(Parsed), Reader(Parts) {}

  std::optional<int64_t> on(unsigned Capability, const clang::Expr *Value, unsigned Depth = 0);
  /// What has stood for the major number so far.
  const Origins &majors() const { return Major; }

private:
  const clang::Expr *onlyValueOf(const clang::Expr *Value) const;

  Unit &U;
  VersionReader &Reader;
  Origins Major;
  llvm::DenseMap<const clang::Expr *, const clang::Expr *> OnlyValues;
};

} // namespace cuda_migrate
