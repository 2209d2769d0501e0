#pragma once

#include "matchers/ast/Syntax.h"

#include "llvm/ADT/SetVector.h"

/// What it takes to give a host function `__device__`.
namespace cuda_migrate {

using Functions = llvm::SetVector<const clang::FunctionDecl *>;

/// A macro such as `HOST_DEVICE` may be empty only because the parse lacks a flag of the build.
bool mayBeMarkedByMacro(const Unit &U, const clang::FunctionDecl *Function);

/// What a function's body, initialisers and destructors name.
struct Needs {
  /// With those that a call which Clang rejected may mean.
  Functions Callees;
  /// It uses a host variable, an exception, assembly or code that was not understood.
  bool Host = false;
};

/// Without the code that only nvcc's host pass may see.
Needs needsOf(const Unit &U, const clang::FunctionDecl *Function);

/// The compiler works out where these run, from what they call.
bool hasInferredSpace(const clang::FunctionDecl *Function);
/// Whether nvcc has a device version of a function outside the project.
bool isLibraryFunctionOnDevice(const Unit &U, const clang::FunctionDecl *Function);

} // namespace cuda_migrate
