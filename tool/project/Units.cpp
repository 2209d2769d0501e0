#include "tool/project/Units.h"

#include "matchers/project/CompilerFlags.h"
#include "matchers/project/Readers.h"
#include "tool/project/Nvrtc.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// Some builds give `.c` and `.cpp` files to nvcc in ways that cannot be read.
bool needsNvcc(const SourceFile &File) {
  auto Always = [&](unsigned Offset) {
    return File.conditionsAt(Offset).empty() && !File.macroAround(Offset);
  };
  if (File.text().contains("<<<") && any_of(File.tokens(), [&](const RawToken &Token) {
        return File.text().substr(Token.Begin).starts_with("<<<") && Always(Token.Begin);
      }))
    return true;
  return any_of(File.spellingsOf("threadIdx"),
                [&](const Span &Use) { return Always(Use.Begin); }) &&
         File.text().contains("__global__");
}

/// The values that the flags give to macros which the unit's code spells, or with `InTests` its
/// `#if` lines too.
std::map<std::string, std::string> valuesIn(const Program &P, const PlannedUnit &Unit,
                                            bool InTests) {
  std::map<std::string, std::string> Values;
  for (StringRef Define : Unit.Command.Flags.Defines) {
    auto [Name, Value] = Define.split('=');
    auto Spells = [&](const std::string &File) {
      return any_of(P.file(File).spellingsOf(Name), [&](const Span &Use) {
        return InTests || !P.file(File).inDirective(Use.Begin);
      });
    };
    if ((InTests || !Value.empty()) &&
        (Spells(Unit.Command.File) || any_of(make_first_range(Unit.IncludedAt), Spells)))
      Values["-D" + Name.str()] = Value;
  }
  return Values;
}

} // namespace

UnitCatalog::UnitCatalog(const Program &Project, const UnitSettings &Given)
    : P(Project), Settings(Given), Includes(P) {
  // The most trustworthy account of a file's flags wins.
  auto Take = [&](ArrayRef<BuildCommand> Commands, BuildCommand::Kind Kind) {
    std::map<std::string, std::vector<const BuildCommand *>> Found;
    for (const BuildCommand &Command : Commands)
      if (Command.What == Kind)
        for (const std::string &Source : compiledBy(P, Command))
          Found[Source].push_back(&Command);
    Compilers.merge(Found);
  };
  Take(Settings.Database, BuildCommand::Listed);
  Take(P.Builds.Commands, BuildCommand::CMakeTarget);
  Take(P.Builds.Commands, BuildCommand::Recipe);
  // Visual Studio projects and pattern rules also name files that are only included.
  std::set<std::string> Certain;
  for (const auto &[Source, Commands] : Compilers)
    if (!Commands[0]->FromPattern)
      Certain.insert(Source);
  Take(P.Builds.Commands, BuildCommand::Listed);
  for (const BuildCommand &Command : P.Builds.Commands)
    if (Command.What == BuildCommand::Loose)
      LooseByDir.try_emplace(Command.Dir, &Command);

  std::set<std::string> Included;
  for (const std::string &File : make_first_range(P.Files))
    if (languageOf(File))
      for (PlannedUnit &Unit : plan(File)) {
        for (const std::string &Header : make_first_range(Unit.IncludedAt))
          // A leftover that no build names does not hide a source that one does.
          if (Header != File && languageOf(Header) &&
              !(Compilers.contains(Header) && isLeftover(File, Compilers[Header])))
            Included.insert(Header);
        Units.push_back(std::move(Unit));
      }
  std::erase_if(Units, [&](const PlannedUnit &Unit) {
    return Included.contains(Unit.Command.File) && !Certain.contains(Unit.Command.File);
  });
  std::set<std::string> Loaded = loadedByNvrtc(P);
  for (PlannedUnit &Unit : Units)
    Unit.Command.ForNvrtc =
        Loaded.contains(Unit.Command.File) && !Certain.contains(Unit.Command.File);
}

bool UnitCatalog::isLeftover(const std::string &File, ArrayRef<const BuildCommand *> Lists) const {
  // `$(ProjectName).cu` or `App.cu` may stand for it.
  auto IsUnresolved = [&](const BuildCommand *List) {
    return any_of(List->Words, [&](const Word &Next) {
      return StringRef(Next.Text).ends_with_insensitive(".cu") &&
             !P.has(pathFrom(List->Dir, Next.Text));
    });
  };
  return !Compilers.contains(File) && none_of(Lists, IsUnresolved) &&
         none_of(P.OtherFiles, [&](const auto &Other) {
           return Other.second->text().contains_insensitive(sys::path::filename(File));
         });
}

PlannedUnit UnitCatalog::standalone(const std::string &File) {
  UnitCommand Command = commandFor(File, nearestLooseFlags(File));
  Command.Lang = Language::Cuda;
  Command.Standalone = true;
  return Includes.follow(Command).front();
}

