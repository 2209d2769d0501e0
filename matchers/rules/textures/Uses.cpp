#include "matchers/rules/textures/Uses.h"

#include "matchers/ast/DeviceSymbols.h"
#include "matchers/ast/Indexer.h"
#include "matchers/ast/Syntax.h"
#include "matchers/rules/textures/Types.h"

#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace cuda_migrate {
namespace {

constexpr StringRef BindCalls[] = {"cudaBindTexture",        "cudaBindTexture2D",
                                   "cudaBindTextureToArray", "cudaBindTextureToMipmappedArray",
                                   "cudaBindSurfaceToArray", "cudaUnbindTexture"};
/// A size that is over the limit of some GPU for the smallest texels.
constexpr int64_t HugeSize = 1 << 27;

/// Whether a function of the runtime takes a kernel and never launches it.
bool onlyDescribesKernel(StringRef Callee) {
  return Callee.starts_with("cudaFunc") || Callee.starts_with("cudaOccupancy");
}

/// Knows every declaration before the uses are visited.
struct Names {
  explicit Names(const Unit &U) {
    for (const NamedDecl *Declared : U.code().Declarations)
      if (Declared->getIdentifier())
        add(U, Declared);
  }

  void add(const Unit &U, const NamedDecl *Declared) {
    const auto *Variable = dyn_cast<VarDecl>(Declared);
    if (Variable && Variable->isFileVarDecl() && !Variable->isStaticDataMember() &&
        isReferenceType(U, Variable->getType()))
      References[Declared->getName()].push_back(Variable);
    else
      Others[Declared->getName()].push_back(Declared);
    if (!Declared->getDeclContext()->getRedeclContext()->isTranslationUnit() ||
        Declared->isTemplateParameter())
      Inner.insert(Declared->getName());
  }

  std::map<StringRef, std::vector<const VarDecl *>> References;
  llvm::StringMap<std::vector<const NamedDecl *>> Others;
  /// Those that may mean something else, or nothing, in another scope.
  llvm::StringSet<> Inner;
};

/// A parent is visited first, and accepts the names that it uses in a known way. Any other use of a
/// reference or of a device function is an obstacle.
class UseVisitor : public DynamicRecursiveASTVisitor {
public:
  UseVisitor(const Unit &Parsed, const Names &Declared) : U(Parsed), Known(Declared) {}

  TextureUses finish() {
    for (const auto &[Name, Variables] : Known.References)
      for (const VarDecl *Variable : Variables)
        addVariable(Variable);
    for (const FunctionDecl *Function : Functions)
      addSignature(Function);
    llvm::StringSet<> Watched;
    for (const Signature &Declared : Uses.Signatures)
      if (!Declared.IsFunctor)
        Watched.insert(Declared.Name);
    for (const Identifier &Token : U.identifiers())
      if ((Watched.contains(Token.Name) || Known.References.contains(Token.Name)) &&
          !Seen.contains(Token.Where))
        Uses.Lost.emplace(Token.Name, U.expansion(Token.Where));
    return std::move(Uses);
  }

  bool TraverseDecl(Decl *Declared) override {
    const auto *Entered = dyn_cast_if_present<FunctionDecl>(Declared);
    llvm::SaveAndRestore Restore(In, Entered ? Entered : In);
    return DynamicRecursiveASTVisitor::TraverseDecl(Declared);
  }

  bool TraverseLambdaExpr(LambdaExpr *Lambda) override {
    llvm::SaveAndRestore<const FunctionDecl *> Restore(In, Lambda->getCallOperator());
    Functions.insert(In);
    return DynamicRecursiveASTVisitor::TraverseLambdaExpr(Lambda);
  }

  bool VisitNamedDecl(NamedDecl *Declared) override { return see(Declared->getLocation()); }
  bool VisitTagTypeLoc(TagTypeLoc Type) override { return see(Type.getNameLoc()); }

  bool VisitDeclaratorDecl(DeclaratorDecl *Declared) override {
    const auto *Variable = dyn_cast<VarDecl>(Declared);
    if (typeOf(Declared).valid() && !isa<ParmVarDecl>(Declared) &&
        (!Variable || !Variable->isFileVarDecl() || Variable->isStaticDataMember()))
      block(Declared, Declared->getLocation(), "it is a member or a local variable");
    return true;
  }

  bool VisitFunctionDecl(FunctionDecl *Function) override {
    if (runsOnDevice(Function))
      Functions.insert(Function);
    for (const ParmVarDecl *Parameter : Function->parameters())
      if (typeOf(Parameter).valid())
        addParameter(Function, Parameter);
    return true;
  }

