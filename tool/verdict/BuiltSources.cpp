#include "tool/verdict/BuiltSources.h"

#include "matchers/builds/CompilerFlags.h"
#include "matchers/builds/Readers.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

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
  return buildFileKind(Command.File) == BuildFileKind::Make &&
         Command.Dir != sys::path::parent_path(Command.File) && P.has(Command.Dir + "/Makefile");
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

/// `kernels.cu` may be a link to `kernels.cpp`, so that nvcc compiles that.
void followLinks(const Program &P, Build &Read) {
  std::vector<BuildCommand> Added;
  for (const BuildCommand &Command : Read.Commands)
    for (const Word &Next : Command.Words) {
      std::string Path = pathFrom(Command.Dir, Next.Text);
      SmallString<256> Real;
      if (languageOf(Path) != Language::Cuda || P.has(Path) || sys::fs::real_path(Path, Real))
        continue;
      BuildCommand &Own = Added.emplace_back(Command);
      std::erase_if(Own.Words,
                    [](const Word &Other) { return languageOf(Other.Text).has_value(); });
      for (Word &Flag : Own.Words)
        if (Flag.For == Word::CudaOnly)
          Flag.For = Word::Always;
      append_values(Own.Words, Word{"-xcu"}, Word{std::string(Real)});
    }
  append_range(Read.Commands, Added);
}

Build readSetting(const Program &P, const BuildSetting &Setting) {
  Build Read = readBuilds(P, &Setting);
  followLinks(P, Read);
  dropOtherBuilds(P, Read);
  return Read;
}

/// Returns the variable that had to be set, if one had.
std::string configure(Program &P) {
  constexpr size_t MaxSwitches = 8;
  P.Builds = readSetting(P, {});
  if (compilesCuda(P, P.Builds))
    return "";
  size_t Tried = 0;
  for (auto [Name, Value] : P.Builds.CudaSwitches) {
    if (++Tried > MaxSwitches)
      break;
    if (Build Read = readSetting(P, {{{Name, Value}}}); compilesCuda(P, Read)) {
      P.Builds = std::move(Read);
      return Name + "=" + Value;
    }
  }
  return "";
}

/// 2011 for `-std=c++11`, and 0 for any other option.
unsigned yearOfStandard(StringRef Word) {
  unsigned Digits = 0;
  if (!Word.contains("-std=") || !to_integer(Word.take_back(2), Digits, 10))
    return 0;
  return Digits + (Digits > 80 ? 1900 : 2000);
}

Switches switchesOf(const PlannedUnit &Unit, bool HasCommand, const UnitSettings &Settings) {
  Language Lang = Unit.Command.Lang;
  std::vector<std::string> Words =
      Unit.From ? wordsOf(*Unit.From, Lang) : std::vector<std::string>();
  // CMake takes the latest of the standards that a target asks for.
  if (Unit.From && Unit.From->What == BuildCommand::CMakeTarget && any_of(Words, yearOfStandard))
    Words.push_back(std::ranges::max(Words, {}, yearOfStandard));
  // Flags that may be for other files can only make the compiler more lenient.
  if (!HasCommand)
    std::erase_if(Words, [&](StringRef Word) {
      return Word.contains("Werror") || Word.contains("pedantic") ||
             Word.contains("maxrregcount") ||
             (Lang == Language::Cuda && yearOfStandard(Word) && yearOfStandard(Word) < 2017);
    });
  append_range(Words, Settings.ExtraWords);
  return readSwitches(Words, Lang, Lang == Language::Cuda || (HasCommand && runsNvcc(*Unit.From)));
}

/// Python's builds are not read, but they name their sources.
bool isNamedByPython(const Program &P, StringRef Source) {
  return any_of(P.OtherFiles, [&](const auto &File) {
    return buildFileKind(File.first) == BuildFileKind::Python &&
           File.second->text().contains(sys::path::filename(Source));
  });
}

} // namespace

BuiltSources findBuiltSources(const Program &Project, const UnitSettings &Settings) {
  Program P = Project;
  BuiltSources Found{.Setting = configure(P)};
  std::set<std::string> Used = usedBy(P, P.Builds);
  Used.merge(usedBy(P, {.Commands = Settings.Database}));
  Found.HasBuild = !Used.empty();

  UnitSettings Exact = Settings;
  Exact.EachSetOfMacros = true;
  UnitCatalog Catalog(P, Exact);
  for (const PlannedUnit &Planned : Catalog.units()) {
    const std::string &File = Planned.Command.File;
    BuiltUnit &Unit = Found.Units.emplace_back(BuiltUnit{Planned.Command, {File}});
    for (const std::string &Header : make_first_range(Planned.IncludedAt))
      Unit.Reaches.insert(Header);
    Unit.HasCommand = Planned.From && Planned.From->What != BuildCommand::Loose;
    Unit.HasRecipe = Unit.HasCommand && Planned.From->What == BuildCommand::Recipe;
    Unit.Options = switchesOf(Planned, Unit.HasCommand, Settings);
    Unit.HasUnparsedWays = Planned.HasUnparsedWays;
    if (Unit.Command.ForNvrtc)
      Unit.Unused = "NVRTC compiles it at run time";
    else if (Found.HasBuild && !Used.contains(File) && !isNamedByPython(P, File))
      Unit.Unused = "the build files that could be read do not compile it";
  }
  return Found;
}

} // namespace cuda_migrate
