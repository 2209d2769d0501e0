#include "matchers/rules/device/DeviceUse.h"

#include "matchers/ast/Errors.h"

#include "clang/AST/ASTLambda.h"
#include "clang/Basic/DiagnosticSema.h"

using namespace clang;

namespace cuda_migrate {
namespace {

/// Clang takes a host function for no candidate in device code.
constexpr unsigned NoCandidate[] = {
    diag::err_ovl_no_viable_function_in_call, diag::err_ovl_no_viable_member_function_in_call,
    diag::err_ovl_no_viable_function_in_init, diag::err_ovl_no_viable_conversion_in_cast};
constexpr unsigned NoOperator[] = {
    diag::err_typecheck_invalid_operands, diag::err_typecheck_unary_expr,
    diag::err_ovl_no_viable_oper,         diag::err_ovl_no_oper,
    diag::err_ovl_no_viable_subscript,    diag::err_ovl_no_viable_object_call};

const CXXRecordDecl *classOf(QualType Type) {
  const CXXRecordDecl *Class =
      isKnown(Type) ? Type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl() : nullptr;
  return Class ? Class->getDefinition() : nullptr;
}

std::vector<QualType> partsOf(const CXXRecordDecl *Class) {
  std::vector<QualType> Parts;
  for (const CXXBaseSpecifier &Base : Class->bases())
    Parts.push_back(Base.getType());
  for (const FieldDecl *Field : Class->fields())
    Parts.push_back(Field->getType());
  return Parts;
}

class NeedLister {
public:
  NeedLister(const Unit &Parsed, const FunctionDecl *Listed)
      : U(Parsed), Start(U.expansion(Listed->getLocation())),
        PassesDiffer(
            llvm::any_of(llvm::make_first_range(U.index().Files), [&](const std::string &Path) {
              return !U.file(Path).spellingsOf("__CUDA_ARCH__").empty();
            })) {}

  void walk(const Stmt *Code) {
    for (Pending = {Code}; !Pending.empty();) {
      const Stmt *Node = Pending.pop_back_val();
      if (Node && note(Node))
        llvm::append_range(Pending, Node->children());
    }
  }

  void destroy(QualType Type) {
    if (const CXXRecordDecl *Class = classOf(Type); Class && !Class->hasTrivialDestructor())
      use(Class->getDestructor(), {});
  }

  Needs Found;

private:
  /// Whether the node's parts run too.
  bool note(const Stmt *Node) {
    if (const auto *Choice = dyn_cast<IfStmt>(Node))
      return !takeKnownBranch(Choice);
    if (const auto *Declaration = dyn_cast<DeclStmt>(Node)) {
      for (const Decl *Declared : Declaration->decls())
        if (const auto *Variable = dyn_cast<VarDecl>(Declared))
          declare(Variable);
      return false;
    }
    if (const auto *Name = dyn_cast<DeclRefExpr>(Node); Name && !Name->isNonOdrUse())
      name(Name->getDecl(), Name->getLocation());
    else if (const auto *Member = dyn_cast<MemberExpr>(Node); Member && !Member->isNonOdrUse())
      name(Member->getMemberDecl(), Member->getExprLoc());
    else if (const auto *Made = dyn_cast<CXXConstructExpr>(Node))
      use(Made->getConstructor(), Made->getLocation());
    else if (const auto *Temporary = dyn_cast<CXXBindTemporaryExpr>(Node))
      destroy(Temporary->getType());
    else if (const auto *Deletion = dyn_cast<CXXDeleteExpr>(Node))
      destroy(Deletion->getDestroyedType());
    else if (const auto *Argument = dyn_cast<CXXDefaultArgExpr>(Node))
      Pending.push_back(Argument->getExpr());
    else if (const auto *Initializer = dyn_cast<CXXDefaultInitExpr>(Node))
      Pending.push_back(Initializer->getExpr());
    else if (const auto *List = dyn_cast<InitListExpr>(Node))
      Pending.push_back(List->getArrayFiller());
    else if (const auto *Failed = dyn_cast<RecoveryExpr>(Node))
      recover(Failed, Failed->getType(), Failed->getSourceRange());
    const auto *Call = dyn_cast<CallExpr>(Node);
    Found.Host |= isa<CXXThrowExpr, CXXTryStmt, RecoveryExpr, AsmStmt, CUDAKernelCallExpr,
                      CXXTypeidExpr, CXXDynamicCastExpr, VAArgExpr>(Node) ||
                  (Call && !Call->getDirectCallee());
    return !isa<UnaryExprOrTypeTraitExpr, ConstantExpr>(Node);
  }

