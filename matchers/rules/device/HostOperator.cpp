#include "matchers/ast/Errors.h"
#include "matchers/plan/Planner.h"
#include "matchers/rules/device/DeviceUse.h"

#include "clang/Basic/DiagnosticSema.h"
#include "llvm/ADT/SetVector.h"

using namespace clang;

namespace cuda_migrate {
namespace {

using Operators = llvm::SetVector<const FunctionDecl *>;

constexpr unsigned NoViableOperator[] = {diag::err_typecheck_invalid_operands,
                                         diag::err_typecheck_unary_expr,
                                         diag::err_ovl_no_viable_oper};

bool hasFailed(const Unit &U, const FunctionDecl *Operator) {
  return llvm::any_of(errorsOf(U, NoViableOperator), [&](const ParseError &Error) {
    Tokens Rest = restOfStatement(U, Error.Where);
    return !Rest.empty() && Rest[0].Text == getOperatorSpelling(Operator->getOverloadedOperator());
  });
}

const Decl *operandClass(QualType Type) {
  const CXXRecordDecl *Class =
      isKnown(Type) ? Type.getNonReferenceType()->getAsCXXRecordDecl() : nullptr;
  return Class ? Class->getCanonicalDecl() : nullptr;
}

/// The operators outside classes that have neither `__host__` nor `__device__`.
Operators unmarkedOperators(const Unit &U) {
  Operators Found;
  for (const FunctionDecl *Function : U.code().Definitions)
    if (Function->isOverloadedOperator() && !isa<CXXMethodDecl>(Function) &&
        !Function->isTemplated() && !Function->isTemplateInstantiation() &&
        !Function->hasAttr<CUDADeviceAttr>() && !Function->hasAttr<CUDAHostAttr>() &&
        !mayBeMarkedByMacro(U, Function))
      Found.insert(Function);
  return Found;
}

/// The classes of the operands for which device code found no operator.
std::set<const Decl *> strandedOperands(const Unit &U) {
  std::vector<ParseError> Errors = errorsOf(U, NoViableOperator);
  std::set<const Decl *> Classes;
  for (const FunctionDecl *Function : U.code().Definitions)
    if (!Errors.empty() && runsOnDevice(Function))
      for (const Stmt *Node : nodesOf(U, Function))
        if (const auto *Failed = dyn_cast<RecoveryExpr>(Node);
            Failed && llvm::any_of(Errors, [&](const ParseError &Error) {
              return U.expansion(Failed->getSourceRange()).contains(Error.Where);
            }))
          for (const Expr *Operand : Failed->subExpressions())
            Classes.insert(operandClass(Operand->getType()));
  Classes.erase(nullptr);
  return Classes;
}

bool couldRunOnDevice(const Unit &U, const FunctionDecl *Function, const Operators &Others) {
  auto IsAvailable = [&](const FunctionDecl *Callee) {
    return Callee->hasAttr<CUDADeviceAttr>() || Callee->isTrivial() ||
           Others.contains(Callee->getDefinition()) ||
           (!U.inProject(Callee->getLocation()) && Callee->getIdentifier() &&
            llvm::any_of(lookUpGlobal(U, Callee->getName()), [](const NamedDecl *Other) {
              return Other->getUnderlyingDecl()->hasAttr<CUDADeviceAttr>();
            }));
  };
  return llvm::all_of(nodesOf(U, Function), [&](const Stmt *Node) {
    if (const auto *Call = dyn_cast<CallExpr>(Node))
      return Call->getDirectCallee() && IsAvailable(Call->getDirectCallee());
    if (const auto *Made = dyn_cast<CXXConstructExpr>(Node))
      return IsAvailable(Made->getConstructor());
    const auto *Use = dyn_cast<DeclRefExpr>(Node);
    const auto *Variable = Use ? dyn_cast<VarDecl>(Use->getDecl()) : nullptr;
    return Variable ? Variable->hasLocalStorage() || Use->isNonOdrUse()
                    : !isa<CXXThrowExpr, CXXTryStmt, RecoveryExpr, AsmStmt>(Node);
  });
}

void collectHostOperator(Unit &U) {
  Operators Portable = unmarkedOperators(U);
  if (!U.context().getLangOpts().CUDA) {
    // This unit could not read the marks.
    if (!U.preprocessor().isMacroDefined("__device__"))
      for (const FunctionDecl *Function : Portable)
        U.dismiss(Function->getLocation());
    return;
  }
  // A header that was not found may mark them, or have others for the device.
  if (!U.index().AbsentHeaders.empty())
    return;
  std::set<const Decl *> Classes =
      Portable.empty() ? std::set<const Decl *>() : strandedOperands(U);
  if (Classes.empty())
    return;
  const Operators All = Portable;
  for (bool Shrank = true; Shrank;)
    Shrank = Portable.remove_if([&, Others = Portable](const FunctionDecl *Function) {
      return !couldRunOnDevice(U, Function, Others);
    });
  // One error hides those around it, so all the operators of the class are marked.
  for (const FunctionDecl *Function : All) {
    if ((!Portable.contains(Function) && !hasFailed(U, Function)) ||
        llvm::none_of(Function->parameters(), [&](const ParmVarDecl *Parameter) {
          return Classes.contains(operandClass(Parameter->getType()));
        }))
      continue;
    Proposal Found{U.spelling(Function->getLocation()),
                   "device code cannot call " + Function->getNameAsString() +
                       ", which is not marked __device__",
                   {5000}};
    for (const FunctionDecl *Declared : Function->redecls())
      if (Span Start = U.expansion(Declared->getInnerLocStart()).start();
          Start.valid() && Declared->getLocation().isFileID())
        Found.Edits.insert({Start, "__host__ __device__ "});
      else
        Found.Reason = "a macro declares it; mark it __host__ __device__";
    if (!Portable.contains(Function))
      Found.Reason =
          "it uses host code or host variables; write a version that can run on the device";
    U.propose(Found);
  }
}

/// NVRTC can be told to take unmarked functions for device functions.
void planHostOperator(Planner &Plan) {
  for (const Proposal &Found : Plan.agreedProposals()) {
    Plan.needReaders(Found.Where.File);
    if (llvm::any_of(Plan.readersOf(Found.Where.File),
                     [&](ParseId Id) { return !Plan.program().command(Id).ForNvrtc; }))
      Plan.report(Found);
  }
}

const RuleRegistration HostOperatorRule({
    .Name = "host-operator",
    .Summary = "device code uses an operator that is not marked __device__",
    .Harm = Severity::WrongResult,
    .Needed = from<5000>,
    .Collect = collectHostOperator,
    .Plan = planHostOperator,
    .Symptoms = {{.Pattern = "calling a __host__ function ?[(]?'operator|'operator ?[^']*' is "
                             "undefined in device code",
                  .Cause = "Device code uses an operator that is not marked __device__."}},
});

} // namespace
} // namespace cuda_migrate
