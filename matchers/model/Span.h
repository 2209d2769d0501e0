#pragma once

#include "matchers/model/FilePath.h"

#include <algorithm>
#include <compare>
#include <string>
#include <vector>

namespace cuda_migrate {

/// A range of bytes in a file, which is named by its real, absolute path.
struct Span {
  FilePath File;
  unsigned Begin = 0;
  unsigned End = 0;

  bool valid() const { return !File.empty(); }
  bool contains(const Span &Inner) const {
    return File == Inner.File && Begin <= Inner.Begin && Inner.End <= End;
  }
  Span start() const { return {File, Begin, Begin}; }
  Span finish() const { return {File, End, End}; }
  auto operator<=>(const Span &) const = default;
};

/// A point in a translation unit: the #include lines that lead to it, then the point itself.
using Place = std::vector<Span>;

/// Both places must be in the same unit.
inline bool comesBefore(const Place &Left, const Place &Right) {
  return std::ranges::lexicographical_compare(Left, Right, {}, &Span::Begin, &Span::Begin);
}

} // namespace cuda_migrate
