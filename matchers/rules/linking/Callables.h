#pragma once

#include "matchers/model/Span.h"

namespace cuda_migrate {

class Unit;

inline constexpr const char *CurandHeader = "curand_kernel.h";

/// A type as far as a caller in another language must know it.
struct PassedType {
  enum Kind { Void, Integer, Real, Pointer, Reference, Other };

  Kind What = Other;
  /// A declaration of the type, with `@` for the name.
  std::string Declarator;
  /// Of the value, or of what a pointer or reference leads to.
  size_t Bytes = 0;
  bool IsFloating = false;
  /// The struct that it leads to.
  std::string Record;
};

/// A device function that Fortran could be bound to.
struct Callable {
  std::string Identifier, Name, Demangled;
  bool HasCLinkage = false, InCurand = false;
  PassedType Result;
  std::vector<PassedType> Parameters;
  /// If not, only its name is known.
  bool IsUnderstood = true;
};

/// Records the project's device functions, or cuRAND's if the unit is its header.
void collectCallables(Unit &U);

} // namespace cuda_migrate
