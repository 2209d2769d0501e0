#include "matchers/rules/warp/CallTargets.h"

#include "matchers/ast/Indexer.h"

using namespace clang;

namespace cuda_migrate {
namespace {

/// A call of an object is one of `operator()`.
DeclarationName nameCalledBy(const ASTContext &Context, const Expr *Callee) {
  if (const auto *Overloads = dyn_cast<OverloadExpr>(Callee))
    return Overloads->getName();
  if (const auto *Member = dyn_cast<CXXDependentScopeMemberExpr>(Callee))
    return Member->getMember();
  if (const auto *Qualified = dyn_cast<DependentScopeDeclRefExpr>(Callee))
    return Qualified->getDeclName();
  return Callee->isTypeDependent() && !Callee->containsErrors()
             ? Context.DeclarationNames.getCXXOperatorName(OO_Call)
             : DeclarationName();
}

/// The class as it is written, and for a specialisation its template's.
const Decl *familyOf(const FunctionDecl *Function) {
  const DeclContext *Scope = Function->getDeclContext()->getRedeclContext();
  if (const auto *Special = dyn_cast<ClassTemplateSpecializationDecl>(Scope))
    Scope = Special->getSpecializedTemplate()->getTemplatedDecl();
  return cast<Decl>(Scope)->getCanonicalDecl();
}

bool suitsCall(const FunctionDecl *Function, const CallExpr *Call) {
  const auto *Overloads = dyn_cast<OverloadExpr>(bare(Call->getCallee()));
  bool IsMethod = isa<CXXMethodDecl>(Function);
  unsigned Count = Call->getNumArgs() - (IsMethod && isa<CXXOperatorCallExpr>(Call));
  if (Count < Function->getMinRequiredArguments() ||
      (Count > Function->getNumParams() && !Function->isVariadic() &&
       llvm::none_of(Function->parameters(), std::mem_fn(&ParmVarDecl::isParameterPack))))
    return false;
  if (!Overloads || isa<CXXOperatorCallExpr>(Call))
    return IsMethod || Overloads;
  // The arguments' namespaces may hold functions that are declared later.
  const auto *Lookup = dyn_cast<UnresolvedLookupExpr>(Overloads);
  return (Lookup && Lookup->requiresADL() && !IsMethod) ||
         llvm::any_of(Overloads->decls(), [&](const NamedDecl *Found) {
           const FunctionDecl *Candidate = Found->getUnderlyingDecl()->getAsFunction();
           return !Candidate || familyOf(Candidate) == familyOf(Function);
         });
}

bool hasChosenType(const Unit &U, const Expr *Value) {
  const VarDecl *Variable = Value ? variableOf(Value) : nullptr;
  return Value && !Value->getType().isNull() &&
         isConditionalType(U, bare(Value)->getType(),
                           Variable ? Variable->getTypeSpecEndLoc() : SourceLocation());
}

llvm::DenseSet<StringRef> skippedIdentifiers(const Unit &U) {
  llvm::DenseSet<StringRef> Names;
  for (const auto &[Path, Readings] : U.index().Files)
    for (const UnitIndex::SkippedRanges &Ranges : Readings)
      for (auto [Begin, End] : Ranges)
        for (const RawToken &Token : U.file(Path).tokensIn(Begin, End))
          if (Token.isIdentifier() && !U.index().covers({Path, Token.Begin}))
            Names.insert(Token.Text);
  return Names;
}

} // namespace

bool areApart(const FunctionDecl *Own, const FunctionDecl *Other) {
  return llvm::any_of(llvm::zip(Own->parameters(), Other->parameters()), [](const auto &Pair) {
    const CXXRecordDecl *Class =
        std::get<0>(Pair)->getType().getNonReferenceType()->getAsCXXRecordDecl();
    return Class && Class->hasDefinition() && Class->isAggregate() &&
           Class->getVisibleConversionFunctions().empty() &&
           std::get<1>(Pair)->getType()->isArithmeticType();
  });
}

CallTargets::CallTargets(const Unit &Parsed) : U(Parsed) {
  auto Add = [&](const FunctionDecl *Function) {
    if (runsOnDevice(Function) && !Function->hasAttr<CUDAGlobalAttr>() &&
        asWritten(Function) == Function && Function->isUserProvided())
      ByName[Function->getDeclName()].insert(Function->getDefinition() ? Function->getDefinition()
                                                                       : Function->getFirstDecl());
  };
  for (const NamedDecl *Declared : U.code().Declarations)
    Add(dyn_cast<FunctionDecl>(Declared));
  for (const FunctionDecl *Function : U.code().Definitions) {
    Add(Function);
    if (Function->isDependentContext() && runsOnDevice(Function))
      for (const Stmt *Node : nodesOf(U, Function))
        if (isa<CallExpr>(Node) && !calledBy(Node))
          Dependent.insert(Node->getEndLoc());
  }
}

bool CallTargets::mayResolveOtherwise(const CallExpr *Call) const {
  const auto *Member = dyn_cast<CXXMemberCallExpr>(Call);
  const auto *Named = dyn_cast<DeclRefExpr>(bare(Call->getCallee()));
  const Type *Scope = Named && Named->getQualifier().getKind() == NestedNameSpecifier::Kind::Type
                          ? Named->getQualifier().getAsType()
                          : nullptr;
  return Dependent.contains(Call->getEndLoc()) ||
         (Member && hasChosenType(U, Member->getImplicitObjectArgument())) ||
         (Scope && isConditionalType(U, QualType(Scope, 0), Named->getBeginLoc())) ||
         llvm::any_of(Call->arguments(),
                      [&](const Expr *Given) { return hasChosenType(U, Given); });
}

bool CallTargets::mayReplace(const FunctionDecl *Other, const FunctionDecl *Callee) const {
  if (Other->getCanonicalDecl() == Callee->getCanonicalDecl() ||
      Other->getNumParams() != Callee->getNumParams())
    return false;
  if (familyOf(Other) == familyOf(Callee))
    return Other->getIdentifier() && !areApart(Other, Callee) && !areApart(Callee, Other);
  const auto *Method = dyn_cast<CXXMethodDecl>(Other);
  if (!Method || !isa<CXXMethodDecl>(Callee))
    return false;
  if (!Skipped)
    Skipped = skippedIdentifiers(U);
  return Skipped->contains(Method->getParent()->getName());
}

SmallVector<const FunctionDecl *> CallTargets::othersOf(const Stmt *Node) const {
  const auto *Call = dyn_cast<CallExpr>(Node);
  if (!Call || isa<CUDAKernelCallExpr>(Call))
    return {};
  const FunctionDecl *Callee = calledBy(Call);
  auto Namesakes = ByName.find(Callee ? Callee->getDeclName()
                                      : nameCalledBy(U.context(), bare(Call->getCallee())));
  if (Namesakes == ByName.end() || (Callee && !U.inProject(Callee->getLocation())))
    return {};
  SmallVector<const FunctionDecl *> Others;
  llvm::copy_if(Namesakes->second, std::back_inserter(Others), [&](const FunctionDecl *Other) {
    return Callee ? mayReplace(Other, asWritten(Callee)) : suitsCall(Other, Call);
  });
  if (Callee && !Others.empty() && !mayResolveOtherwise(Call))
    Others.clear();
  return Others;
}

} // namespace cuda_migrate
