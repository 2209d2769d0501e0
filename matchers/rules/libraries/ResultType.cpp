// The types that sums are made in. Old Thrust converted a functor's result to its result_type, and
// old CUB to the type of the output. Today both take what operator() returns.

#include "matchers/api/ResultTypes.h"
#include "matchers/ast/Matching.h"
#include "matchers/ast/Scopes.h"
#include "matchers/rules/libraries/Cccl.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace clang;

namespace cuda_migrate {
namespace {

/// The members of this name, from the class or else from its bases.
std::vector<const NamedDecl *> membersOf(const CXXRecordDecl *Class, DeclarationName Name) {
  if (!Class || !Class->hasDefinition())
    return {};
  DeclContext::lookup_result Own = Class->getDefinition()->lookup(Name);
  std::vector<const NamedDecl *> Found(Own.begin(), Own.end());
  for (const CXXBaseSpecifier &Base : Class->bases())
    if (Found.empty())
      Found = membersOf(Base.getType()->getAsCXXRecordDecl(), Name);
  return Found;
}

bool holdsEveryValue(const ASTContext &Context, QualType Wide, QualType Narrow) {
  if (!Wide->isBuiltinType() || !Narrow->isBuiltinType() || !Wide->isArithmeticType() ||
      !Narrow->isArithmeticType())
    return false;
  if (Narrow->isRealFloatingType())
    return Wide->isRealFloatingType() && Context.getFloatingTypeOrder(Wide, Narrow) >= 0;
  auto ValueBits = [&](QualType Type) {
    return Type->isRealFloatingType()
               ? llvm::APFloat::semanticsPrecision(Context.getFloatTypeSemantics(Type))
               : Context.getIntWidth(Type) - Type->isSignedIntegerType();
  };
  return ValueBits(Wide) >= ValueBits(Narrow) &&
         !(Wide->isUnsignedIntegerType() && Narrow->isSignedIntegerType());
}

/// Whether the body returns values that need no conversion: `return x & 2` makes a bool of 1.
bool returnsItsOwnType(const Unit &U, const FunctionDecl *Function) {
  auto IsReturn = [](const Stmt *Node) { return isa<ReturnStmt>(Node); };
  if (!Function->hasBody(Function) || hasLostStatement(U, Function, {"return"}, IsReturn))
    return false;
  return llvm::all_of(descendants(Function->getBody()), [&](const Stmt *Node) {
    const auto *Return = dyn_cast<ReturnStmt>(Node);
    return !Return || (Return->getRetValue() && isUnderstood(U, Return->getRetValue()) &&
                       U.context().hasSameUnqualifiedType(bare(Return->getRetValue())->getType(),
                                                          Function->getReturnType()));
  });
}

/// Before: typedef int result_type; bool operator()(int x) { return x > 3; }
/// After:  typedef int result_type; int operator()(int x) { return x > 3; }
class ResultChecker {
public:
  explicit ResultChecker(Unit &Parsed) : U(Parsed) {}

  void add(QualType Functor) {
    const CXXRecordDecl *Class = isKnown(Functor) ? Functor->getAsCXXRecordDecl() : nullptr;
    if (Class && U.inProject(Class->getLocation()))
      Functors.insert(Class);
  }
  void addCall(const FunctionDecl *Operator) { Called.insert(Operator->getCanonicalDecl()); }

  void finish() {
    ASTContext &Context = U.context();
    for (const CXXRecordDecl *Class : Functors)
      for (const NamedDecl *Named : membersOf(Class, &Context.Idents.get("result_type")))
        if (const auto *Alias = dyn_cast<TypedefNameDecl>(Named); Alias && isUnderstood(U, Alias))
          for (const NamedDecl *Operator :
               membersOf(Class, Context.DeclarationNames.getCXXOperatorName(OO_Call)))
            if (const auto *Method = dyn_cast_if_present<CXXMethodDecl>(Operator->getAsFunction()))
              check(Class, Method, Alias->getUnderlyingType().getCanonicalType());
  }

private:
  static QualType valueOf(QualType Type) {
    return Type.getNonReferenceType().getCanonicalType().getUnqualifiedType();
  }

