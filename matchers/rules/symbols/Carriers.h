#pragma once

#include "matchers/ast/Unit.h"
#include "matchers/rules/symbols/Facts.h"

namespace cuda_migrate {

bool isStdString(clang::QualType Type);
/// A `char` array or pointer, or a `std::string`; or a reference to one.
bool isText(clang::QualType Type);
/// Text, a `void` pointer or a container of `const void *`, or an array of or pointer to such.
bool canCarryName(clang::QualType Type);
/// Whether whoever is given a value of this type can change the giver's text.
bool allowsWrites(clang::QualType Type);

/// For a variable or field; a function stands for its result. Empty if it is not the project's.
std::string carrierId(const Unit &U, const clang::ValueDecl *Declared);
std::string parameterId(const Unit &U, const clang::FunctionDecl *Function, unsigned Index);

/// Records a CarrierDecl for each declaration in the unit that can carry a name.
void recordCarrierDecls(Unit &U);

} // namespace cuda_migrate