  bool takeKnownBranch(const IfStmt *Choice) {
    const Expr *Test = Choice->getCond();
    std::optional<int64_t> Value = Test ? constantOf(U, Test) : std::nullopt;
    if (!Value || Choice->getInit() || Choice->getConditionVariable())
      return false;
    // The compiler still reads the other branch.
    const Stmt *Skipped = *Value ? Choice->getElse() : Choice->getThen();
    Found.Host |= Skipped && !Choice->isConstexpr() &&
                  llvm::any_of(descendants(Skipped), llvm::IsaPred<CallExpr, CXXThrowExpr>);
    Pending.push_back(*Value ? Choice->getThen() : Choice->getElse());
    return true;
  }

  void declare(const VarDecl *Variable) {
    // Nothing constructs a `__shared__` variable.
    if (!Variable->hasLocalStorage() || Variable->hasAttr<CUDASharedAttr>()) {
      Found.Host |= !Variable->isConstexpr();
      return;
    }
    if (const auto *Failed = dyn_cast_if_present<RecoveryExpr>(Variable->getInit()))
      recover(Failed, Variable->getType(), {Variable->getLocation(), Failed->getEndLoc()});
    Pending.push_back(Variable->getInit());
    destroy(Variable->getType());
  }

  void name(const ValueDecl *Declared, SourceLocation Where) {
    const auto *Variable = dyn_cast<VarDecl>(Declared);
    Found.Host |= Variable && !Variable->hasLocalStorage();
    use(dyn_cast<FunctionDecl>(Declared), Where);
  }

  /// Under an `#if` of its own, or from a macro that one chooses.
  bool mayBeOnlyInHostPass(SourceLocation Where) const {
    if (!PassesDiffer || Where.isInvalid() || !Start.valid())
      return false;
    std::vector<std::string> Own = U.file(Start.File).conditionsAt(Start.Begin);
    for (;; Where = U.sources().getImmediateMacroCallerLoc(Where)) {
      if (Span Text = U.spelling(Where); Text.valid())
        for (const std::string &Test : U.file(Text.File).conditionsAt(Text.Begin))
          if (!llvm::is_contained(Own, Test))
            return true;
      if (Where.isFileID())
        return false;
    }
  }

  void use(const FunctionDecl *Callee, SourceLocation Where) {
    if (!Callee || Callee->isTrivial())
      return;
    if (!runsOnDevice(Callee) && mayBeOnlyInHostPass(Where))
      Found.Host = true;
    else
      Found.Callees.insert(Callee->getDefinition() ? Callee->getDefinition() : Callee);
  }

  bool hasError(SourceRange Code, ArrayRef<unsigned> Ids) const {
    Span Whole = U.expansion(Code);
    return llvm::any_of(errorsOf(U, Ids),
                        [&](const ParseError &Error) { return Whole.contains(Error.Where); });
  }

  /// Takes the one candidate that fits the arguments, or else all that have as many parameters.
  void choose(ArrayRef<const FunctionDecl *> Candidates, ArrayRef<const Expr *> Arguments,
              SourceLocation Where) {
    std::vector<const FunctionDecl *> Fitting, Exact;
    for (const FunctionDecl *Next : Candidates) {
      if (!Next || Arguments.size() < Next->getMinRequiredArguments() ||
          Arguments.size() > Next->getNumParams())
        continue;
      Fitting.push_back(Next);
      if (llvm::all_of(llvm::zip(Next->parameters(), Arguments), [&](const auto &Pair) {
            return U.context().hasSameUnqualifiedType(
                std::get<0>(Pair)->getType().getNonReferenceType(), std::get<1>(Pair)->getType());
          }))
        Exact.push_back(Next);
    }
    for (const FunctionDecl *Next : Exact.empty() ? Fitting : Exact) {
      const FunctionDecl *Pattern = Next->getTemplateInstantiationPattern();
      use(Pattern && !Next->hasBody() ? Pattern : Next, Where);
    }
  }

  void construct(const CXXRecordDecl *Class, ArrayRef<const Expr *> Arguments,
                 SourceLocation Where) {
    if (!Class)
      return;
    if (Arguments.empty() && !Class->hasUserProvidedDefaultConstructor())
      for (QualType Part : partsOf(Class))
        construct(classOf(Part), {}, Where);
    choose(std::vector<const FunctionDecl *>(Class->ctor_begin(), Class->ctor_end()), Arguments,
           Where);
  }

