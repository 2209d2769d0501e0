#include "tool/frontend/Hoisting.h"

#include "matchers/model/Profile.h"

#include "clang/AST/ExprCXX.h"
#include "llvm/Support/xxhash.h"

using namespace clang;

namespace cuda_migrate {
namespace {

/// The identifiers are hashes.
bool spellsAny(const Unit &U, StringRef Path, const llvm::SetVector<uint64_t> &Identifiers) {
  auto Buffer = llvm::MemoryBuffer::getFile(Path);
  if (!Buffer)
    return true;
  StringRef Text = (*Buffer)->getBuffer();
  Lexer Raw({}, U.preprocessor().getLangOpts(), Text.begin(), Text.begin(), Text.end());
  for (Token Next; Raw.LexFromRawLexer(Next), Next.isNot(tok::eof);)
    if (Next.is(tok::raw_identifier) &&
        Identifiers.contains(llvm::xxh3_64bits(Next.getRawIdentifier())))
      return true;
  return false;
}

/// With these the C library's headers agree on which of them declares a name, in any order.
bool isCLibraryGuard(StringRef Macro) {
  return Macro.ends_with("_defined") || llvm::is_contained({"__STDDEF_H", "RE_DUP_MAX"}, Macro) ||
         (Macro.starts_with("_") && !Macro.starts_with("__") && !Macro.contains("CU"));
}

/// It looks into `extern "C"` and its like.
const Decl *declarationAround(const SourceManager &SM, ArrayRef<Decl *> InOrder,
                              SourceLocation Point) {
  const auto *Next = llvm::partition_point(InOrder, [&](const Decl *Top) {
    return Top->getEndLoc().isInvalid() ||
           SM.isBeforeInTranslationUnit(SM.getExpansionLoc(Top->getEndLoc()), Point);
  });
  if (Next == InOrder.end() || (*Next)->getBeginLoc().isInvalid() ||
      !SM.isBeforeInTranslationUnit(SM.getExpansionLoc((*Next)->getBeginLoc()), Point))
    return nullptr;
  const auto *Linkage = dyn_cast<LinkageSpecDecl>(*Next);
  const Decl *Inner =
      Linkage ? declarationAround(SM, llvm::to_vector(Linkage->decls()), Point) : nullptr;
  return Inner ? Inner : *Next;
}

} // namespace

/// Where overload resolution picks an included function, it would do so without the early ones too.
class HoistingCheck::Visitor : public DynamicRecursiveASTVisitor {
public:
  explicit Visitor(HoistingCheck &Whole) : Check(Whole) {
    ShouldVisitTemplateInstantiations = true;
    for (const ParseError &Error : Check.U.index().Errors)
      Errors.insert(Error.Where);
  }

  /// The project may include a header of the C library inside an `extern "C"`.
  bool TraverseDecl(Decl *Declared) override {
    return !Declared ||
           Check.Deferring.contains(
               Check.SM.getFileID(Check.SM.getExpansionLoc(Declared->getLocation()))) ||
           DynamicRecursiveASTVisitor::TraverseDecl(Declared);
  }

