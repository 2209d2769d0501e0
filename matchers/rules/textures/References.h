#pragma once

#include "matchers/model/Span.h"

namespace cuda_migrate {

class Finder;

/// A spelling of `texture` or `surface` that the parser understood.
struct TemplateName {
  Span Where;
  /// As opposed to something of the project's own.
  bool IsReference = false;
  /// The file that has the file-scope declaration around it.
  std::string Owner;
};

/// A typedef of a reference's type, which can declare more of them.
struct ReferenceAlias {
  std::string Name;
};

/// A texture or surface reference at file scope.
struct ReferenceVariable {
  std::string Name;
  Span Where;
  /// Where a specifier can be put, which may be in a macro.
  Span Start;
  /// The declaration, or the use of the macro that makes it.
  Span Extent;
  /// The parenthesis before the constructor's arguments.
  Span Arguments;
  /// Or the whole list, where it gives only the defaults.
  Span IdleArguments;
  bool IsStatic = false, IsExtern = false, IsRedeclared = false, IsAlone = true;
  std::string Obstacle;
};

/// A literal that is given to cudaGetTextureReference and names a reference in sight.
struct NamedReference {
  Span Callee, Literal;
  std::string Address;
};

void matchReferences(Finder &Find);

} // namespace cuda_migrate
