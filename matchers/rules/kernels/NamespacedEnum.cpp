#include "matchers/ast/Indexer.h"
#include "matchers/ast/Recovery.h"
#include "matchers/model/Failure.h"
#include "matchers/plan/Unchecked.h"
#include "matchers/rules/kernels/Kernels.h"

#include "clang/AST/DeclTemplate.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace cuda_migrate {
namespace {

/// A kernel template's parameter of a namespaced enum type, in one declaration.
struct EnumParameter {
  std::string KernelId, Kernel, Signature;
  unsigned Position = 0;
  std::string Name, Enum, Integer;
  Span Type, NameAt;
  /// Why it cannot be rewritten.
  std::string Obstacle;
  bool IsScoped = false, IsDefinition = false;
  /// Uses that need the enum type: each one before the body, and whether the body has any.
  std::vector<Span> SignatureUses, PlainSignatureUses;
  bool BodyNeedsEnum = false;
  Span Default;
  BodyStart Body;
};

/// Any kernel template, to tell whether two would become one.
struct KernelTemplate {
  std::string Id, Kernel, Signature;
};

const EnumDecl *namespacedEnum(QualType Type) {
  const EnumDecl *Enum = Type->getAsEnumDecl();
  return Enum && !Enum->getDeclContext()->getRedeclContext()->isTranslationUnit() ? Enum : nullptr;
}

/// Finds the uses of a parameter, and those that convert it to a number at once.
class UseFinder : public ConstDynamicRecursiveASTVisitor {
public:
  explicit UseFinder(const NonTypeTemplateParmDecl *Sought) : Parameter(Sought) {}

  bool VisitDeclRefExpr(const DeclRefExpr *Use) override {
    if (Use->getDecl() == Parameter)
      Uses.push_back(Use);
    return true;
  }
  bool VisitCastExpr(const CastExpr *Cast) override {
    if (Cast->getType()->isBuiltinType() && !Cast->isTypeDependent())
      AsNumber.insert(Cast->getSubExpr()->IgnoreParens());
    return true;
  }
  /// An enum with a fixed type prefers the overload for that type.
  bool VisitCallExpr(const CallExpr *Call) override {
    return passed({Call->getArgs(), Call->getNumArgs()});
  }
  bool VisitCXXConstructExpr(const CXXConstructExpr *Call) override {
    return passed({Call->getArgs(), Call->getNumArgs()});
  }

  bool needsEnum(const DeclRefExpr *Use) const {
    return !AsNumber.contains(Use) || Arguments.contains(Use);
  }

  std::vector<const DeclRefExpr *> Uses;

private:
  bool passed(ArrayRef<const Expr *> Given) {
    for (const Expr *Argument : Given)
      Arguments.insert(Argument->IgnoreParenImpCasts());
    return true;
  }

