#pragma once

#include "matchers/source/Program.h"

namespace cuda_migrate {

/// `name(argument ...)` as it is written, with quotes removed and no variable expanded.
struct CMakeCall {
  /// In lower case.
  std::string Name;
  std::vector<Word> Arguments;
  Span Where;
  /// For `if` and `elseif`: the arguments with the parentheses among and after them.
  std::vector<std::string> Condition;
};

std::vector<CMakeCall> parseCMake(const SourceFile &File);

} // namespace cuda_migrate
