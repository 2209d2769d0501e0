#include "matchers/project/CompilerFlags.h"

#include "matchers/project/Readers.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

enum class Effect { Define, Undefine, IncludeDir, ForcedInclude, SetLanguage, HostOptions };

struct Option {
  StringRef Name;
  Effect Does;
};

constexpr Option Options[] = {
    {"-D", Effect::Define},
    {"--define-macro", Effect::Define},
    {"-U", Effect::Undefine},
    {"--undefine-macro", Effect::Undefine},
    {"-I", Effect::IncludeDir},
    {"--include-path", Effect::IncludeDir},
    {"-isystem", Effect::IncludeDir},
    {"--system-include", Effect::IncludeDir},
    {"-iquote", Effect::IncludeDir},
    {"-include", Effect::ForcedInclude},
    {"--pre-include", Effect::ForcedInclude},
    {"-x", Effect::SetLanguage},
    {"--x", Effect::SetLanguage},
    {"-Xcompiler", Effect::HostOptions},
    {"--compiler-options", Effect::HostOptions},
};

bool startsWithMacroName(StringRef Value) {
  StringRef Name = Value.take_until([](char Next) { return Next == '=' || Next == '('; });
  return !Name.empty() && !isDigit(Name[0]) &&
         all_of(Name, [](char Next) { return isAlnum(Next) || Next == '_'; });
}

void addFlags(ArrayRef<std::string> Words, StringRef Dir, bool ForNvcc, CompileFlags &Flags);

void apply(Effect Does, StringRef Value, StringRef Dir, bool ForNvcc, CompileFlags &Flags) {
  // nvcc takes lists with commas.
  SmallVector<StringRef> Items;
  SplitString(Value, Items, Does == Effect::HostOptions ? ", " : ",");
  if (!ForNvcc && Does != Effect::HostOptions)
    Items = {Value};
  switch (Does) {
  case Effect::Define:
  case Effect::Undefine:
    if (Value.find_first_of("(\"{") != StringRef::npos || !all_of(Items, startsWithMacroName))
      Items = {Value};
    for (StringRef Item : make_filter_range(Items, startsWithMacroName))
      Flags.Defines.push_back((Does == Effect::Undefine ? "-" : "") + Item.str());
    return;
  case Effect::IncludeDir:
    for (StringRef Item : Items)
      if (std::string Path = pathFrom(Dir, Item); !is_contained(Flags.IncludeDirs, Path))
        Flags.IncludeDirs.push_back(Path);
    return;
  case Effect::ForcedInclude:
    append_range(Flags.ForcedIncludes, map_range(Items, [](StringRef Item) { return Item.str(); }));
    Flags.IncludeDirs.push_back(Dir.str());
    return;
  case Effect::SetLanguage:
    Flags.ForcedLanguage = StringSwitch<std::optional<Language>>(Value)
                               .Cases({"cu", "cuda"}, Language::Cuda)
                               .Case("c++", Language::Cxx)
                               .Case("c", Language::C)
                               .Default(Flags.ForcedLanguage);
    return;
  case Effect::HostOptions:
    addFlags(std::vector<std::string>(Items.begin(), Items.end()), Dir, ForNvcc, Flags);
    return;
  }
}

void addFlags(ArrayRef<std::string> Words, StringRef Dir, bool ForNvcc, CompileFlags &Flags) {
  while (!Words.empty()) {
    StringRef Value = Words.consume_front();
    const auto *Known =
        find_if(Options, [&](const Option &Next) { return Value.starts_with(Next.Name); });
    if (Known == std::end(Options) || Value.starts_with("-include-"))
      continue;
    Value = Value.drop_front(Known->Name.size());
    if (Value.empty() && !Words.empty() &&
        (Known->Does == Effect::HostOptions || !Words[0].starts_with('-')))
      Value = Words.consume_front();
    Value.consume_front("=");
    apply(Known->Does, Value, Dir, ForNvcc, Flags);
  }
}

StringRef programOf(const BuildCommand &Command) {
  return Command.Words.empty() ? "" : sys::path::filename(Command.Words[0].Text);
}

} // namespace

CompileFlags readCompilerFlags(ArrayRef<std::string> Words, StringRef Dir, bool ForNvcc) {
  CompileFlags Flags;
  addFlags(Words, Dir, ForNvcc, Flags);
  return Flags;
}

std::vector<std::string> wordsOf(const BuildCommand &Command) {
  std::vector<std::string> Words;
  Words.reserve(Command.Words.size());
  for (const Word &Next : Command.Words)
    Words.push_back(Next.Text);
  return Words;
}

std::vector<std::string> wordsOf(const BuildCommand &Command, Language Lang) {
  std::vector<std::string> Words;
  for (const Word &Next : Command.Words)
    if (Next.For != (Lang == Language::Cuda ? Word::HostOnly : Word::CudaOnly))
      Words.push_back(Next.Text);
  return Words;
}

bool isRelocatable(ArrayRef<std::string> Words) {
  bool Relocatable = false;
  while (!Words.empty()) {
    auto [Name, Value] = StringRef(Words.consume_front()).split('=');
    if (is_contained({"-dc", "--device-c", "-fgpu-rdc"}, Name))
      Relocatable = true;
    else if (Name == "-rdc" || Name == "--relocatable-device-code")
      Relocatable = (Value.empty() && !Words.empty() ? StringRef(Words[0]) : Value) == "true";
  }
  return Relocatable;
}

bool runsNvcc(const BuildCommand &Command) {
  return Command.What == BuildCommand::Recipe && programOf(Command).contains_insensitive("nvcc");
}

bool namesCompiler(StringRef Program) {
  StringRef Name = Program.rtrim("-.0123456789");
  return any_of(std::array{"cc", "++", "cxx", "clang", "icpc"},
                [&](StringRef Ending) { return Name.ends_with_insensitive(Ending); });
}

bool runsCompiler(const BuildCommand &Command) {
  return Command.What == BuildCommand::Recipe &&
         (runsNvcc(Command) || namesCompiler(programOf(Command)));
}

std::vector<std::string> compiledBy(const Program &P, const BuildCommand &Command) {
  std::vector<std::string> Sources;
  if (Command.What == BuildCommand::Loose ||
      (Command.What == BuildCommand::Recipe && !runsCompiler(Command)))
    return Sources;
  for (const Word &Next : Command.Words)
    if (languageOf(Next.Text))
      if (std::string Path = pathFrom(Command.Dir, Next.Text); P.Files.contains(Path))
        Sources.push_back(Path);
  return Sources;
}

} // namespace cuda_migrate