  bool VisitCallExpr(CallExpr *Call) override {
    ArrayRef<const Expr *> Arguments(Call->getArgs(), Call->getNumArgs());
    const auto *Operator = dyn_cast<CXXOperatorCallExpr>(Call);
    if (Operator && Operator->getOperator() != OO_Call)
      return true;
    addCall(Call, bare(Call->getCallee()), Arguments.drop_front(Operator ? 1 : 0));
    return true;
  }

  bool VisitRecoveryExpr(RecoveryExpr *Failed) override {
    if (const NameUse *Use = U.useAt(Failed); Use && Use->Call == Failed)
      addCall(Failed, Use->Node, Use->Arguments);
    return true;
  }

  bool VisitCXXConstructExpr(CXXConstructExpr *Built) override {
    if (!U.inProject(Built->getConstructor()->getLocation()))
      giveAway({Built->getArgs(), Built->getNumArgs()});
    return true;
  }

  bool VisitMemberExpr(MemberExpr *Member) override {
    if (!runsOnDevice(In) && isa<FieldDecl>(Member->getMemberDecl()))
      for (const DeclaratorDecl *Owner : accept(Member->getBase()))
        add(Owner, {.Part = Member->getMemberDecl()->getNameAsString()});
    return refer(Member, Member->getMemberLoc());
  }
  bool VisitOverloadExpr(OverloadExpr *Use) override { return refer(Use, Use->getNameLoc()); }

  bool VisitDeclRefExpr(DeclRefExpr *Use) override {
    const auto *Variable = dyn_cast<VarDecl>(Use->getDecl());
    if (!Variable || !typeOf(Variable).valid())
      return refer(Use, Use->getLocation());
    if (!Accepted.contains(Use))
      block(Variable, Use->getLocation(),
            "it is used for something other than a bind, a setting or a fetch");
    if (runsOnDevice(In) && Variable->isFileVarDecl()) {
      add(Variable, {.Function = openOf(In), .Name = Variable->getNameAsString()});
      if (!openOf(In).valid() || (Use->hasQualifier() && Use->getBeginLoc().isMacroID()))
        block(Variable, Use->getLocation(), "it cannot be passed to this fetch");
      else if (Use->hasQualifier())
        add(Variable, {.Change = {U.spelling(Use->getQualifierLoc().getSourceRange()), ""}});
    }
    return see(Use->getLocation());
  }

private:
  bool see(SourceLocation Name) {
    Seen.insert(Name);
    return true;
  }

  Span typeOf(const DeclaratorDecl *Declared) const {
    TemplateSpecializationTypeLoc Type = writtenReferenceType(U, Declared);
    return Type ? U.spelling(Type.getTemplateNameLoc()) : Span();
  }

  Span openOf(const FunctionDecl *Function) const {
    FunctionTypeLoc Type = Function->getFunctionTypeLoc();
    return Type ? U.spelling(Type.getLParenLoc()) : Span();
  }

  /// The AST keeps only the closing one.
  Span openOf(const Expr *Call) const {
    Span Close = U.spelling(Call->getEndLoc());
    if (!Close.valid() || U.text(Close) != ")")
      return {};
    const SourceFile &File = U.file(Close.File);
    const MacroDefinition *Macro = File.macroAround(Close.Begin);
    unsigned Depth = 0;
    for (const RawToken &Token :
         llvm::reverse(File.tokensIn(Macro ? Macro->Body.Begin : 0, Close.End))) {
      Depth += int(Token.is(tok::r_paren)) - int(Token.is(tok::l_paren));
      // Each arm of an #if may open the list.
      if (Depth == 0)
        return File.conditionsAt(Token.Begin) == File.conditionsAt(Close.Begin)
                   ? spanOf(File, Token)
                   : Span();
    }
    return {};
  }

  void add(const DeclaratorDecl *Declared, Consequence Next) {
    Next.Type = typeOf(Declared);
    Uses.Consequences.insert(std::move(Next));
  }

  void block(const DeclaratorDecl *Declared, SourceLocation Where, StringRef Why) {
    add(Declared, {.Obstacle = Why.str(), .Where = U.expansion(Where)});
  }

