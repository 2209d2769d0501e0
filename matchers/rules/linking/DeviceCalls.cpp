#include "matchers/rules/linking/DeviceCalls.h"

#include "matchers/ast/DeviceSymbols.h"
#include "matchers/ast/Indexer.h"
#include "matchers/ast/Recovery.h"

#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace cuda_migrate {
namespace {

bool runsOnDevice(const Decl *Declared) {
  return Declared->hasAttr<CUDADeviceAttr>() || Declared->hasAttr<CUDAGlobalAttr>();
}

std::string signatureOf(const FunctionDecl *Function) {
  const PrintingPolicy &Policy = Function->getASTContext().getPrintingPolicy();
  std::vector<std::string> Types;
  for (const ParmVarDecl *Parameter : Function->parameters())
    Types.push_back(
        Parameter->getType().getCanonicalType().getUnqualifiedType().getAsString(Policy));
  const auto *Method = dyn_cast<CXXMethodDecl>(Function);
  return (Function->isExternC() ? "extern \"C\" " : "") + qualifiedName(Function) + "(" +
         llvm::join(Types, ", ") + (Method && Method->isConst() ? ") const" : ")");
}

/// The runtime and libdevice supply some functions that old code declares by itself.
bool isSupplied(const Unit &U, const FunctionDecl *Function) {
  StringRef Name = Function->getIdentifier() ? Function->getName() : "";
  return Function->isImplicit() || Function->isDefaulted() || Function->isDeleted() ||
         Function->isPureVirtual() || Function->hasAttr<AsmLabelAttr>() ||
         !U.inProject(Function->getCanonicalDecl()->getLocation()) ||
         (Function->isExternC() &&
          (Name.starts_with("__") || Name.starts_with("cuda") || Name == "vprintf"));
}

/// Clang declares the device's `sqrt` beside the host's.
bool hasDeviceOverload(const FunctionDecl *Function) {
  return llvm::any_of(
      Function->getASTContext().getTranslationUnitDecl()->lookup(Function->getDeclName()),
      [](const NamedDecl *Other) { return runsOnDevice(Other->getUnderlyingDecl()); });
}

bool isCallUnderstood(const Unit &U, const FunctionDecl *Callee, const Span &Where) {
  if (!isUnderstood(U, Callee) || isInGuessedBranch(U.index(), Where))
    return false;
  // An argument of an unknown type may have picked the wrong overload.
  const DeclContext *Scope = Callee->getDeclContext()->getRedeclContext();
  return Scope->lookup(Callee->getDeclName()).isSingleResult() || isStatementUnderstood(U, Where);
}

class BodyVisitor : public DynamicRecursiveASTVisitor {
public:
  explicit BodyVisitor(Unit &Parsed) : U(Parsed) {}

  bool TraverseDecl(Decl *Declared) override {
    const auto *Function = dyn_cast_if_present<FunctionDecl>(Declared);
    const auto *Variable = dyn_cast_if_present<VarDecl>(Declared);
    FunctionBody Body;
    if (Function && Function->doesThisDeclarationHaveABody())
      Body = describe(Function);
    else if (Variable && !Current && Variable->hasInit() && isDeviceSymbol(Variable))
      Body = {.Id = linkId(U, Variable),
              .Name = qualifiedName(Variable),
              .IsKernel = true,
              .OnDevice = true};
    else
      return DynamicRecursiveASTVisitor::TraverseDecl(Declared);
    llvm::SaveAndRestore Enter(Current, &Body);
    // A template calls nothing until it is instantiated.
    if (!Declared->isTemplated())
      DynamicRecursiveASTVisitor::TraverseDecl(Declared);
    U.recordOnce(Body);
    return true;
  }

  /// A `__device__` lambda in host code is written to be given to a kernel.
  bool TraverseLambdaExpr(LambdaExpr *Lambda) override {
    const auto *Written = Lambda->getCallOperator()->getAttr<CUDADeviceAttr>();
    if (!Written || Written->isImplicit() || (Current && Current->OnDevice))
      return DynamicRecursiveASTVisitor::TraverseLambdaExpr(Lambda);
    asRoot("a __device__ lambda", [&] { TraverseStmt(Lambda->getBody()); });
    return true;
  }

