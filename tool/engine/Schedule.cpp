#include "tool/engine/Schedule.h"

#include "matchers/project/BuildText.h"
#include "matchers/project/PlainBuild.h"
#include "matchers/source/Disk.h"
#include "tool/project/Root.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

constexpr size_t MaxParsesOfOneUnit = 32;

bool reachesAny(const PlannedUnit &Unit, const std::set<std::string> &Files) {
  return Files.contains(Unit.Command.File) ||
         any_of(Unit.IncludedAt, [&](const auto &Header) { return Files.contains(Header.first); });
}

/// A library without CUDA that the project has as a submodule brings its own tests and examples,
/// which the project's build leaves out and which often cost more than the project.
std::set<std::string> unbuiltLibrarySources(const Program &P) {
  std::vector<std::string> Libraries = submodulesOf(P.Root);
  erase_if(Libraries, [&](StringRef Dir) { return holdsCuda(P, Dir); });
  std::set<std::string> Built, Unbuilt;
  if (!Libraries.empty())
    Built = readPlainBuild(P).Sources;
  if (none_of(Built, [](StringRef File) { return languageOf(File) == Language::Cuda; }))
    return Unbuilt;
  for (const auto &[Path, File] : P.Files)
    if (languageOf(Path) && !Built.contains(Path) && !File->text().contains_insensitive("cuda") &&
        any_of(Libraries, [&](StringRef Dir) { return isWithin(Path, Dir); }))
      Unbuilt.insert(Path);
  return Unbuilt;
}

std::set<std::string> filesWithEditedDeadCode(const Program &P, ArrayRef<Finding> Findings) {
  std::set<std::string> Files;
  DenseSet<const Fix *> Seen;
  for (const Finding &Found : Findings)
    if (Found.Remedy && Seen.insert(Found.Remedy.get()).second)
      for (const Edit &Change : Found.Remedy->Edits)
        if (Assumptions Needed;
            P.Files.contains(Change.Where.File) &&
            P.file(Change.Where.File).assumeReached(Change.Where.Begin, Needed) &&
            forcesConstant(Needed))
          Files.insert(Change.Where.File);
  return Files;
}

} // namespace

Schedule::Schedule(Program &Project, const UnitSettings &Settings)
    : P(Project), Catalog(P, Settings) {
  for (ParseId Id : P.parseIds()) {
    const UnitCommand &Command = P.command(Id);
    parsesOf(Command).push_back(Id);
    if (Command.Standalone && P.Files.contains(Command.File))
      Orphans.try_emplace(Command.File, Catalog.standalone(Command.File));
  }
}

void Schedule::add(UnitCommand Command, const Assumptions &Assumed) {
  std::vector<ParseId> &Ids = parsesOf(Command);
  if (Ids.size() >= MaxParsesOfOneUnit || any_of(Ids, [&](ParseId Id) {
        return P.command(Id).Assumed == Assumed || !P.Parses[Id].Failure.empty();
      }))
    return;
  Command.Assumed = Assumed;
  Ids.push_back(P.Parses.size());
  P.Parses.push_back({std::move(Command)});
}

void Schedule::addCovered(const Scope &Wanted, bool WithHostUnits) {
  std::set<std::string> Covered;
  for (const std::string &File : make_first_range(P.Files))
    if (Wanted.covers(File))
      Covered.insert(File);
  Unbuilt = unbuiltLibrarySources(P);
  std::erase_if(Unbuilt, [&](const std::string &File) {
    return !Wanted.covers(File) || is_contained(Wanted.Paths, File);
  });
  for (const PlannedUnit &Unit : Catalog.units())
    if ((WithHostUnits || Unit.Command.Lang == Language::Cuda) &&
        !Unbuilt.contains(Unit.Command.File) && reachesAny(Unit, Covered))
      add(Unit.Command);
}

bool Schedule::grant(const Requests &Asked, ArrayRef<Finding> Findings) {
  size_t Before = P.Parses.size();
  std::map<std::string, std::vector<Span>> HostPoints;
  for (const Span &Point : Asked.Reached)
    HostPoints[Point.File].push_back(Point);
  std::map<std::string, std::vector<Span>> Points = HostPoints;
  for (const Span &Point : Asked.ReachedByNvcc)
    Points[Point.File].push_back(Point);
  for (const std::string &Header : Asked.ToolkitHeaders)
    if (auto Dir = find_if(P.SystemDirs,
                           [&](StringRef Next) { return existsOnDisk(Next + "/" + Header); });
        Dir != P.SystemDirs.end())
      add({.File = *Dir + "/" + Header, .Origin = "the toolkit", .Standalone = true});
  // Plain parses come first, since they show which branches are off.
  for (const PlannedUnit &Unit : Catalog.units())
    if (Asked.WholeProject || reachesAny(Unit, Asked.Read))
      add(Unit.Command);
  if (P.Parses.size() > Before)
    return true;

  DeadCode Dead{.Edited = filesWithEditedDeadCode(P, Findings)};
  for (const PlannedUnit &Unit : Catalog.units())
    reach(Unit, Unit.Command.Lang == Language::Cuda ? Points : HostPoints, Dead);
  for (const PlannedUnit &Unit : make_second_range(Orphans))
    reach(Unit, Points, Dead);
  for (auto [Id, Assumed] : Asked.Variations) {
    Assumed.insert(P.command(Id).Assumed.begin(), P.command(Id).Assumed.end());
    add(P.command(Id), Assumed);
  }
  if (P.Parses.size() == Before)
    addOrphans(Points);
  return P.Parses.size() > Before;
}

