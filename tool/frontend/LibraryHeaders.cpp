#include "tool/frontend/LibraryHeaders.h"

#include "clang/Lex/DependencyDirectivesScanner.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;
using namespace llvm;

namespace cuda_migrate {
namespace {

/// Most of a header's cost is what it shares with the others of its family.
struct HeaderFamily {
  unsigned First, Each;
  /// One that ends in a slash stands for a folder.
  std::vector<StringRef> Names;
};

const HeaderFamily HeaderFamilies[] = {
    {1500, 100, {"thrust/", "cub/"}},
    {300, 100, {"boost/"}},
    {150, 60, {"cuda/", "cooperative_groups.h", "cooperative_groups/", "cuda_fp16.h", "mma.h"}},
    {200,
     25,
     {"complex", "fstream", "future", "iomanip", "iostream", "istream", "iterator", "mutex",
      "ostream", "random", "regex", "sstream", "stdexcept", "string", "thread", "bitset"}},
    {40,
     30,
     {"algorithm", "array", "atomic", "chrono", "deque", "functional", "list", "map", "memory",
      "numeric", "queue", "set", "stack", "tuple", "unordered_map", "unordered_set", "valarray",
      "vector", "tr1/"}},
    {80, 0, {"cmath", "math.h"}},
    {10,
     20,
     {"cublas.h", "cublas_v2.h", "cuComplex.h", "cuda.h", "cuda_runtime.h", "cuda_runtime_api.h",
      "cufft.h", "curand.h", "curand_kernel.h", "cusolverDn.h", "cusparse.h"}},
    {0, 4, {"cctype",   "ctype.h",   "cerrno",   "errno.h",     "cfloat",   "float.h", "climits",
            "limits.h", "cstdarg",   "cstddef",  "cstdint",     "stdint.h", "cstdio",  "stdio.h",
            "cstdlib",  "stdlib.h",  "cstring",  "string.h",    "ctime",    "time.h",  "limits",
            "new",      "exception", "typeinfo", "type_traits", "utility"}}};

const HeaderFamily *familyOf(StringRef Name) {
  for (const HeaderFamily &Family : HeaderFamilies)
    if (any_of(Family.Names, [&](StringRef Member) {
          return Member.ends_with("/") ? Name.starts_with(Member) : Name == Member;
        }))
      return &Family;
  return nullptr;
}

class HeaderLister : public PPCallbacks {
public:
  HeaderLister(SourceManager &Sources, FileView &Disk, ArrayRef<std::string> Folders,
               StringRef StandInDir)
      : SM(Sources), View(Disk), SystemDirs(Folders), StandIns(StandInDir) {}

  LibraryHeaders Found;

private:
  void InclusionDirective(SourceLocation, const Token &, StringRef Name, bool, CharSourceRange,
                          OptionalFileEntryRef File, StringRef Folder, StringRef,
                          const clang::Module *, bool, SrcMgr::CharacteristicKind) override {
    if (!File || View.look(File->getName()).Own || isWithin(File->getName(), StandIns))
      return;
    SM.overrideFileContents(*File, MemoryBuffer::getMemBuffer(""));
    if (is_contained(SystemDirs, Folder) && familyOf(Name))
      Found.insert({Name.str(), File->getUniqueID().getFile()});
  }
  bool FileNotFound(StringRef) override { return true; }

  SourceManager &SM;
  FileView &View;
  ArrayRef<std::string> SystemDirs;
  StringRef StandIns;
};

/// Lets the preprocessor skip all but the directives.
class DirectiveScanner : public DependencyDirectivesGetter {
public:
  explicit DirectiveScanner(SourceManager &Sources) : SM(Sources) {}

private:
  struct Scanned {
    SmallVector<dependency_directives_scan::Token, 0> Tokens;
    SmallVector<dependency_directives_scan::Directive, 0> Directives;
    bool Failed = false;
  };

  std::unique_ptr<DependencyDirectivesGetter> cloneFor(FileManager &) override {
    return std::make_unique<DirectiveScanner>(SM);
  }

  std::optional<ArrayRef<dependency_directives_scan::Directive>>
  operator()(FileEntryRef File) override {
    StringRef Text = SM.getMemoryBufferForFileOrFake(File).getBuffer();
    auto [Entry, IsNew] = ByText.try_emplace(Text.begin());
    Scanned &Lines = Entry->second;
    if (IsNew)
      Lines.Failed = scanSourceForDependencyDirectives(Text, Lines.Tokens, Lines.Directives);
    return Lines.Failed ? std::nullopt : std::optional(ArrayRef(Lines.Directives));
  }

  SourceManager &SM;
  std::map<const char *, Scanned> ByText;
};

} // namespace

LibraryHeaders readLibraryHeaders(Preprocessor &PP, FileView &View,
                                  ArrayRef<std::string> SystemDirs, StringRef StandIns) {
  auto Owned = std::make_unique<HeaderLister>(PP.getSourceManager(), View, SystemDirs, StandIns);
  LibraryHeaders &Found = Owned->Found;
  PP.addPPCallbacks(std::move(Owned));
  PP.SetMacroExpansionOnlyInDirectives();
  DirectiveScanner Scanner(PP.getSourceManager());
  PP.setDependencyDirectivesGetter(Scanner);
  PP.EnterMainSourceFile();
  PP.LexTokensUntilEOF();
  return Found;
}

bool isInComponentOf(StringRef File, StringRef Header, ArrayRef<std::string> SystemDirs) {
  size_t Top = 0;
  for (StringRef Dir : SystemDirs)
    if (isWithin(Header, Dir))
      Top = std::max(Top, Dir.size() + 1);
  size_t Library = Top ? Header.find('/', Top) : StringRef::npos;
  return isWithin(File, Header.take_front(
                            Library == StringRef::npos ? Library : Header.find('/', Library + 1)));
}

unsigned parsingCost(const LibraryHeaders &Headers, const LibraryHeaders &Earlier) {
  SmallPtrSet<const HeaderFamily *, 8> Paid;
  for (const LibraryHeader &Header : Earlier)
    Paid.insert(familyOf(Header.Name));
  unsigned Cost = 0;
  for (const LibraryHeader &Header : Headers) {
    const HeaderFamily *Family = familyOf(Header.Name);
    Cost += Family->Each + (Paid.insert(Family).second ? Family->First : 0);
  }
  return Cost;
}

} // namespace cuda_migrate
