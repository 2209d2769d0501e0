#include "tool/frontend/PreludeContents.h"

#include "clang/AST/ASTContext.h"
#include "clang/Lex/HeaderSearch.h"
#include "clang/Lex/MacroInfo.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

using namespace clang;

namespace cuda_migrate {
namespace {

class FileLister : public PPCallbacks {
public:
  FileLister(const Preprocessor &Reading, PreludeContents &Into, bool MayLack)
      : PP(Reading), SM(PP.getSourceManager()), Contents(Into), MayLackHeaders(MayLack) {}

private:
  void InclusionDirective(SourceLocation Hash, const Token &, StringRef, bool,
                          CharSourceRange Named, OptionalFileEntryRef File, StringRef, StringRef,
                          const Module *, bool, SrcMgr::CharacteristicKind) override {
    FileID Holder = SM.getFileID(Hash);
    if (givesWhatIsAsked(SM.getFileEntryRefForID(Holder)))
      Holder = SM.getFileID(SM.getIncludeLoc(Holder));
    LastWasMacro = Named.getBegin().isMacroID();
    if (!File)
      return;
    Contents.Files.try_emplace(File->getUniqueID().getFile(), File->getName());
    if (LastWasMacro)
      Computed[Holder].push_back(*File);
    else
      addInclude(Holder, *File);
  }

  void addInclude(FileID Holder, FileEntryRef File) {
    if (OptionalFileEntryRef From = SM.getFileEntryRefForID(Holder))
      Contents.Includes.emplace_back(From->getUniqueID().getFile(), File.getUniqueID().getFile());
  }

  void FileChanged(SourceLocation Where, FileChangeReason Reason, SrcMgr::CharacteristicKind,
                   FileID Left) override {
    if (Reason == EnterFile && std::exchange(LastWasMacro, false))
      NamedByMacro.insert(SM.getFileID(Where));
    if (Reason != ExitFile)
      return;
    // Boost repeats any header through a few files, which include whatever their includer names.
    bool IsRepeater =
        NamedByMacro.contains(Left) &&
        !PP.getHeaderSearchInfo().isFileMultipleIncludeGuarded(*SM.getFileEntryRefForID(Left));
    for (FileEntryRef File : Computed.lookup(Left))
      if (IsRepeater)
        Computed[SM.getFileID(Where)].push_back(File);
      else
        addInclude(Left, File);
  }

  bool FileNotFound(StringRef Name) override {
    OptionalFileEntryRef From = PP.getCurrentFileLexer()->getFileEntry();
    if (!MayLackHeaders || !From || !Contents.has(From->getUniqueID().getFile()))
      return false;
    Contents.MissingHeaders[From->getUniqueID().getFile()].insert(Name.str());
    return true;
  }

  void MacroDefined(const Token &Defined, const MacroDirective *Made) override {
    const MacroInfo *Macro = Made->getMacroInfo();
    for (const Token &Part : Macro->tokens())
      if (const IdentifierInfo *Name = Part.getIdentifierInfo();
          Name && Macro->getParameterNum(Name) < 0)
        Contents.InMacros.emplace_back(llvm::xxh3_64bits(Name->getName()),
                                       llvm::xxh3_64bits(Defined.getIdentifierInfo()->getName()));
  }

  /// These include other parts each time, as macros such as `__need_size_t` say.
  static bool givesWhatIsAsked(OptionalFileEntryRef File) {
    return File &&
           llvm::is_contained({"stddef.h", "stdarg.h"}, llvm::sys::path::filename(File->getName()));
  }