std::vector<PlannedUnit> UnitCatalog::plan(const std::string &File) {
  auto Known = Compilers.find(File);
  if (Known == Compilers.end())
    return follow(commandFor(File, nearestLooseFlags(File)), nearestLooseFlags(File));

  // Which macros are defined is explored by turning branches on. Other values and other headers
  // need a parse of their own.
  auto Values = [&](const PlannedUnit &Unit) {
    return valuesIn(P, Unit, Settings.EachSetOfMacros);
  };
  std::vector<PlannedUnit> Ways;
  auto IsCuda = [](const UnitCommand &Command) { return Command.Lang == Language::Cuda; };
  std::set<std::tuple<std::vector<std::string>, std::vector<std::string>, bool>> Tried;
  // A pattern rule further up may match the file too, and never be used for it.
  std::multimap<ptrdiff_t, const BuildCommand *> NearestFirst;
  for (const BuildCommand *From : Known->second)
    NearestFirst.emplace(-sharedFolders(From->Dir, File), From);
  for (const BuildCommand *From : make_second_range(NearestFirst)) {
    UnitCommand Command = commandFor(File, From);
    if (Ways.size() <= MaxWaysForOneFile &&
        Tried.emplace(Command.Flags.IncludeDirs, Command.Flags.Defines, IsCuda(Command)).second)
      for (PlannedUnit &Unit : follow(Command, From))
        if (none_of(Ways, [&](const PlannedUnit &Other) {
              return Other.IncludedAt == Unit.IncludedAt && Values(Other) == Values(Unit) &&
                     IsCuda(Other.Command) == IsCuda(Unit.Command);
            }))
          Ways.push_back(std::move(Unit));
  }
  if (Ways.size() > MaxWaysForOneFile) {
    Ways.resize(MaxWaysForOneFile);
    Ways[0].HasUnparsedWays = true;
  }
  bool PathsDiffer = any_of(Ways, [&](const PlannedUnit &Unit) {
    return Unit.Command.Flags.IncludeDirs != Ways[0].Command.Flags.IncludeDirs &&
           Unit.IncludedAt != Ways[0].IncludedAt;
  });
  bool ValuesDiffer = any_of(
      drop_begin(Ways), [&](const PlannedUnit &Unit) { return Values(Unit) != Values(Ways[0]); });
  // One source may give both a kernel and its version for the CPU.
  bool LanguagesDiffer =
      !all_equal(map_range(Ways, [&](const PlannedUnit &Unit) { return IsCuda(Unit.Command); }));
  for (PlannedUnit &Unit : Ways) {
    if (LanguagesDiffer)
      Unit.Command.Choices["-x " + File] = IsCuda(Unit.Command) ? "cu" : "c++";
    if (PathsDiffer)
      Unit.Command.Choices["-I"] = join(Unit.Command.Flags.IncludeDirs, ":");
    if (ValuesDiffer)
      Unit.Command.Choices.merge(Values(Unit));
  }
  return Ways;
}

std::vector<PlannedUnit> UnitCatalog::follow(const UnitCommand &Command, const BuildCommand *From) {
  std::vector<PlannedUnit> Ways = Includes.follow(Command);
  for (PlannedUnit &Unit : Ways)
    Unit.From = From;
  return Ways;
}

UnitCommand UnitCatalog::commandFor(const std::string &File, const BuildCommand *From) const {
  UnitCommand Command{.File = File, .Origin = NoBuildFile.str()};
  CompileFlags &Flags = Command.Flags;
  if (From) {
    Flags = readCompilerFlags(wordsOf(*From), From->Dir);
    Language Lang = Flags.ForcedLanguage.value_or(languageOf(File).value_or(Language::Cuda));
    StringRef Compiler = From->Words.empty() ? "" : StringRef(From->Words[0].Text);
    bool IsHostCompiler = namesCompiler(Compiler) && !Compiler.contains_insensitive("nvcc");
    Flags = readCompilerFlags(wordsOf(*From, Lang), From->Dir, /*ForNvcc=*/!IsHostCompiler);
    Command.Origin = P.displayPath(From->File);
    Command.Relocatable = isRelocatable(wordsOf(*From));
    if (From->What == BuildCommand::Loose)
      Flags.ForcedLanguage.reset();
    if (runsCompiler(*From) && StringRef(From->Words[0].Text).contains("++") &&
        !Flags.ForcedLanguage && languageOf(File) == Language::C)
      Flags.ForcedLanguage = Language::Cxx;
  }
  Command.Relocatable |= Settings.Relocatable;
  append_range(Flags.Defines, Settings.Extra.Defines);
  append_range(Flags.IncludeDirs, Settings.Extra.IncludeDirs);
  append_range(Flags.ForcedIncludes, Settings.Extra.ForcedIncludes);
  Command.Lang = Settings.Extra.ForcedLanguage.value_or(
      Flags.ForcedLanguage.value_or(languageOf(File).value_or(Language::Cuda)));
  if (Command.Lang != Language::Cuda && needsNvcc(P.file(File)))
    Command.Lang = Language::Cuda;
  return Command;
}

const BuildCommand *UnitCatalog::nearestLooseFlags(StringRef File) const {
  while (!(File = sys::path::parent_path(File)).empty())
    if (auto Found = LooseByDir.find(File); Found != LooseByDir.end())
      return Found->second;
  return nullptr;
}

} // namespace cuda_migrate
