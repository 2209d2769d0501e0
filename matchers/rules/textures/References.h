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
  /// Its name, and the `texture` or `surface` behind its type.
  Span Where, Type;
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

/// A place that names a reference which is a static member of a class.
struct MemberUse {
  Span Where;
  /// The member as its class has it, and with its template's arguments if code here uses that.
  std::string Name, Instance;
  std::set<Edit> Edits;
  std::string Obstacle;
};

/// A variable in constant memory, beside which a handle must fit.
struct ConstantVariable {
  std::string Name;
  uint64_t Size = 0;
};

void matchReferences(Finder &Find);
/// In any unit, also one without textures.
void matchConstantVariables(Finder &Find);

} // namespace cuda_migrate
