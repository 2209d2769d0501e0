#include "matchers/plan/Planner.h"
#include "matchers/project/BuildEdits.h"
#include "matchers/project/BuildText.h"
#include "matchers/project/CompilerFlags.h"
#include "matchers/source/Disk.h"
#include "matchers/source/Edits.h"
#include "matchers/source/IncludeNames.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

class HeaderPlanner {
public:
  explicit HeaderPlanner(Planner &Planning)
      : Plan(Planning), P(Plan.program()), Text(P), Names(P) {}

  /// Before: #include <shape.h>    After: #include "shape.h"
  void run() {
    for (const auto &[Path, File] : P.Files)
      for (const Inclusion &Line : File->includes()) {
        if (!Line.Angled || !P.Files.contains(pathFrom(sys::path::parent_path(Path), Line.Name)) ||
            pathFrom(sys::path::parent_path(Path), Line.Name) == Path ||
            Names.isSystemHeader(Line.Name))
          continue;
        Span Name = nameIn(*File, Line);
        if (!Plan.isOurs(Name))
          continue;
        if (none_of(Plan.readersOf(Path), [&](ParseId Id) { return misses(Id, Path, Line); }))
          continue;
        Fix Change{{{{Path, Name.Begin - 1, Name.End + 1}, '"' + Line.Name + '"'}}};
        if (hasNamesake(Line.Name))
          Change.Assumption =
              formatv("no build expects a different {0} from the one next to this file", Line.Name);
        Plan.report(Name,
                    formatv("the build does not find <{0}>, since angle brackets do not search the "
                            "file's own folder",
                            Line.Name),
                    std::move(Change));
      }
  }

private:
  bool hasNamesake(const std::string &Name) const {
    return count_if(make_first_range(P.Files),
                    [&](StringRef Path) { return Path.ends_with(pathFrom("/", Name)); }) > 1;
  }

  static bool finds(const CompileFlags &Flags, const Inclusion &Line) {
    return any_of(Flags.IncludeDirs,
                  [&](StringRef Dir) { return existsOnDisk(pathFrom(Dir, Line.Name)); });
  }

  bool misses(ParseId Id, const std::string &Path, const Inclusion &Line) {
    const UnitCommand &Unit = P.command(Id);
    if (!Unit.Assumed.empty() || Unit.Standalone || Unit.ForNvrtc || finds(Unit.Flags, Line) ||
        !P.index(Id).covers({Path, Line.Offset, Line.Offset}))
      return false;
    const Commands &Compiles = commandsFor(Unit.File);
    return !Compiles.empty() && all_of(Compiles, [&](const BuildCommand *Command) {
      return !finds(readCompilerFlags(wordsOf(*Command), Command->Dir), Line) &&
             isKnown(*Command, Line);
    });
  }

  const Commands &commandsFor(const std::string &Unit) {
    if (BySource.empty())
      for (const BuildCommand &Command : P.Builds.Commands)
        if (Command.What != BuildCommand::Loose)
          for (const std::string &Source : compiledBy(P, Command))
            BySource[Source].push_back(&Command);
    return BySource[Unit];
  }

  /// Whether all the folders that the command searches were read.
  bool isKnown(const BuildCommand &Command, const Inclusion &Line) {
    if (Command.What == BuildCommand::CMakeTarget)
      return Text.inFilesWith({"INCLUDE_CURRENT_DIR", "_INCLUDE_DIRECTORIES"}).empty() &&
             !anyListMayFind(Line);
    auto [Known, IsNew] = KnownRecipes.try_emplace(&Command);
    return IsNew ? Known->second = isKnownRecipe(Command) : Known->second;
  }

  bool isKnownRecipe(const BuildCommand &Command) {
    const Statement *Written = Text.writtenAs(Command);
    if (Command.What != BuildCommand::Recipe || !Written ||
        !Text.inFilesWith({"CPATH", "_INCLUDE_PATH"}).empty())
      return false;
    return all_of(Text.withSources(*Written), [&](const Statement *In) {
      return all_of(In->Words, [&](const WrittenWord &Word) {
        return Word.Function != "shell" && !Word.Text.contains('`') &&
               none_of(referencesIn(Word.Text),
                       [&](StringRef Name) { return mayBeFolder(Name, Word, *In); });
      });
    });
  }

  /// A variable that the file does not set may come from the environment or from another Makefile.
  bool mayBeFolder(StringRef Name, const WrittenWord &Word, const Statement &In) {
    Statements Own = Text.assignmentsTo(Name, In);
    if (Word.Text.starts_with("-I") && Own.empty() && !Name.contains_insensitive("cuda") &&
        !Name.contains_insensitive("sdk"))
      return true;
    return any_of(Text.inFilesWith({Name}), [&](const Statement *Other) {
      return !is_contained(Own, Other) &&
             (Other->What == Statement::Assignment
                  ? Other->Name == Name && (Own.empty() || Other->Line.contains("export"))
                  : any_of(Other->Words, [&](const WrittenWord &Next) {
                      return Next.Text.starts_with(Name.str() + "=");
                    }));
    });
  }

  /// A target also gets the folders of those that it links.
  bool anyListMayFind(const Inclusion &Line) {
    for (const BuildCommand &Command : P.Builds.Commands)
      if (buildFileKind(Command.File) == BuildFileKind::CMake &&
          finds(readCompilerFlags(wordsOf(Command), Command.Dir), Line))
        return true;
    return any_of(Text.inFilesWith({"include_directories", "INCLUDE_DIRECTORIES"}),
                  [&](const Statement *Next) {
                    return StringRef(Next->Line).contains_insensitive("include_directories") &&
                           (Next->Line.contains("$<") || Next->Name.starts_with("set_") ||
                            Next->File->path().ends_with(".cmake"));
                  });
  }

  Planner &Plan;
  const Program &P;
  BuildText Text;
  IncludeNames Names;
  std::map<std::string, Commands> BySource;
  std::map<const BuildCommand *, bool> KnownRecipes;
};

const RuleRegistration AngledOwnHeaderRule({
    .Name = "angled-own-header",
    .Summary = "a header in the source file's own folder is included with angle brackets",
    .Needed = from<7000>,
    .ReadsHostUnits = true,
    .Plan = [](Planner &Plan) { HeaderPlanner(Plan).run(); },
});

} // namespace
} // namespace cuda_migrate
