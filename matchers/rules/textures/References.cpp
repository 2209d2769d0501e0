#include "matchers/rules/textures/References.h"

#include "matchers/ast/DeviceSymbols.h"
#include "matchers/ast/Matching.h"
#include "matchers/rules/textures/Types.h"

#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace cuda_migrate {
namespace {

bool hasReferenceName(const NamedDecl *Declared) {
  return Declared && Declared->getIdentifier() &&
         (Declared->getName() == "texture" || Declared->getName() == "surface");
}

const ClassTemplateSpecializationDecl *instanceOf(QualType Type) {
  return dyn_cast_if_present<ClassTemplateSpecializationDecl>(Type->getAsCXXRecordDecl());
}

class ReferenceRecorder {
public:
  explicit ReferenceRecorder(Unit &Parsed) : U(Parsed) {}

  void addName(const NamedDecl *Declared, SourceLocation Where) {
    if (hasReferenceName(Declared))
      U.record(TemplateName{U.spelling(Where), isReferenceTemplate(U, Declared),
                            U.fileScopeOwner(Where)});
  }

  void addDeclaration(const NamedDecl *Declared) {
    addName(Declared, Declared->getLocation());
    if (const auto *Alias = dyn_cast<TypedefNameDecl>(Declared);
        Alias && isReferenceType(U, Alias->getUnderlyingType()))
      U.record(ReferenceAlias{Alias->getNameAsString()});
    if (const auto *Variable = dyn_cast<VarDecl>(Declared);
        Variable && Variable->hasGlobalStorage() && !Variable->isStaticDataMember() &&
        isReferenceType(U, Variable->getType()))
      addVariable(Variable);
  }

