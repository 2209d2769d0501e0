#include "matchers/rules/textures/References.h"

#include "matchers/ast/DeviceSymbols.h"
#include "matchers/ast/Unit.h"

#include "clang/AST/DeclTemplate.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace cuda_migrate {
namespace {

bool hasReferenceName(const NamedDecl *Declared) {
  return Declared && Declared->getIdentifier() &&
         (Declared->getName() == "texture" || Declared->getName() == "surface");
}

class ReferenceVisitor : public DynamicRecursiveASTVisitor {
public:
  explicit ReferenceVisitor(Unit &Parsed) : U(Parsed) {}

  bool VisitTemplateSpecializationTypeLoc(TemplateSpecializationTypeLoc Type) override {
    return named(Type.getTypePtr()->getTemplateName().getAsTemplateDecl(),
                 Type.getTemplateNameLoc());
  }
  bool VisitDeclRefExpr(DeclRefExpr *Use) override {
    return named(Use->getDecl(), Use->getLocation());
  }
  bool VisitMemberExpr(MemberExpr *Use) override {
    return named(Use->getMemberDecl(), Use->getMemberLoc());
  }
  bool VisitNamedDecl(NamedDecl *Declared) override {
    return named(Declared, Declared->getLocation());
  }
  bool VisitOverloadExpr(OverloadExpr *Use) override {
    return Use->getNumDecls() == 0 || named(*Use->decls_begin(), Use->getNameLoc());
  }

  bool VisitTypedefNameDecl(TypedefNameDecl *Alias) override {
    if (isReference(Alias->getUnderlyingType()))
      U.record(ReferenceAlias{Alias->getNameAsString()});
    return true;
  }

  bool VisitVarDecl(VarDecl *Variable) override {
    if (!Variable->hasGlobalStorage() || !isReference(Variable->getType()))
      return true;
    ReferenceVariable Fact{.Name = Variable->getNameAsString(),
                           .Where = U.expansion(Variable->getLocation()),
                           .Start = U.spelling(specifierPlace(Variable)).start(),
                           .Extent = U.expansion(Variable->getSourceRange()),
                           .IsStatic = Variable->getStorageClass() == SC_Static,
                           .IsExtern = Variable->getStorageClass() == SC_Extern,
                           .IsRedeclared = !Variable->isFirstDecl(),
                           .IsAlone = Variable->getLocation().isFileID()};
    for (const Decl *Other : Variable->getDeclContext()->noload_decls())
      Fact.IsAlone &= Other == Variable || !isa<VarDecl>(Other) ||
                      Other->getBeginLoc() != Variable->getBeginLoc();
    const auto *Built = Variable->getInit()
                            ? dyn_cast<CXXConstructExpr>(Variable->getInit()->IgnoreImplicit())
                            : nullptr;
    if (Variable->getInit() &&
        (!Built || Built->getSourceRange().getEnd() != Variable->getLocation())) {
      if (Built && Variable->getInitStyle() == VarDecl::CallInit && givesDefaults(Built) &&
          U.spelling(Built->getParenOrBraceRange()).valid())
        Fact.IdleArguments = U.spelling(Built->getParenOrBraceRange());
      else if (Built && Fact.IsAlone && Variable->getInitStyle() == VarDecl::CallInit)
        Fact.Arguments = U.spelling(Built->getParenOrBraceRange().getBegin());
      else
        Fact.Obstacle = "has an initialiser; set its fields in a function instead";
    }
    if (!Variable->isFileVarDecl() || Variable->isStaticDataMember() || Variable->isTemplated())
      Fact.Obstacle = "is not at file scope, where constant memory must be; move it there";
    if (hasLongTexels(Variable->getType()))
      Fact.Obstacle = "has texels of type long, of which 32 bits were read; make them int";
    U.record(Fact);
    Variables.push_back(Variable);
    return true;
  }

