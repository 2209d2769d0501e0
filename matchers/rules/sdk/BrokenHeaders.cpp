#include "matchers/rules/sdk/BrokenHeaders.h"

#include "matchers/project/BuildEdits.h"
#include "matchers/project/CompilerFlags.h"
#include "matchers/project/Statement.h"
#include "matchers/rules/sdk/SdkHeaders.h"

#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// Whether a Makefile above the source asks the shell for a list of files, which is not known here.
bool mayBeFoundByShell(const Program &P, const std::string &Source) {
  for (const auto &[Path, File] : P.OtherFiles)
    if (buildFileKind(Path) == BuildFileKind::Make &&
        isWithin(Source, sys::path::parent_path(Path)))
      for (const Statement &Next : statementsOf(File).All)
        if (any_of(Next.Words, [](const WrittenWord &Word) {
              return Word.Function == "shell" && Word.Text.contains('*');
            }))
          return true;
  return false;
}

/// Whether a Visual Studio project compiles the source, and the build for this system does not.
bool isOnlyForVisualStudio(const Program &P, const std::string &Source) {
  bool IsListed = false;
  for (const BuildCommand &Command : P.Builds.Commands) {
    if (links(Command) && linkedBy(P, Command).contains(Source))
      return false;
    if (Command.FromPattern || !is_contained(compiledBy(P, Command), Source))
      continue;
    if (buildFileKind(Command.File) != BuildFileKind::VisualStudio)
      return false;
    IsListed = true;
  }
  return IsListed && !mayBeFoundByShell(P, Source);
}

/// Whether the unit's link has a source of the project's for this function.
bool isSupplied(const Planner &Plan, const Parse &Done, StringRef Function) {
  const Program &P = Plan.program();
  std::vector<Span> Definitions = Plan.definitionsOf(Function);
  // A repository of several programs may hold a copy for each.
  for (StringRef Dir = Done.Command.File; !Dir.empty(); Dir = sys::path::parent_path(Dir)) {
    auto IsElsewhere = [&](const Span &Own) { return !isWithin(Own.File, Dir); };
    if (!all_of(Definitions, IsElsewhere))
      std::erase_if(Definitions, IsElsewhere);
  }
  return any_of(Definitions, [&](const Span &Own) {
    return Done.Index->Files.contains(Own.File) || !isOnlyForVisualStudio(P, Own.File) ||
           isOnlyForVisualStudio(P, Done.Command.File);
  });
}

/// The project's copies of the SDK's headers, if a unit calls what only the SDK's library defined.
std::set<std::string> headersWithoutLibrary(const Planner &Plan, const Parse &Done) {
  const UnitIndex &Index = *Done.Index;
  std::set<std::string> Found;
  for (const std::string &Path : make_first_range(Index.Files))
    if (sdkHeaderKind(Path) == SdkHeader::Helpers &&
        any_of(Index.Functions, [&](const Function &Next) {
          return !Next.Defined && looksLikeHelper(Next.Name) &&
                 Index.CalledFunctions.contains(Next.Id) &&
                 !Plan.program().file(Path).spellingsOf(Next.Name).empty() &&
                 !isSupplied(Plan, Done, Next.Name);
        }))
      Found.insert(fileNameOf(Path).str());
  // The two came with one library, and the new header stands for both.
  if (Found.contains("multithreading.h"))
    Found.insert("cutil.h");
  return Found;
}

/// The SDK's headers that a parse lacks, and the project's copies that lack parts of their own.
std::set<std::string> brokenHeadersIn(const Planner &Plan, const Parse &Done) {
  const UnitIndex &Index = *Done.Index;
  const Program &P = Plan.program();
  std::set<std::string> Broken = headersWithoutLibrary(Plan, Done);
  for (const Span &Start : Index.MissingIncludes)
    for (const Inclusion &Line : P.file(Start.File).includes())
      if (Line.Offset == Start.Begin && sdkHeaderKind(Line.Name) != SdkHeader::None)
        Broken.insert(fileNameOf(Line.Name).str());
      else if (Line.Offset == Start.Begin && sdkHeaderKind(Start.File) == SdkHeader::Helpers &&
               P.file(Start.File).conditionsAt(Start.Begin).empty())
        Broken.insert(fileNameOf(Start.File).str());
  // The new header declares the SDK's threads too, which would clash with a copy of theirs.
  if (any_of(Broken, [](StringRef Name) { return sdkHeaderKind(Name) == SdkHeader::Helpers; }))
    for (const std::string &Path : make_first_range(Index.Files))
      if (fileNameOf(Path) == "multithreading.h" &&
          !P.file(Path).spellingsOf("cutStartThread").empty())
        Broken.insert("multithreading.h");
  return Broken;
}

} // namespace

std::map<std::string, std::set<std::string>> brokenHeadersByFile(const Planner &Plan) {
  const Program &P = Plan.program();
  std::map<std::string, std::set<std::string>> ByFile;
  for (bool Grew = true; std::exchange(Grew, false);)
    for (const Parse &Done : P.Parses) {
      std::set<std::string> Broken = brokenHeadersIn(Plan, Done);
      for (const std::string &File : make_first_range(Done.Index->Files))
        if (auto Known = ByFile.find(File); Known != ByFile.end())
          for (const Inclusion &Line : P.file(File).includes())
            if (Known->second.contains(fileNameOf(Line.Name).str()))
              Broken.insert(fileNameOf(Line.Name).str());
      for (const std::string &Name : Broken)
        for (const std::string &File : make_first_range(Done.Index->Files))
          Grew |= ByFile[File].insert(Name).second;
    }
  return ByFile;
}

} // namespace cuda_migrate
