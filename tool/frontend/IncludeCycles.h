#pragma once

#include <memory>

namespace clang {
class PPCallbacks;
class Preprocessor;
} // namespace clang

namespace cuda_migrate {

/// A header that includes itself to count through its macros never ends once a test of the count is
/// forced. This skips it when it comes round with all macros as they were, since it holds nothing
/// new. It must be added before the callbacks that watch for skipped ranges.
std::unique_ptr<clang::PPCallbacks> cutIncludeCycles(clang::Preprocessor &PP);

} // namespace cuda_migrate
