#include "matchers/rules/warp/DeviceSyntax.h"

#include "matchers/ast/Indexer.h"

using namespace clang;

namespace cuda_migrate {

bool alwaysJumps(const Stmt *Arm) {
  if (const auto *Block = dyn_cast_if_present<CompoundStmt>(Arm))
    return !Block->body_empty() && alwaysJumps(Block->body_back());
  return isa_and_present<ReturnStmt, BreakStmt, ContinueStmt>(Arm);
}

bool isBuiltinVariable(StringRef Name) {
  return llvm::is_contained({"threadIdx", "blockIdx", "blockDim", "gridDim"}, Name);
}

std::pair<StringRef, StringRef> builtinAxis(const Expr *Value) {
  Value = bare(Value);
  if (const auto *Property = dyn_cast<PseudoObjectExpr>(Value))
    Value = Property->getSyntacticForm()->IgnoreParens();
  const Expr *Object = nullptr;
  const NamedDecl *Axis = nullptr;
  if (const auto *Property = dyn_cast<MSPropertyRefExpr>(Value)) {
    const auto *Opaque = dyn_cast<OpaqueValueExpr>(Property->getBaseExpr());
    Object = Opaque ? Opaque->getSourceExpr() : Property->getBaseExpr();
    Axis = Property->getPropertyDecl();
  } else if (const auto *Member = dyn_cast<MemberExpr>(Value)) {
    Object = Member->getBase();
    Axis = dyn_cast<FieldDecl>(Member->getMemberDecl());
  }
  const VarDecl *Variable = Axis ? variableOf(Object) : nullptr;
  if (!Variable || !Variable->getIdentifier() || !isBuiltinVariable(Variable->getName()) ||
      !llvm::is_contained({"x", "y", "z"}, Axis->getName()))
    return {};
  return {Variable->getName(), Axis->getName()};
}

bool hasLostCall(const Unit &U, const FunctionDecl *Function) {
  if (U.index().AbsentHeaders.empty() || !Function->getIdentifier() ||
      Function->hasAttr<CUDAGlobalAttr>())
    return false;
  return !absentOwnHeaderAfter(U, Function->getFirstDecl()->getLocation()).empty() ||
         mayHaveLostDeviceCall(U, Function->getName());
}

bool mayBeCalledByOtherUnits(const Unit &U, const FunctionDecl *Function) {
  if (!Function->isExternallyVisible() || Function->param_empty())
    return false;
  const FunctionDecl *Written = asWritten(Function);
  bool IsInSource = U.sources().isInMainFile(U.sources().getExpansionLoc(Written->getLocation()));
  bool IsExplicit =
      Function->getTemplateSpecializationKind() == TSK_ExplicitInstantiationDefinition;
  // Each unit that calls these from a header has its own copy.
  if (Function->isInlined() || (Function->isTemplateInstantiation() && !IsInSource && !IsExplicit))
    return false;
  if (IsExplicit || llvm::any_of(Written->redecls(), [&](const FunctionDecl *Other) {
        return !Other->isThisDeclarationADefinition() &&
               !U.sources().isInMainFile(U.sources().getExpansionLoc(Other->getLocation()));
      }))
    return true;
  return Function->getIdentifier() && !isa<CXXMethodDecl>(Function) &&
         llvm::any_of(U.program().filesWithPrototypeOf(Function->getName()),
                      [&](const std::string &Path) { return !U.index().Files.contains(Path); });
}

bool isBranching(const RawToken &Token) {
  return llvm::is_contained({"if", "else", "for", "while", "switch", "goto", "?", "&&", "||"},
                            Token.Text);
}

bool spellsBranch(const Unit &U, const FunctionDecl *Function) {
  Span Body = U.expansion(Function->getBody()->getSourceRange());
  const SourceFile &File = U.file(Body.File);
  return llvm::any_of(File.tokensIn(Body.Begin, Body.End), [&](const RawToken &Token) {
    return isBranching(Token) && !File.inDirective(Token.Begin);
  });
}

std::vector<Tokens> skippedIn(const Unit &U, const FunctionDecl *Function) {
  Span Body = U.expansion(Function->getBody()->getSourceRange());
  std::vector<Tokens> Skipped;
  if (auto Read = U.index().Files.find(Body.File); Read != U.index().Files.end())
    for (const UnitIndex::SkippedRanges &Ranges : Read->second)
      for (auto [Begin, End] : Ranges)
        if (Body.Begin < Begin && Begin < Body.End)
          Skipped.push_back(U.file(Body.File).tokensIn(Begin, End));
  return Skipped;
}

} // namespace cuda_migrate
