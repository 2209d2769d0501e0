#pragma once

#include "clang/AST/Expr.h"

/// A standard container of `const void *` is one carrier, which stands for all its elements. So is
/// an iterator of one, and a pair or tuple with one such member. Containers of text need no
/// following: whatever comes out of them is a name, and can be looked up.
namespace cuda_migrate {

/// Such a container, or an array of, pointer or reference to one. One with two `const void *` in an
/// element is none, since the other may be data.
bool isAddressContainer(clang::QualType Type);
/// The same, or `const void *` in its place.
bool holdsAddresses(clang::QualType Type);

/// The container on which the expression calls a method or an operator, or of which it takes a
/// member. Null for any other expression.
const clang::Expr *containerOf(const clang::Expr *Access);

/// The arguments that a call on a container may store in it. Null stands for one whose contents
/// cannot be told.
std::vector<const clang::Expr *> storedBy(const clang::CallExpr *Call);
/// The same, for an expression that makes a container. Nothing for any other.
std::optional<std::vector<const clang::Expr *>> contentsOf(const clang::Expr *Made);

} // namespace cuda_migrate
