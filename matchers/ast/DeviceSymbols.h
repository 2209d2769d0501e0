#pragma once

#include "matchers/ast/Unit.h"

namespace cuda_migrate {

/// A kernel, or a `__device__` or `__constant__` variable.
bool isDeviceSymbol(const clang::Decl *Declared);

/// A variable at namespace scope of the toolkit's type `texture` or `surface`.
bool isTextureOrSurface(const clang::Decl *Declared);

/// How code at file scope names it: namespaces and template arguments, no anonymous namespace.
std::string qualifiedName(const clang::NamedDecl *Declared);

bool isConstVoidPointer(clang::QualType Type);
/// Whether Clang put `int`, or nothing, in the place of a type that it did not find.
bool isUnknownType(clang::QualType Type);

/// Adds the device symbols at namespace scope to the unit's index, and returns their declarations.
std::vector<const clang::NamedDecl *> indexDeviceSymbols(Unit &U);

} // namespace cuda_migrate
