#include "matchers/project/CommandParts.h"

#include "matchers/project/CompilerFlags.h"
#include "matchers/project/Shell.h"
#include "matchers/project/Switches.h"

#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

bool isLibrary(StringRef Word) {
  return Word.starts_with("-l") ? !is_contained({"-lineinfo", "-lib", "-link"}, Word)
                                : is_contained({".a", ".so", ".lib"}, sys::path::extension(Word));
}

bool isInputFile(StringRef Word) {
  return !Word.starts_with("-") && (languageOf(Word) || isObjectFile(Word) || isFortran(Word));
}

/// The compiler may be a variable that only `configure` or a missing file sets.
bool buildsSomething(const BuildCommand &Command) {
  if (Command.What != BuildCommand::Recipe)
    return true;
  // `CC=gcc ./configure`
  auto Program = find_if(Command.Words, [](const Word &Next) {
    return Next.Text.starts_with("-") || !StringRef(Next.Text).contains('=');
  });
  StringRef First = Program == Command.Words.end() ? "" : sys::path::filename(Program->Text);
  if (namesCompiler(First) || First.contains_insensitive("nvcc"))
    return true;
  return First == "ar" || First.starts_with("-") || isInputFile(First) ||
         (!First.contains("echo") && any_of(Command.Words, [](const Word &Next) {
           return Next.Text == "-c" || Next.Text.starts_with("-arch") ||
                  Next.Text.starts_with("-gencode");
         }));
}

std::vector<std::string> codesIn(StringRef List) {
  SmallVector<StringRef> Items;
  SplitString(List, Items, ",[]\"'\\");
  std::vector<std::string> Codes;
  for (StringRef Item : Items)
    if (numberOfCode(Item))
      Codes.push_back(Item.str());
  return Codes;
}

class PartReader {
public:
  explicit PartReader(const BuildCommand &Read) : Command(Read) {}

  CommandParts run() {
    std::vector<std::string> Words;
    // One argument of CMake or of `sh -c` may hold several options.
    for (const Word &Next : Command.Words)
      append_range(Words, (Command.What != BuildCommand::Recipe && Next.Text.starts_with("-")) ||
                                  StringRef(Next.Text).contains("nvcc ")
                              ? shellWords(Next.Text)
                              : std::vector{Next.Text});
    CompileFlags Flags = readCompilerFlags(Words, Command.Dir);
    for (const std::string &Define : Flags.Defines)
      Found.Parts.emplace(Effect::Macros, Define);
    for (const std::string &Dir : Flags.IncludeDirs)
      Found.Parts.emplace(Effect::Folders, Dir);
    Rest = Words;
    if (Command.What == BuildCommand::CMakeTarget && Rest.size() > 1) {
      Found.Target = Rest[1];
      Rest = Rest.drop_front(2);
    }
    while (!Rest.empty())
      read(Rest.consume_front());
    addShorthand();
    return std::move(Found);
  }

private:
  void read(StringRef Word) {
    auto [Name, Joined] = Word.split('=');
    auto Value = [&] {
      return !Joined.empty() || Rest.empty() ? Joined : StringRef(Rest.consume_front());
    };
    Found.TakesOneCode |= is_contained({"-cubin", "--cubin", "-ptx", "--ptx"}, Word);
    if (is_contained({"-arch", "--gpu-architecture", "--gpu-name"}, Name))
      Architecture = Value();
    else if (Name == "-code" || Name == "--gpu-code")
      append_range(Listed, codesIn(Value()));
    else if (Name == "-gencode" || Name == "--generate-code")
      for (std::string &Code : codesIn(Value().split("code=").second.split("arch=").first))
        Found.Codes.insert(std::move(Code));
    else if (Name == "-o" || Name == "--output-file")
      Found.Target = Value();
    else if (is_contained({"-D", "-U", "-I", "--define-macro", "--include-path"}, Name))
      Value();
    else if (isLibrary(Word))
      Found.Parts.emplace(Effect::Libraries, Word);
    else if (isInputFile(Word))
      Found.Parts.emplace(Effect::Sources, Word);
    else if (Word.starts_with("-L"))
      Found.Parts.emplace(Effect::Folders, Word);
    else if (!is_contained({"-D", "-U", "-I"}, Word.take_front(2)))
      Found.Parts.emplace(namesCode(Word) ? Effect::Architectures : Effect::Options, Word);
  }

  /// The options of other tools, such as `--cuda-gpu-arch=sm_35`.
  static bool namesCode(StringRef Word) {
    return numberOfCode(Word.substr(Word.rfind('=') + 1)) != 0;
  }

  /// Without -code, `-arch=sm_75` gives code and PTX.
  void addShorthand() {
    Found.Codes.insert(Listed.begin(), Listed.end());
    if (!Listed.empty() || !numberOfCode(Architecture))
      return;
    Found.Codes.insert(Architecture);
    Found.Codes.insert("compute_" + StringRef(Architecture).split('_').second.rtrim("af").str());
  }

  const BuildCommand &Command;
  ArrayRef<std::string> Rest;
  std::string Architecture;
  std::vector<std::string> Listed;
  CommandParts Found;
};

/// `echo "#define SM 20" > config.h`
std::optional<CommandParts> printedDefinition(const BuildCommand &Command) {
  for (const Word &Next : Command.Words)
    if (StringRef Line = StringRef(Next.Text).ltrim('\\'); Line.consume_front("#define ")) {
      auto [Name, Value] = getToken(Line);
      return CommandParts{.Parts = {{Effect::Macros, (Name + "=" + Value.trim()).str()}}};
    }
  return std::nullopt;
}

} // namespace

unsigned numberOfCode(StringRef Code) {
  auto [Kind, Number] = Code.split('_');
  return is_contained({"sm", "compute", "lto"}, Kind) ? architectureNumber(Number) : 0;
}

bool isPortablePtx(StringRef Code) { return Code.starts_with("compute_") && isDigit(Code.back()); }

std::optional<CommandParts> partsOf(const BuildCommand &Command) {
  if (Command.Words.empty() || !buildsSomething(Command))
    return printedDefinition(Command);
  return PartReader(Command).run();
}

} // namespace cuda_migrate
