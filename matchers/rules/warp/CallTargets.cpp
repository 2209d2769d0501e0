#include "matchers/rules/warp/CallTargets.h"

#include "matchers/ast/Indexer.h"

using namespace clang;

namespace cuda_migrate {
namespace {

/// The class as it is written, and for a specialisation its template's.
const Decl *familyOf(const DeclContext *Scope) {
  Scope = Scope->getRedeclContext();
  if (const auto *Special = dyn_cast<ClassTemplateSpecializationDecl>(Scope))
    Scope = Special->getSpecializedTemplate()->getTemplatedDecl();
  return cast<Decl>(Scope)->getCanonicalDecl();
}

const Decl *familyOf(const FunctionDecl *Function) { return familyOf(Function->getDeclContext()); }

/// Null if only a template's argument tells the class.
const Decl *familyOf(QualType Type) {
  if (Type.isNull())
    return nullptr;
  Type = Type.getNonReferenceType().getCanonicalType();
  if (const CXXRecordDecl *Class = Type->getAsCXXRecordDecl())
    return familyOf(Class);
  const auto *Named = Type->getAs<TemplateSpecializationType>();
  const auto *Template = dyn_cast_if_present<ClassTemplateDecl>(
      Named ? Named->getTemplateName().getAsTemplateDecl() : nullptr);
  return Template ? familyOf(Template->getTemplatedDecl()) : nullptr;
}

QualType typeOf(NestedNameSpecifier Scope) {
  return {Scope.getKind() == NestedNameSpecifier::Kind::Type ? Scope.getAsType() : nullptr, 0};
}

/// The member that a template calls, and the type that it looks for it in.
std::pair<DeclarationName, QualType> memberCalledBy(const ASTContext &Context, const Expr *Callee) {
  if (const auto *Member = dyn_cast<CXXDependentScopeMemberExpr>(Callee)) {
    QualType Object = Member->getBaseType();
    return {Member->getMember(),
            Member->isArrow() && !Object.isNull() ? Object->getPointeeType() : Object};
  }
  if (const auto *Qualified = dyn_cast<DependentScopeDeclRefExpr>(Callee))
    return {Qualified->getDeclName(), typeOf(Qualified->getQualifier())};
  if (Callee->isTypeDependent() && !Callee->containsErrors())
    return {Context.DeclarationNames.getCXXOperatorName(OO_Call), Callee->getType()};
  return {};
}

bool takesArgumentsOf(const FunctionDecl *Function, const CallExpr *Call) {
  unsigned Count =
      Call->getNumArgs() - (isa<CXXMethodDecl>(Function) && isa<CXXOperatorCallExpr>(Call));
  return Count >= Function->getMinRequiredArguments() &&
         (Count <= Function->getNumParams() || Function->isVariadic() ||
          llvm::any_of(Function->parameters(), std::mem_fn(&ParmVarDecl::isParameterPack)));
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
    if (!runsOnDevice(Function) || Function->hasAttr<CUDAGlobalAttr>() ||
        asWritten(Function) != Function || !Function->isUserProvided())
      return;
    Function = Function->getDefinition() ? Function->getDefinition() : Function->getFirstDecl();
    ByName[Function->getDeclName()].insert(Function);
    if (isa<CXXMethodDecl>(Function) && !Function->getIdentifier() &&
        Function->getOverloadedOperator() != OO_Call)
      Unnamed[familyOf(Function)].insert(Function);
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
  QualType Scope = Named ? typeOf(Named->getQualifier()) : QualType();
  return Dependent.contains(Call->getEndLoc()) ||
         (Member && hasChosenType(U, Member->getImplicitObjectArgument())) ||
         (!Scope.isNull() && isConditionalType(U, Scope, Named->getBeginLoc())) ||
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

CallTargets::Found CallTargets::ofOpenCall(const CallExpr *Call) const {
  const auto *Overloads = dyn_cast<OverloadExpr>(bare(Call->getCallee()));
  auto [Name, Object] = Overloads ? std::pair(Overloads->getName(), QualType())
                                  : memberCalledBy(U.context(), bare(Call->getCallee()));
  llvm::SmallPtrSet<const Decl *, 2> Scopes;
  if (const Decl *Class =
          familyOf(isa<CXXOperatorCallExpr>(Call) ? Call->getArg(0)->getType() : Object))
    Scopes.insert(Class);
  bool IsOfProject = true;
  if (Overloads)
    for (const NamedDecl *Visible : Overloads->decls()) {
      Scopes.insert(familyOf(Visible->getUnderlyingDecl()->getDeclContext()));
      IsOfProject &= U.inProject(Visible->getUnderlyingDecl()->getLocation());
    }
  SmallVector<const FunctionDecl *> Inside, Elsewhere;
  for (const FunctionDecl *Function : ByName.lookup(Name)) {
    if (!takesArgumentsOf(Function, Call))
      continue;
    if (Scopes.contains(familyOf(Function)))
      Inside.push_back(Function);
    else if (isa<CXXMethodDecl>(Function) == !Overloads)
      Elsewhere.push_back(Function);
  }
  // A base may have the member, and the arguments' namespaces a function that is declared later.
  const auto *Class = cast_if_present<CXXRecordDecl>(familyOf(Object));
  if (Inside.empty() && (Scopes.empty() || (Class && U.inProject(Class->getLocation()))))
    return {Elsewhere, false};
  return {Inside, IsOfProject && llvm::all_of(Inside, [&](const FunctionDecl *Function) {
                    return Function->getNumParams() == Call->getNumArgs();
                  })};
}

CallTargets::Found CallTargets::ofObjectIn(const Stmt *Node) const {
  Found Methods;
  auto Add = [&](QualType Type) {
    if (!Type.isNull() && Type->isDependentType())
      if (auto Own = Unnamed.find(familyOf(Type)); Own != Unnamed.end())
        llvm::append_range(Methods.Functions, Own->second);
  };
  if (const auto *Declaration = dyn_cast<DeclStmt>(Node)) {
    for (const Decl *Declared : Declaration->decls())
      if (const auto *Local = dyn_cast<VarDecl>(Declared))
        Add(Local->getType());
  } else if (isa<CXXUnresolvedConstructExpr>(Node)) {
    Add(cast<Expr>(Node)->getType());
  } else if (isa<BinaryOperator, UnaryOperator, ArraySubscriptExpr>(Node) &&
             cast<Expr>(Node)->isTypeDependent()) {
    Add(cast<Expr>(*Node->child_begin())->getType());
  }
  Methods.AreCertain = Methods.Functions.empty();
  return Methods;
}

CallTargets::Found CallTargets::othersOf(const Stmt *Node) const {
  const auto *Call = dyn_cast<CallExpr>(Node);
  if (!Call)
    return ofObjectIn(Node);
  const FunctionDecl *Callee = calledBy(Call);
  if (!Callee)
    return isa<CUDAKernelCallExpr>(Call) ? Found() : ofOpenCall(Call);
  auto Namesakes = ByName.find(Callee->getDeclName());
  if (Namesakes == ByName.end() || !U.inProject(Callee->getLocation()))
    return {};
  Found Others;
  llvm::copy_if(Namesakes->second, std::back_inserter(Others.Functions),
                [&](const FunctionDecl *Other) { return mayReplace(Other, asWritten(Callee)); });
  auto IsLibrarysRival = [&](const NamedDecl *Other) {
    const FunctionDecl *Rival = Other->getUnderlyingDecl()->getAsFunction();
    return runsOnDevice(Rival) && !U.inProject(Rival->getLocation()) &&
           takesArgumentsOf(Rival, Call);
  };
  Others.AreCertain =
      !Callee->getIdentifier() ||
      llvm::none_of(Callee->getDeclContext()->getRedeclContext()->lookup(Callee->getDeclName()),
                    IsLibrarysRival);
  return (!Others.Functions.empty() || !Others.AreCertain) && mayResolveOtherwise(Call) ? Others
                                                                                        : Found();
}

} // namespace cuda_migrate