  const NonTypeTemplateParmDecl *Parameter;
  llvm::DenseSet<const Expr *> AsNumber, Arguments;
};

/// The enum that the parameter has, be it only in instances. `Mixed` is set if some have none.
const EnumDecl *enumOf(const FunctionTemplateDecl *Template,
                       const NonTypeTemplateParmDecl *Parameter, bool &Mixed) {
  QualType Type = Parameter->getType().getNonPackExpansionType();
  if (!Type->isDependentType())
    return namespacedEnum(Type);
  const EnumDecl *Found = nullptr;
  for (const FunctionDecl *Instance : Template->specializations()) {
    const TemplateArgument &Given =
        Instance->getTemplateSpecializationArgs()->get(Parameter->getIndex());
    const EnumDecl *Enum = Given.getKind() == TemplateArgument::Integral
                               ? namespacedEnum(Given.getIntegralType())
                               : nullptr;
    Mixed |= !Enum || (Found && (Found->getPromotionType() != Enum->getPromotionType() ||
                                 Found->isScoped() != Enum->isScoped()));
    Found = Found ? Found : Enum;
  }
  return Found;
}

void findUses(Unit &U, const FunctionDecl *Kernel, const NonTypeTemplateParmDecl *Parameter,
              EnumParameter &Fact) {
  UseFinder Finder(Parameter);
  Finder.TraverseDecl(Kernel->getDescribedFunctionTemplate());
  Span Body = Fact.IsDefinition && Kernel->getBody()
                  ? U.expansion(Kernel->getBody()->getSourceRange())
                  : Span();
  for (const DeclRefExpr *Use : Finder.Uses) {
    bool NeedsEnum = Fact.IsScoped || Finder.needsEnum(Use);
    if (Body.contains(U.expansion(Use->getLocation())))
      Fact.BodyNeedsEnum |= NeedsEnum;
    else if (Use->getLocation().isMacroID() && !U.sources().isMacroArgExpansion(Use->getLocation()))
      Fact.Obstacle = "a macro uses it in the kernel's signature";
    else
      (NeedsEnum ? Fact.SignatureUses : Fact.PlainSignatureUses)
          .push_back(U.spelling(Use->getLocation()));
  }
  if (Fact.IsDefinition) {
    Fact.BodyNeedsEnum |= !Fact.Name.empty() && mayBeUsedUnseen(U, Fact.Name, Body);
    Fact.Body = bodyStartOf(U, Kernel);
  }
}

/// The function's type and its template parameters, with every enum among those as a number.
std::string signatureWithoutEnums(const FunctionDecl *Kernel) {
  std::string Signature = Kernel->getType().getCanonicalType().getAsString();
  for (const NamedDecl *Parameter : *Kernel->getDescribedTemplateParams())
    Signature += isa<NonTypeTemplateParmDecl>(Parameter) ? " value" : " type";
  return Signature;
}

void collect(Unit &U) {
  forEachKernel(U, [&](const FunctionDecl *Kernel) {
    const FunctionTemplateDecl *Template = Kernel->getDescribedFunctionTemplate();
    if (!Template)
      return;
    KernelTemplate Whole{linkId(U, Kernel), Kernel->getNameAsString(),
                         Kernel->getQualifiedNameAsString() + signatureWithoutEnums(Kernel)};
    U.record(Whole);
    for (const NamedDecl *Declared : *Template->getTemplateParameters()) {
      const auto *Parameter = dyn_cast<NonTypeTemplateParmDecl>(Declared);
      bool Mixed = false;
      const EnumDecl *Enum = Parameter ? enumOf(Template, Parameter, Mixed) : nullptr;
      if (!Enum || Enum->isInvalidDecl())
        continue;
      // With a `const` or an `enum` before the type's name.
      SourceRange Type(Parameter->getBeginLoc(),
                       Parameter->getTypeSourceInfo()->getTypeLoc().getEndLoc());
      QualType Integer = Enum->isScoped() ? Enum->getIntegerType() : Enum->getPromotionType();
      EnumParameter Fact{.KernelId = Whole.Id,
                         .Kernel = Whole.Kernel,
                         .Signature = Whole.Signature,
                         .Position = Parameter->getIndex(),
                         .Name = Parameter->getNameAsString(),
                         .Enum = QualType(U.context().getCanonicalTagType(Enum))
                                     .getAsString(U.context().getPrintingPolicy()),
                         .Integer = Integer.getCanonicalType().getAsString(),
                         .Type = U.expansion(Type),
                         .NameAt = U.spelling(Parameter->getLocation()),
                         .IsScoped = Enum->isScoped(),
                         .IsDefinition = Kernel->doesThisDeclarationHaveABody()};
      if (Parameter->hasDefaultArgument() && !Parameter->defaultArgumentWasInherited())
        Fact.Default = U.expansion(Parameter->getDefaultArgument().getSourceRange());
      findUses(U, Kernel, Parameter, Fact);
      if (Mixed || Parameter->isParameterPack() || Parameter->getType()->getContainedAutoType())
        Fact.Obstacle = "it is not a single value of a single enum type";
      if (!isUnderstood(U, Enum))
        Fact.Obstacle = "the enum's values, and so its size, are not known";
      if (Parameter->getLocation().isMacroID())
        Fact.Obstacle = "a macro declares it";
      U.record(Fact);
    }
  });
}

/// The argument at a position in `<a, b>`, from tokens that start with the `<`.
Tokens templateArgument(Tokens Text, unsigned Position) {
  size_t Start = 1;
  for (size_t Index = 1, Depth = 1; Index < Text.size() && !Text[Index].is(tok::semi); ++Index) {
    const RawToken &Token = Text[Index];
    bool Closes = Token.Text.find_first_not_of('>') == StringRef::npos;
    if (Token.is(tok::l_paren)) {
      Index += closingBracket(Text.drop_front(Index)).value_or(0);
    } else if (Token.is(tok::less)) {
      ++Depth;
    } else if ((Token.is(tok::comma) && Depth == 1) || (Closes && Depth <= Token.Text.size())) {
      if (Position-- == 0 || Closes)
        return Position + 1 == 0 ? Text.slice(Start, Index - Start) : Tokens();
      Start = Index + 1;
    } else if (Closes) {
      Depth -= Token.Text.size();
    }
  }
  return {};
}

void wrap(const Span &Text, const std::string &Type, Fix &Change) {
  Change.Edits.insert({{Text.start(), "static_cast<" + Type + ">("}, {Text.finish(), ")"}});
}

/// An `enum class` becomes a number only by a cast. Explicit instantiations leave no written
/// arguments in the AST, so all are read from tokens; the next parse confirms them.
void castArguments(const Program &P, const EnumParameter &Parameter, Fix &Change) {
  for (const Span &Name : P.spellingsOf(Parameter.Kernel)) {
    Tokens Rest = P.file(Name.File).tokensIn(Name.End, P.file(Name.File).text().size());
    if (Rest.empty() || !Rest[0].is(tok::less))
      continue;
    if (Tokens Argument = templateArgument(Rest, Parameter.Position); !Argument.empty())
      wrap({Name.File, Argument.front().Begin, Argument.back().end()}, Parameter.Integer, Change);
  }
}

/// Before: template <fx::Mode mode> __global__ void k() { run(mode); }
/// After:  template <int mode_value> __global__ void k() { const fx::Mode mode = ...; run(mode); }
llvm::Error rewrite(Planner &Plan, const EnumParameter &Declared, bool Renamed, Fix &Change) {
  const Program &P = Plan.program();
  if (!Declared.Obstacle.empty() || (Renamed && !Declared.Body.Where.valid()))
    return failure("at {0}, {1}", P.displayPlace(Declared.Type),
                   Declared.Obstacle.empty() ? "the body comes from a macro" : Declared.Obstacle);
  StringRef Written = P.text(Declared.Type);
  Written.consume_front("const ");
  std::string Type = (Written.starts_with(":") ? " " : "") + Written.str();
  std::string Name =
      Renamed ? Plan.freshName("enum " + Declared.Name, Declared.Name + "_value") : Declared.Name;
  std::string AsEnum = "static_cast<" + Type + (Written.ends_with(">") ? " >(" : ">(") + Name + ")";
  Change.Edits.insert({Declared.Type, Declared.Integer});
  if (Declared.IsScoped && Declared.Default.valid())
    wrap(Declared.Default, Declared.Integer, Change);
  for (const Span &Use : Declared.SignatureUses)
    Change.Edits.insert({Use, AsEnum});
  if (!Renamed)
    return llvm::Error::success();
  for (const Span &Use :
       llvm::concat<const Span>(ArrayRef(Declared.NameAt), Declared.PlainSignatureUses))
    Change.Edits.insert({Use, Name});
  Change.Edits.insert({Declared.Body.Where, Declared.Body.Lead + "const " + Written.str() + " " +
                                                Declared.Name + " = " + AsEnum + ";"});
  return llvm::Error::success();
}

llvm::Expected<Fix> planKernel(Planner &Plan, ArrayRef<EnumParameter> Declarations,
                               const std::map<std::string, std::set<std::string>> &IdsBySignature) {
  const Program &P = Plan.program();
  const EnumParameter &First = Declarations[0];
  if (std::optional<Span> Unreached = Plan.unreachedSpelling(First.Kernel))
    return failure("the kernel is also named at {0}, which could not be analysed",
                   P.displayPlace(*Unreached));
  if (std::optional<Span> Lookup = mangledSpelling(P, First.Kernel))
    return failure("its mangled name would change, and {0} uses that name",
                   P.displayPlace(*Lookup));
  if (IdsBySignature.at(First.Signature).size() > 1)
    return failure(
        "another template of this name differs only in such a parameter's type; rename one");
  Fix Change;
  for (const EnumParameter &Declared : Declarations) {
    bool Renamed = llvm::any_of(Declarations, [&](const EnumParameter &Other) {
      return Other.Type == Declared.Type && Other.BodyNeedsEnum;
    });
    if (llvm::Error Stuck = rewrite(Plan, Declared, Renamed, Change))
      return Stuck;
  }
  if (First.IsScoped)
    castArguments(P, First, Change);
  if (std::string Header = absentHeaderBeside(Plan, First.Type.File); !Header.empty())
    Change.Assumption = isNotDeclaredIn(Header, First.Kernel);
  return Change;
}

using DeclarationsByUnit = std::map<std::string, std::vector<EnumParameter>>;

/// Units that each define a kernel, and share no declaration of it, each have their own.
std::vector<std::vector<EnumParameter>> namesakesAmong(const DeclarationsByUnit &ByUnit) {
  std::vector<std::vector<EnumParameter>> Kernels;
  std::vector<EnumParameter> All;
  for (std::vector<EnumParameter> Joined : llvm::make_second_range(ByUnit)) {
    llvm::append_range(All, Joined);
    for (std::vector<EnumParameter> &Earlier : Kernels)
      if (std::ranges::find_first_of(Earlier, Joined, {}, &EnumParameter::Type,
                                     &EnumParameter::Type) != Earlier.end())
        llvm::append_range(Joined, std::exchange(Earlier, {}));
    std::erase_if(Kernels, [](const auto &Earlier) { return Earlier.empty(); });
    Kernels.push_back(std::move(Joined));
  }
  bool AreDefined = llvm::all_of(Kernels, [](const std::vector<EnumParameter> &Declarations) {
    return llvm::any_of(Declarations, std::mem_fn(&EnumParameter::IsDefinition));
  });
  return AreDefined && Kernels.size() > 1 ? Kernels : std::vector<std::vector<EnumParameter>>{All};
}

void planNamespacedEnum(Planner &Plan) {
  const Program &P = Plan.program();
  // Headers that no unit includes and branches that are off can hold kernels too.
  for (const Span &Keyword : P.spellingsOf("__global__"))
    Plan.needParsedAsCuda(Keyword);
  std::map<std::string, std::set<std::string>> IdsBySignature;
  std::map<std::pair<std::string, unsigned>, DeclarationsByUnit> ByParameter;
  for (ParseId Id : P.parseIds()) {
    if (P.command(Id).ForNvrtc)
      continue;
    for (const KernelTemplate &Template : P.index(Id).Facts.all<KernelTemplate>())
      IdsBySignature[Template.Signature + P.command(Id).File].insert(Template.Id);
    for (EnumParameter &Fact : P.index(Id).Facts.all<EnumParameter>()) {
      Fact.Signature += P.command(Id).File;
      ByParameter[{Fact.KernelId, Fact.Position}][P.command(Id).File].push_back(std::move(Fact));
    }
  }
  std::vector<std::vector<EnumParameter>> Kernels;
  for (const DeclarationsByUnit &ByUnit : llvm::make_second_range(ByParameter))
    llvm::append_range(Kernels, namesakesAmong(ByUnit));
  for (const std::vector<EnumParameter> &Declarations : Kernels) {
    const EnumParameter &Shown =
        *std::ranges::max_element(Declarations, {}, &EnumParameter::IsDefinition);
    Plan.report(Shown.Type,
                llvm::formatv("kernel '{0}' has a template parameter of type '{1}', for which nvcc "
                              "4.0 generates a broken stub",
                              Shown.Kernel, Shown.Enum),
                planKernel(Plan, Declarations, IdsBySignature));
  }
}

void hintNamespacedEnum(Planner &Plan) {
  for (const Parse &Done : Plan.program().Parses)
    for (const EnumParameter &Fact : Done.Index->Facts.all<EnumParameter>())
      if (!Done.Command.ForNvrtc)
        Plan.note(Fact.Type.File, "a kernel has a namespaced enum as a template parameter, which "
                                  "nvcc 4.0 rejects; --oldest 4.0 rewrites it");
}

const RuleRegistration NamespacedEnumRule({
    .Name = "namespaced-enum-argument",
    .Summary = "a kernel template takes an enum from a namespace or class, which nvcc 4.0 rejects",
    .Needed = [](const VersionRange &Versions) { return Versions.Oldest < Version(5); },
    .FaultCompiles = true,
    .Collect = collect,
    .Plan = planNamespacedEnum,
    .Hint = hintNamespacedEnum,
    .Symptoms =
        {{.Pattern = "(_ZN[A-Za-z0-9_]+E)[^A-Za-z0-9_].*(was not declared|undeclared|is undefined)",
          .Cause = "nvcc 4.0 generates a broken host stub for a kernel with a template parameter "
                   "of an enum type from a namespace.",
          .Command = "cuda-migrate fix --oldest 4.0 .",
          .ShowsName = true}},
});

} // namespace
} // namespace cuda_migrate
