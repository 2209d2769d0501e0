#include "matchers/ast/Unit.h"

#include "matchers/ast/AbsentHeaders.h"
#include "matchers/ast/DeviceSymbols.h"
#include "matchers/ast/Indexer.h"
#include "matchers/ast/LeakedMacros.h"
#include "matchers/ast/Pastes.h"
#include "matchers/ast/Scopes.h"
#include "matchers/model/Profile.h"
#include "matchers/source/Configured.h"

#include "clang/Lex/Lexer.h"

using namespace clang;

namespace cuda_migrate {

namespace {

void addArgument(const Diagnostic &Error, unsigned Position, const PrintingPolicy &Policy,
                 ParseError &Found) {
  DiagnosticsEngine::ArgumentKind Kind = Error.getArgKind(Position);
  void *Raw = nullptr;
  if (Kind != DiagnosticsEngine::ak_std_string)
    Raw = llvm::bit_cast<void *>(Error.getRawArg(Position));
  std::string Name;
  if (Kind == DiagnosticsEngine::ak_identifierinfo && Raw)
    Name = Error.getArgIdentifier(Position)->getName();
  else if (Kind == DiagnosticsEngine::ak_declarationname)
    Name = DeclarationName::getFromOpaquePtr(Raw).getAsString();
  else if (Kind == DiagnosticsEngine::ak_nameddecl && Raw)
    Name = static_cast<const NamedDecl *>(Raw)->getNameAsString();
  else if (Kind == DiagnosticsEngine::ak_declcontext && Raw)
    Found.Scope = StringRef(qualify(static_cast<const DeclContext *>(Raw), "")).rtrim(':');
  else if (Kind == DiagnosticsEngine::ak_qualtype && Raw)
    Found.Types.push_back(QualType::getFromOpaquePtr(Raw).getCanonicalType().getAsString(Policy));
  if (Kind == DiagnosticsEngine::ak_declcontext && Found.Scope.empty())
    Found.Scope = "::";
  if (Found.Name.empty())
    Found.Name = Name;
}

} // namespace

class Unit::Observer : public PPCallbacks {
public:
  Observer(Unit &Observed, std::string StandIns) : U(Observed), StandInDir(std::move(StandIns)) {}

  void FileChanged(SourceLocation Where, FileChangeReason Reason, SrcMgr::CharacteristicKind,
                   FileID) override {
    FileID File = U.sources().getFileID(Where);
    const std::string &Path = U.pathOf(File);
    U.ReadsProject = !Path.empty();
    if (Reason != EnterFile || Path.empty() || Readings.contains(File))
      return;
    Readings[File] = U.Index.Files[Path].size();
    U.Index.Files[Path].emplace_back();
    U.Index.FirstEntered.try_emplace(Path, U.place(Where));
    U.Entered.push_back(File);
  }

  void SourceRangeSkipped(SourceRange Range, SourceLocation) override {
    auto [File, Begin] = U.sources().getDecomposedLoc(Range.getBegin());
    if (auto Reading = Readings.find(File); Reading != Readings.end())
      U.Index.Files[U.pathOf(File)][Reading->second].emplace_back(
          Begin, U.sources().getFileOffset(Range.getEnd()));
  }

  /// A missing header would be a fatal error, after which templates are not instantiated.
  bool FileNotFound(StringRef Name) override {
    U.Index.MissingHeaders.insert(Name.str());
    if (PreprocessorLexer *Current = U.PP.getCurrentFileLexer())
      if (const std::string &Path = U.pathOf(Current->getFileID()); !Path.empty()) {
        unsigned Reached =
            U.sources().getFileOffset(static_cast<Lexer *>(Current)->getSourceLocation());
        for (const Inclusion &Header : llvm::reverse(U.file(Path).includes()))
          if (Header.Offset < Reached && Header.Name == Name) {
            U.Index.MissingIncludes.insert({Path, Header.Offset, Header.Offset});
            break;
          }
      }
    return true;
  }