  bool VisitCXXMethodDecl(CXXMethodDecl *Method) override {
    if (Method->getOverloadedOperator() == OO_Call && Method->isFirstDecl() && Method->isUsed() &&
        !Method->getParent()->isLambda())
      Functors.push_back(Method);
    return true;
  }

  /// A functor that is used, and not by the project, is called from a library's template.
  void addLibraryCalls() {
    ASTContext &Context = U.context();
    bool HasThrust =
        !Context.getTranslationUnitDecl()->lookup(&Context.Idents.get("thrust")).empty();
    for (const CXXMethodDecl *Functor : Functors)
      if (!Called.contains(Functor) && (HasThrust || !Functor->hasAttr<CUDAHostAttr>()))
        asRoot("a library's kernel", [&] { use(Functor, Functor->getLocation()); });
  }

  /// Templates mark what must never be instantiated with a call that is never made.
  bool TraverseIfStmt(IfStmt *If) override {
    const Expr *Test = If->getCond();
    bool Holds = false;
    if (!Current || !Current->OnDevice || !Test || Test->isValueDependent() || If->getInit() ||
        Test->HasSideEffects(U.context()) || !Test->EvaluateAsBooleanCondition(Holds, U.context()))
      return DynamicRecursiveASTVisitor::TraverseIfStmt(If);
    return TraverseStmt(Holds ? If->getThen() : If->getElse());
  }

  bool VisitDeclRefExpr(DeclRefExpr *Use) override {
    const auto *Variable = dyn_cast<VarDecl>(Use->getDecl());
    if (Use->isNonOdrUse())
      return true;
    if (Variable && Variable->hasGlobalStorage() && !isDeviceSymbol(Variable) &&
        !Variable->hasAttr<CUDASharedAttr>())
      hostOnly("the host variable '" + qualifiedName(Variable) + "'");
    return use(dyn_cast<FunctionDecl>(Use->getDecl()), Use->getLocation());
  }
  bool VisitMemberExpr(MemberExpr *Use) override {
    return Use->isNonOdrUse() ||
           use(dyn_cast<FunctionDecl>(Use->getMemberDecl()), Use->getMemberLoc());
  }
  bool VisitCXXConstructExpr(CXXConstructExpr *Built) override {
    construct(Built->getConstructor(), Built->getLocation());
    return true;
  }
  bool VisitCXXThrowExpr(CXXThrowExpr *) override { return hostOnly("exceptions"); }
  bool VisitCXXTryStmt(CXXTryStmt *) override { return hostOnly("exceptions"); }
  bool VisitRecoveryExpr(RecoveryExpr *) override {
    return hostOnly("code that could not be parsed");
  }

private:
  void asRoot(const std::string &Name, llvm::function_ref<void()> Visit) {
    FunctionBody Root{
        .Id = Name + llvm::utostr(++Roots), .Name = Name, .IsKernel = true, .OnDevice = true};
    llvm::SaveAndRestore Enter(Current, &Root);
    Visit();
    U.record(Root);
  }

  /// Making an object also takes its virtual functions, and the parts that no initialiser names.
  void construct(const CXXConstructorDecl *Constructor, SourceLocation Where) {
    use(Constructor, Where);
    const CXXRecordDecl *Class = Constructor->getParent();
    use(Class->getDestructor(), Where);
    if (!Current || !Current->OnDevice || !U.inProject(Class->getLocation()))
      return;
    for (const CXXMethodDecl *Method : Class->methods())
      if (Method->isVirtual())
        use(Method, Where);
    if (const auto *Defined = cast_if_present<CXXConstructorDecl>(Constructor->getDefinition()))
      for (const CXXCtorInitializer *Part : Defined->inits())
        if (const auto *Built = dyn_cast<CXXConstructExpr>(Part->getInit()->IgnoreImplicit());
            Built && !Part->isWritten())
          construct(Built->getConstructor(), Where);
  }

