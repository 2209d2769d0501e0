#include "matchers/plan/Planner.h"
#include "matchers/project/Readers.h"
#include "matchers/source/Disk.h"
#include "matchers/source/Edits.h"
#include "matchers/source/IncludeNames.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// `defined(_WIN32)`, `__APPLE__` or `_MSC_VER >= 1400`.
bool testsForOtherSystem(StringRef Test) {
  Test = Test.trim(" ()");
  Test.consume_front("defined");
  auto [Macro, Rest] = getToken(Test, " ()");
  return (Rest.empty() || Rest.ltrim().starts_with('>')) &&
         is_contained({"WIN32", "WIN64", "MSC_VER", "APPLE", "MACOSX"}, Macro.trim('_'));
}

bool isOnlyForOtherSystems(const SourceFile &File, const Inclusion &Line) {
  return any_of(File.conditionsAt(Line.Offset), [](StringRef Test) {
    return !Test.contains("!(") && all_of(split(Test, "||"), [](StringRef Choice) {
      return any_of(split(Choice, "&&"), testsForOtherSystem);
    });
  });
}

/// `config.h` beside a `Config.h` is more likely yet to be made than misspelled.
bool mayBeGenerated(const Program &P, StringRef Written) {
  StringRef Name = sys::path::filename(Written, sys::path::Style::windows);
  return Name == "config.h" || Name == "version.h" || any_of(P.OtherFiles, [&](const auto &Other) {
           return buildFileKind(Other.first) != BuildFileKind::VisualStudio &&
                  Other.second->text().contains(Name);
         });
}

/// Before: #include "..\Common\util.h"    After: #include "../common/Util.h"
void planWindowsInclude(Planner &Plan) {
  const Program &P = Plan.program();
  IncludeNames Names(P);
  for (const auto &[Path, File] : P.Files)
    for (const Inclusion &Line : File->includes()) {
      Span Where = nameIn(*File, Line);
      if (Names.nameIn(*File, Line) == Line.Name || isOnlyForOtherSystems(*File, Line) ||
          !Plan.isOurs(Where))
        continue;
      Plan.needReaders(Path);
      std::vector<std::string> Dirs;
      for (ParseId Id : Plan.readersOf(Path))
        append_range(Dirs, P.command(Id).Flags.IncludeDirs);
      auto Corrected = Names.corrected(*File, Line, Dirs, existsOnDisk);
      if (!Corrected)
        continue;
      bool CaseDiffers =
          Corrected->Name != sys::path::convert_to_slash(Line.Name, sys::path::Style::windows);
      std::string Name = Corrected->Name;
      Name.erase(
          llvm::unique(Name, [](char Left, char Right) { return Left == '/' && Right == '/'; }),
          Name.end());
      Fix Remedy{{{Where, Name}}};
      if (CaseDiffers && (!Corrected->Certain || mayBeGenerated(P, Line.Name)))
        Remedy.Assumption = formatv("no other header is called {0}", Line.Name);
      Plan.report(Where,
                  formatv("only Windows finds {0}, because of its {1}", Line.Name,
                          CaseDiffers ? "letter case" : "backslashes"),
                  std::move(Remedy));
    }
}

const RuleRegistration WindowsIncludeRule({
    .Name = "windows-include",
    .Summary = "an #include has backslashes or the wrong letter case",
    .Needed = from<0>,
    .Plan = planWindowsInclude,
    .Symptoms = {{.Pattern = "[\\\\][A-Za-z0-9_]+\\.(h|hpp|cuh): No such file",
                  .Cause = "The #include has backslashes, which only Windows accepts."}},
});

} // namespace
} // namespace cuda_migrate
