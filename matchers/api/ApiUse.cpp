#include "matchers/api/ApiUse.h"

#include "matchers/api/Table.h"
#include "matchers/ast/Matching.h"
#include "matchers/ast/Scopes.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace cuda_migrate {
namespace {

/// What an identifier means. There is no declaration where the toolkit has dropped it.
struct Meaning {
  std::string Name;
  const NamedDecl *Declared = nullptr;
};

/// `Written` lacks the version that a toolkit's macro may have added to the declaration's name.
Meaning meaningOf(const NamedDecl *Declared, StringRef Written) {
  Declared = Declared->getUnderlyingDecl();
  return {qualify(Declared->getDeclContext(), Written), Declared};
}

std::string qualifiedNameOf(const FunctionDecl *Function) {
  return qualify(Function->getDeclContext(), Function->getNameAsString());
}

StringRef shapeOf(QualType Type) {
  if (Type->isRecordType())
    return "record";
  if (Type->isPointerType() || Type->isArrayType())
    return Type->getPointeeOrArrayElementType()->isPointerType() ? "pointer-pointer" : "pointer";
  if (Type->isIntegralOrEnumerationType())
    return "integer";
  return Type->isFloatingType() ? "float" : "pointer";
}

/// A compiler only warns of this in C.
bool changesPointee(const Expr *Argument) {
  const auto *Cast = dyn_cast<ImplicitCastExpr>(Argument);
  return Cast && Cast->getCastKind() == CK_BitCast && !Cast->getType()->isVoidPointerType() &&
         !Cast->getSubExpr()->getType()->isVoidPointerType();
}

ApiArgument describeArgument(const Unit &U, const Expr *Given, bool IsResolved) {
  const Expr *Written = Given->IgnoreImpCasts();
  if (!isKnown(Written->getType()) || !isUnderstood(U, Given))
    return {};
  std::optional<int64_t> Value = constantOf(U, Written);
  bool IsNull = Written->isNullPointerConstant(U.context(), Expr::NPC_ValueDependentIsNotNull);
  return {.Shape = shapeOf((IsResolved ? Given : Written)->getType()).str(),
          .IsNull = IsNull && !IsResolved,
          .IsSigned = Written->getType()->isSignedIntegerOrEnumerationType(),
          .IsInt = Written->getType()->isSpecificBuiltinType(BuiltinType::Int),
          .HasSideEffects =
              !Given->isInstantiationDependent() && Given->HasSideEffects(U.context()),
          .Value = IsNull  ? "0"
                   : Value ? llvm::itostr(*Value)
                           : ""};
}

void describeCall(const Unit &U, const NameUse &Use, ApiUse &Found) {
  const auto *Callee = dyn_cast_if_present<FunctionDecl>(Use.Target);
  bool IsResolved = Callee && !Use.Call->isInstantiationDependent();
  Found.IsCalled = true;
  Found.IsCxxOverload = IsResolved && !Callee->isExternC();
  Found.IsRejected = (isa<RecoveryExpr>(Use.Call) && !candidatesOf(Use).empty()) ||
                     llvm::any_of(Use.Arguments, changesPointee);
  std::optional<WrittenCall> Call = argumentListOf(U, Use);
  if (Call && Call->Arguments.size() > Use.Arguments.size()) {
    // The parser drops an argument that it cannot read, and the others move up.
    if (!isUnderstood(U, Span{Call->Close.File, Found.Written.Where.End, Call->Close.End})) {
      Found.Call = *Call;
      Found.Arguments.resize(Call->Arguments.size());
      return;
    }
    // The commas of template arguments also part the written ones.
    Call->Arguments.clear();
    for (const Expr *Given : Use.Arguments)
      if (Span Text = writtenSpan(U, Given);
          Span{Call->Close.File, Found.Written.Where.End, Call->Close.Begin}.contains(Text))
        Call->Arguments.push_back(Text);
  }
  if (Call && Call->Arguments.size() == Use.Arguments.size())
    Found.Call = *Call;
  for (const Expr *Given : Use.Arguments)
    Found.Arguments.push_back(describeArgument(U, Given, IsResolved));
}

class UseRecorder {
public:
  explicit UseRecorder(Unit &Parsed)
      : U(Parsed), Ids(U.identifiers()), OwnRows(indexOf(U.program().Replacements)) {}

  std::vector<const ApiChange *> rowsFor(StringRef Identifier) const {
    std::vector<const ApiChange *> Rows = OwnRows.lookup(Identifier);
    // Libraries have everyday names, which matter only where their namespace is named.
    for (const ApiChange *Row : apiChangesFor(Identifier))
      if (Row->scope().empty() || Row->What == ApiChange::Field ||
          U.mentionsAny(Row->scope().split("::").first))
        Rows.push_back(Row);
    return Rows;
  }

