#include "tool/engine/verdict/BuiltSources.h"

#include "matchers/project/BuildEdits.h"
#include "matchers/project/CompilerFlags.h"
#include "matchers/project/PlainBuild.h"
#include "matchers/project/Readers.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// 2011 for `-std=c++11`, and 0 for any other option.
unsigned yearOfStandard(StringRef Word) {
  unsigned Digits = 0;
  if (!Word.contains("-std=") || !to_integer(Word.take_back(2), Digits, 10))
    return 0;
  return Digits + (Digits > 80 ? 1900 : 2000);
}

Switches switchesOf(Language Lang, const PlannedUnit &Unit, bool HasCommand,
                    const UnitSettings &Settings) {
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
  bool ByNvcc = Lang == Language::Cuda || (HasCommand && runsNvcc(*Unit.From));
  Switches Found = readSwitches(Words, Lang, ByNvcc);
  // nvcc hands a host file to the host compiler with this, and Thrust tests it.
  if (ByNvcc && Lang != Language::Cuda)
    Found.ForHostCompiler.emplace_back("-D__NVCC__");
  return Found;
}

std::string hostCompilerOf(const BuildCommand &Command) {
  std::vector<std::string> Words = wordsOf(Command);
  std::vector<StringRef> Given = valuesOfOption(Words, {"-ccbin", "--compiler-bindir"});
  return Given.empty() ? "" : Given.back().str();
}

/// The builds of Python and qmake are not evaluated, but they name their sources.
bool isNamedByOtherBuild(const Program &P, StringRef Source) {
  return any_of(P.OtherFiles, [&](const auto &File) {
    return (buildFileKind(File.first) == BuildFileKind::Python || isQmakeFile(File.first)) &&
           File.second->text().contains(sys::path::filename(Source));
  });
}

/// Whether a recipe gives it to a text filter, so that what the compiler gets may differ.
bool isFiltered(const Program &P, StringRef Source) {
  return any_of(P.Builds.Commands, [&](const BuildCommand &Command) {
    return Command.What == BuildCommand::Recipe && !Command.Words.empty() &&
           is_contained({"m4", "sed", "awk", "perl", "python", "python2", "python3"},
                        sys::path::filename(Command.Words[0].Text)) &&
           any_of(Command.Words,
                  [&](const Word &Next) { return pathFrom(Command.Dir, Next.Text) == Source; });
  });
}

/// Whether a qmake project beside the source or above it has its sources one by one.
bool isListedForQmake(const Program &P, StringRef Source) {
  return any_of(P.OtherFiles, [&](const auto &File) {
    StringRef Text = File.second->text();
    return isQmakeFile(File.first) && isWithin(Source, sys::path::parent_path(File.first)) &&
           Text.contains("SOURCES") && !Text.contains("*.c") && !Text.contains("include(") &&
           !Text.contains("SUBDIRS");
  });
}

/// Repeats the last unit for each further architecture that takes other branches of its code.
void addArchitectures(const Program &P, ArrayRef<std::string> Chosen,
                      std::vector<BuiltUnit> &Units) {
  BuiltUnit Unit = Units.back();
  std::set<unsigned> Tested;
  for (const std::string &Path : Unit.Reaches) {
    const SourceFile &File = P.file(Path);
    for (const Span &Use : File.spellingsOf("__CUDA_ARCH__"))
      for (const RawToken &Token : File.tokensIn(File.lineStart(File.lineOf(Use.Begin)),
                                                 File.lineStart(File.lineOf(Use.Begin) + 1)))
        if (unsigned Number = 0; to_integer(Token.Text, Number, 10))
          Tested.insert(Number);
  }
  auto Outcomes = [&](StringRef Architecture) {
    unsigned Value = architectureNumber(Architecture) * 10;
    return std::pair(std::distance(Tested.begin(), Tested.lower_bound(Value)),
                     Tested.contains(Value));
  };
  std::vector<std::string> All = Unit.Options.Architectures;
  if (All.empty())
    All = Chosen;
  else if (!Unit.HasCommand)
    return;
  for (auto [Older, Next] : zip(All, drop_begin(All, All.empty() ? 0 : 1)))
    if (Unit.Command.Lang == Language::Cuda && Outcomes(Older) != Outcomes(Next)) {
      Unit.Options.Architectures = {Next};
      Units.push_back(Unit);
    }
}

} // namespace

BuiltSources findBuiltSources(const Program &Project, const UnitSettings &Settings,
                              ArrayRef<std::string> Chosen) {
  Program P = Project;
  PlainBuild Plain = readPlainBuild(P);
  P.Builds = std::move(Plain.Read);
  BuiltSources Found{.Setting = Plain.Setting};
  std::set<std::string> &Used = Plain.Sources;
  for (const BuildCommand &Entry : Settings.Database)
    for (std::string &Source : compiledBy(P, Entry))
      Used.insert(std::move(Source));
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
    if (!Unit.HasCommand && isBuiltAsCuda(Project, File))
      Unit.Command.Lang = Language::Cuda;
    Unit.Options = switchesOf(Unit.Command.Lang, Planned, Unit.HasCommand, Settings);
    if (Unit.HasRecipe)
      Unit.HostCompiler = hostCompilerOf(*Planned.From);
    Unit.HasUnparsedWays = Planned.HasUnparsedWays;
    if (Unit.Command.ForNvrtc)
      Unit.Unused = "NVRTC compiles it at run time";
    else if (!Unit.HasCommand && isFiltered(P, File))
      Unit.Unused = "the build generates another file from it";
    else if ((Found.HasBuild || isListedForQmake(P, File)) && !Used.contains(File) &&
             !isNamedByOtherBuild(P, File))
      Unit.Unused = "the build files that could be read do not compile it";
    for (const std::string &Define : Unit.Command.Flags.Defines)
      if (P.Builds.UncertainMacros.contains(Define))
        Unit.UncertainMacros.insert(Define);
    Unit.HasOptionsFile = Unit.HasCommand && any_of(Planned.From->Words, [](const Word &Next) {
                            StringRef Name = StringRef(Next.Text).split('=').first;
                            return Name == "--options-file" || Name == "-optf";
                          });
    addArchitectures(P, Chosen, Found.Units);
  }
  return Found;
}

} // namespace cuda_migrate
