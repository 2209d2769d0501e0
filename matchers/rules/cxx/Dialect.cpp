#include "matchers/rules/cxx/Dialect.h"

#include "matchers/project/CompilerFlags.h"
#include "matchers/source/Edits.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// For what follows `c++` in `-std=c++11`.
unsigned yearOf(StringRef Standard) {
  return StringSwitch<unsigned>(Standard)
      .Cases({"98", "03"}, 1998)
      .Cases({"0x", "11"}, 2011)
      .Cases({"1y", "14"}, 2014)
      .Cases({"1z", "17"}, 2017)
      .Default(2020);
}

/// What the nearest CMake list above a unit sets its standard to.
std::optional<unsigned> yearFromCMake(const Program &P, const UnitCommand &Unit,
                                      StringRef Variable) {
  for (StringRef Dir = Unit.File; !(Dir = sys::path::parent_path(Dir)).empty();)
    if (auto List = P.OtherFiles.find((Dir + "/CMakeLists.txt").str()); List != P.OtherFiles.end())
      for (const Span &Name : List->second->spellingsOf(Variable))
        if (RawToken Value = tokenAfter(*List->second, Name);
            Value.is(clang::tok::numeric_constant))
          return yearOf(Value.Text);
  return std::nullopt;
}

} // namespace

bool Dialect::accepts(const Leniency &Form) const {
  // A build that asks for C++20 was written for today's compilers, and the parser misreads it.
  return Year < Form.Ended || Year > 2017 ||
         any_of(Form.Options, [&](const std::string &Option) { return Options.contains(Option); });
}

Dialects::Dialects(const Program &Project) : P(Project) {
  for (const BuildCommand &Command : P.Builds.Commands) {
    if (Command.What == BuildCommand::Loose)
      LooseByDir.try_emplace(Command.Dir, &Command);
    if (Command.What != BuildCommand::Listed)
      for (const std::string &Source : compiledBy(P, Command))
        ByFile[Source].push_back(&Command);
  }
}

Dialect Dialects::read(const BuildCommand *Command, const UnitCommand &Unit) const {
  Dialect Found;
  if (!Command)
    return Found;
  if (sys::path::filename(Command->File) == "CMakeLists.txt") {
    // CMake gives nvcc the C++ standard unless it has one for CUDA. FindCUDA gives it neither.
    bool IsCuda = Unit.Lang == Language::Cuda;
    bool PassesOn = Command->What == BuildCommand::CMakeTarget &&
                    !Command->Words[0].Text.starts_with("cuda_") &&
                    !P.file(Command->File).text().contains("CUDA_STANDARD");
    if (!IsCuda || PassesOn)
      Found.Year = yearFromCMake(P, Unit, "CMAKE_CXX_STANDARD").value_or(Found.Year);
    if (IsCuda)
      Found.Year = yearFromCMake(P, Unit, "CMAKE_CUDA_STANDARD").value_or(Found.Year);
  }
  // nvcc hands on lists of options: -Xcompiler=-w,-std=c++11.
  SmallVector<StringRef> Parts;
  for (const Word &Next : Command->Words)
    SplitString(Next.Text, Parts, " ,=");
  for (auto [Index, Part] : enumerate(Parts)) {
    bool NamesStandard = Index > 0 && Parts[Index - 1].ltrim('-') == "std";
    if (NamesStandard && Part.contains("++"))
      Found.Year = yearOf(Part.split("++").second);
    else if (Part == "-ansi")
      Found.Year = 1998;
    // ISO C hides the names that POSIX adds to its headers.
    if (NamesStandard && !Part.contains("++") && !Part.starts_with("gnu") &&
        Unit.Lang == Language::C)
      Found.Options.insert("-ansi");
    if (Part.starts_with("-"))
      Found.Options.insert(Part.str());
  }
  if (Unit.Lang == Language::C)
    Found.Year = Dialect().Year;
  return Found;
}

std::vector<Dialect> Dialects::of(const UnitCommand &Unit) const {
  std::vector<Dialect> All;
  if (auto Known = ByFile.find(Unit.File); Known != ByFile.end())
    for (const BuildCommand *Command : Known->second)
      All.push_back(read(Command, Unit));
  for (StringRef Dir = Unit.File; All.empty(); Dir = sys::path::parent_path(Dir))
    if (auto Loose = LooseByDir.find(Dir); Loose != LooseByDir.end() || Dir.empty())
      All.push_back(read(Dir.empty() ? nullptr : Loose->second, Unit));
  return All;
}

bool Dialects::allAccept(const UnitCommand &Unit, const Leniency &Form) const {
  return all_of(of(Unit), [&](const Dialect &Used) { return Used.accepts(Form); });
}

} // namespace cuda_migrate