  void finish() {
    for (auto [At, Id] : llvm::enumerate(Ids)) {
      if (rowsFor(Id.Name).empty() || !U.nameSpan(Id.Where).valid())
        continue;
      // A template has one use for each instance.
      for (const NameUse *Use : Uses.lookup_or(Id.Where, std::vector<const NameUse *>{nullptr}))
        read(At, Use);
    }
  }

  llvm::DenseMap<SourceLocation, std::vector<const NameUse *>> Uses;
  llvm::DenseMap<SourceLocation, const NamedDecl *> Declarations;

private:
  size_t startOfQualifier(size_t At) const {
    while (At > 0 && Ids[At].Follows == Identifier::Scope)
      --At;
    return At;
  }

  Meaning lookUpQualified(size_t At) const {
    size_t First = startOfQualifier(At);
    const DeclContext *Scope = nullptr;
    if (Ids[First].Follows == Identifier::Global)
      Scope = U.context().getTranslationUnitDecl();
    else if (Ids[First].Follows != Identifier::None)
      return {};
    for (size_t Next = First;; ++Next) {
      const NamedDecl *Found = nullptr;
      if (!Scope)
        Found = lookUpAt(U, Ids[Next].Where, Ids[Next].Name);
      else if (auto All = lookUp(U, Scope, Ids[Next].Name); !All.empty())
        Found = All[0];
      if (!Found) {
        auto Rest = llvm::map_range(Ids.slice(Next, At - Next + 1), std::mem_fn(&Identifier::Name));
        return {qualify(Scope, llvm::join(Rest, "::"))};
      }
      if (Next == At)
        return Scope ? Meaning{qualify(Scope, Ids[At].Name), Found}
                     : meaningOf(Found, Ids[At].Name);
      Scope = dyn_cast<DeclContext>(Found->getUnderlyingDecl());
      if (!Scope)
        return {};
    }
  }

  /// For a name that is not declared, though a using-directive once brought it along.
  Meaning throughUsing(const Identifier &Id) const {
    Span Where = U.expansion(Id.Where).start();
    bool HasError = llvm::any_of(U.index().Errors,
                                 [&](const ParseError &Error) { return Error.Where == Where; });
    if (!HasError || !U.index().MissingHeaders.empty())
      return {Id.Name.str()};
    for (const DeclContext *Scope : scopesAt(U, Id.Where))
      for (const ApiChange *Row : rowsFor(Id.Name))
        if (Row->Name == qualify(Scope, Id.Name))
          return {Row->Name};
    return {Id.Name.str()};
  }

  Meaning resolve(size_t At, const NameUse *Use) const {
    const Identifier &Id = Ids[At];
    if (const NamedDecl *Declared = Declarations.lookup(Id.Where))
      return meaningOf(Declared, Id.Name);
    if (Use && !candidatesOf(*Use).empty())
      return meaningOf(candidatesOf(*Use)[0], Id.Name);
    if (Id.Follows == Identifier::Object) {
      QualType Type = Use && Use->Object ? Use->Object->getType() : QualType();
      const RecordDecl *Class =
          isKnown(Type) ? Type->getPointeeOrArrayElementType()->getAsRecordDecl() : nullptr;
      return {Class ? qualify(Class, Id.Name) : ""};
    }
    Meaning Found = lookUpQualified(At);
    return Found.Declared || Id.Follows != Identifier::None ? Found : throughUsing(Id);
  }

  /// `trap` and `saturate` are everyday words, which the project may overload. False if the parse
  /// cannot tell.
  bool judgeDeviceFunction(const Identifier &Id, const NameUse &Use, ApiUse &Found) {
    const auto *Lookup = dyn_cast<UnresolvedLookupExpr>(Use.Node);
    auto HasShape = [&](StringRef Shape) {
      return llvm::any_of(Found.Arguments,
                          [&](const ApiArgument &Given) { return Given.Shape == Shape; });
    };
    bool IsToolkits =
        Lookup ? !Lookup->hasExplicitTemplateArgs() : Found.Name == Id.Name && !Found.IsOwn;
    bool IsUndecided = Lookup && Lookup->getNumDecls() && HasShape("");
    Found.IsOwn = Found.IsOnlyPrototyped = false;
    Found.Name.clear();
    if (!IsToolkits || !Use.Call || !mayRunOnDevice(U, Use.In) || HasShape("record"))
      return true;
    if (!runsOnDevice(Use.In) || (IsUndecided && Use.Call->containsErrors())) {
      noteUnchecked(U, Id.Where);
      return true;
    }
    Found.Name = Id.Name;
    if (StringRef Header = absentHeaderBefore(U, Id.Where); !Header.empty())
      Found.Assumption = isNotDeclaredIn(Header, Id.Name);
    return !IsUndecided;
  }

