#include "matchers/ast/Errors.h"

using namespace clang;

namespace cuda_migrate {

std::vector<ParseError> errorsOf(const Unit &U, ArrayRef<unsigned> Ids) {
  std::vector<ParseError> Found;
  for (const ParseError &Error : U.index().Errors)
    if (llvm::is_contained(Ids, Error.Id) && U.index().Files.contains(Error.Where.File))
      Found.push_back(Error);
  return Found;
}

Tokens restOfStatement(const Unit &U, const Span &From) {
  return U.file(From.File).tokensIn(From.Begin, UINT_MAX).take_until([](const RawToken &Token) {
    return llvm::is_contained({tok::semi, tok::l_brace, tok::r_brace, tok::hash}, Token.Kind);
  });
}

Span spellingAt(const Unit &U, const ParseError &Error, StringRef Name) {
  for (const RawToken &Token : restOfStatement(U, Error.Where))
    if (Token.Text == Name)
      return spanOf(U.file(Error.Where.File), Token);
  return {};
}

const CXXMethodDecl *methodAround(const Unit &U, const Span &Where) {
  const SourceManager &SM = U.sources();
  SourceLocation At = U.locationOf(Where);
  for (const FunctionDecl *Function : U.code().Definitions)
    if (const auto *Method = dyn_cast<CXXMethodDecl>(Function);
        Method && Method->isDependentContext() &&
        comesBefore(U, SM.getExpansionLoc(Method->getLocation()), At) &&
        comesBefore(U, At, SM.getExpansionLoc(Method->getEndLoc())))
      return Method;
  return nullptr;
}

} // namespace cuda_migrate