  /// Other units may call a functor in a header. They promote a narrow integer to `int` anyway.
  bool mayChangeCaller(const CXXMethodDecl *Method, QualType Declared) const {
    return Called.contains(Method->getCanonicalDecl()) ||
           (!U.sources().isInMainFile(Method->getLocation()) &&
            !Declared->isSpecificBuiltinType(BuiltinType::Int));
  }

  void check(const CXXRecordDecl *Class, const CXXMethodDecl *Method, QualType Declared) {
    QualType Returned = Method->getReturnType();
    Span Where = U.spelling(Method->getLocation());
    if (!Where.valid() || !isKnown(Returned) || !isUnderstood(U, Returned) ||
        Returned->isUndeducedAutoType() || valueOf(Returned) == valueOf(Declared))
      return;
    std::string Wanted = valueOf(Declared).getAsString(U.context().getPrintingPolicy());
    Proposal Found{Where,
                   llvm::formatv("Thrust no longer converts this result to the functor's "
                                 "result_type, '{0}', so sums of it have a different type",
                                 Wanted),
                   {13000}};
    bool IsPlain = Method->getParent() == Class && !Method->isVirtual() && !Method->isTemplated() &&
                   !Method->isTemplateInstantiation();
    bool CanEdit =
        IsPlain && holdsEveryValue(U.context(), Declared, Returned) && returnsItsOwnType(U, Method);
    for (const FunctionDecl *Each : Method->redecls()) {
      SourceRange Type = Each->getReturnTypeSourceRange();
      Span Text = Type.isValid() && Type.getBegin().isFileID() ? U.spelling(Type) : Span();
      // A prototype may be in units that lack the body.
      CanEdit &= Text.valid() && Text.File == Where.File;
      Found.Edits.insert({Text, Wanted});
    }
    if (!CanEdit) {
      Found.Edits.clear();
      Found.Reason = "convert each value that it returns, and make it return '" + Wanted + "'";
    } else if (mayChangeCaller(Method, Declared)) {
      Found.Assumption =
          "the project's own calls to the functor behave the same with a result of type '" +
          Wanted + "'";
    }
    U.propose(Found);
  }