  /// The variables and parameters that an argument names: one, or those of a `?:` in device code.
  std::vector<const DeclaratorDecl *> accept(const Expr *Argument) {
    Argument = bare(Argument->IgnoreUnlessSpelledInSource());
    if (const auto *Choice = dyn_cast<ConditionalOperator>(Argument); Choice && runsOnDevice(In)) {
      std::vector<const DeclaratorDecl *> Both = accept(Choice->getTrueExpr());
      llvm::append_range(Both, accept(Choice->getFalseExpr()));
      return Both;
    }
    const VarDecl *Variable = variableOf(Argument);
    if (!Variable || !typeOf(Variable).valid())
      return {};
    Accepted.insert(Argument);
    return {Variable};
  }

  static std::vector<const FunctionDecl *> functionsOf(const Expr *Name) {
    std::vector<const NamedDecl *> Named;
    if (const auto *Overloads = dyn_cast<OverloadExpr>(Name))
      Named.assign(Overloads->decls_begin(), Overloads->decls_end());
    else if (const auto *Member = dyn_cast<MemberExpr>(Name))
      Named = {Member->getMemberDecl()};
    else if (const auto *Direct = dyn_cast<DeclRefExpr>(Name))
      Named = {Direct->getDecl()};
    std::vector<const FunctionDecl *> Found;
    for (const NamedDecl *Declared : Named)
      if (const FunctionDecl *Function = Declared->getUnderlyingDecl()->getAsFunction())
        Found.push_back(Function);
    return Found;
  }

  bool refer(const Expr *Name, SourceLocation Where) {
    if (!Accepted.contains(Name))
      for (const FunctionDecl *Function : functionsOf(Name))
        Obstacles[openOf(Function)] = "is referred to without being called";
    return see(Where);
  }

  /// A library calls the members of what it is given, and its bodies are not parsed.
  void giveAway(ArrayRef<const Expr *> Arguments) {
    for (const Expr *Argument : Arguments)
      if (const CXXRecordDecl *Class = Argument->getType()->getAsCXXRecordDecl())
        GivenAway.insert(Class->getLocation());
  }

  void addCall(const Expr *Call, const Expr *Name, ArrayRef<const Expr *> Arguments) {
    Accepted.insert(Name);
    std::vector<const FunctionDecl *> Callees = functionsOf(Name);
    bool IsGuess = isa<OverloadExpr>(Name), IsOwn = false;
    for (const FunctionDecl *Callee : Callees) {
      if (!U.inProject(Callee->getLocation()))
        continue;
      IsOwn = true;
      for (auto [Argument, Parameter] : llvm::zip(Arguments, Callee->parameters()))
        if (typeOf(Parameter).valid() && runsOnDevice(Callee) == runsOnDevice(In))
          for (const DeclaratorDecl *Given : accept(Argument))
            add(Given, {.Tied = typeOf(Parameter)});
      if (runsOnDevice(Callee))
        addSite(Call, Callee, IsGuess);
    }
    // The same text may call a device function in another instance, or another use of its macro.
    bool IsShared = Call->getEndLoc().isMacroID() || (In && In->isTemplateInstantiation());
    bool CallsDevice = IsOwn && llvm::any_of(Callees, runsOnDevice);
    if (IsShared && !CallsDevice && !Call->isInstantiationDependent() && openOf(Call).valid())
      Uses.Calls.insert({openOf(Call)});
    if (IsOwn || Callees.empty())
      return;
    giveAway(Arguments);
    if (!Callees[0]->getIdentifier())
      return;
    StringRef Called = Callees[0]->getName();
    if (runsOnDevice(In) && (Called.starts_with("tex") || Called.starts_with("surf")))
      addFetch(Name, Called, Arguments);
    else if (!runsOnDevice(In) && llvm::is_contained(BindCalls, Called))
      addBind(Called, Arguments);
    else if (onlyDescribesKernel(Called))
      for (const Expr *Argument : Arguments)
        Accepted.insert(addressed(Argument) ? addressed(Argument) : Argument->IgnoreParenCasts());
  }

  /// Arguments are evaluated in any order, so the object might be made before such a bind.
  void blockBindsAmongArguments(const Expr *Launch) {
    llvm::SetVector<const Stmt *> Code;
    Code.insert(Launch);
    for (size_t Next = 0; Next < Code.size(); ++Next)
      for (const Stmt *Node : descendants(Code[Next])) {
        const auto *Call = dyn_cast<CallExpr>(Node);
        const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
        if (Callee && !runsOnDevice(Callee) && U.inProject(Callee->getLocation()) &&
            Callee->getBody())
          Code.insert(Callee->getBody());
        const auto *Use = dyn_cast<DeclRefExpr>(Node);
        if (const VarDecl *Variable = Use ? variableOf(Use) : nullptr;
            Variable && typeOf(Variable).valid())
          block(Variable, Launch->getEndLoc(), "an argument of the launch may bind it");
      }
  }