  const Preprocessor &PP;
  const SourceManager &SM;
  PreludeContents &Contents;
  bool MayLackHeaders;
  bool LastWasMacro = false;
  llvm::DenseSet<FileID> NamedByMacro;
  /// What each file has included by `#include MACRO`.
  llvm::DenseMap<FileID, std::vector<FileEntryRef>> Computed;
};

void listDeclared(const SourceManager &SM, const DeclContext *Scope, PreludeContents &Into) {
  for (const Decl *Member : Scope->noload_decls()) {
    if (isa<NamespaceDecl, LinkageSpecDecl, EnumDecl>(Member))
      listDeclared(SM, cast<DeclContext>(Member), Into);
    const auto *Named = dyn_cast<NamedDecl>(Member);
    const DeclContext *Owner = Member->getDeclContext()->getRedeclContext();
    if (!Named || !Named->getIdentifier() || Member->isFromASTFile() || !Owner->isFileContext())
      continue;
    const FileEntry *File =
        SM.getFileEntryForID(SM.getFileID(SM.getExpansionLoc(Named->getLocation())));
    if (!File)
      continue;
    Into.Declared.emplace_back(llvm::xxh3_64bits(Named->getName()), File->getUniqueID().getFile());
    if (!outermostNamespace(Named))
      Into.Global.push_back(Into.Declared.back());
  }
}

const IdentifierInfo *identifierAt(const Diagnostic &Error, unsigned Index) {
  if (Error.getArgKind(Index) == DiagnosticsEngine::ak_declarationname)
    return DeclarationName::getFromOpaqueInteger(Error.getRawArg(Index)).getAsIdentifierInfo();
  return Error.getArgKind(Index) == DiagnosticsEngine::ak_identifierinfo
             ? Error.getArgIdentifier(Index)
             : nullptr;
}

ArrayRef<PreludeContents::Pair> pairsFrom(ArrayRef<PreludeContents::Pair> All, uint64_t First) {
  auto Found = std::ranges::equal_range(All, First, {}, &PreludeContents::Pair::first);
  return {Found.begin(), Found.end()};
}

template <class Element> void sortUniquely(std::vector<Element> &Elements) {
  llvm::sort(Elements);
  Elements.erase(llvm::unique(Elements), Elements.end());
}

} // namespace

const NamespaceDecl *outermostNamespace(const Decl *Declared) {
  const NamespaceDecl *Outermost = nullptr;
  for (const DeclContext *Scope = Declared->getDeclContext(); Scope; Scope = Scope->getParent())
    if (const auto *Space = dyn_cast<NamespaceDecl>(Scope);
        Space && !Space->isInline() && !Space->isAnonymousNamespace())
      Outermost = Space;
  return Outermost;
}

bool PreludeContents::mentions(StringRef Identifier) const {
  return llvm::binary_search(Mentioned, llvm::xxh3_64bits(Identifier));
}

ArrayRef<PreludeContents::Pair> PreludeContents::macrosWith(uint64_t Identifier) const {
  return pairsFrom(InMacros, Identifier);
}

ArrayRef<PreludeContents::Pair> PreludeContents::includedBy(uint64_t File) const {
  return pairsFrom(Includes, File);
}

ArrayRef<PreludeContents::Pair> PreludeContents::declarationsOf(StringRef Name) const {
  return pairsFrom(Declared, llvm::xxh3_64bits(Name));
}

ArrayRef<PreludeContents::Pair> PreludeContents::globalDeclarationsOf(StringRef Name) const {
  return pairsFrom(Global, llvm::xxh3_64bits(Name));
}

std::unique_ptr<PPCallbacks> PreludeContents::watchFiles(const Preprocessor &PP,
                                                         bool MayLackHeaders) {
  return std::make_unique<FileLister>(PP, *this, MayLackHeaders);
}

void PreludeContents::noteError(const Diagnostic &Error) {
  if (Error.getLocation().isInvalid())
    return;
  const SourceManager &SM = Error.getSourceManager();
  OptionalFileEntryRef File =
      SM.getFileEntryRefForID(SM.getFileID(SM.getExpansionLoc(Error.getLocation())));
  if (!File)
    return;
  llvm::SmallString<128> Message;
  Error.FormatDiagnostic(Message);
  ParseError Found{{File->getName()}, Error.getID(), std::string(Message)};
  for (unsigned Index = 0; Index < Error.getNumArgs() && Found.Name.empty(); ++Index)
    if (const IdentifierInfo *Name = identifierAt(Error, Index))
      Found.Name = Name->getName();
  Errors[File->getUniqueID().getFile()].push_back(std::move(Found));
}

void PreludeContents::finish(ASTContext &Context) {
  for (const auto &Identifier : Context.Idents)
    Mentioned.push_back(llvm::xxh3_64bits(Identifier.getKey()));
  listDeclared(Context.getSourceManager(), Context.getTranslationUnitDecl(), *this);
  sortUniquely(Mentioned);
  sortUniquely(InMacros);
  sortUniquely(Includes);
  sortUniquely(Declared);
  sortUniquely(Global);
}

} // namespace cuda_migrate
