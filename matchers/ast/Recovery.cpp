#include "matchers/ast/Recovery.h"

#include "matchers/ast/Syntax.h"

using namespace clang;

namespace cuda_migrate {
namespace {

bool isWhollyParsed(const Unit &U) {
  return U.index().Errors.empty() && U.index().GuessedBranches.empty();
}

bool isGuessed(const Unit &U, SourceLocation Where) {
  return !U.index().GuessedBranches.empty() && U.inProject(Where) &&
         isInGuessedBranch(U.index(), U.expansion(Where));
}

/// Whether a macro of a guessed branch gives the token.
bool comesFromGuessedMacro(const Unit &U, SourceLocation Token) {
  const SourceManager &SM = U.sources();
  if (U.index().GuessedBranches.empty())
    return false;
  for (; Token.isMacroID(); Token = SM.getImmediateMacroCallerLoc(Token))
    if (!SM.isMacroArgExpansion(Token) && isGuessed(U, SM.getSpellingLoc(Token)))
      return true;
  return false;
}

bool isClassUnderstood(const Unit &U, const RecordDecl *Record) {
  Record = Record->getDefinition();
  if (!Record)
    return true;
  const auto *Class = dyn_cast<CXXRecordDecl>(Record);
  if (Record->isInvalidDecl() || (Class && hasLostBase(U, Class)))
    return false;
  if (Class)
    for (const CXXBaseSpecifier &Base : Class->bases())
      if (!isUnderstood(U, Base.getType()))
        return false;
  return llvm::all_of(Record->fields(),
                      [&](const FieldDecl *Field) { return isUnderstood(U, Field); });
}

/// An enumerator without a value of its own counts on from those before it.
bool isEnumUnderstood(const Unit &U, const EnumDecl *Enum) {
  if (Enum->getIntegerTypeSourceInfo() && !isUnderstood(U, Enum->getIntegerType()))
    return false;
  Span Text = U.expansion(Enum->getSourceRange());
  return llvm::none_of(U.index().Errors,
                       [&](const ParseError &Error) { return Text.contains(Error.Where); }) &&
         llvm::all_of(Enum->enumerators(), [&](const EnumConstantDecl *Next) {
           return !Next->getInitExpr() || isUnderstood(U, Next->getInitExpr());
         });
}

bool isVariableUnderstood(const Unit &U, const VarDecl *Variable) {
  bool IsConstant = Variable->getType().isConstQualified() && !isa<ParmVarDecl>(Variable);
  if (!IsConstant && !Variable->getType()->getContainedDeducedType())
    return true;
  const Expr *Value = Variable->getAnyInitializer();
  if (!Value)
    return !hasLostInitializer(U, Variable);
  return isUnderstood(U, Value) &&
         (Variable->hasLocalStorage() || !isGuessed(U, Variable->getLocation()));
}

bool workOut(const Unit &U, const Decl *Declared) {
  if (Declared->isInvalidDecl())
    return false;
  if (const auto *Alias = dyn_cast<TypedefNameDecl>(Declared))
    return !isGuessed(U, Alias->getLocation()) &&
           !comesFromGuessedMacro(U, Alias->getTypeSourceInfo()->getTypeLoc().getBeginLoc()) &&
           isUnderstood(U, Alias->getUnderlyingType());
  if (!U.inProject(Declared->getLocation()))
    return true;
  if (const auto *Record = dyn_cast<RecordDecl>(Declared))
    return isClassUnderstood(U, Record);
  if (const auto *Enum = dyn_cast<EnumDecl>(Declared))
    return isEnumUnderstood(U, Enum);
  if (isa<EnumConstantDecl>(Declared))
    return isUnderstood(U, cast<Decl>(Declared->getDeclContext()));
  const auto *Typed = dyn_cast<DeclaratorDecl>(Declared);
  if (!Typed)
    return true;
  if (comesFromGuessedMacro(U, Typed->getTypeSpecStartLoc()))
    return false;
  if (const auto *Function = dyn_cast<FunctionDecl>(Declared))
    return isUnderstood(U, Function->getReturnType()) &&
           llvm::all_of(Function->parameters(),
                        [&](const ParmVarDecl *Parameter) { return isUnderstood(U, Parameter); });
  const auto *Variable = dyn_cast<VarDecl>(Declared);
  return isUnderstood(U, Typed->getType()) && (!Variable || isVariableUnderstood(U, Variable));
}

bool areUnderstood(const Unit &U, ArrayRef<TemplateArgument> Arguments) {
  return llvm::all_of(Arguments, [&](const TemplateArgument &Given) {
    if (Given.getKind() == TemplateArgument::Expression)
      return isUnderstood(U, Given.getAsExpr());
    return Given.getKind() != TemplateArgument::Type || isUnderstood(U, Given.getAsType());
  });
}

/// The types and the declaration that one node names, apart from its operands.
bool isNodeUnderstood(const Unit &U, const Expr *Node) {
  if (comesFromGuessedMacro(U, Node->getExprLoc()))
    return false;
  if (const auto *Use = dyn_cast<DeclRefExpr>(Node))
    return isUnderstood(U, Use->getDecl());
  if (const auto *Member = dyn_cast<MemberExpr>(Node))
    return isUnderstood(U, Member->getMemberDecl()) && isUnderstood(U, Node->getType());
  if (const auto *Size = dyn_cast<UnaryExprOrTypeTraitExpr>(Node))
    return isUnderstood(U, Size->getTypeOfArgument());
  return isa<CXXThisExpr, ImplicitCastExpr>(Node) || isUnderstood(U, Node->getType());
}

} // namespace

bool isUnderstood(const Unit &U, QualType Type) {
  if (Type.isNull())
    return false;
  if (isWhollyParsed(U))
    return true;
  if (Type->containsErrors())
    return false;
  const clang::Type *Outer = Type.getTypePtr();
  if (const auto *Alias = dyn_cast<TypedefType>(Outer))
    return isUnderstood(U, Alias->getDecl());
  if (const auto *Instance = dyn_cast<TemplateSpecializationType>(Outer);
      Instance && !areUnderstood(U, Instance->template_arguments()))
    return false;
  // An instance no longer shows whether its `int` came through a typedef.
  if (isa<SubstTemplateTypeParmType>(Outer) && !U.index().AbsentHeaders.empty() &&
      Type->getPointeeOrArrayElementType()->isSpecificBuiltinType(BuiltinType::Int))
    return false;
  if (QualType Inner = Outer->getLocallyUnqualifiedSingleStepDesugaredType();
      Inner.getTypePtr() != Outer)
    return isUnderstood(U, Inner);
  if (Outer->isPointerOrReferenceType()) {
    // A pointer is the same whatever the class holds.
    QualType Target = Outer->getPointeeType();
    return Target->isRecordType() ? isKnown(Target) || Target->isDependentType()
                                  : isUnderstood(U, Target);
  }
  if (const auto *Array = dyn_cast<ArrayType>(Outer))
    return isUnderstood(U, Array->getElementType());
  const TagDecl *Tag = Outer->getAsTagDecl();
  return !Tag || isUnderstood(U, Tag);
}

bool isUnderstood(const Unit &U, const Decl *Declared) {
  if (isWhollyParsed(U))
    return true;
  // A declaration that leads back to itself is judged by its other parts.
  if (auto [Known, IsNew] = U.code().Understood.try_emplace(Declared, true); !IsNew)
    return Known->second;
  bool Result = workOut(U, Declared);
  U.code().Understood[Declared] = Result;
  return Result;
}

bool isUnderstood(const Unit &U, const Expr *Value) {
  if (isWhollyParsed(U))
    return true;
  return !Value->containsErrors() && llvm::all_of(descendants(Value), [&](const Stmt *Node) {
    const auto *Part = dyn_cast<Expr>(Node);
    return !Part || Part->getType().isNull() || isNodeUnderstood(U, Part);
  });
}

bool hasLostBase(const Unit &U, const CXXRecordDecl *Class) {
  Class = Class->getDefinition();
  if (!Class || U.index().Errors.empty() || !U.inProject(Class->getLocation()))
    return false;
  const CXXRecordDecl *Written = Class->getTemplateInstantiationPattern();
  Written = Written ? Written : Class;
  Span Head = U.expansion({Written->getLocation(), Written->getBraceRange().getBegin()});
  if (Head.valid() && Written->getNumBases() == 0 &&
      llvm::any_of(U.file(Head.File).tokensIn(Head.Begin, Head.End),
                   [](const RawToken &Token) { return Token.is(tok::colon); }))
    return true;
  if (Written->getNumBases() == 0)
    return false;
  return llvm::any_of(U.index().Errors,
                      [&](const ParseError &Error) { return Head.contains(Error.Where); }) ||
         llvm::any_of(Class->bases(), [&](const CXXBaseSpecifier &Base) {
           const CXXRecordDecl *Parent = Base.getType()->getAsCXXRecordDecl();
           return Parent && hasLostBase(U, Parent);
         });
}

bool hasLostInitializer(const Unit &U, const VarDecl *Variable) {
  if (U.index().Errors.empty() || Variable->hasInit() || isa<ParmVarDecl>(Variable))
    return false;
  Span Last = U.spelling(Variable->getEndLoc());
  return Last.valid() && llvm::is_contained({tok::equal, tok::l_paren, tok::l_brace},
                                            tokenAfter(U.file(Last.File), Last).Kind);
}

bool hasLostArgument(const Unit &U, const NameUse &Use) {
  Span Name = U.nameSpan(Use.Name);
  if (!Use.Call || !Use.Call->containsErrors() || !Name.valid())
    return false;
  std::optional<WrittenCall> Call = callAt(U.file(Name.File), Name);
  return Call && Call->Arguments.size() > Use.Arguments.size();
}

void noteUnchecked(Unit &U, SourceLocation Name) {
  U.explain(Name);
  if (Span Where = U.nameSpan(Name); Where.valid())
    U.index().Unchecked.insert(Where);
}

} // namespace cuda_migrate
