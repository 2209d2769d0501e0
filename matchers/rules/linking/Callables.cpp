#include "matchers/rules/linking/Callables.h"

#include "matchers/ast/DeviceSymbols.h"
#include "matchers/ast/Recovery.h"
#include "matchers/project/Readers.h"

#include "clang/AST/Attr.h"
#include "clang/AST/Mangle.h"
#include "llvm/Demangle/Demangle.h"

using namespace clang;

namespace cuda_migrate {
namespace {

PassedType::Kind kindOf(QualType Type) {
  if (Type->isVoidType())
    return PassedType::Void;
  if (Type->isPointerType())
    return PassedType::Pointer;
  if (Type->isReferenceType())
    return PassedType::Reference;
  if (Type->isRealFloatingType())
    return PassedType::Real;
  return Type->isIntegralOrEnumerationType() ? PassedType::Integer : PassedType::Other;
}

PassedType describe(const ASTContext &Context, QualType Type) {
  PassedType Result{kindOf(Type)};
  PrintingPolicy Policy = Context.getPrintingPolicy();
  Policy.SuppressUnwrittenScope = true;
  llvm::raw_string_ostream Out(Result.Declarator);
  Type.getCanonicalType().getUnqualifiedType().print(Out, Policy, "@");
  QualType Value = Type->isPointerOrReferenceType() ? Type->getPointeeType() : Type;
  Result.IsFloating = Value->isRealFloatingType();
  const RecordDecl *Record = Value->getAsRecordDecl();
  if (Record)
    Result.Record = Record->getNameAsString();
  if (!Value->isIncompleteType() && !(Record && Record->isInvalidDecl()))
    Result.Bytes = Context.getTypeSizeInChars(Value).getQuantity();
  return Result;
}

void visit(Unit &U, MangleContext &Mangler, const Decl *Declared, bool InCurand) {
  if (isa<NamespaceDecl, LinkageSpecDecl>(Declared))
    for (const Decl *Member : cast<DeclContext>(Declared)->noload_decls())
      visit(U, Mangler, Member, InCurand);
  const auto *Function = dyn_cast<FunctionDecl>(Declared);
  if (!Function || isa<CXXMethodDecl>(Function) || !Function->getIdentifier() ||
      !Function->doesThisDeclarationHaveABody())
    return;
  if (!InCurand && !(isUnderstood(U, Function) && areSpecifiersUnderstood(U, Function)))
    return U.record(Callable{.Identifier = Function->getNameAsString(), .IsUnderstood = false});
  if (!Function->hasAttr<CUDADeviceAttr>() || Function->isInvalidDecl())
    return;
  Callable Fact{Function->getNameAsString(),
                qualifiedName(Function),
                "",
                Function->isExternC(),
                InCurand,
                describe(U.context(), Function->getReturnType())};
  if (Mangler.shouldMangleDeclName(Function)) {
    std::string Mangled;
    llvm::raw_string_ostream Out(Mangled);
    Mangler.mangleName(Function, Out);
    Fact.Demangled = llvm::demangle(Mangled);
  }
  for (const ParmVarDecl *Parameter : Function->parameters())
    Fact.Parameters.push_back(describe(U.context(), Parameter->getType()));
  U.record(Fact);
}

} // namespace

void collectCallables(Unit &U) {
  std::unique_ptr<MangleContext> Mangler(U.context().createMangleContext());
  if (U.pathOf(U.sources().getMainFileID()).empty())
    for (const Decl *Declared : U.context().getTranslationUnitDecl()->noload_decls())
      visit(U, *Mangler, Declared, /*InCurand=*/true);
  else if (llvm::any_of(llvm::make_first_range(U.program().OtherFiles), isFortran))
    for (const Decl *Declared : U.topLevel())
      visit(U, *Mangler, Declared, /*InCurand=*/false);
}

} // namespace cuda_migrate
