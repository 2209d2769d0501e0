#include "tool/tidy/ClangCommand.h"

#include "matchers/project/CompilerFlags.h"
#include "matchers/project/Readers.h"
#include "matchers/project/Switches.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// nvcc takes several values of an option as a list with commas.
std::vector<StringRef> itemsOfOption(ArrayRef<std::string> Words, ArrayRef<StringRef> Names) {
  std::vector<StringRef> Items;
  for (StringRef Value : valuesOfOption(Words, Names))
    append_range(Items, split(Value, ','));
  return Items;
}

void addLanguage(Language Lang, ArrayRef<std::string> Words, std::vector<std::string> &Command) {
  if (Lang == Language::C)
    return Command.push_back("-xc");
  Command.emplace_back(Lang == Language::Cuda ? "-xcuda" : "-xc++");
  std::vector<StringRef> Standards = itemsOfOption(Words, {"-std", "--std"});
  Command.push_back("-std=" + (Standards.empty() ? "gnu++17" : Standards.back().str()));
  if (Lang != Language::Cuda)
    return;
  append_values(Command, "--cuda-host-only", "-nocudalib", "-Wno-unknown-cuda-version");
  if (isRelocatable(Words))
    Command.emplace_back("-fgpu-rdc");
  // Libraries refuse to compile without these macros.
  for (StringRef Word : Words) {
    if (Word.starts_with("-") && Word.ends_with("-extended-lambda"))
      Command.emplace_back("-D__CUDACC_EXTENDED_LAMBDA__");
    if (Word.starts_with("-") && Word.ends_with("-relaxed-constexpr"))
      Command.emplace_back("-D__CUDACC_RELAXED_CONSTEXPR__");
  }
}

/// The toolkit's headers, and ours for what old code expects and the toolkit lacks.
void addCudaHeaders(Language Lang, const Toolchain &Tools, std::vector<std::string> &Command) {
  std::string Own = sys::path::parent_path(Tools.prelude()).str();
  bool HasToolkit = !Tools.toolkit().empty();
  std::string Headers = HasToolkit ? Tools.toolkit() + "/include" : Own + "/no-toolkit";
  for (const std::string &Dir : {Headers, Headers + "/cccl", Own + "/optional", Tools.standIns()})
    append_values(Command, "-idirafter", Dir);
  if (Lang != Language::Cuda)
    return;
  Command.push_back(HasToolkit ? "--cuda-path=" + Tools.toolkit() : "-nocudainc");
  append_values(Command, "-include", Tools.prelude());
}

} // namespace

std::vector<std::string> clangCommandFor(const BuildCommand &Nvcc, const std::string &File,
                                         const std::optional<Toolchain> &Tools) {
  std::vector<std::string> Words = wordsOf(Nvcc);
  CompileFlags Flags = readCompilerFlags(Words, Nvcc.Dir);
  Language Lang = Flags.ForcedLanguage.value_or(languageOf(File).value_or(Language::Cuda));
  std::vector<std::string> Command = {"clang"};
  addLanguage(Lang, Words, Command);
  if (Tools)
    addCudaHeaders(Lang, *Tools, Command);
  else
    Command.emplace_back("-nocudainc");

  for (StringRef Define : Flags.Defines)
    Command.push_back(Define.starts_with("-") ? "-U" + Define.drop_front().str()
                                              : "-D" + Define.str());
  // clang-tidy reports nothing in system headers.
  std::set<std::string> SystemDirs;
  for (StringRef Dir : itemsOfOption(Words, {"-isystem", "--system-include"}))
    SystemDirs.insert(pathFrom(Nvcc.Dir, Dir));
  for (const std::string &Dir : Flags.IncludeDirs)
    append_values(Command, SystemDirs.contains(Dir) ? "-isystem" : "-I", Dir);
  for (const std::string &Header : Flags.ForcedIncludes)
    append_values(Command, "-include", Header);
  append_values(Command, "-c", pathFrom(Nvcc.Dir, File));
  return Command;
}

} // namespace cuda_migrate