  bool hostOnly(const std::string &What) {
    if (Current && Current->HostOnlyUse.empty())
      Current->HostOnlyUse = What;
    return true;
  }

  bool use(const FunctionDecl *Callee, SourceLocation Where) {
    if (!Callee || Callee->hasAttr<CUDAGlobalAttr>() || Callee->isTrivial())
      return true;
    if (!runsOnDevice(Callee) && !Callee->getBuiltinID() &&
        (U.inProject(Callee->getLocation()) || !hasDeviceOverload(Callee)))
      hostOnly("the host function '" + qualifiedName(Callee) + "'");
    if (isSupplied(U, Callee))
      return true;
    Called.insert(Callee->getFirstDecl());
    if (!Current || !Current->OnDevice) {
      if (HostCalled.insert(Callee).second)
        U.record(HostCall{linkId(U, Callee)});
      return true;
    }
    if (!runsOnDevice(Callee))
      return true;
    DeviceCall Call{
        linkId(U, Callee),   Callee->getNameAsString(), Callee->getQualifiedNameAsString(),
        signatureOf(Callee), U.expansion(Where),        asWritten(Callee)->isDefined(),
        Callee->isExternC()};
    Call.IsUnderstood = Call.Resolved || isCallUnderstood(U, Callee, Call.Where);
    for (const FunctionDecl *Declaration : Callee->redecls())
      if (!Call.Resolved && !Declaration->hasAttr<CUDAHostAttr>())
        Call.DeviceOnlyDeclarations.push_back(U.expansion(Declaration->getInnerLocStart()).start());
    if (!Call.Resolved || Seen.emplace(Current->Id, Call.Id).second)
      Current->Calls.push_back(std::move(Call));
    return true;
  }

  FunctionBody describe(const FunctionDecl *Function) const {
    const auto *Method = dyn_cast<CXXMethodDecl>(Function);
    bool IsKernel = Function->hasAttr<CUDAGlobalAttr>(),
         IsExternal = Function->isExternallyVisible() && !Function->isInlined();
    bool IsVirtual = Method && Method->isVirtual(),
         IsPlain = Function->getStorageClass() != SC_Extern && !Function->isExternC();
    FunctionBody Body{.Id = linkId(U, Function),
                      .Name = Function->getQualifiedNameAsString(),
                      .Signature = signatureOf(Function),
                      .Where = U.expansion(Function->getLocation()),
                      .IsKernel = IsKernel,
                      .OnDevice = runsOnDevice(Function),
                      .OnHost = Function->hasAttr<CUDAHostAttr>() || !runsOnDevice(Function),
                      .IsExported = IsExternal,
                      .IsTemplate = Function->isTemplated() || Function->isTemplateInstantiation(),
                      .IsAlwaysKept =
                          IsExternal && !Function->isTemplated() &&
                          Function->getTemplateSpecializationKind() != TSK_ImplicitInstantiation,
                      .CanBeStatic = !Method && IsPlain && Function->isFirstDecl() &&
                                     !Function->getPrimaryTemplate(),
                      .CanBeInline = !IsVirtual && !Function->isTemplateInstantiation(),
                      .HasPrototype = !Function->isFirstDecl()};
    if (Function->getLocation().isFileID())
      Body.Start = U.expansion(Function->getInnerLocStart()).start();
    Body.IsUnderstood = isUnderstood(U, Function) && areSpecifiersUnderstood(U, Function);
    if (!Body.OnDevice && !U.index().AbsentHeaders.empty() &&
        !isUnderstood(U, U.expansion(Function->getSourceRange())))
      Body.HostOnlyUse = "code that could not be parsed";
    return Body;
  }

  Unit &U;
  FunctionBody *Current = nullptr;
  llvm::DenseSet<const FunctionDecl *> Called, HostCalled;
  std::vector<const CXXMethodDecl *> Functors;
  unsigned Roots = 0;
  std::set<std::pair<std::string, std::string>> Seen;
};

} // namespace

void collectDeviceCalls(Unit &U) {
  BodyVisitor Visitor(U);
  U.traverse(Visitor);
  Visitor.addLibraryCalls();
}

} // namespace cuda_migrate