  Unit &U;
  llvm::SetVector<const CXXRecordDecl *> Functors;
  llvm::DenseSet<const FunctionDecl *> Called;
};

bool isThrusts(const NamedDecl *Declared) {
  return StringRef(Declared->getQualifiedNameAsString()).starts_with("thrust::");
}

/// The functor of a `transform_iterator` whose type of reference is not given.
QualType functorOf(QualType Type) {
  const auto *Instance =
      dyn_cast_if_present<ClassTemplateSpecializationDecl>(Type->getAsCXXRecordDecl());
  if (!Instance || Instance->getName() != "transform_iterator" || !isThrusts(Instance))
    return {};
  ArrayRef<TemplateArgument> Given = Instance->getTemplateArgs().asArray();
  return Given.size() > 2 && isNamed(Given[2].getAsType(), "use_default") ? Given[0].getAsType()
                                                                          : QualType();
}

/// Whether old Thrust gave a value for this expression, where it now gives a reference.
bool wasCopy(const Unit &U, const Expr *Given) {
  if (const auto *Access = dyn_cast<CXXOperatorCallExpr>(Given)) {
    if (!llvm::is_contained({OO_Star, OO_Subscript}, Access->getOperator()))
      return false;
    QualType Functor = functorOf(bare(Access->getArg(0))->getType());
    return !Functor.isNull() &&
           llvm::any_of(
               membersOf(Functor->getAsCXXRecordDecl(), &U.context().Idents.get("result_type")),
               [](const NamedDecl *Member) {
                 const auto *Alias = dyn_cast<TypedefNameDecl>(Member);
                 return Alias && !Alias->getUnderlyingType()->isReferenceType();
               });
  }
  const NameUse *Use = U.useAt(Given);
  const auto *Name = Use && Use->Call == Given ? dyn_cast<DeclRefExpr>(Use->Node) : nullptr;
  return Name && llvm::is_contained({"min", "max"}, Use->Identifier) &&
         isThrusts(Name->getFoundDecl());
}

/// Before: const int &low = thrust::min(a, b + 1);    After: const int low = thrust::min(a, b + 1);
void checkReference(const Match &M) {
  const auto *Variable = M.get<VarDecl>();
  const Expr *Given = bare(Variable->getInit());
  if (!isUnderstood(M.U, Given) || !Given->isLValue() || !wasCopy(M.U, Given))
    return;
  Proposal Found{
      M.U.spelling(Variable->getLocation()),
      "Thrust used to return a copy here, and now returns a reference that can change or dangle",
      {13000}};
  if (auto Type = Variable->getTypeSourceInfo()->getTypeLoc().getAs<ReferenceTypeLoc>()) {
    Span Sigil = M.U.spelling(Type.getSigilLoc());
    bool HasBlank =
        Sigil.valid() && (tokenBefore(M.U.file(Sigil.File), Sigil).end() < Sigil.Begin ||
                          Sigil.End < Found.Where.Begin);
    Found.Edits = {{Sigil, HasBlank ? "" : " "}};
  } else {
    Found.Reason = "declare the variable as a value, not a reference";
  }
  M.U.propose(Found);
}

/// Null unless it is a built-in number.
QualType numberIn(const Unit &U, QualType Type) {
  bool IsNumber = !Type.isNull() && isKnown(Type) && isUnderstood(U, Type) &&
                  Type->isBuiltinType() && Type->isArithmeticType();
  return IsNumber ? Type.getCanonicalType().getUnqualifiedType() : QualType();
}

/// The same for what a pointer or an iterator refers to.
QualType numberBehind(const Unit &U, const Expr *Iterator) {
  QualType Type = Iterator->getType();
  if (Type->isPointerType())
    return numberIn(U, Type->getPointeeType());
  for (const NamedDecl *Member :
       membersOf(Type->getAsCXXRecordDecl(), &U.context().Idents.get("value_type")))
    if (const auto *Alias = dyn_cast<TypedefNameDecl>(Member))
      return numberIn(U, Alias->getUnderlyingType());
  return {};
}

/// How many types a functor's only `operator()` deduces from its operands.
unsigned deducedTypesOf(const Unit &U, const Expr *Functor) {
  std::vector<const NamedDecl *> Operators =
      membersOf(Functor->getType()->getAsCXXRecordDecl(),
                U.context().DeclarationNames.getCXXOperatorName(OO_Call));
  const auto *Template =
      Operators.size() == 1 ? dyn_cast<FunctionTemplateDecl>(Operators[0]) : nullptr;
  if (!Template)
    return 0;
  return unsigned(llvm::count_if(*Template->getTemplateParameters(), [](const NamedDecl *Next) {
    const auto *Type = dyn_cast<TemplateTypeParmDecl>(Next);
    return Type && !Type->hasDefaultArgument();
  }));
}

/// Whether arithmetic on these two types keeps every value of the third.
bool isWideEnough(const ASTContext &Context, QualType Left, QualType Right, QualType Wanted) {
  if (Wanted->isRealFloatingType())
    return holdsEveryValue(Context, Left, Wanted) || holdsEveryValue(Context, Right, Wanted);
  if (Left->isRealFloatingType() || Right->isRealFloatingType())
    return true;
  return std::max({Context.getIntWidth(Left), Context.getIntWidth(Right),
                   Context.getIntWidth(Context.IntTy)}) >= Context.getIntWidth(Wanted);
}

/// Before: Reduce(temp, bytes, floats, out, n, Larger(), 0)
/// After:  Reduce(temp, bytes, floats, out, n, Larger(), (float)0)
void checkStartValue(Unit &U, const NameUse &Use) {
  const auto *Callee = dyn_cast_if_present<CXXMethodDecl>(Use.Target);
  if (!Callee || U.inProject(Callee->getLocation()))
    return;
  size_t Position = llvm::StringSwitch<size_t>(qualify(Callee->getParent(), Use.Identifier))
                        .Case("cub::DeviceScan::ExclusiveScan", 5)
                        .Case("cub::DeviceReduce::Reduce", 6)
                        .Case("cub::DeviceSegmentedReduce::Reduce", 8)
                        .Default(SIZE_MAX);
  if (Position >= Use.Arguments.size() || !Use.Arguments[0]->getType()->isVoidPointerType())
    return;
  const Expr *Start = Use.Arguments[Position];
  QualType Given = numberIn(U, Start->getType()), Input = numberBehind(U, Use.Arguments[2]),
           Output = numberBehind(U, Use.Arguments[3]);
  Span Text = writtenSpan(U, Start);
  if (Given.isNull() || Input.isNull() || Output.isNull() || !Text.valid())
    return;
  bool IsScan = Use.Identifier == "ExclusiveScan";
  unsigned Deduced = deducedTypesOf(U, Use.Arguments[Position - 1]);
  bool IsRefused = Deduced == 1 && Given != Input;
  bool IsNarrower = Deduced > 0 && !IsScan && !isWideEnough(U.context(), Given, Input, Output);
  if (!IsRefused && !IsNarrower)
    return U.propose({Text});

  std::string Type = Output.getAsString(U.context().getPrintingPolicy());
  Proposal Found{Text,
                 IsRefused ? "CUB no longer converts the initial value, and the functor takes one "
                             "type for both operands"
                           : "CUB no longer sums in the output type, but in the type of the "
                             "initial value and the input, which is narrower",
                 {12000}};
  if (Deduced == 1 && Input != Output) {
    Found.Reason = "make the functor take and return the output type";
  } else if (Use.In && Use.In->isTemplateInstantiation()) {
    Found.Reason = "convert it to the output type";
  } else {
    bool IsOneOperand = !isa<BinaryOperator, AbstractConditionalOperator, CXXOperatorCallExpr>(
        Start->IgnoreImplicit());
    Found.Edits = {{Text.start(), "(" + Type + (IsOneOperand ? ")" : ")(")}};
    if (!IsOneOperand)
      Found.Edits.insert({Text.finish(), ")"});
    if (!IsRefused || IsScan)
      Found.Assumption = "the sums are meant to have the output type, '" + Type + "'";
  }
  U.propose(Found);
}

} // namespace

void matchLostCopies(Finder &Find) {
  if (Find.unit().mentionsAny({"thrust"}))
    Find.on(varDecl(hasType(referenceType()), hasInitializer(expr()), unless(parmVarDecl()),
                    unless(isImplicit())),
            checkReference);
}

void matchStartValues(Finder &Find) {
  if (Find.unit().mentionsAny({"DeviceReduce", "DeviceSegmentedReduce", "DeviceScan"}))
    Find.on(callOf({"Reduce", "ExclusiveScan"}),
            [](const Match &M) { checkStartValue(M.U, M.use()); });
}

void matchResultTypes(Finder &Find) {
  const Unit &U = Find.unit();
  if (!U.mentionsAny(ResultTypeReaders))
    return;
  auto &Checker = Find.state<ResultChecker>();
  Find.on(callOf(ResultTypeReaders), [&Checker](const Match &M) {
    if (llvm::any_of(candidatesOf(M.use()), isThrusts))
      for (const Expr *Argument : M.use().Arguments)
        Checker.add(Argument->getType());
  });
  Find.on(templateSpecializationTypeLoc(),
          [&Checker](const Match &M) { Checker.add(functorOf(M.get<TypeLoc>()->getType())); });
  Find.on(callExpr(callee(cxxMethodDecl(hasOverloadedOperatorName("()")).bind("operator"))),
          [&Checker](const Match &M) { Checker.addCall(M.get<FunctionDecl>("operator")); });
}

void requestResultTypes(Planner &Plan) {
  const Program &P = Plan.program();
  if (P.spellingsOf("result_type").empty() && P.spellingsOf("unary_function").empty() &&
      P.spellingsOf("binary_function").empty())
    return;
  for (StringRef Name : ResultTypeReaders)
    for (const Span &Use : Plan.ownSpellings(Name))
      Plan.needParsed(Use);
}

} // namespace cuda_migrate