  void addVariable(const VarDecl *Variable) {
    TemplateSpecializationTypeLoc Type = writtenReferenceType(U, Variable);
    ReferenceVariable Fact{.Name = Variable->getNameAsString(),
                           .Where = U.expansion(Variable->getLocation()),
                           .Type = Type ? U.spelling(Type.getTemplateNameLoc()) : Span(),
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
    if (!Variable->isFileVarDecl() || Variable->isTemplated())
      Fact.Obstacle = "is not at file scope, where constant memory must be; move it there";
    if (hasLongTexels(Variable->getType()))
      Fact.Obstacle = "has texels of type long, of which only 32 bits were read; make them int";
    U.record(Fact);
    Variables.push_back(Variable);
  }

  void addLookup(const NameUse &Call, const clang::StringLiteral *Literal) {
    if (!Literal->isOrdinary() || !isWritten(Literal->getBeginLoc()) ||
        !isWritten(Literal->getEndLoc()))
      return;
    std::set<std::string> Named;
    for (const VarDecl *Variable : Variables)
      if (Literal->getString() == Variable->getName() ||
          Literal->getString() == qualifiedName(Variable))
        Named.insert(qualifiedName(Variable));
    if (Named.size() == 1)
      U.record(NamedReference{U.nameSpan(Call.Name), U.spelling(Literal->getSourceRange()),
                              "&::" + *Named.begin()});
  }

private:
  /// In the file itself, be it as a macro's argument.
  bool isWritten(SourceLocation Where) const {
    return U.expansion(Where).contains(U.spelling(Where)) && U.spelling(Where).valid();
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
    const auto *Instance = instanceOf(Type);
    QualType Texel = Instance ? Instance->getTemplateArgs()[0].getAsType() : Type;
    return Texel->isSpecificBuiltinType(BuiltinType::Long) ||
           Texel->isSpecificBuiltinType(BuiltinType::ULong);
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

bool isReferenceTemplate(const Unit &U, const NamedDecl *Declared) {
  return hasReferenceName(Declared) && isa<ClassTemplateDecl>(Declared) &&
         !U.inProject(Declared->getLocation()) &&
         Declared->getDeclContext()->getRedeclContext()->isTranslationUnit();
}

bool isReferenceType(const Unit &U, QualType Type) {
  if (const auto *Instance = instanceOf(Type))
    return isReferenceTemplate(U, Instance->getSpecializedTemplate());
  const auto *Dependent = Type.getCanonicalType()->getAs<TemplateSpecializationType>();
  return Dependent && isReferenceTemplate(U, Dependent->getTemplateName().getAsTemplateDecl());
}

TemplateSpecializationTypeLoc writtenReferenceType(const Unit &U, const DeclaratorDecl *Declared) {
  const TypeSourceInfo *Written = Declared->getTypeSourceInfo();
  if (!Written || !isReferenceType(U, Declared->getType().getNonReferenceType()))
    return {};
  for (TypeLoc Type = Written->getTypeLoc(); Type;) {
    if (auto Instance = Type.getAs<TemplateSpecializationTypeLoc>())
      return isReferenceTemplate(U, Instance.getTypePtr()->getTemplateName().getAsTemplateDecl())
                 ? Instance
                 : TemplateSpecializationTypeLoc();
    auto Alias = Type.getAs<TypedefTypeLoc>();
    Type = Alias ? Alias.getDecl()->getTypeSourceInfo()->getTypeLoc() : Type.getNextTypeLoc();
  }
  return {};
}

bool isScaled(const DeclaratorDecl *Declared) {
  const auto *Instance = instanceOf(Declared->getType().getNonReferenceType());
  return Instance && Instance->getTemplateArgs().size() == 3 &&
         Instance->getTemplateArgs()[2].getAsIntegral() != 0;
}

std::string fetchedType(const Unit &U, const DeclaratorDecl *Declared, bool IsGather,
                        const llvm::StringSet<> &Shadowed) {
  TemplateSpecializationTypeLoc Type = writtenReferenceType(U, Declared);
  if (!Type || Type.getType()->isDependentType())
    return "";
  TypeLoc Texel = Type.getArgLoc(0).getTypeSourceInfo()->getTypeLoc();
  QualType Canonical = Texel.getType().getCanonicalType();
  PrintingPolicy Policy = U.context().getPrintingPolicy();
  std::string Plain = Canonical.getAsString(Policy);
  bool IsConditional = isConditionalType(U, Texel.getType(), Texel.getEndLoc());
  if (!isUnderstood(U, Texel.getType()) || (IsConditional && (IsGather || isScaled(Declared))))
    return "";
  if (IsGather && isScaled(Declared))
    return "float4";
  if (isScaled(Declared))
    return Canonical->isRecordType() ? "float" + Plain.substr(Plain.size() - 1) : "float";
  if (IsGather) {
    StringRef Element = StringRef(Plain).rtrim("1234");
    Element.consume_front("signed ");
    bool IsUnsigned = Element.consume_front("unsigned ");
    return (IsUnsigned ? "u" : "") + Element.str() + "4";
  }
  // A typedef or a macro may stand for another type in another build.
  std::string Written = Type.getLAngleLoc().isFileID()
                            ? U.text(U.expansion(Texel.getSourceRange())).str()
                            : Texel.getType().getAsString(Policy);
  bool IsShadowed = llvm::any_of(lex(Written), [&](const RawToken &Token) {
    return Shadowed.contains(Token.Text) || Token.is(tok::less);
  });
  if (IsConditional && (IsShadowed || !Type.getLAngleLoc().isFileID()))
    return "";
  return IsShadowed ? Plain : Written;
}

void matchConstantVariables(Finder &Find) {
  Find.on(varDecl(hasAttr(attr::CUDAConstant), hasGlobalStorage()), [](const Match &M) {
    const auto *Variable = M.get<VarDecl>();
    QualType Type = Variable->getType();
    if (!Variable->getAttr<CUDAConstantAttr>()->isImplicit() && !Variable->isInvalidDecl() &&
        !Variable->hasExternalStorage() && !Type->isDependentType() && !Type->isIncompleteType())
      M.U.record(ConstantVariable{
          qualifiedName(Variable),
          llvm::alignTo(M.U.context().getTypeSizeInChars(Type).getQuantity(), /*Align=*/8)});
  });
}

void matchReferences(Finder &Find) {
  auto &Facts = Find.state<ReferenceRecorder>();
  Find.on(templateSpecializationTypeLoc(), [&Facts](const Match &M) {
    auto Type = M.get<TypeLoc>()->castAs<TemplateSpecializationTypeLoc>();
    Facts.addName(Type.getTypePtr()->getTemplateName().getAsTemplateDecl(),
                  Type.getTemplateNameLoc());
  });
  Find.on(nameUse({"texture", "surface"}), [&Facts](const Match &M) {
    for (const NamedDecl *Declared : candidatesOf(M.use()))
      Facts.addName(Declared, M.use().Name);
  });
  Find.on(namedDecl(unless(isImplicit())),
          [&Facts](const Match &M) { Facts.addDeclaration(M.get<NamedDecl>()); });
  auto Lookup = stmt(callExpr(), callOf({"cudaGetTextureReference", "cudaGetSurfaceReference"}),
                     writtenArgumentCountIs(2),
                     hasWrittenArgument(1, ignoringParenImpCasts(stringLiteral().bind("name"))));
  Find.on(Lookup, [&Facts](const Match &M) {
    Facts.addLookup(M.use(), M.get<clang::StringLiteral>("name"));
  });
}

} // namespace cuda_migrate
