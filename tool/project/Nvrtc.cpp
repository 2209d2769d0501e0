#include "tool/project/Nvrtc.h"

#include "matchers/project/Readers.h"

#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// NVRTC takes device code only.
bool hasHostCode(const SourceFile &File) {
  return !File.spellingsOf("main").empty() || any_of(File.tokens(), [&](const RawToken &Token) {
    return File.text().substr(Token.Begin).starts_with("<<<");
  });
}

} // namespace

std::set<std::string> loadedByNvrtc(const Program &P) {
  if (P.spellingsOf("nvrtcCreateProgram").empty() && P.spellingsOf("jitify").empty())
    return {};
  std::multimap<StringRef, StringRef> SourcesByName;
  for (const std::string &Path : make_first_range(P.Files))
    if (languageOf(Path) == Language::Cuda)
      SourcesByName.emplace(sys::path::filename(Path), Path);
  std::set<std::string> Loaded;
  for (const auto &[Path, File] : P.Files) {
    for (const RawToken &Token :
         File->text().contains_insensitive(".cu\"") ? File->tokens() : Tokens()) {
      if (!Token.isString() || File->inDirective(Token.Begin))
        continue;
      // Of several files with that name, the nearest are meant.
      std::map<ptrdiff_t, std::vector<StringRef>> ByNearness;
      for (StringRef Source : make_second_range(
               make_range(SourcesByName.equal_range(sys::path::filename(Token.unquoted())))))
        ByNearness[sharedFolders(Path, Source)].push_back(Source);
      if (ByNearness.empty())
        continue;
      for (StringRef Source : ByNearness.rbegin()->second)
        if (!hasHostCode(P.file(Source.str())))
          Loaded.emplace(Source);
    }
  }
  return Loaded;
}

} // namespace cuda_migrate
