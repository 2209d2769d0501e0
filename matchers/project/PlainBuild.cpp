#include "matchers/project/PlainBuild.h"

#include "matchers/project/CompilerFlags.h"
#include "matchers/project/Readers.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

constexpr size_t MaxSwitches = 8;

std::set<std::string> usedBy(const Program &P, const Build &Read) {
  std::set<std::string> Used = Read.Needed;
  for (const BuildCommand &Command : Read.Commands)
    for (std::string &Source : compiledBy(P, Command))
      Used.insert(std::move(Source));
  return Used;
}

/// What `make` or `cmake` runs, unlike a script or `Makefile.mac`.
bool isMainBuild(const Program &P, const BuildCommand &Command) {
  if (Command.What == BuildCommand::CMakeTarget)
    return true;
  StringRef Name = sys::path::filename(Command.File);
  if (is_contained({"Makefile", "makefile", "GNUmakefile"}, Name))
    return true;
  // An included file's commands run in the folder of the Makefile that includes it.
  return buildFileKind(P.file(Command.File)) == BuildFileKind::Make &&
         Command.Dir != sys::path::parent_path(Command.File) &&
         (P.has(Command.Dir + "/Makefile") ||
          sys::fs::equivalent(Command.Dir + "/Makefile", Command.File));
}

bool compilesCuda(const Program &P, Build Read) {
  std::erase_if(Read.Commands,
                [&](const BuildCommand &Command) { return !isMainBuild(P, Command); });
  return any_of(usedBy(P, Read), [](StringRef File) { return languageOf(File) == Language::Cuda; });
}

void dropOtherBuilds(const Program &P, Build &Read) {
  std::erase_if(Read.Commands, [](const BuildCommand &Command) {
    return any_of(Command.Words, [](const Word &Next) {
      return is_contained({"-M", "-MM", "-E", "--generate-dependencies"}, Next.Text);
    });
  });
  std::set<std::string> ByMain;
  bool HasLinuxBuild = !Read.Needed.empty();
  for (const BuildCommand &Command : Read.Commands)
    for (const std::string &Source : compiledBy(P, Command)) {
      HasLinuxBuild |= Command.What != BuildCommand::Listed;
      if (isMainBuild(P, Command))
        ByMain.insert(Source);
    }
  std::erase_if(Read.Commands, [&](const BuildCommand &Command) {
    if (Command.What == BuildCommand::Listed)
      return HasLinuxBuild;
    std::vector<std::string> Sources = compiledBy(P, Command);
    return !Sources.empty() && !isMainBuild(P, Command) &&
           all_of(Sources, [&](const std::string &Source) { return ByMain.contains(Source); });
  });
}

/// Gives a command of its own to each source that has flags of its own.
void separateSources(const Program &P, Build &Read) {
  std::vector<BuildCommand> Added;
  for (BuildCommand &Command : Read.Commands) {
    BuildCommand Shared = Command;
    std::erase_if(Shared.Words, [](const Word &Next) { return languageOf(Next.Text).has_value(); });
    for (Word &Source : Command.Words) {
      if (!languageOf(Source.Text) || Command.What == BuildCommand::Loose)
        continue;
      std::string Path = pathFrom(Command.Dir, Source.Text);
      std::vector<Word> Flags = Read.SourceFlags[Path];
      // `kernels.cu` may be a link to `kernels.cpp`, so that nvcc compiles that.
      if (SmallString<256> Real;
          languageOf(Path) == Language::Cuda && !P.has(Path) && !sys::fs::real_path(Path, Real)) {
        Path = Real.str();
        Flags.push_back({"-xcu"});
      }
      if (Read.Headers.contains(Path))
        Source.Text.clear();
      if (Flags.empty() || Source.Text.empty())
        continue;
      BuildCommand &Own = Added.emplace_back(Shared);
      append_range(Own.Words, Flags);
      Own.Words.push_back({Path});
      Source.Text.clear();
    }
  }
  append_range(Read.Commands, Added);
}

Build readSetting(const Program &P, const BuildSetting &Setting) {
  Build Read = readBuilds(P, &Setting);
  separateSources(P, Read);
  dropOtherBuilds(P, Read);
  return Read;
}

} // namespace

PlainBuild readPlainBuild(const Program &P) {
  PlainBuild Found{readSetting(P, {})};
  std::map<std::string, std::string> Switches;
  if (!compilesCuda(P, Found.Read))
    Switches = Found.Read.CudaSwitches;
  size_t Tried = 0;
  for (const auto &[Name, Value] : Switches) {
    if (++Tried > MaxSwitches)
      break;
    if (Build Read = readSetting(P, {{{Name, Value}}}); compilesCuda(P, Read)) {
      Found = {std::move(Read), Name + "=" + Value};
      break;
    }
  }
  Found.Sources = usedBy(P, Found.Read);
  return Found;
}

} // namespace cuda_migrate
