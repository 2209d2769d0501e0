#pragma once

#include "matchers/plan/Planner.h"

namespace cuda_migrate {

/// A place that names one of the removed types.
struct TypeSpelling {
  Span Where;
  /// The header's name for it.
  llvm::StringRef Successor;
  /// The file that must include the header.
  std::string Owner;
  /// Where it starts a variable's declaration that the parser dropped: the point before the type.
  Span UnparsedVariable;
};

/// All of them, in each `#if` branch and macro. Asks for whatever can declare a reference to be
/// parsed.
std::vector<TypeSpelling> findTypeSpellings(Planner &Plan);

/// Whether a file defines the types: a copy of an old toolkit's header, a stand-in, or our own.
bool isForeign(const SourceFile &File);

/// Whether a toolkit without references compiles this point.
bool isForNewToolkits(const Planner &Plan, const Span &Where);

} // namespace cuda_migrate
