#pragma once

#include "matchers/ast/Scopes.h"
#include "matchers/ast/Syntax.h"

/// The parser's errors as evidence. They point at the outermost macro where there is one, and
/// hide the rest of their statement.
namespace cuda_migrate {

/// Those of these kinds that are in the project's files.
std::vector<ParseError> errorsOf(const Unit &U, llvm::ArrayRef<unsigned> Ids);
/// The tokens from a point to the end of its statement.
Tokens restOfStatement(const Unit &U, const Span &From);
/// The first spelling of a name among those. Invalid if it is in a macro's body.
Span spellingAt(const Unit &U, const ParseError &Error, llvm::StringRef Name);
/// The member function of a template that holds a point.
const clang::CXXMethodDecl *methodAround(const Unit &U, const Span &Where);

} // namespace cuda_migrate
