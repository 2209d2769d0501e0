#include "matchers/ast/Unit.h"

#include "matchers/ast/AbsentHeaders.h"
#include "matchers/ast/DeviceSymbols.h"
#include "matchers/ast/Indexer.h"
#include "matchers/source/Configured.h"

#include "clang/Lex/Lexer.h"

using namespace clang;

namespace cuda_migrate {

class Unit::Observer : public PPCallbacks {
public:
  Observer(Unit &Observed, std::string StandIns) : U(Observed), StandInDir(std::move(StandIns)) {}

  void FileChanged(SourceLocation Where, FileChangeReason Reason, SrcMgr::CharacteristicKind,
                   FileID) override {
    FileID File = U.sources().getFileID(Where);
    const std::string &Path = U.pathOf(File);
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
    if (Macro && U.inProject(Macro->getDefinitionLoc()))
      U.Index.ExpandedMacros.insert(Name.getIdentifierInfo()->getName().str());
  }

private:
  Unit &U;
  std::string StandInDir;
  std::map<FileID, size_t> Readings;
};

Unit::Unit(Preprocessor &Preprocessing, const Program &Project, std::string StandInDir)
    : PP(Preprocessing), P(Project) {
  PP.addPPCallbacks(std::make_unique<Observer>(*this, std::move(StandInDir)));
  PP.addPPCallbacks(watchAbsentHeaders(*this));
  PP.setTokenWatcher([this](const Token &Next) {
    if (Next.is(tok::string_literal) && Next.getLocation().isMacroID())
      MacroStrings.push_back(Next.getLocation());
    else if (Next.is(tok::identifier) && inProject(Next.getLocation()))
      Identifiers.emplace_back(Next.getLocation(), Next.getIdentifierInfo());
  });
}

void Unit::indexAST(ASTContext &Parsed) {
  Context = &Parsed;
  // Loading the precompiled prelude's declarations would cost more than the parse did.
  for (Decl *Declared : Parsed.getTranslationUnitDecl()->noload_decls())
    if (!Declared->isImplicit() && inProject(Declared->getLocation()))
      TopLevel.push_back(Declared);
  Parsed.setTraversalScope(TopLevel);
  Code = listCode(*this);
  SymbolDecls = indexDeviceSymbols(*this);
  ResolvedNames Uses = indexUses(*this);
  for (auto [Where, Name] : Identifiers)
    if (!Uses.Resolved.contains(Where) && (!Index.Errors.empty() || Uses.Dependent.contains(Where)))
      if (Span Spelled = spelling(Where); Spelled.valid())
        Index.LostNames[Name->getName().str()].insert(Spelled.start());
}

void Unit::propose(Proposal Reading) {
  if (!Reading.Where.valid())
    return;
  if (Reading.Reason.empty() &&
      llvm::any_of(Reading.Edits, [](const Edit &Change) { return !Change.Where.valid(); }))
    Reading.Reason = "a macro puts this code together";
  Index.Explained.insert(Reading.Where.start());
  Index.Proposals[CurrentRule].push_back(std::move(Reading));
}

ArrayRef<NameUse> Unit::usesOf(StringRef Name) const {
  auto Found = Code.ByName.find(Name);
  return Found == Code.ByName.end() ? ArrayRef<NameUse>() : ArrayRef(Found->second);
}

void Unit::noteError(SourceLocation Where, unsigned Id, std::string Message) {
  Span At = expansion(Where).start();
  if (!At.valid() && Where.isValid())
    At.File = sources().getFilename(sources().getExpansionLoc(Where));
  Index.Errors.push_back({At, Id, std::move(Message)});
}

void Unit::traverse(DynamicRecursiveASTVisitor &Visitor) const {
  Visitor.ShouldVisitTemplateInstantiations = true;
  for (Decl *Declared : TopLevel)
    Visitor.TraverseDecl(Declared);
}

const std::string &Unit::pathOf(FileID File) const {
  auto [Entry, IsNew] = Paths.try_emplace(File);
  if (!IsNew || File.isInvalid() || sources().isLoadedFileID(File))
    return Entry->second;
  OptionalFileEntryRef OnDisk = sources().getFileEntryRefForID(File);
  llvm::SmallString<256> Real;
  if (!OnDisk ||
      sources().getFileManager().getVirtualFileSystem().getRealPath(OnDisk->getName(), Real))
    return Entry->second;
  if (P.Files.contains(Real.c_str())) {
    Entry->second = Real.str();
  } else if (isWithin(Real, P.Root) &&
             !sources().isInSystemHeader(sources().getLocForStartOfFile(File))) {
    Entry->second = Real.str();
    Unlisted.try_emplace(Entry->second, std::make_unique<SourceFile>(
                                            Entry->second, sources().getBufferData(File).str()));
  }
  return Entry->second;
}

const SourceFile &Unit::file(const std::string &Path) const {
  return P.Files.contains(Path) ? P.file(Path) : *Unlisted.at(Path);
}

bool Unit::inProject(SourceLocation Where) const {
  return Where.isValid() && sources().isLocalSourceLocation(Where) &&
         !pathOf(sources().getFileID(sources().getExpansionLoc(Where))).empty();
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
  return {pathOf(File), End - unsigned(Text.size()), End};
}

Span Unit::expansion(SourceRange Tokens) const {
  return Tokens.isValid() ? spelling(sources().getExpansionRange(Tokens).getAsRange()) : Span();
}

Place Unit::place(SourceLocation Where) const {
  Place Steps;
  for (Where = sources().getExpansionLoc(Where); Where.isValid();) {
    auto [File, Offset] = sources().getDecomposedLoc(Where);
    Steps.insert(Steps.begin(), {pathOf(File), Offset, Offset});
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
