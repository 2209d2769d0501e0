#pragma once

#include "matchers/ast/Syntax.h"

#include "llvm/ADT/MapVector.h"

namespace cuda_migrate {

/// Each with whether some argument is no constant.
using ImplicitCallees = llvm::MapVector<const clang::FunctionDecl *, bool>;

/// Whether the device may run the node from outside what the body of a device function spells: as
/// a default argument or initialiser, in a member or a loop that the compiler writes, or for the
/// elements that a list leaves out.
bool runsImplicitly(const Unit &U, const clang::Stmt *Node);
/// The project's device functions that such code, or a `new` or `delete`, calls.
ImplicitCallees implicitCallees(const Unit &U);

} // namespace cuda_migrate
