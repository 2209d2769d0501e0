#include "tool/project/Nvrtc.h"

#include "matchers/builds/Readers.h"

#include "llvm/ADT/StringSet.h"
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
  StringSet<> Named;
  for (const auto &File : make_second_range(P.Files))
    if (File->text().contains_insensitive(".cu\""))
      for (const RawToken &Token : File->tokens())
        if (Token.isString() && !File->inDirective(Token.Begin))
          Named.insert(sys::path::filename(Token.unquoted()));
  std::set<std::string> Loaded;
  for (const auto &[Path, File] : P.Files)
    if (languageOf(Path) == Language::Cuda && Named.contains(sys::path::filename(Path)) &&
        !hasHostCode(*File))
      Loaded.insert(Path);
  return Loaded;
}

} // namespace cuda_migrate
