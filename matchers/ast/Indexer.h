#pragma once

#include "matchers/ast/Unit.h"

namespace cuda_migrate {

/// The locations of the identifiers that the AST accounts for.
struct ResolvedNames {
  llvm::DenseSet<clang::SourceLocation> Resolved;
  /// In a template, with a meaning that only an instance would give.
  llvm::DenseSet<clang::SourceLocation> Dependent;
};

/// Adds functions, calls and references to device symbols to the unit's index.
ResolvedNames indexUses(Unit &U, bool WithFunctions);

/// The template's own declaration for an instance, else the function itself.
const clang::FunctionDecl *asWritten(const clang::FunctionDecl *Function);

/// The same in every unit that can link to the declaration.
std::string linkId(const Unit &U, const clang::NamedDecl *Declared);

} // namespace cuda_migrate
