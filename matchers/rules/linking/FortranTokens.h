#pragma once

#include "matchers/source/SourceFile.h"

namespace cuda_migrate {

struct FortranToken {
  /// A name or number in lower case, a punctuation mark, or a string's value after one `'`.
  std::string Text;
  Span Where;

  bool isString() const { return Text.starts_with('\''); }
};

using FortranStatement = std::vector<FortranToken>;

/// Free-form source without its comments, directives and continuation marks.
std::vector<FortranStatement> lexFortran(const SourceFile &File);

} // namespace cuda_migrate
