#include "matchers/model/CompileError.h"

#include "matchers/ast/Syntax.h"
#include "matchers/ast/Unit.h"
#include "matchers/model/Rule.h"

#include "clang/AST/ASTLambda.h"
#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace cuda_migrate {
namespace {

using Functions = llvm::DenseSet<const FunctionDecl *>;

const FunctionDecl *functionNamedBy(const Stmt *Node) {
  if (const auto *Use = dyn_cast<DeclRefExpr>(Node))
    return dyn_cast<FunctionDecl>(Use->getDecl());
  if (const auto *Member = dyn_cast<MemberExpr>(Node))
    return dyn_cast<FunctionDecl>(Member->getMemberDecl());
  const auto *Built = dyn_cast<CXXConstructExpr>(Node);
  return Built ? Built->getConstructor() : nullptr;
}

Functions calleesOf(const FunctionDecl *Function) {
  std::vector<const Stmt *> Nodes = descendants(Function->getBody());
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Function))
    for (const CXXCtorInitializer *Initializer : Constructor->inits())
      llvm::append_range(Nodes, descendants(Initializer->getInit()));
  Functions Callees;
  for (const Stmt *Node : Nodes)
    if (const FunctionDecl *Callee = functionNamedBy(Node))
      Callees.insert(Callee->getCanonicalDecl());
  return Callees;
}

bool isForHostOnly(const FunctionDecl *Function) {
  // Clang takes these for device functions by itself, and so does nvcc.
  if (Function->isImplicit() || Function->isDefaulted() || Function->getBuiltinID())
    return false;
  return !runsOnDevice(Function->getMostRecentDecl()) && !isLambdaCallOperator(Function);
}

/// The language or a library may call it where the project's code does not show it.
bool hasUnseenCallers(const FunctionDecl *Function, const Functions &Named) {
  const auto *Method = dyn_cast<CXXMethodDecl>(Function);
  if (Method && Method->isVirtual())
    return true;
  return Function->isUsed() && (!Named.contains(Function->getCanonicalDecl()) ||
                                Function->getOverloadedOperator() == OO_Call);
}

void collect(Unit &U) {
  std::vector<const FunctionDecl *> Both;
  for (const FunctionDecl *Function : U.code().Definitions)
    if (runsOnDevice(Function) && !runsOnlyOnDevice(Function) && !Function->isTemplated() &&
        !isLambdaCallOperator(Function))
      Both.push_back(Function);
  if (Both.empty())
    return;

  llvm::DenseMap<const FunctionDecl *, Functions> Calls;
  Functions Named;
  for (const FunctionDecl *Function : U.code().Definitions)
    if (!Function->isTemplated())
      Named.insert_range(Calls[Function->getCanonicalDecl()] = calleesOf(Function));
  auto Reach = [&](bool WithRdc) {
    std::vector<const FunctionDecl *> Pending;
    for (const FunctionDecl *Function : U.code().Definitions)
      if (runsOnlyOnDevice(Function) ||
          (runsOnDevice(Function) &&
           (hasUnseenCallers(Function, Named) ||
            (WithRdc && Function->isExternallyVisible() && !Function->isInlined() &&
             !Function->isTemplateInstantiation()))))
        Pending.push_back(Function->getCanonicalDecl());
    Functions Reached;
    while (!Pending.empty()) {
      const FunctionDecl *Next = Pending.back();
      Pending.pop_back();
      if (runsOnDevice(Next->getMostRecentDecl()) && Reached.insert(Next).second)
        llvm::append_range(Pending, Calls.lookup(Next));
    }
    return Reached;
  };
  Functions Alone = Reach(false), WithRdc = Reach(true);
  for (const FunctionDecl *Function : Both) {
    const FunctionDecl *First = Function->getCanonicalDecl();
    U.record(HostDeviceFunction{.Definition = U.expansion(Function->getSourceRange()),
                                .CallsHostFunction = llvm::any_of(Calls[First], isForHostOnly),
                                .MayRunOnDevice = Alone.contains(First),
                                .MayRunOnDeviceWithRdc = WithRdc.contains(First)});
  }
}

const RuleRegistration Registration({
    .Name = CompileErrorRule,
    .Summary = "the code does not compile after the fixes, and no other rule says why",
    .Needed = [](const VersionRange &) { return true; },
    .ReadsHostUnits = true,
    .Collect = collect,
    .Plan = [](Planner &) {},
});

} // namespace
} // namespace cuda_migrate
