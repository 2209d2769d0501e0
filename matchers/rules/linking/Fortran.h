#pragma once

#include "matchers/source/Program.h"

namespace cuda_migrate {

/// A dummy argument or a function's result.
struct FortranVariable {
  std::string Name;
  /// As declared, without blanks: `integer(c_int)`, `real*8`, `type(curandstatexorwow)`.
  std::string Type;
  bool ByValue = false;
  Span Where;
};

/// A subroutine or function, or the interface of one. Names are in lower case.
struct FortranProcedure {
  std::string Name;
  Span Where;
  bool OnDevice = false, InInterface = false, IsFunction = false;
  std::vector<FortranVariable> Arguments;
  FortranVariable Result;
  /// The word `subroutine` or `function`, at the start and, if it is written, at the end.
  Span Keyword, EndKeyword;
  /// With `bind(C)`: the string after `name=`, or else the point where that would go.
  Span Bound;
  std::string BoundName;
};

/// The procedures of all Fortran files in the project.
std::vector<FortranProcedure> readFortran(const Program &P);

bool isNumeric(llvm::StringRef FortranType);
/// The C type of a scalar of a Fortran type. Empty if its kind is not known.
std::string cTypeOf(llvm::StringRef FortranType);
/// For a result of `cTypeOf`.
size_t sizeOfCType(llvm::StringRef Type);

} // namespace cuda_migrate
