#include "matchers/ast/Indexer.h"
#include "matchers/rules/warp/Divergence.h"

#include "llvm/ADT/SetOperations.h"

using namespace clang;

namespace cuda_migrate {
namespace {

/// The functions of CUDA C++, of the standard libraries and of Thrust compute from their arguments
/// alone. Another library's may read `threadIdx`, and their bodies are not parsed.
bool isOfLanguage(const Unit &U, const FunctionDecl *Callee) {
  if (Callee->isImplicit() || Callee->isTrivial() || Callee->getBuiltinID())
    return true;
  const DeclContext *Space = Callee->getEnclosingNamespaceContext();
  while (Space->isInlineNamespace())
    Space = Space->getParent();
  if (const auto *Named = dyn_cast<NamespaceDecl>(Space))
    return llvm::is_contained({"std", "thrust"}, Named->getName());
  // What precedes the unit is what nvcc includes by itself.
  if (!U.place(Callee->getLocation()).front().valid())
    return U.sources().isInSystemHeader(U.sources().getExpansionLoc(Callee->getLocation()));
  StringRef File = U.sources().getFilename(U.sources().getExpansionLoc(Callee->getLocation()));
  return llvm::any_of(U.program().SystemDirs, [&](StringRef Dir) {
    return isWithin(File, Dir) && !llvm::is_contained({"/usr/include", "/usr/local/include"}, Dir);
  });
}

bool takesTag(const FunctionDecl *Function) {
  return llvm::any_of(Function->parameters(), [](const ParmVarDecl *Parameter) {
    const CXXRecordDecl *Class = Parameter->getType().getNonReferenceType()->getAsCXXRecordDecl();
    return Class && Class->hasDefinition() && Class->isEmpty();
  });
}

/// Whether a type or a constant that another build sets could make a call go to the other function.
bool mayStandIn(const FunctionDecl *Other, const FunctionDecl *Callee) {
  Other = asWritten(Other), Callee = asWritten(Callee);
  return Other != Callee && Other->getNumParams() == Callee->getNumParams() &&
         (!Other->getDeclContext()->getRedeclContext()->Equals(
              Callee->getDeclContext()->getRedeclContext()) ||
          Other->getPrimaryTemplate() || Callee->getPrimaryTemplate() || takesTag(Callee));
}

ArrayRef<const Expr *> argumentsOf(const Stmt *Call) {
  if (const auto *Made = dyn_cast<CallExpr>(Call))
    return {Made->getArgs(), Made->getNumArgs()};
  const auto *Construction = cast<CXXConstructExpr>(Call);
  return {Construction->getArgs(), Construction->getNumArgs()};
}

} // namespace

bool Divergence::resultVaries(const FunctionDecl *Callee) const {
  auto Varies = [&](const FunctionDecl *Function) {
    if (Varying.contains(Function))
      return true;
    Trusting[Function].insert(outermostFunction(Current));
    return false;
  };
  if (auto Others = Namesakes.find(Callee->getDeclName());
      Callee->getIdentifier() && Others != Namesakes.end())
    for (const auto &[Written, Instances] : Others->second)
      if (mayStandIn(Written, Callee) && llvm::any_of(Instances, Varies))
        return true;
  return Varies(Callee);
}

bool Divergence::trustsArgumentsOf(const FunctionDecl *Function) const {
  return !Function->hasAttr<CUDAGlobalAttr>() &&
         !llvm::set_is_subset(Function->parameters(), Varying);
}

bool Divergence::passesVaryingArgument(const Stmt *Call, const FunctionDecl *Callee) const {
  return calledBy(Call) != Callee ||
         llvm::any_of(argumentsOf(Call).take_back(Callee->getNumParams()),
                      [&](const Expr *Given) { return varies(Given); });
}

bool Divergence::callVaries(const Stmt *Call) const {
  const FunctionDecl *Callee = calledBy(Call);
  if (Callee && U.inProject(Callee->getLocation()) && !Callee->isImplicit())
    return isa<CXXConstructExpr>(Call) || !Callee->hasBody() || !runsOnDevice(Callee) ||
           (isa<CXXMethodDecl>(Callee) && cast<CXXMethodDecl>(Callee)->isVirtual()) ||
           resultVaries(Callee);
  StringRef Name = calleeName(Call);
  if (llvm::is_contained({"__any", "__all", "__ballot", "__activemask"}, Name))
    return false;
  std::vector<const Expr *> Arguments;
  for (const Stmt *Part : llvm::drop_begin(Call->children(), isa<CallExpr>(Call)))
    if (!isa<CXXDefaultArgExpr>(Part))
      Arguments.push_back(cast<Expr>(Part));
  if (Callee && Name == "__shfl" && Arguments.size() == 2)
    return varies(Arguments[0]) && varies(Arguments[1]);
  return !Callee || Arguments.empty() || isa<CXXMemberCallExpr>(Call) || Name.ends_with("_sync") ||
         cast<Expr>(Call)->getType()->isPointerType() ||
         llvm::any_of(Arguments,
                      [&](const Expr *Given) {
                        return Given->getType()->isPointerType() || varies(Given);
                      }) ||
         !isOfLanguage(U, Callee);
}

void Divergence::learnCall(const Stmt *Call, const FunctionDecl *Callee) {
  for (auto [Parameter, Given] :
       llvm::zip(Callee->parameters(), argumentsOf(Call).take_back(Callee->getNumParams())))
    if (!Varying.contains(Parameter) && varies(Given))
      mark(Parameter);
}

/// A template's call shows no conversions, and so not what it takes by reference.
void Divergence::learnOpenCall(const CallExpr *Call) {
  auto TakesReference = [](const NamedDecl *Visible) {
    const FunctionDecl *Function = Visible->getUnderlyingDecl()->getAsFunction();
    return !Function || llvm::any_of(Function->parameters(), [](const ParmVarDecl *Parameter) {
      QualType Type = Parameter->getType().getNonPackExpansionType();
      return Type->isReferenceType() && !Type->getPointeeType().isConstQualified();
    });
  };
  const auto *Overloads = dyn_cast<OverloadExpr>(bare(Call->getCallee()));
  if (Overloads && Overloads->getNumDecls() && llvm::none_of(Overloads->decls(), TakesReference))
    return;
  for (const Expr *Given : Call->arguments())
    if (const VarDecl *Object = Given->isLValue() ? memoryOf(Given) : nullptr;
        Object && Object->hasLocalStorage() && !Object->getType()->isPointerType() &&
        !Object->getType().isConstQualified())
      mark(Object);
}

void Divergence::markInAllInstances(const FunctionDecl *Written, const ParmVarDecl *Parameter) {
  if (VaryingInAll.insert(Parameter).second)
    for (const FunctionDecl *Instance : Namesakes[Written->getDeclName()].lookup(Written))
      for (const ParmVarDecl *Its : Instance->parameters())
        if (Its->getLocation() == Parameter->getLocation())
          mark(Its);
}

void Divergence::learnOtherTarget(const Stmt *Node, const FunctionDecl *Other) {
  if (!isa<CallExpr>(Node) || Other->param_empty()) {
    for (const ParmVarDecl *Parameter : Other->parameters())
      markInAllInstances(Other, Parameter);
    return;
  }
  ArrayRef<const Expr *> Arguments = argumentsOf(Node);
  if (isa<CXXOperatorCallExpr>(Node))
    Arguments = Arguments.take_back(Other->getNumParams());
  for (auto [Index, Given] : llvm::enumerate(Arguments)) {
    // The last parameter may be a pack.
    const ParmVarDecl *Parameter =
        Other->getParamDecl(std::min<unsigned>(Index, Other->getNumParams() - 1));
    if (!VaryingInAll.contains(Parameter) && varies(Given))
      markInAllInstances(Other, Parameter);
  }
}

} // namespace cuda_migrate
