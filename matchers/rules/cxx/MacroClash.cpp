#include "matchers/rules/cxx/MacroClash.h"

#include "matchers/ast/LeakedMacros.h"
#include "matchers/rules/cxx/Rejection.h"

using namespace clang;

namespace cuda_migrate {
namespace {

struct MacroClash {
  std::string Macro;
  /// The start of the project's `#include` that leads to the header.
  Span Line;
};

/// `#include` lines that follow each other, and the macros that break their headers.
struct ShieldedLines {
  const SourceFile *File;
  const Inclusion *First, *Last;
  std::set<std::string> Macros;
};

/// Before: #include <thrust/sort.h>
/// After:  #pragma push_macro("E"), #undef E, #include <thrust/sort.h>, #pragma pop_macro("E")
void reportShielded(Planner &Plan, const ShieldedLines &Run) {
  const SourceFile &File = *Run.File;
  std::string Before, After, Break = File.lineEnding().str();
  for (const std::string &Macro : Run.Macros) {
    Before += llvm::formatv("#pragma push_macro(\"{0}\"){1}#undef {0}{1}", Macro, Break);
    After += llvm::formatv("#pragma pop_macro(\"{0}\"){1}", Macro, Break);
  }
  unsigned End = File.lineAfter(lineOf(File, *Run.Last).End);
  if (!File.text().take_front(End).ends_with("\n"))
    After.insert(0, Break);
  Plan.report(nameIn(File, *Run.First),
              llvm::formatv("the project's {0} '{1}' {2} a name that this header now uses",
                            Run.Macros.size() == 1 ? "macro" : "macros",
                            llvm::join(Run.Macros, "', '"),
                            Run.Macros.size() == 1 ? "replaces" : "each replace"),
              Fix{{{{File.path(), Run.First->Offset, Run.First->Offset}, Before},
                   {{File.path(), End, End}, After}}});
}

} // namespace

void collectMacroClashes(Unit &U) {
  std::set<std::pair<StringRef, Span>> Seen;
  for (const auto &[Name, Macro, Where] : U.leakedMacros().harmful()) {
    Place Steps = U.place(Where);
    auto Last = llvm::find_if(llvm::reverse(Steps), std::mem_fn(&Span::valid));
    if (Last == Steps.rend() || !Seen.emplace(Name, *Last).second ||
        isInGuessedBranch(U.index(), U.expansion(Macro->getDefinitionLoc())))
      continue;
    const SourceFile &File = U.file(Last->File);
    for (const Inclusion &Line : File.includes())
      if (File.lineOf(Line.Offset) == File.lineOf(Last->Begin))
        U.record(MacroClash{Name.str(), {Last->File, Line.Offset, Line.Offset}});
  }
}

void planMacroClashes(Planner &Plan) {
  const Program &P = Plan.program();
  std::map<Span, std::set<std::string>> ByLine;
  for (const Parse &Done : P.Parses)
    for (const MacroClash &Clash : Done.Index->Facts.all<MacroClash>())
      if (isAsBuilt(Done.Command) && Plan.isOurs(Clash.Line))
        ByLine[Clash.Line].insert(Clash.Macro);
  std::vector<ShieldedLines> Runs;
  for (auto &[Where, Macros] : ByLine) {
    const SourceFile &File = P.file(Where.File);
    const Inclusion *Line = &*std::ranges::find(File.includes(), Where.Begin, &Inclusion::Offset);
    if (Runs.empty() || Runs.back().File != &File ||
        File.lineOf(Runs.back().Last->Offset) + 1 != File.lineOf(Line->Offset))
      Runs.push_back({&File, Line});
    Runs.back().Last = Line;
    Runs.back().Macros.merge(Macros);
  }
  for (const ShieldedLines &Run : Runs)
    reportShielded(Plan, Run);
}

} // namespace cuda_migrate