void Schedule::reach(const PlannedUnit &Unit,
                     const std::map<std::string, std::vector<Span>> &Points, DeadCode &Dead) {
  const std::vector<ParseId> &Ids = parsesOf(Unit.Command);
  if (Ids.empty())
    return;
  std::set<std::string> Files = {Unit.Command.File};
  for (const std::string &File : concat<const std::string>(make_first_range(Unit.IncludedAt),
                                                           make_first_range(P.index(Ids[0]).Files)))
    Files.insert(File);

  std::vector<Assumptions> Variants;
  for (const std::string &File : Files) {
    auto Wanted = Points.find(File);
    if (Wanted == Points.end())
      continue;
    for (const Span &Point : Wanted->second) {
      Assumptions Needed;
      std::set<std::string> Visited;
      if (P.index(Ids[0]).covers(Point) || !P.file(File).assumeReached(Point.Begin, Needed))
        continue;
      // No build compiles dead code, so one includer may clear it. An edit must suit them all.
      bool NeedsOneReading = forcesConstant(Needed) && !Dead.Edited.contains(File);
      if (NeedsOneReading && Dead.Taken.contains({Point, Unit.Command.Lang}))
        continue;
      bool IsCovered = any_of(Ids, [&](ParseId Id) { return P.index(Id).covers(Point); });
      if (!IsCovered &&
          (!assumeIncluded(Unit, File, Needed, Visited) || any_of(Ids, [&](ParseId Id) {
            return std::ranges::includes(P.command(Id).Assumed, Needed);
          })))
        continue;
      if (NeedsOneReading && (IsCovered || Ids.size() < MaxParsesOfOneUnit))
        Dead.Taken.emplace(Point, Unit.Command.Lang);
      if (IsCovered)
        continue;
      // One parse serves many branches, but `#if 0` often holds what would spoil it.
      auto Shared = find_if(Variants, [&](const Assumptions &Other) {
        return compatible(Needed, Other) && compatible(Other, Needed) &&
               forcesConstant(Other) == forcesConstant(Needed);
      });
      if (Shared == Variants.end())
        Variants.push_back(Needed);
      else
        Shared->merge(Needed);
    }
  }
  for (const Assumptions &Assumed : Variants)
    add(Unit.Command, Assumed);
}

bool Schedule::assumeIncluded(const PlannedUnit &Unit, const std::string &File,
                              Assumptions &Assumed, std::set<std::string> &Visited) const {
  if (File == Unit.Command.File || !Unit.IncludedAt.contains(File))
    return true;
  if (!Visited.insert(File).second)
    return false;
  std::optional<Assumptions> Fewest;
  for (const Span &Line : make_second_range(make_range(Unit.IncludedAt.equal_range(File))))
    if (Assumptions Attempt = Assumed; P.file(Line.File).assumeReached(Line.Begin, Attempt) &&
                                       assumeIncluded(Unit, Line.File, Attempt, Visited) &&
                                       (!Fewest || Attempt.size() < Fewest->size()))
      Fewest = Attempt;
  Assumed = Fewest.value_or(Assumed);
  return Fewest.has_value();
}

void Schedule::addOrphans(const std::map<std::string, std::vector<Span>> &Points) {
  std::set<std::string> Read;
  for (const Parse &Done : P.Parses) {
    Read.insert(Done.Command.File);
    Read.insert(make_first_range(Done.Index->Files).begin(),
                make_first_range(Done.Index->Files).end());
  }
  std::vector<PlannedUnit> Unread;
  for (const std::string &File : make_first_range(Points))
    if (!Read.contains(File))
      Unread.push_back(Catalog.standalone(File));
  for (const PlannedUnit &Unit : Unread)
    if (none_of(Unread, [&](const PlannedUnit &Other) {
          return Other.reaches(Unit.Command.File) && !Unit.reaches(Other.Command.File);
        })) {
      Orphans.try_emplace(Unit.Command.File, Unit);
      add(Unit.Command);
    }
}

} // namespace cuda_migrate