  /// Whether the function is the row's old or new one, or runs for the new one.
  bool implements(const FunctionDecl *Function, const ApiChange &Row) const {
    llvm::SetVector<const Decl *> Reached;
    for (const FunctionDecl *Defined : U.code().Definitions)
      if (qualifiedNameOf(Defined) == successorOf(Row))
        Reached.insert(Defined);
    for (size_t Next = 0; Next < Reached.size(); ++Next)
      for (const Stmt *Node : descendants(Reached[Next]->getBody()))
        if (const auto *Lambda = dyn_cast<LambdaExpr>(Node))
          Reached.insert(Lambda->getCallOperator());
        else if (const NameUse *Use = U.useAt(Node);
                 Use && isa_and_present<FunctionDecl>(Use->Target))
          if (const FunctionDecl *Callee = cast<FunctionDecl>(Use->Target)->getDefinition())
            Reached.insert(Callee);
    return Reached.contains(Function) || qualifiedNameOf(Function) == Row.Name;
  }

  void describeContext(const Identifier &Id, const ApiChange &Row, const NameUse *Use,
                       ApiUse &Found) const {
    std::vector<const DeclContext *> Scopes = scopesAt(U, Id.Where);
    const auto *Function = Use ? Use->In : dyn_cast<FunctionDecl>(Scopes[0]);
    Found.OnDeviceOnly = runsOnlyOnDevice(Function);
    Found.ImplementsRow |= Function && Row.Rule == ProjectApiRule && implements(Function, Row);
    StringRef Outermost = successorOf(Row).split("::").first;
    Found.IsSuccessorHidden |=
        !Outermost.empty() && llvm::any_of(Scopes, [&](const DeclContext *Scope) {
          const auto *Class = dyn_cast<CXXRecordDecl>(Scope);
          return !Scope->isTranslationUnit() && qualify(Scope, Outermost) != Outermost &&
                 (!lookUp(U, Scope, Outermost).empty() ||
                  (Class && !inheritedMembers(U, Class, Outermost).empty()));
        });
  }

  void read(size_t At, const NameUse *Use) {
    const Identifier &Id = Ids[At];
    Meaning Meant = resolve(At, Use);
    if (isa_and_present<UsingDecl>(Meant.Declared))
      Meant = Brought.lookup_or(Meant.Declared->getLocation(), Meant);
    const auto &[Name, Declared] = Meant;
    ApiUse Found{U.writtenName(Id.Where), Name, U.nameSpan(Id.Where)};
    if (size_t First = startOfQualifier(At); First != At)
      Found.Qualified = writtenSpan(U, SourceRange(Ids[First].Where, Id.Where));
    if (Found.Qualified.valid() &&
        tokenBefore(U.file(Found.Qualified.File), Found.Qualified).Text == "using")
      Brought[Id.Where] = Meant;
    const auto *Function = dyn_cast_if_present<FunctionDecl>(Declared);
    Found.IsOwn = Declared && U.inProject(Declared->getCanonicalDecl()->getLocation());
    Found.IsOnlyPrototyped = Function && !Function->isDefined() && !Function->isCXXClassMember();
    Found.IsDeclaration = Declarations.contains(Id.Where);
    Found.IsMember = Declared && Declared->isCXXClassMember();
    Found.IsCxx = U.context().getLangOpts().CPlusPlus;
    if (Use && Use->Call)
      describeCall(U, *Use, Found);

    std::vector<const ApiChange *> Rows = rowsFor(Id.Name);
    // An instance of the template, or else the tokens, will tell.
    if (Rows[0]->DeviceOnly && !Found.IsDeclaration &&
        (!Use || !judgeDeviceFunction(Id, *Use, Found)))
      return;
    for (const ApiChange *Row : Rows)
      if (Row->Name == Found.Name) {
        describeContext(Id, *Row, Use, Found);
        if (isTableRule(Row->Rule))
          U.explain(Id.Where);
      }
    U.record(Found);
  }

  Unit &U;
  ArrayRef<Identifier> Ids;
  ApiIndex OwnRows;
  /// What each using-declaration names. Clang keeps no trace of a name that is gone.
  llvm::DenseMap<SourceLocation, Meaning> Brought;
};

} // namespace

void matchApiUses(Finder &Find) {
  if (!Find.isFirstTo(matchApiUses))
    return;
  auto &Recorder = Find.state<UseRecorder>();
  llvm::SetVector<StringRef> Names;
  for (const Identifier &Id : Find.unit().identifiers())
    if (!Recorder.rowsFor(Id.Name).empty())
      Names.insert(Id.Name);
  if (Names.empty())
    return;
  Find.on(nameUse(Names.getArrayRef()), [&Recorder](const Match &M) {
    std::vector<const NameUse *> &Uses = Recorder.Uses[M.use().Name];
    if (!llvm::is_contained(Uses, &M.use()))
      Uses.push_back(&M.use());
  });
  auto Declaration =
      namedDecl(hasAnyName(Names.getArrayRef()), unless(anyOf(usingDecl(), isImplicit())));
  Find.on(Declaration, [&Recorder](const Match &M) {
    Recorder.Declarations[M.get<NamedDecl>()->getLocation()] = M.get<NamedDecl>();
  });
}

} // namespace cuda_migrate