  void addSite(const Expr *Call, const FunctionDecl *Callee, bool IsGuess) {
    CallSite Site{.Open = openOf(Call), .Callee = openOf(Callee), .IsGuess = IsGuess};
    // A template may have only specialisations.
    const FunctionTemplateDecl *Template = asWritten(Callee)->getDescribedFunctionTemplate();
    Site.IsDefined = asWritten(Callee)->isDefined() ||
                     (Template && !Callee->hasAttr<CUDAGlobalAttr>() &&
                      llvm::any_of(Template->specializations(),
                                   [](const FunctionDecl *Next) { return Next->isDefined(); }));
    bool IsLaunch = Callee->hasAttr<CUDAGlobalAttr>();
    if (IsLaunch && !runsOnDevice(In)) {
      Site.Launch = U.place(Call->getEndLoc());
      blockBindsAmongArguments(Call);
    } else if (IsLaunch ? runsOnlyOnDevice(In) : runsOnDevice(In)) {
      Site.Caller = openOf(In);
    }
    if (!Site.Open.valid())
      Obstacles[Site.Callee] = "has a call that is built by macros or an #if";
    else if (Site.Callee.valid())
      Uses.Calls.insert(std::move(Site));
  }

  /// Before: tex2D(image, x, y)    After: tex2D<float>(image, x, y)
  void addFetch(const Expr *Name, StringRef Called, ArrayRef<const Expr *> Arguments) {
    const NameUse *Use = U.useAt(Name);
    for (const Expr *Argument : Arguments.take_front(2))
      for (const DeclaratorDecl *Source : accept(Argument)) {
        if (Called.starts_with("surf"))
          continue;
        std::string Result = fetchedType(U, Source, Called == "tex2Dgather", Known.Inner);
        Span Written = Use ? U.spelling(Use->Name) : Span();
        if (Result.empty() || !Written.valid() || Name->getEndLoc() != Use->Name)
          block(Source, Name->getBeginLoc(), "the type of this fetch cannot be written");
        else
          add(Source, {.Tied = Written, .Change = {Written, (Called + "<" + Result + ">").str()}});
      }
  }

  void addBind(StringRef Called, ArrayRef<const Expr *> Arguments) {
    bool IsLinear = Called == "cudaBindTexture";
    for (const Expr *Argument : Arguments.take_front(2)) {
      const Expr *Written = Argument->IgnoreUnlessSpelledInSource()->IgnoreParens();
      const Expr *Target = isa<UnaryOperator>(Written) ? addressed(Written) : nullptr;
      for (const DeclaratorDecl *Bound : accept(Target ? Target : Written)) {
        add(Bound, {.Part = Called.str() + (Target ? "*" : "")});
        const Expr *Size = bare(Arguments.back());
        if (IsLinear &&
            (Arguments.size() == 3 || !Size->getType()->isArithmeticType() ||
             constantOf(U, Size).value_or(0) > HugeSize || constantOf(U, Size).value_or(0) < 0))
          add(Bound, {.Part = "UINT_MAX"});
      }
    }
  }

  /// A device function takes the object itself. A host function takes what the variable becomes.
  void addParameter(const FunctionDecl *Function, const ParmVarDecl *Parameter) {
    Functions.insert(Function);
    for (const FunctionDecl *Other : Function->redecls())
      add(Parameter, {.Tied = typeOf(Other->getParamDecl(Parameter->getFunctionScopeIndex()))});
    TypeLoc Type = Parameter->getTypeSourceInfo()->getTypeLoc().getUnqualifiedLoc();
    if (auto Reference = Type.getAs<ReferenceTypeLoc>())
      Type = Reference.getPointeeLoc().getUnqualifiedLoc();
    Span Written = writtenSpan(U, Type.getSourceRange());
    if (!runsOnDevice(Function) && Parameter->getType()->isReferenceType())
      return;
    bool IsSurface = U.text(typeOf(Parameter)) == "surface";
    if (!runsOnlyOnDevice(Function) || Function->hasAttr<CUDAGlobalAttr>() || !Written.valid() ||
        Parameter->getType()->isDependentType() || Parameter->hasDefaultArg())
      block(Parameter, Parameter->getBeginLoc(), "this parameter cannot become a texture object");
    else
      add(Parameter,
          {.Change = {Written, IsSurface ? "cudaSurfaceObject_t" : "cudaTextureObject_t"}});
  }

