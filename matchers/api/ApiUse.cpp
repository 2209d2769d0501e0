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

std::string qualifiedNameOf(const NamedDecl *Declared) {
  return qualify(Declared->getDeclContext(), Declared->getNameAsString());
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
          (U.mentionsAny(Row->scope().split("::").first) &&
           (!Row->scope().ends_with("::detail") || U.mentionsAny(StringRef("detail")))))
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
  /// The names of members that are defined outside their class.
  llvm::DenseSet<SourceLocation> Members;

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

  /// Whether a scope inside the file's has something of this name.
  bool isHidden(ArrayRef<const DeclContext *> Scopes, StringRef Name) const {
    return llvm::any_of(Scopes, [&](const DeclContext *Scope) {
      const auto *Class = dyn_cast<CXXRecordDecl>(Scope);
      return qualify(Scope, Name) != Name && (!lookUp(U, Scope, Name).empty() ||
                                              (Class && !inheritedMembers(U, Class, Name).empty()));
    });
  }

  /// What a member's new name finds first, if that is not in the old member's class.
  bool isMemberCaptured(const Identifier &Id, const NameUse *Use, const ApiChange &Row) const {
    StringRef New = successorOf(Row).substr(successorOf(Row).rfind(':') + 1);
    const NamedDecl *Nearest =
        Id.Follows == Identifier::None ? lookUpAt(U, Id.Where, New) : nullptr;
    QualType Type = Use && Use->Object ? Use->Object->IgnoreImpCasts()->getType() : QualType();
    if (const CXXRecordDecl *Class =
            isKnown(Type) && !Nearest ? Type->getPointeeOrArrayElementType()->getAsCXXRecordDecl()
                                      : nullptr) {
      std::vector<const NamedDecl *> Found = lookUp(U, Class, New);
      llvm::append_range(Found, inheritedMembers(U, Class, New));
      Nearest = Found.empty() ? nullptr : Found[0];
    }
    return Nearest && qualify(Nearest->getDeclContext(), Id.Name) != Row.Name &&
           qualify(Nearest->getDeclContext(), New) != successorOf(Row);
  }

  void describeContext(const Identifier &Id, const ApiChange &Row, const NameUse *Use,
                       ApiUse &Found) const {
    std::vector<const DeclContext *> Scopes = scopesAt(U, Id.Where);
    const auto *Function = Use ? Use->In : dyn_cast<FunctionDecl>(Scopes[0]);
    Found.OnDeviceOnly = runsOnlyOnDevice(Function);
    StringRef Outermost = successorOf(Row).split("::").first;
    Found.IsSuccessorHidden |= !Outermost.empty() && isHidden(Scopes, Outermost);
    if (Row.Rule != ProjectApiRule)
      return;
    Found.ImplementsRow |= (Function && implements(Function, Row)) ||
                           llvm::any_of(Scopes, [&](const DeclContext *Scope) {
                             const auto *Class = dyn_cast<RecordDecl>(Scope);
                             return Class && (qualifiedNameOf(Class) == Row.Name ||
                                              qualifiedNameOf(Class) == successorOf(Row));
                           });
    if (Found.IsMember && isMemberCaptured(Id, Use, Row))
      Found.CapturedName = successorOf(Row);
    std::string Rest = substitute(StringRef(Row.With).drop_front(successorOf(Row).size()),
                                  [](StringRef) { return "0"; });
    std::vector<RawToken> Words = lex(Rest);
    for (auto [Index, Word] : llvm::enumerate(Words))
      if (Word.isIdentifier() &&
          (Index == 0 || !llvm::is_contained({"::", ".", "->"}, Words[Index - 1].Text)) &&
          isHidden(Scopes, Word.Text))
        Found.CapturedName = Word.Text;
    if (const auto *Method = Use ? dyn_cast_if_present<CXXMethodDecl>(Use->Target) : nullptr;
        Method && Method->isVirtual())
      Found.Assumption = "each class that overrides " + Row.Name + " overrides " +
                         successorOf(Row).str() + " in the same way";
  }

  /// The name with its qualifier, where those are written together or a macro gives the qualifier.
  Span qualifiedSpan(size_t At) const {
    size_t First = startOfQualifier(At);
    if (First == At)
      return U.nameSpan(Ids[At].Where);
    SourceRange Whole(Ids[First].Where, Ids[At].Where);
    Span Text = U.spelling(Whole);
    bool IsTogether = Text.valid() && U.file(Text.File).tokensIn(Text.Begin, Text.End).size() ==
                                          2 * (At - First) + 1;
    return IsTogether ? Text : writtenSpan(U, Whole);
  }

  /// Also as the `A` in the definition `int A::count = 0`.
  bool isInDeclarator(size_t At) const {
    while (At + 1 < Ids.size() && Ids[At + 1].Follows == Identifier::Scope)
      ++At;
    return Declarations.contains(Ids[At].Where) || Members.contains(Ids[At].Where);
  }

  /// Only the parser declares it, ahead of any declaration of the project's.
  static bool isRemovedFunction(const FunctionDecl *Function) {
    const auto *Mark = Function ? Function->getFirstDecl()->getAttr<AnnotateAttr>() : nullptr;
    return Mark && Mark->getAnnotation() == "removed";
  }

  /// Also one that the parser refused, since it has another type than the removed function.
  bool hasOwnDefinition(StringRef Name) const {
    return llvm::any_of(U.code().Definitions, [&](const FunctionDecl *Own) {
      return Own->getIdentifier() && Own->getName() == Name && Own->getNumParams() == 0 &&
             Own->getDeclContext()->getRedeclContext()->isTranslationUnit();
    });
  }

  void read(size_t At, const NameUse *Use) {
    const Identifier &Id = Ids[At];
    Meaning Meant = resolve(At, Use);
    if (isa_and_present<UsingDecl>(Meant.Declared))
      Meant = Brought.lookup_or(Meant.Declared->getLocation(), Meant);
    const auto &[Name, Declared] = Meant;
    ApiUse Found{U.writtenName(Id.Where), Name, qualifiedSpan(At)};
    if (Found.Qualified.valid() &&
        tokenBefore(U.file(Found.Qualified.File), Found.Qualified).Text == "using")
      Brought[Id.Where] = Meant;
    const auto *Function = dyn_cast_if_present<FunctionDecl>(Declared);
    Found.IsOwn = Declared && U.inProject(Declared->getCanonicalDecl()->getLocation());
    Found.IsOnlyPrototyped = Function && !Function->isDefined() && !Function->isCXXClassMember();
    if (isRemovedFunction(Function)) {
      bool IsDefined = hasOwnDefinition(Id.Name);
      Found.IsOwn = IsDefined || U.inProject(Function->getMostRecentDecl()->getLocation());
      Found.IsOnlyPrototyped &= !IsDefined;
    }
    Found.IsDeclaration = isInDeclarator(At);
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
  auto IsOutOfLine = satisfies<Decl>([](const Decl &Declared) { return Declared.isOutOfLine(); });
  if (!Find.unit().program().Replacements.empty())
    Find.on(decl(IsOutOfLine),
            [&Recorder](const Match &M) { Recorder.Members.insert(M.get<Decl>()->getLocation()); });
}

} // namespace cuda_migrate
