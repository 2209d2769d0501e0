#pragma once

#include "matchers/ast/Syntax.h"

namespace cuda_migrate {

/// Whether a statement ends in `return`, `break` or `continue`.
bool alwaysJumps(const clang::Stmt *Arm);
bool isBuiltinVariable(llvm::StringRef Name);
/// The two names of `threadIdx.x` or `blockDim.y`; empty for anything else.
std::pair<llvm::StringRef, llvm::StringRef> builtinAxis(const clang::Expr *Value);
/// Whether the unit may call the function where its AST does not show that.
bool hasLostCall(const Unit &U, const clang::FunctionDecl *Function);
/// Whether another unit can declare the function, and so link to this one's definition.
bool mayBeCalledByOtherUnits(const Unit &U, const clang::FunctionDecl *Function);
/// Whether the token, outside a directive, starts code that only some lanes may run.
bool isBranching(const RawToken &Token);
/// Whether the body has one of those, be it in code that an `#if` left out.
bool spellsBranch(const Unit &U, const clang::FunctionDecl *Function);
/// The stretches of the body that an `#if` left out.
std::vector<Tokens> skippedIn(const Unit &U, const clang::FunctionDecl *Function);

} // namespace cuda_migrate
