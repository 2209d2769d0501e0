#include "tool/frontend/PreludeContents.h"

#include "clang/AST/ASTContext.h"
#include "clang/Lex/MacroInfo.h"
#include "clang/Lex/PPCallbacks.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

using namespace clang;

namespace cuda_migrate {
namespace {

class FileLister : public PPCallbacks {
public:
  FileLister(const SourceManager &Sources, PreludeContents &Into) : SM(Sources), Contents(Into) {}

private:
  void InclusionDirective(SourceLocation Hash, const Token &, StringRef, bool, CharSourceRange,
                          OptionalFileEntryRef File, StringRef, StringRef, const Module *, bool,
                          SrcMgr::CharacteristicKind) override {
    FileID Holder = SM.getFileID(Hash);
    if (givesWhatIsAsked(SM.getFileEntryRefForID(Holder)))
      Holder = SM.getFileID(SM.getIncludeLoc(Holder));
    if (!File)
      return;
    Contents.Files.try_emplace(File->getUniqueID().getFile(), File->getName());
    if (OptionalFileEntryRef From = SM.getFileEntryRefForID(Holder))
      Contents.Includes.emplace_back(From->getUniqueID().getFile(), File->getUniqueID().getFile());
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

  const SourceManager &SM;
  PreludeContents &Contents;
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

std::unique_ptr<PPCallbacks> PreludeContents::watchFiles(const SourceManager &SM) {
  return std::make_unique<FileLister>(SM, *this);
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
