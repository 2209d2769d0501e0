#pragma once

#include "matchers/ast/Unit.h"

/// What both kernel rules need.
namespace cuda_migrate {

/// Calls back with each declaration of a kernel as it is written: a template once, not by instance.
void forEachKernel(const Unit &U, llvm::function_ref<void(const clang::FunctionDecl *)> Visit);

/// The point just inside a function's opening brace, with the blanks that put a statement there.
struct BodyStart {
  Span Where;
  std::string Lead;
};

/// Invalid if a macro's argument supplies the brace.
BodyStart bodyStartOf(const Unit &U, const clang::FunctionDecl *Function);

/// Whether a name may be used in this stretch of text without being spelled where a parse saw it.
bool mayBeUsedUnseen(Unit &U, llvm::StringRef Name, const Span &Text);

/// A string in the project that holds a mangled name with this identifier in it.
std::optional<Span> mangledSpelling(const Program &P, llvm::StringRef Identifier);

/// An identifier as a mangled name holds it: `4gain`.
std::string mangledPart(llvm::StringRef Identifier);

} // namespace cuda_migrate