  /// The member operators that an error is about.
  std::vector<const FunctionDecl *> operatorsOf(const RecoveryExpr *Failed) const {
    ArrayRef<const Expr *> Parts = Failed->subExpressions();
    const CXXRecordDecl *Class = classOf(Parts[0]->getType());
    Span Whole = U.expansion(Failed->getSourceRange()),
         First = U.expansion(Parts[0]->getSourceRange());
    if (!Class || !Whole.contains(First))
      return {};
    const SourceFile &File = U.file(Whole.File);
    StringRef Written = tokenAfter(File, Whole.Begin < First.Begin ? Whole.start() : First).Text;
    std::vector<const FunctionDecl *> Operators;
    for (const CXXMethodDecl *Method : Class->methods())
      if (Method->isOverloadedOperator() &&
          StringRef(getOperatorSpelling(Method->getOverloadedOperator())).rtrim("])") == Written)
        Operators.push_back(Method);
    return Operators;
  }

  void recover(const RecoveryExpr *Failed, QualType Made, SourceRange Code) {
    ArrayRef<const Expr *> Parts = Failed->subExpressions();
    SourceLocation Where = Failed->getBeginLoc();
    if (llvm::any_of(Parts, [](const Expr *Part) { return Part->containsErrors(); }))
      return;
    const NameUse *Call = U.useAt(Failed);
    if (Call && isa<OverloadExpr>(Call->Node)) {
      std::vector<const FunctionDecl *> Candidates;
      for (const NamedDecl *Next : candidatesOf(*Call))
        Candidates.push_back(Next->getUnderlyingDecl()->getAsFunction());
      if (hasError(Code, NoCandidate))
        choose(Candidates, Call->Arguments, Where);
    } else if (hasError(Code, NoCandidate)) {
      construct(classOf(Made), Parts, Where);
    } else if (!Parts.empty() && hasError(Code, NoOperator)) {
      choose(operatorsOf(Failed), Parts.drop_front(), Where);
    }
  }

  const Unit &U;
  Span Start;
  bool PassesDiffer;
  SmallVector<const Stmt *> Pending;
};

} // namespace

bool mayBeMarkedByMacro(const Unit &U, const FunctionDecl *Function) {
  Span Name = U.expansion(Function->getLocation());
  if (!Name.valid())
    return false;
  const SourceFile &File = U.file(Name.File);
  for (const RawToken &Token : llvm::reverse(File.tokensIn(0, Name.Begin))) {
    if (llvm::is_contained({tok::semi, tok::l_brace, tok::r_brace}, Token.Kind) ||
        File.inDirective(Token.Begin) || File.macroAround(Token.Begin))
      break;
    if (Token.isIdentifier() && U.index().ExpandedMacros.contains(Token.Text.str()))
      return true;
  }
  return false;
}

Needs needsOf(const Unit &U, const FunctionDecl *Function) {
  NeedLister Lister(U, Function);
  Lister.walk(Function->getBody());
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Function))
    for (const CXXCtorInitializer *Part : Constructor->inits())
      Lister.walk(Part->getInit());
  if (const auto *Destructor = dyn_cast<CXXDestructorDecl>(Function))
    for (QualType Part : partsOf(Destructor->getParent()))
      Lister.destroy(Part);
  return std::move(Lister.Found);
}

bool hasInferredSpace(const FunctionDecl *Function) {
  return Function->isImplicit() || (Function->isDefaulted() && !Function->isUserProvided()) ||
         isLambdaCallOperator(Function);
}

bool isLibraryFunctionOnDevice(const Unit &U, const FunctionDecl *Function) {
  // Only Clang has these for the device.
  if (Function->isInStdNamespace() && Function->getIdentifier() &&
      llvm::is_contained({"min", "max"}, Function->getName()))
    return false;
  auto IsMarked = [](const NamedDecl *Next) {
    return runsOnDevice(Next->getUnderlyingDecl()->getAsFunction());
  };
  return IsMarked(Function) || (Function->getIdentifier() && !isa<CXXMethodDecl>(Function) &&
                                llvm::any_of(lookUpGlobal(U, Function->getName()), IsMarked));
}

} // namespace cuda_migrate