  void InclusionDirective(SourceLocation Hash, const Token &, StringRef Name, bool, CharSourceRange,
                          OptionalFileEntryRef File, StringRef, StringRef, const Module *, bool,
                          SrcMgr::CharacteristicKind) override {
    if (File && isWithin(File->getName(), StandInDir) && U.inProject(Hash)) {
      U.Index.MissingHeaders.insert(Name.str());
      U.Index.MissingIncludes.insert(U.spelling(Hash).start());
    }
    // A template that is read in a header's place leaves its placeholders unknown.
    llvm::SmallString<256> Real;
    llvm::vfs::FileSystem &Files = U.sources().getFileManager().getVirtualFileSystem();
    if (File && U.inProject(Hash) && !Files.getRealPath(File->getName(), Real) &&
        !configuredPath(Real).empty() && configuredPath(Name).empty())
      U.Index.MissingHeaders.insert(Name.str());
  }

  void MacroExpands(const Token &Name, const clang::MacroDefinition &Definition, SourceRange,
                    const MacroArgs *) override {
    const MacroInfo *Macro = Definition.getMacroInfo();
    if (!Macro || OwnExpanded.contains(Macro))
      return;
    StringRef Spelled = Name.getIdentifierInfo()->getName();
    if (U.inProject(Macro->getDefinitionLoc())) {
      OwnExpanded.insert(Macro);
      U.Index.ExpandedMacros.insert(Spelled.str());
    } else if (U.ReadsProject && Macro->isObjectLike() && U.inProject(Name.getLocation())) {
      U.ToolkitMacros[Name.getLocation()] = Spelled;
      U.ToolkitMacroNames.insert(Spelled);
    }
  }

private:
  Unit &U;
  std::string StandInDir;
  std::map<FileID, size_t> Readings;
  llvm::DenseSet<const MacroInfo *> OwnExpanded;
};

Unit::Unit(Preprocessor &Preprocessing, const Program &Project, std::string StandInDir)
    : PP(Preprocessing), P(Project) {
  PP.addPPCallbacks(std::make_unique<Observer>(*this, std::move(StandInDir)));
  PP.addPPCallbacks(watchAbsentHeaders(*this));
  auto Watcher = std::make_unique<Pastes>(PP, [this](SourceLocation At) { return inProject(At); });
  Pasted = Watcher.get();
  PP.addPPCallbacks(std::move(Watcher));
  auto Leaks = std::make_unique<LeakedMacros>(*this);
  Leaked = Leaks.get();
  PP.addPPCallbacks(std::move(Leaks));
  PP.setTokenWatcher([this](const Token &Next) {
    noteToken(Next);
    LastTokens = {Next.getKind(), LastTokens[0]};
  });
}

void Unit::noteToken(const Token &Next) {
  if (Next.is(tok::string_literal) && Next.getLocation().isMacroID())
    MacroStrings.push_back(Next.getLocation());
  if (!Next.is(tok::identifier) || !ReadsProject || !inProject(Next.getLocation()))
    return;
  auto [Name, Where] = beforeToolkitMacros(Next.getIdentifierInfo()->getName(), Next.getLocation());
  Identifier::Lead Follows = Identifier::None;
  if (LastTokens[0] == tok::period || LastTokens[0] == tok::arrow)
    Follows = Identifier::Object;
  else if (LastTokens[0] == tok::coloncolon && LastTokens[1] == tok::identifier)
    Follows = Identifier::Scope;
  else if (LastTokens[0] == tok::coloncolon)
    Follows = LastTokens[1] == tok::greater || LastTokens[1] == tok::greatergreater
                  ? Identifier::OtherScope
                  : Identifier::Global;
  Identifiers.push_back({Where, Name, Follows});
  Mentioned.insert(Name);
  if (sources().isMacroArgExpansion(Where))
    HandedOn.insert(sources().getSpellingLoc(Where));
}

bool Unit::mentionsAny(ArrayRef<StringRef> Names) const {
  return llvm::any_of(Names, [&](StringRef Name) { return Mentioned.contains(Name); });
}

std::pair<StringRef, SourceLocation> Unit::beforeToolkitMacros(StringRef Name,
                                                               SourceLocation Where) const {
  std::pair Written(Name, Where);
  if (Where.isFileID() || llvm::none_of(llvm::seq<size_t>(Name.size()), [&](size_t End) {
        return End && Name[End] == '_' && ToolkitMacroNames.contains(Name.take_front(End));
      }))
    return Written;
  for (; Where.isMacroID(); Where = sources().getImmediateMacroCallerLoc(Where)) {
    SourceLocation Caller = sources().getImmediateMacroCallerLoc(Where);
    StringRef Macro = ToolkitMacros.lookup(Caller), Version = Name;
    if (!Macro.empty() && Version.consume_front(Macro) && Version.starts_with("_"))
      Written = {Macro, Caller};
  }
  return Written;
}

WrittenName Unit::writtenName(SourceLocation Token) const {
  const Pastes::Paste *Made = Pasted->behind(Token);
  if (!Made)
    return {spelling(Token)};
  // The last argument is the part that tells the macro's uses apart.
  auto Chosen =
      llvm::find_if(llvm::reverse(Made->Operands), std::mem_fn(&Pastes::Operand::IsArgument));
  if (Chosen == Made->Operands.rend())
    return {.Where = spelling(Made->InBody)};
  WrittenName Name = writtenName(Chosen->Where);
  for (const Pastes::Operand &Before : llvm::make_range(std::next(Chosen), Made->Operands.rend()))
    Name.Prefix.insert(0, Before.Text);
  for (const Pastes::Operand &After : llvm::make_range(Chosen.base(), Made->Operands.end()))
    Name.Suffix += After.Text;
  SourceLocation Spelled = sources().getSpellingLoc(Chosen->Where);
  Name.IsShared |= HandedOn.contains(Spelled) || Pasted->resultsOf(Spelled).size() > 1;
  // Under an #if, a macro may give another part in another build.
  for (const Pastes::Operand &Other : Made->Operands)
    if (Span Part = spelling(Other.Where); Other.IsArgument && &Other != &*Chosen && Part.valid())
      Name.IsShared |= file(Part.File).macroAround(Part.Begin) &&
                       !file(Part.File).conditionsAt(Part.Begin).empty();
  Name.Paste = spelling(Made->InBody);
  return Name;
}

SourceLocation Unit::locationOf(const Span &Where) const {
  for (FileID File : Entered)
    if (pathOf(File) == Where.File)
      return sources().getComposedLoc(File, Where.Begin);
  return {};
}

void Unit::indexAST(ASTContext &Parsed, bool IsForRules) {
  TimedStep Timing("index");
  Context = &Parsed;
  // Loading the precompiled prelude's declarations would cost more than the parse did.
  for (Decl *Declared : Parsed.getTranslationUnitDecl()->noload_decls())
    if (!Declared->isImplicit() && inProject(Declared->getLocation()))
      TopLevel.push_back(Declared);
  Parsed.setTraversalScope(TopLevel);
  if (IsForRules) {
    Code = listCode(*this);
    SymbolDecls = indexDeviceSymbols(*this);
  }
  ResolvedNames Uses = indexUses(*this, /*WithFunctions=*/IsForRules);
  llvm::DenseMap<StringRef, std::set<Span>> Lost;
  for (const auto &[Where, Name, Follows] : Identifiers) {
    if (Pasted->behind(Where) && nameSpan(Where).valid())
      Index.PastedNames[Name.str()].insert(nameSpan(Where));
    if ((!Index.Errors.empty() || Uses.Dependent.contains(Where)) && !Uses.Resolved.contains(Where))
      if (Span Spelled = spelling(Where); Spelled.valid())
        Lost[Name].insert(Spelled.start());
  }
  for (const auto &[Name, Spellings] : Lost)
    Index.LostNames[Name.str()].assign(Spellings.begin(), Spellings.end());
  // What was asked so far was answered without the lost names.
  Code.UnderstoodText.clear();
  Code.LostWords.clear();
}

void Unit::propose(Proposal Reading) {
  if (!Reading.Where.valid())
    return;
  if (Reading.Reason.empty() &&
      llvm::any_of(Reading.Edits, [](const Edit &Change) { return !Change.Where.valid(); }))
    Reading.Reason = "this code is built by a macro";
  Index.Explained.insert(Reading.Where.start());
  Index.Proposals[CurrentRule.str()].push_back(std::move(Reading));
}

void Unit::noteError(const Diagnostic &Error) {
  SmallString<128> Message;
  Error.FormatDiagnostic(Message);
  SourceLocation Where = Error.getLocation();
  Leaked->noteError(Where);
  ParseError Found{expansion(Where).start(), Error.getID(), std::string(Message)};
  if (!Found.Where.valid() && Where.isValid())
    Found.Where.File = sources().getFilename(sources().getExpansionLoc(Where));
  for (unsigned Position = 0; Position < Error.getNumArgs(); ++Position)
    addArgument(Error, Position, PrintingPolicy(PP.getLangOpts()), Found);
  Index.Errors.push_back(std::move(Found));
}

void Unit::traverse(DynamicRecursiveASTVisitor &Visitor) const {
  Visitor.ShouldVisitTemplateInstantiations = true;
  for (Decl *Declared : TopLevel)
    Visitor.TraverseDecl(Declared);
  for (FunctionDecl *Instance : Code.LambdaInstances)
    Visitor.TraverseDecl(Instance);
}

std::string Unit::findPath(FileID File) const {
  OptionalFileEntryRef OnDisk = sources().getFileEntryRefForID(File);
  llvm::SmallString<256> Real;
  if (!OnDisk ||
      sources().getFileManager().getVirtualFileSystem().getRealPath(OnDisk->getName(), Real))
    return "";
  std::string Path(Real);
  if (P.Files.contains(Path))
    return Path;
  if (!isWithin(Path, P.Root) || sources().isInSystemHeader(sources().getLocForStartOfFile(File)))
    return "";
  Unlisted.try_emplace(Path,
                       std::make_unique<SourceFile>(Path, sources().getBufferData(File).str()));
  return Path;
}

FilePath Unit::storedPathOf(FileID File) const {
  if (File.isInvalid() || sources().isLoadedFileID(File))
    return {};
  auto [Known, IsNew] = Paths.try_emplace(File);
  return IsNew ? Known->second = findPath(File) : Known->second;
}

const SourceFile &Unit::file(const std::string &Path) const {
  return P.Files.contains(Path) ? P.file(Path) : *Unlisted.at(Path);
}

bool Unit::inProject(SourceLocation Where) const {
  if (Where.isInvalid() || !sources().isLocalSourceLocation(Where))
    return false;
  Where = sources().getExpansionLoc(Where);
  auto Known = llvm::partition_point(Extents, [&](const Extent &File) { return File.End < Where; });
  if (Known != Extents.end() && Known->Begin <= Where)
    return Known->IsInProject;
  FileID File = sources().getFileID(Where);
  return Extents
      .insert(Known, {sources().getLocForStartOfFile(File), sources().getLocForEndOfFile(File),
                      !pathOf(File).empty()})
      ->IsInProject;
}

Span Unit::spelling(SourceRange Tokens) const {
  if (Tokens.isInvalid())
    return {};
  const SourceManager &SM = sources();
  SourceLocation Last = SM.getSpellingLoc(Tokens.getEnd());
  auto [File, Begin] = SM.getDecomposedSpellingLoc(Tokens.getBegin());
  auto [LastFile, End] = SM.getDecomposedLoc(Last);
  if (File != LastFile || End < Begin || pathOf(File).empty())
    return {};
  End += Lexer::MeasureTokenLength(Last, SM, PP.getLangOpts());
  StringRef Text = SM.getBufferData(File).slice(Begin, End);
  while (Text.consume_front("\\\n") || Text.consume_front("\\\r\n"))
    ;
  return {storedPathOf(File), End - unsigned(Text.size()), End};
}

Span Unit::expansion(SourceRange Tokens) const {
  return Tokens.isValid() ? spelling(sources().getExpansionRange(Tokens).getAsRange()) : Span();
}

Place Unit::place(SourceLocation Where) const {
  Place Steps;
  for (Where = sources().getExpansionLoc(Where); Where.isValid();) {
    auto [File, Offset] = sources().getDecomposedLoc(Where);
    Steps.insert(Steps.begin(), {storedPathOf(File), Offset, Offset});
    Where = sources().getIncludeLoc(File);
    // What -include brings in comes before the main file's first byte.
    if (Where.isInvalid() && File != sources().getMainFileID())
      Steps.insert(Steps.begin(), Span());
  }
  return Steps;
}

std::string Unit::fileScopeOwner(SourceLocation Where) const {
  const SourceManager &SM = sources();
  Where = SM.getExpansionLoc(Where);
  auto Around = llvm::partition_point(TopLevel, [&](const Decl *Top) {
    return Top->getEndLoc().isValid() &&
           SM.isBeforeInTranslationUnit(SM.getExpansionLoc(Top->getEndLoc()), Where);
  });
  if (Around != TopLevel.end())
    if (SourceLocation Start = SM.getExpansionLoc((*Around)->getLocation());
        SM.isBeforeInTranslationUnit(Start, Where))
      Where = Start;
  return pathOf(SM.getFileID(Where));
}

} // namespace cuda_migrate