  bool VisitCallExpr(CallExpr *Call) override {
    const FunctionDecl *Callee = Call->getDirectCallee();
    if (!Callee || Call->getNumArgs() != 2 ||
        !llvm::is_contained({"cudaGetTextureReference", "cudaGetSurfaceReference"},
                            Callee->getNameAsString()))
      return true;
    const auto *Literal = dyn_cast<StringLiteral>(Call->getArg(1)->IgnoreParenImpCasts());
    if (!Literal || !Literal->isOrdinary() || !isWritten(Literal->getBeginLoc()) ||
        !isWritten(Literal->getEndLoc()))
      return true;
    std::set<std::string> Named;
    for (const VarDecl *Variable : Variables)
      if (Literal->getString() == Variable->getName() ||
          Literal->getString() == qualifiedName(Variable))
        Named.insert(qualifiedName(Variable));
    if (Named.size() == 1)
      U.record(NamedReference{U.spelling(Call->getCallee()->getBeginLoc()),
                              U.spelling(Literal->getSourceRange()), "&::" + *Named.begin()});
    return true;
  }

private:
  /// In the file itself, be it as a macro's argument.
  bool isWritten(SourceLocation Where) const {
    return U.expansion(Where).contains(U.spelling(Where)) && U.spelling(Where).valid();
  }

  bool isToolkits(const NamedDecl *Declared) const {
    return hasReferenceName(Declared) && isa<ClassTemplateDecl>(Declared) &&
           !U.inProject(Declared->getLocation()) &&
           Declared->getDeclContext()->getRedeclContext()->isTranslationUnit();
  }

  bool isReference(QualType Type) const {
    if (const auto *Instance =
            dyn_cast_if_present<ClassTemplateSpecializationDecl>(Type->getAsCXXRecordDecl()))
      return isToolkits(Instance->getSpecializedTemplate());
    const auto *Dependent = Type.getCanonicalType()->getAs<TemplateSpecializationType>();
    return Dependent && isToolkits(Dependent->getTemplateName().getAsTemplateDecl());
  }

  bool givesDefaults(const CXXConstructExpr *Built) const {
    // Not normalized, cudaFilterModePoint, cudaAddressModeClamp.
    constexpr int Defaults[] = {0, 0, 1};
    return Built->getNumArgs() <= std::size(Defaults) &&
           llvm::all_of(llvm::zip(Built->arguments(), Defaults), [&](auto Pair) {
             auto [Given, Usual] = Pair;
             Expr::EvalResult Value;
             return !Given->isValueDependent() && Given->EvaluateAsInt(Value, U.context()) &&
                    Value.Val.getInt() == Usual;
           });
  }

  static bool hasLongTexels(QualType Type) {
    const auto *Instance =
        dyn_cast_if_present<ClassTemplateSpecializationDecl>(Type->getAsCXXRecordDecl());
    QualType Texel = Instance ? Instance->getTemplateArgs()[0].getAsType() : Type;
    return Texel->isSpecificBuiltinType(BuiltinType::Long) ||
           Texel->isSpecificBuiltinType(BuiltinType::ULong);
  }

  bool named(const NamedDecl *Declared, SourceLocation Where) {
    if (hasReferenceName(Declared))
      U.record(TemplateName{U.spelling(Where), isToolkits(Declared), U.fileScopeOwner(Where)});
    return true;
  }

  /// A macro that gives only the type may also declare parameters, so the specifier goes before it.
  SourceLocation specifierPlace(const VarDecl *Variable) const {
    const SourceManager &Sources = U.sources();
    std::set<FileID> Declaring;
    for (SourceLocation Name = Variable->getLocation(); Name.isMacroID();
         Name = Sources.getImmediateExpansionRange(Name).getBegin())
      if (!Sources.isMacroArgExpansion(Name))
        Declaring.insert(Sources.getFileID(Name));
    SourceLocation Start = Variable->getInnerLocStart();
    while (Start.isMacroID() && !Declaring.contains(Sources.getFileID(Start)))
      Start = Sources.getImmediateExpansionRange(Start).getBegin();
    return Start;
  }

  Unit &U;
  std::vector<const VarDecl *> Variables;
};

} // namespace

void collectReferences(Unit &U) {
  ReferenceVisitor Visitor(U);
  U.traverse(Visitor);
}

} // namespace cuda_migrate
