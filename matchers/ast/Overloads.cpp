#include "matchers/ast/Overloads.h"

#include "matchers/ast/Scopes.h"
#include "matchers/ast/Syntax.h"

#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace cuda_migrate {
namespace {

class ArgumentFitter {
public:
  explicit ArgumentFitter(const ASTContext &Parsed) : Context(Parsed) {}

  bool fits(QualType Parameter, const Expr *Argument) {
    QualType To = Parameter.getNonReferenceType().getCanonicalType();
    QualType From = Argument->IgnoreUnlessSpelledInSource()->getType().getCanonicalType();
    if (Parameter->isLValueReferenceType() && !To.isConstQualified())
      return Argument->IgnoreImplicit()->isLValue() && refersTo(To, From);
    if (From->isArrayType())
      From = Context.getArrayDecayedType(From);
    if (To->isPointerType())
      return From->isPointerType() && refersTo(To->getPointeeType(), From->getPointeeType());
    return (To->isBuiltinType() && To->isArithmeticType() && From->isArithmeticType()) ||
           refersTo(To.getUnqualifiedType(), From.getUnqualifiedType());
  }

  size_t deducedCount() const { return Deduced.size(); }

private:
  bool refersTo(QualType To, QualType From) {
    if (const auto *Parameter = To->getAs<TemplateTypeParmType>()) {
      From.removeLocalFastQualifiers(To.getCVRQualifiers());
      return Deduced.try_emplace(Parameter->getIndex(), From).first->second == From;
    }
    const CXXRecordDecl *Base = To->getAsCXXRecordDecl(), *Derived = From->getAsCXXRecordDecl();
    return To.isAtLeastAsQualifiedAs(From, Context) &&
           (Context.hasSameUnqualifiedType(To, From) ||
            (Base && Derived && Derived->hasDefinition() && Derived->isDerivedFrom(Base)));
  }

  const ASTContext &Context;
  std::map<unsigned, QualType> Deduced;
};

bool takes(const Unit &U, const FunctionDecl *Function, ArrayRef<const Expr *> Arguments) {
  if (Arguments.size() < Function->getMinRequiredArguments() ||
      Arguments.size() > Function->getNumParams() || !isUnderstood(U, Function))
    return false;
  ArgumentFitter Fitter(U.context());
  for (auto [Parameter, Argument] : llvm::zip(Function->parameters(), Arguments))
    if (!isKnown(Argument->getType()) || !isUnderstood(U, Argument) ||
        !Fitter.fits(Parameter->getType(), Argument))
      return false;
  const FunctionTemplateDecl *Template = Function->getDescribedFunctionTemplate();
  return !Template ||
         (Fitter.deducedCount() == Template->getTemplateParameters()->size() &&
          !Template->hasAssociatedConstraints() &&
          !isa<DependentNameType, DecltypeType>(Function->getReturnType().getCanonicalType()));
}

} // namespace

std::vector<const FunctionDecl *> outrankedOverloads(const Unit &U, const NameUse &Use) {
  const auto *Name = dyn_cast<DeclRefExpr>(Use.Node);
  if (!Use.Call || !Name || Name->hasQualifier() || Name->hasExplicitTemplateArgs() ||
      U.inProject(Name->getDecl()->getLocation()))
    return {};
  // A function that hands its work to the library's means that one.
  if (Use.In && Use.In->getDeclName() == Name->getDecl()->getDeclName())
    return {};
  SourceLocation Where = U.sources().getExpansionLoc(Use.Name);
  std::vector<const FunctionDecl *> Found;
  for (const DeclContext *Scope : scopesAt(U, Where))
    for (const NamedDecl *Declared : lookUp(U, Scope, Use.Identifier))
      if (const FunctionDecl *Own = Declared->getAsFunction();
          Own && Scope->isFileContext() && U.inProject(Own->getFirstDecl()->getLocation()) &&
          !Own->isDeleted() && !llvm::is_contained(Found, Own) &&
          comesBefore(U, Own->getFirstDecl()->getLocation(), Where) && takes(U, Own, Use.Arguments))
        Found.push_back(Own);
  // Host code never had these.
  if (Use.In && !mayRunOnDevice(U, Use.In))
    std::erase_if(Found, runsOnlyOnDevice);
  return Found;
}

bool servesSeveralCalls(const Unit &U, const NameUse &Use) {
  Span Name = U.spelling(Use.Name);
  return !Name.valid() || U.file(Name.File).macroAround(Name.Begin) ||
         (Use.In && (Use.In->isTemplateInstantiation() || Use.In->isTemplated()));
}

} // namespace cuda_migrate