  bool VisitDeclRefExpr(DeclRefExpr *Use) override {
    // Without a qualifier, the C library's function is found without its alias in std.
    return reaches(Use->hasQualifier() ? Use->getFoundDecl() : Use->getDecl(), Use->getLocation());
  }
  bool VisitMemberExpr(MemberExpr *Use) override {
    return reaches(Use->getMemberDecl(), Use->getMemberLoc());
  }
  bool VisitCXXConstructExpr(CXXConstructExpr *Use) override {
    return reaches(Use->getConstructor(), Use->getBeginLoc(), /*IsNamed=*/false);
  }
  bool VisitOverloadExpr(OverloadExpr *Use) override {
    // An operator needs no candidate yet, and an instance shows which it takes.
    return Use->getName().getCXXOverloadedOperator() || reachesAny(Use->decls(), Use->getNameLoc());
  }
  bool VisitUsingDecl(UsingDecl *Using) override {
    return reachesAny(
        llvm::map_range(Using->shadows(), std::mem_fn(&UsingShadowDecl::getTargetDecl)),
        Using->getLocation());
  }
  bool VisitCXXNewExpr(CXXNewExpr *New) override {
    return !New->getNumPlacementArgs() ||
           reaches(New->getOperatorNew(), New->getBeginLoc(), /*IsNamed=*/false);
  }
  /// Nothing names `std::initializer_list` or `std::type_info`, and each needs its header.
  bool VisitExpr(Expr *Value) override {
    return !(Value->isPRValue() || isa<CXXTypeidExpr>(Value)) ||
           needsComplete(Value->getType(), Value->getBeginLoc());
  }
  bool VisitTagTypeLoc(TagTypeLoc Type) override {
    return reaches(Type.getDecl(), Type.getNameLoc());
  }
  bool VisitTypedefTypeLoc(TypedefTypeLoc Type) override {
    return reaches(Type.getDecl(), Type.getNameLoc());
  }
  bool VisitUsingTypeLoc(UsingTypeLoc Type) override {
    const UsingShadowDecl *Alias = Type.getDecl();
    return reaches(Type.getQualifierLoc() ? Alias : Alias->getTargetDecl(), Type.getNameLoc());
  }
  bool VisitTemplateSpecializationTypeLoc(TemplateSpecializationTypeLoc Type) override {
    return reaches(Type.getTypePtr()->getTemplateName().getAsTemplateDecl(),
                   Type.getTemplateNameLoc());
  }
  bool VisitUnaryExprOrTypeTraitExpr(UnaryExprOrTypeTraitExpr *Size) override {
    return needsComplete(Size->getTypeOfArgument(), Size->getBeginLoc());
  }
  bool VisitCastExpr(CastExpr *Cast) override {
    QualType From = Cast->getSubExpr()->getType();
    return Cast->path_empty() ||
           needsComplete(From->isPointerType() ? From->getPointeeType() : From, Cast->getEndLoc());
  }
  bool TraverseCXXBaseSpecifier(const CXXBaseSpecifier &Base) override {
    needsComplete(Base.getType(), Base.getBeginLoc());
    return DynamicRecursiveASTVisitor::TraverseCXXBaseSpecifier(Base);
  }

  bool VisitNamedDecl(NamedDecl *Declared) override {
    if (isa<BaseUsingDecl>(Declared) || !Declared->getIdentifier())
      return true;
    SourceLocation At = Declared->getLocation();
    Understood.insert(At);
    OwnNames.insert(Declared->getName());
    if (isa<FieldDecl, VarDecl>(Declared) && !isa<ParmVarDecl>(Declared))
      needsComplete(cast<ValueDecl>(Declared)->getType(), At);
    // These may be repeated, in either order.
    if (isa<TypedefNameDecl, NamespaceDecl>(Declared) && Declared->getPreviousDecl() &&
        !Declared->isInvalidDecl())
      return true;
    // The parameters of a function's type count as members of the scope around it.
    if ((Declared->getDeclContext()->getRedeclContext()->isFileContext() &&
         !isa<ParmVarDecl>(Declared)) ||
        Declared->isLocalExternDecl())
      refuseIfEarly(Declared);
    return true;
  }