  void addVariable(const VarDecl *Variable) {
    StringRef Name = Variable->getName();
    bool HasNamesake = Known.Others.contains(Name);
    if (!typeOf(Variable).valid())
      return;
    Uses.Variables.insert({typeOf(Variable), Name.str(),
                           (HasNamesake ? "::" : "") + qualifiedName(Variable),
                           fetchedType(U, Variable, /*IsGather=*/false, Known.Inner),
                           U.place(Variable->getLocation())});
    if (Known.References.at(Name).size() > 1 || Variable->hasExternalStorage())
      block(Variable, Variable->getLocation(), "it is declared twice, or extern");
    if (isScaled(Variable))
      add(Variable, {.Part = "cudaReadModeNormalizedFloat"});
  }

  /// Whether a parameter of this name would hide something that the function can use, or be hidden.
  bool hasNamesake(const FunctionDecl *Function, StringRef Name) const {
    return llvm::any_of(Known.Others.lookup(Name), [&](const NamedDecl *Other) {
      const DeclContext *Scope = Other->getDeclContext();
      if (Other->isTemplateParameter() || Scope->isFileContext())
        return !isa<ParmVarDecl>(Other);
      return Scope->isRecord() ? isa<CXXMethodDecl>(Function) : Function->Encloses(Scope);
    });
  }

  void addSignature(const FunctionDecl *Function) {
    const auto *Method = dyn_cast<CXXMethodDecl>(Function);
    const FunctionDecl *Written = asWritten(Function);
    Signature Found{.Open = openOf(Function),
                    .Name = Function->getNameAsString(),
                    .Qualified = Written->getQualifiedNameAsString(),
                    .Whole = U.expansion(Function->getSourceRange()),
                    .FewestArguments = Function->getMinRequiredArguments(),
                    .MostArguments = Function->getNumParams(),
                    .IsKernel = Function->hasAttr<CUDAGlobalAttr>(),
                    .IsMember = Method != nullptr,
                    .IsFunctor = Method && Function->getOverloadedOperator() == OO_Call,
                    .IsExternal = Function->isExternallyVisible(),
                    .KeepsTypes = !runsOnDevice(Function),
                    .Obstacle = Obstacles[openOf(Function)]};
    if (!Found.Open.valid())
      return;
    if (Found.IsExternal && (Found.IsKernel || !Function->isInlined()))
      Found.Id = linkId(U, Function);
    if (Found.IsFunctor)
      Found.Name = Method->getParent()->getNameAsString();
    for (const FunctionDecl *Other : Written->redecls())
      Found.Others.insert(openOf(Other));
    if (const FunctionTemplateDecl *Template = Function->getPrimaryTemplate())
      Found.Others.insert(openOf(Template->getTemplatedDecl()));
    if (const FunctionDecl *Member = Function->getInstantiatedFromMemberFunction())
      Found.Others.insert(openOf(Member));
    if (!Function->getParentFunctionOrMethod())
      Found.IsOverloaded = !Function->getDeclContext()
                                ->getRedeclContext()
                                ->lookup(Function->getDeclName())
                                .isSingleResult();
    for (StringRef Name : llvm::make_first_range(Known.References))
      if (hasNamesake(Function, Name))
        Found.Hidden.insert(Name.str());
    for (const ParmVarDecl *Parameter : Function->parameters())
      if (typeOf(Parameter).valid())
        Found.Takes.insert(typeOf(Parameter));
    if (!(Function->getIdentifier() || Found.IsFunctor) || Found.Name.empty() ||
        (Method && Method->isVirtual()) || Function->isInvalidDecl() || Found.Others.erase(Span()))
      Found.Obstacle = "cannot take another parameter";
    else if (Method && GivenAway.contains(Method->getParent()->getLocation()))
      Found.Obstacle = "may be called by a library";
    Uses.Signatures.insert(std::move(Found));
  }

  const Unit &U;
  const Names &Known;
  TextureUses Uses;
  const FunctionDecl *In = nullptr;
  llvm::SetVector<const FunctionDecl *> Functions;
  llvm::DenseSet<const Expr *> Accepted;
  llvm::DenseSet<SourceLocation> Seen, GivenAway;
  std::map<Span, std::string> Obstacles;
};

} // namespace

void collectUses(Unit &U) {
  if (!U.mentionsAny({"texture", "surface"}))
    return;
  Names Declared(U);
  if (Declared.References.empty())
    return;
  UseVisitor Visitor(U, Declared);
  U.traverse(Visitor);
  U.record(Visitor.finish());
}

} // namespace cuda_migrate
