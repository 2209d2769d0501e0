#include "matchers/rules/kernels/Kernels.h"

#include "matchers/ast/Recovery.h"

#include "clang/AST/Attr.h"
#include "clang/AST/DeclFriend.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace cuda_migrate {
namespace {

void visitKernels(const Decl *Declared, llvm::function_ref<void(const FunctionDecl *)> Visit) {
  if (const auto *Friend = dyn_cast<FriendDecl>(Declared))
    Declared = Friend->getFriendDecl();
  if (const auto *Template = dyn_cast_if_present<TemplateDecl>(Declared))
    Declared = Template->getTemplatedDecl();
  if (const auto *Function = dyn_cast_if_present<FunctionDecl>(Declared)) {
    if (Function->hasAttr<CUDAGlobalAttr>() && Function->getIdentifier() &&
        !Function->isTemplateInstantiation())
      Visit(Function);
  } else if (isa_and_present<NamespaceDecl, LinkageSpecDecl, CXXRecordDecl>(Declared)) {
    for (const Decl *Member : cast<DeclContext>(Declared)->noload_decls())
      visitKernels(Member, Visit);
  }
}

} // namespace

void forEachKernel(const Unit &U, llvm::function_ref<void(const FunctionDecl *)> Visit) {
  for (const Decl *Declared : U.topLevel())
    visitKernels(Declared, Visit);
}

BodyStart bodyStartOf(const Unit &U, const FunctionDecl *Function) {
  SourceLocation Brace =
      Function->getBody() ? Function->getBody()->getBeginLoc() : SourceLocation();
  Span Where = U.spelling(Brace).finish();
  if (!Where.valid() || U.sources().isMacroArgExpansion(Brace))
    return {};
  const SourceFile &File = U.file(Where.File);
  Tokens Rest = File.tokensIn(Where.End, File.text().size());
  unsigned NextLine = File.lineAfter(Where.End);
  if (Brace.isMacroID() || NextLine == Where.End || Rest.empty())
    return {Where, " "};
  const auto *First =
      llvm::find_if(Rest, [&](const RawToken &Next) { return !File.inDirective(Next.Begin); });
  // The line's comment stays beside the brace.
  Where.Begin = Where.End = File.text().take_front(NextLine).rtrim("\r\n").size();
  return {
      Where,
      (File.lineEnding() + File.indentAt((First == Rest.end() ? Rest[0] : *First).Begin)).str()};
}

bool mayBeUsedUnseen(Unit &U, StringRef Name, const Span &Text) {
  if (!Text.valid() || !isUnderstood(U, Text) ||
      llvm::any_of(U.index().Errors,
                   [&](const ParseError &Error) { return Text.contains(Error.Where); }))
    return true;
  return llvm::any_of(U.file(Text.File).tokensIn(Text.Begin, Text.End), [&](const RawToken &Token) {
    return Token.isIdentifier() && !U.index().covers({Text.File, Token.Begin, Token.Begin}) &&
           (Token.Text == Name || Token.Text == "include" ||
            U.preprocessor().isMacroDefined(Token.Text));
  });
}

std::string mangledPart(StringRef Identifier) {
  return std::to_string(Identifier.size()) + Identifier.str();
}

std::optional<Span> mangledSpelling(const Program &P, StringRef Identifier) {
  std::string Part = mangledPart(Identifier);
  for (const auto &[Path, File] : P.Files)
    if (File->text().contains(Part))
      for (const RawToken &Token : File->tokens())
        if (Token.isString() && Token.Text.contains("_Z") && Token.Text.contains(Part))
          return Span{Path, Token.Begin, Token.end()};
  return std::nullopt;
}

} // namespace cuda_migrate