  /// For what the AST lacks or leaves open, as around an error or in a template.
  void checkSpelling(const Identifier &Spelled) {
    uint64_t Early = 0;
    bool IsKnown = Spelled.Follows == Identifier::None && OwnNames.contains(Spelled.Name);
    // The `device` of `__device__` is no use of Thrust's.
    if (Spelled.Follows == Identifier::Object || Check.SM.isInSystemMacro(Spelled.Where) ||
        (Errors.empty() && (IsKnown || Understood.contains(Spelled.Where))))
      return;
    for (const PreludeContents *Step : Check.Steps)
      for (uint64_t File : llvm::make_second_range(Step->declarationsOf(Spelled.Name)))
        if (uint64_t Next = Check.early(File, Spelled.Where))
          Early = Early ? Early : Next;
        else
          IsKnown = true;
    if (Early && ((!IsKnown && !Understood.contains(Spelled.Where)) ||
                  Errors.contains(Check.U.expansion(Spelled.Where).start())))
      Check.Unfit.insert(Early);
  }

private:
  bool reaches(const Decl *Target, SourceLocation At, bool IsNamed = true) {
    if (!Target || At.isInvalid())
      return true;
    if (IsNamed)
      Understood.insert(At);
    uint64_t Early = Check.early(Target->getLocation(), At);
    if (!Early)
      return true;
    // An instance is placed at the definition, which may come later than a declaration.
    if (const auto *Function = dyn_cast<FunctionDecl>(Target)) {
      if (Function->getPrimaryTemplate())
        return reaches(Function->getPrimaryTemplate(), At, IsNamed);
      if (Function->getInstantiatedFromMemberFunction())
        return reaches(Function->getInstantiatedFromMemberFunction(), At, IsNamed);
    }
    if (llvm::all_of(Target->redecls(), [&](const Decl *Other) {
          SourceLocation Where = Check.SM.getExpansionLoc(Other->getLocation());
          return Other->getFriendObjectKind() || Check.early(Where, At) ||
                 (Where.isValid() &&
                  Check.SM.isBeforeInTranslationUnit(Check.SM.getExpansionLoc(At), Where));
        }))
      Check.Unfit.insert(Early);
    return true;
  }

  template <class Range> bool reachesAny(const Range &Candidates, SourceLocation At) {
    bool AllAreEarly = llvm::all_of(
        Candidates, [&](const NamedDecl *Next) { return Check.early(Next->getLocation(), At); });
    return !AllAreEarly || Candidates.empty() || reaches(*Candidates.begin(), At);
  }

  /// `<iosfwd>` declares what `<fstream>` defines.
  bool needsComplete(QualType Type, SourceLocation At) {
    const RecordDecl *Record =
        Type.isNull() ? nullptr : Type->getBaseElementTypeUnsafe()->getAsRecordDecl();
    if (const auto *Class = dyn_cast_if_present<CXXRecordDecl>(Record);
        Class && Class->getTemplateInstantiationPattern())
      Record = Class->getTemplateInstantiationPattern();
    if (Record && Record->getDefinition() && At.isValid())
      if (uint64_t Early = Check.early(Record->getDefinition()->getLocation(), At))
        Check.Unfit.insert(Early);
    return true;
  }

  /// A global name may clash with one in any namespace, or seem to a rule to do so. A name in the
  /// project's own namespace reaches a library only as a global one, through a using-directive.
  void refuseIfEarly(const NamedDecl *Declared) {
    const NamespaceDecl *Space = outermostNamespace(Declared);
    bool IsApart = Space && Check.U.inProject(Space->getFirstDecl()->getLocation());
    StringRef Name = Declared->getName();
    for (const PreludeContents *Step : Check.Steps)
      for (uint64_t File : llvm::make_second_range(IsApart ? Step->globalDeclarationsOf(Name)
                                                           : Step->declarationsOf(Name)))
        if (uint64_t Early = Check.early(File, Declared->getLocation()))
          Check.Unfit.insert(Early);
  }

