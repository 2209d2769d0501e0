#include "tool/doctor/BuildNeeds.h"

#include "matchers/project/CompilerFlags.h"
#include "matchers/project/PlainBuild.h"
#include "matchers/project/Readers.h"
#include "matchers/project/Statement.h"
#include "matchers/project/Switches.h"
#include "tool/project/Database.h"
#include "tool/project/Tree.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// `sm_80,compute_80`, with or without brackets or quotes.
void addCodes(StringRef List, DeviceCode &Code) {
  for (StringRef Item : split(List, ',')) {
    Item = Item.trim("[]\"\\ ");
    bool IsLto = Item.consume_front("lto_");
    if (std::optional<GpuArchitecture> Named = GpuArchitecture::parse(Item))
      (!IsLto && Item.starts_with("compute_") ? Code.Ptx : Code.Machine).insert(*Named);
    else
      Code.IsComputed = true;
  }
}

/// `-arch=sm_80` without `-code` also gives PTX.
void addShorthand(StringRef Value, bool IsCubin, DeviceCode &Code) {
  if (is_contained({"native", "all", "all-major"}, Value)) {
    Code.IsLeftToNvcc = true;
    return;
  }
  addCodes(Value, Code);
  if (std::optional<GpuArchitecture> Named = GpuArchitecture::parse(Value);
      Named && (Value.starts_with("sm_") || Named->Suffix) && !IsCubin)
    Code.Ptx.insert({Named->Number});
}

/// make's `CUDA_HOME ?= /usr/local/cuda-9.0` gives way to the environment, which is not read.
bool environmentMayNameToolkit(const Program &P) {
  for (const auto &File : make_second_range(P.OtherFiles))
    for (const Statement &Next : statementsOf(File).All)
      if (Next.Keyword == "?=" && StringRef(Next.Name).contains_insensitive("cuda") &&
          sys::Process::GetEnv(Next.Name))
        return true;
  return false;
}

void addPaths(const BuildCommand &Command, const std::string &Place, BuildNeeds &Needs) {
  if (runsNvcc(Command) && StringRef(Command.Words[0].Text).starts_with("/"))
    Needs.Nvccs.try_emplace(Command.Words[0].Text, Place);
  for (const Word &Next : Command.Words)
    if (Next.Text.starts_with("-I/"))
      Needs.HeaderDirs.try_emplace(Next.Text.substr(2), Place);
    else if (Next.Text.starts_with("-L/"))
      Needs.LibraryDirs.try_emplace(Next.Text.substr(2), Place);
}

/// `cmake -DCMAKE_CUDA_HOST_COMPILER=...` leaves its value in the cache.
void addCachedHostCompiler(const std::string &Cache, BuildNeeds &Needs) {
  std::string Text = expectedToOptional(readBytes(Cache)).value_or("");
  for (StringRef Line : split(Text, '\n'))
    if (StringRef Value = Line.split('=').second.rtrim();
        !Value.empty() &&
        (Line.starts_with("CMAKE_CUDA_HOST_COMPILER:") || Line.starts_with("CUDA_HOST_COMPILER:")))
      Needs.HostCompilers.try_emplace(Value.str(), Cache);
}

BuildNeeds needsOf(const Program &P, const Scope &Wanted, ArrayRef<BuildCommand> Commands) {
  BuildNeeds Needs;
  bool PathsHold = !environmentMayNameToolkit(P);
  for (const BuildCommand &Command : Commands) {
    if (Command.What == BuildCommand::Loose || Command.Words.empty() ||
        buildFileKind(Command.File) == BuildFileKind::VisualStudio)
      continue;
    std::vector<std::string> Sources = compiledBy(P, Command);
    auto IsWanted = [&](const std::string &File) { return Wanted.covers(File); };
    if (!IsWanted(Command.File) && none_of(Sources, IsWanted))
      continue;
    std::string Place =
        P.has(Command.Where.File) ? P.displayPlace(Command.Where) : P.displayPath(Command.File);
    if (PathsHold)
      addPaths(Command, Place, Needs);
    bool IsCMake = Command.What == BuildCommand::CMakeTarget;
    if (!(IsCMake || runsNvcc(Command)) ||
        none_of(Sources, [](StringRef File) { return languageOf(File) == Language::Cuda; }))
      continue;
    std::vector<std::string> Words = wordsOf(Command, Language::Cuda);
    Needs.Codes.try_emplace(deviceCodeOf(Words), Place);
    if (std::string Compiler = hostCompilerOf(Words); !Compiler.empty())
      Needs.HostCompilers.try_emplace(Compiler, Place);
    Needs.AllowsAnyCompiler |=
        any_of(Words, [](StringRef Word) { return Word.ends_with("-allow-unsupported-compiler"); });
    Needs.UsesCMake |= IsCMake;
  }
  return Needs;
}

} // namespace

DeviceCode deviceCodeOf(ArrayRef<std::string> Words) {
  DeviceCode Code;
  for (StringRef Value : valuesOfOption(Words, {"-gencode", "--generate-code"}))
    addCodes(Value.split("code=").second.split(",arch=").first, Code);
  std::vector<StringRef> Codes = valuesOfOption(Words, {"-code", "--gpu-code"});
  for (StringRef Value : Codes)
    addCodes(Value, Code);
  bool IsCubin = is_contained(Words, "-cubin") || is_contained(Words, "--cubin");
  if (std::vector<StringRef> Shorthands = valuesOfOption(Words, {"-arch", "--gpu-architecture"});
      Codes.empty() && !Shorthands.empty())
    addShorthand(Shorthands.back(), IsCubin, Code);
  return Code;
}

std::string hostCompilerOf(ArrayRef<std::string> Words) {
  std::vector<StringRef> Values = valuesOfOption(Words, {"-ccbin", "--compiler-bindir"});
  return Values.empty() || Values.back().starts_with("-") ? "" : Values.back().str();
}

std::string cmakeCacheOf(const Options &Given) {
  std::string Project = Given.Operands.empty() ? "" : Given.Operands[0] + "/";
  return (Given.DatabaseDir.empty() ? Project + "build" : Given.DatabaseDir) + "/CMakeCache.txt";
}

Expected<BuildNeeds> readBuildNeeds(const Options &Given) {
  Scope Wanted;
  if (Error Stuck = Scope::create(Given.Operands, Given.Excluded).moveInto(Wanted))
    return Stuck;
  if (Given.Operands.empty() && holdsUnrelatedFiles(Wanted.WorkingDir))
    return BuildNeeds();
  Omissions Skipped;
  Program P = readTree(Wanted, Skipped);
  std::vector<BuildCommand> Commands;
  if (Error Unread = readDatabase(Wanted, Given.DatabaseDir).moveInto(Commands))
    return Unread;
  if (Commands.empty())
    Commands = readPlainBuild(P).Read.Commands;
  BuildNeeds Needs = needsOf(P, Wanted, Commands);
  if (Needs.UsesCMake && Needs.HostCompilers.empty())
    addCachedHostCompiler(cmakeCacheOf(Given), Needs);
  return Needs;
}

} // namespace cuda_migrate
