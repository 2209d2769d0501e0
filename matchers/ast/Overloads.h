#pragma once

#include "matchers/ast/Unit.h"

namespace cuda_migrate {

/// For a call that a library's function won: the project's functions and templates that the call
/// sees too, and that take its arguments. One of them had the call before the library grew.
/// Conversions by constructors and templates with constraints do not count.
std::vector<const clang::FunctionDecl *> outrankedOverloads(const Unit &U, const NameUse &Use);

/// Whether an edit of this name would also reach other calls, as in a macro or a template.
bool servesSeveralCalls(const Unit &U, const NameUse &Use);

} // namespace cuda_migrate