  HoistingCheck &Check;
  llvm::DenseSet<SourceLocation> Understood;
  llvm::DenseSet<StringRef> OwnNames;
  std::set<Span> Errors;
};

HoistingCheck::HoistingCheck(Unit &Parsed, ArrayRef<const PreludeContents *> Chain, size_t Forced,
                             Refusal Refusing)
    : U(Parsed), SM(U.sources()), Steps(Chain), Refuse(std::move(Refusing)) {
  for (size_t Step = Forced; Step < Steps.size(); ++Step)
    for (uint64_t File : llvm::make_first_range(Steps[Step]->Files))
      if (!Forced || !Steps[0]->has(File))
        Hoisted.try_emplace(File);
  NotIncluded = Hoisted.size();
}

uint64_t HoistingCheck::early(uint64_t File, SourceLocation At) const {
  auto Found = Hoisted.find(File);
  if (Found == Hoisted.end())
    return 0;
  SourceLocation Included = Found->second;
  return Included.isValid() && SM.isBeforeInTranslationUnit(Included, SM.getExpansionLoc(At))
             ? 0
             : File;
}

uint64_t HoistingCheck::early(SourceLocation InHeader, SourceLocation At) const {
  if (!SM.isLoadedSourceLocation(InHeader))
    return 0;
  const FileEntry *File = SM.getFileEntryForID(SM.getFileID(SM.getExpansionLoc(InHeader)));
  return File ? early(File->getUniqueID().getFile(), At) : 0;
}

bool HoistingCheck::isInSystem(SourceLocation Where) const {
  return !U.inProject(Where) && SM.isInSystemHeader(SM.getExpansionLoc(Where));
}

void HoistingCheck::include(uint64_t File, SourceLocation Hash, std::vector<uint64_t> &Reached) {
  auto Found = Hoisted.find(File);
  if (Found == Hoisted.end() || Found->second.isValid())
    return;
  Found->second = LastInclude = Hash;
  --NotIncluded;
  Reached.push_back(File);
  for (const PreludeContents *Step : Steps)
    for (uint64_t Inner : llvm::make_second_range(Step->includedBy(File)))
      include(Inner, Hash, Reached);
}

void HoistingCheck::InclusionDirective(SourceLocation Hash, const Token &, StringRef Name, bool,
                                       CharSourceRange, OptionalFileEntryRef File, StringRef,
                                       StringRef, const Module *, bool,
                                       SrcMgr::CharacteristicKind) {
  std::vector<uint64_t> Reached;
  if (File)
    include(File->getUniqueID().getFile(), Hash, Reached);
  if (Reached.empty())
    return;
  checkChangedMacros(Reached);
  for (uint64_t Next : Reached)
    takeOverFaults(Next, Hash);
  Inclusions.push_back({Hash, Reached[0], Name.ends_with(".h")});
}

void HoistingCheck::takeOverFaults(uint64_t File, SourceLocation Hash) {
  Preprocessor &PP = U.preprocessor();
  for (const PreludeContents *Step : Steps) {
    if (auto Missing = Step->MissingHeaders.find(File); Missing != Step->MissingHeaders.end())
      for (const std::string &Name : Missing->second) {
        // The unit has more folders than the prelude had.
        if (PP.LookupFile(Hash, Name, /*isAngled=*/true, nullptr, nullptr, nullptr, nullptr,
                          nullptr, nullptr, nullptr, nullptr))
          Refuse({File});
        PP.getPPCallbacks()->FileNotFound(Name);
        if (U.index().AbsentHeaders.contains(Name))
          U.index().IncompleteHeaders.insert(Step->Files.at(File));
      }
    if (auto Errors = Step->Errors.find(File); Errors != Step->Errors.end())
      for (const ParseError &Error : Errors->second) {
        U.index().Errors.push_back(Error);
        if (!Error.Name.empty())
          Lacked.try_emplace(PP.getIdentifierInfo(Error.Name), File);
      }
  }
}

void HoistingCheck::checkChangedMacros(ArrayRef<uint64_t> Reached) {
  // A header may also come by the name through another macro.
  llvm::SetVector<uint64_t> Names;
  for (const IdentifierInfo *Macro : Changed)
    if (llvm::any_of(Steps,
                     [&](const PreludeContents *Step) { return Step->mentions(Macro->getName()); }))
      Names.insert(llvm::xxh3_64bits(Macro->getName()));
  if (Names.empty())
    return;
  for (size_t Done = 0; Done < Names.size(); ++Done)
    for (const PreludeContents *Step : Steps)
      Names.insert_range(llvm::make_second_range(Step->macrosWith(Names[Done])));
  for (const PreludeContents *Step : Steps)
    for (uint64_t File : Reached)
      if (auto Path = Step->Files.find(File);
          Path != Step->Files.end() && spellsAny(U, Path->second, Names))
        Refuse({File});
}

void HoistingCheck::MacroDefined(const Token &Name, const MacroDirective *Made) {
  SourceLocation Where = Name.getLocation();
  if (!NotIncluded || SM.isInPredefinedFile(Where))
    return;
  // The system's headers agree on their reserved names, and on those that several define.
  if (!isInSystem(Where) ||
      (!Made->getPrevious() && !Name.getIdentifierInfo()->getName().starts_with("_")))
    Changed.insert(Name.getIdentifierInfo());
}

void HoistingCheck::MacroUndefined(const Token &Name, const clang::MacroDefinition &Macro,
                                   const MacroDirective *) {
  if (!NotIncluded || !Macro)
    return;
  const MacroDirective *First = Macro.getLocalDirective();
  while (First && First->getPrevious())
    First = First->getPrevious();
  if (First && SM.isLocalSourceLocation(First->getLocation()) &&
      !SM.isInPredefinedFile(First->getLocation()))
    Changed.erase(Name.getIdentifierInfo());
  else if (!isInSystem(Name.getLocation()))
    Changed.insert(Name.getIdentifierInfo());
}

void HoistingCheck::checkMacro(const Token &Name, const clang::MacroDefinition &Macro) {
  const MacroInfo *Definition = Macro.getMacroInfo();
  if (!NotIncluded || !Definition || !SM.isLoadedSourceLocation(Definition->getDefinitionLoc()))
    return;
  if (StringRef Tested = Name.getIdentifierInfo()->getName();
      isCLibraryGuard(Tested) && isInSystem(Name.getLocation())) {
    if (Tested.ends_with("_defined"))
      Deferring.insert(SM.getFileID(Name.getLocation()));
    return;
  }
  uint64_t Early = early(Definition->getDefinitionLoc(), Name.getLocation());
  if (!Early)
    return;
  // Several headers define NULL, and all alike.
  for (const MacroDirective *Past = Macro.getLocalDirective(); Past; Past = Past->getPrevious())
    if (const auto *Earlier = dyn_cast<DefMacroDirective>(Past);
        Earlier && !early(Earlier->getLocation(), Name.getLocation()) &&
        Definition->isIdenticalTo(*Earlier->getInfo(), U.preprocessor(), /*Syntactically=*/true))
      return;
  Refuse({Early});
}

/// A header that is included in a namespace declares its names there.
void HoistingCheck::checkNesting() {
  for (const auto &[Hash, File, IsCHeader] : Inclusions) {
    const Decl *Around = declarationAround(SM, U.topLevel(), Hash);
    const auto *Linkage = dyn_cast_if_present<LinkageSpecDecl>(Around);
    if (Around &&
        !(Linkage && (IsCHeader || Linkage->getLanguage() == LinkageSpecLanguageIDs::CXX)))
      Unfit.insert(File);
  }
}

/// The unit, or a header that is not hoisted, may declare what a library lacked in the prelude.
void HoistingCheck::checkLackedNames() {
  for (auto [Name, File] : Lacked)
    if (llvm::any_of(U.context().getTranslationUnitDecl()->lookup(Name),
                     [](const NamedDecl *Declared) {
                       return !Declared->isFromASTFile() && !Declared->isImplicit();
                     }))
      Unfit.insert(File);
}

void HoistingCheck::checkAST() {
  if (Hoisted.empty())
    return;
  TimedStep Timing("hoisting");
  checkNesting();
  checkLackedNames();
  auto IsAfterAll = [&](SourceLocation At) {
    return !NotIncluded && At.isValid() &&
           SM.isBeforeInTranslationUnit(LastInclude, SM.getExpansionLoc(At));
  };
  Visitor Uses(*this);
  for (Decl *Top : U.context().getTranslationUnitDecl()->noload_decls())
    if (SourceLocation Where = Top->getLocation();
        !Top->isImplicit() && Where.isValid() && SM.isLocalSourceLocation(Where) &&
        !isInSystem(Where) && !IsAfterAll(Top->getBeginLoc()))
      Uses.TraverseDecl(Top);
  for (const Identifier &Spelled : U.identifiers()) {
    if (IsAfterAll(Spelled.Where))
      break;
    Uses.checkSpelling(Spelled);
  }
  if (!Unfit.empty())
    Refuse(Unfit);
}

} // namespace cuda_migrate
