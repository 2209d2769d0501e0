#pragma once

#include "matchers/ast/Syntax.h"

namespace cuda_migrate {

/// Whether the device may run the node from outside what the body of a device function spells: as
/// a default argument or initialiser, in a member or a loop that the compiler writes, or for the
/// elements that a list leaves out.
bool runsImplicitly(const Unit &U, const clang::Stmt *Node);
/// The project's device functions that such code, or a `new` or `delete`, calls.
std::vector<const clang::FunctionDecl *> implicitCallees(const Unit &U);

} // namespace cuda_migrate
