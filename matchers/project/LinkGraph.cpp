#include "matchers/project/LinkGraph.h"

#include "matchers/model/Failure.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

constexpr size_t NoSharedGroup = SIZE_MAX;

/// Whether a macro is forced off that the unit itself always defines.
bool isImpossible(const Program &P, const Parse &Parsed) {
  const UnitCommand &Command = Parsed.Command;
  if (Command.Assumed.empty() || !P.has(Command.File))
    return false;
  const SourceFile &File = P.file(Command.File);
  return any_of(File.macros(), [&](const MacroDefinition &Macro) {
    auto Test = Command.Assumed.find("defined(" + Macro.Name + ")");
    return Test != Command.Assumed.end() && !Test->second &&
           File.conditionsAt(Macro.Whole.Begin).empty() &&
           all_of(Parsed.Index->FirstEntered, [&](const auto &Entered) {
             return Entered.first == Command.File || Entered.second[0].Begin > Macro.Whole.Begin;
           });
  });
}

} // namespace

LinkGraph::LinkGraph(const Program &Whole) : P(Whole) {
  for (auto [Index, Group] : enumerate(P.Builds.Groups))
    for (const std::string &Unit : Group)
      Groups[Unit].push_back(Index);
  for (const Parse &Parsed : P.Parses) {
    if (Parsed.Command.Standalone || isImpossible(P, Parsed))
      continue;
    const std::string &Unit = Parsed.Command.File;
    Object &Compiled = Objects[Unit];
    Compiled.Calls.insert(Parsed.Index->CalledFunctions.begin(),
                          Parsed.Index->CalledFunctions.end());
    for (const Function &Declared : Parsed.Index->Functions) {
      // A `main` behind an `#ifdef` that is off is a self-test, not what the build makes.
      if (!Declared.Strong || (Declared.Name == "main" && !Parsed.Command.Assumed.empty()))
        continue;
      Compiled.Defines.insert(Declared.Name == "main" ? "main" : Declared.Id);
      Definers[Declared.Id].insert(Unit);
      if (Declared.Name == "main")
        Mains.insert(Unit);
    }
  }
  for (const std::string &Main : Mains)
    Executables.push_back(link(Main));
  for (auto [Index, Linked] : enumerate(Executables))
    for (const std::string &Unit : Linked.Members)
      Linkers[Unit].push_back(Index);
}

LinkGraph::Executable LinkGraph::link(const std::string &Main) const {
  Executable Result{Main, {Main}};
  for (std::vector<std::string> Pending = {Main}; !Pending.empty();) {
    std::string Unit = std::move(Pending.back());
    Pending.pop_back();
    for (const std::string &Called : Objects.at(Unit).Calls) {
      auto Found = Definers.find(Called);
      if (Found == Definers.end() || any_of(Found->second, [&](const std::string &Definer) {
            return Result.Members.contains(Definer);
          }))
        continue;
      Units Candidates = Found->second;
      std::erase_if(Candidates, [&](const std::string &Other) { return clash(Main, Other); });
      for (const std::string &Definer : closestTo(Unit, closestTo(Main, Candidates))) {
        Result.Members.insert(Definer);
        Pending.push_back(Definer);
      }
    }
  }
  return Result;
}

std::vector<const LinkGraph::Executable *>
LinkGraph::executablesWith(const std::string &Unit) const {
  std::vector<const Executable *> Found;
  if (auto Known = Linkers.find(Unit); Known != Linkers.end())
    for (size_t Index : Known->second)
      Found.push_back(&Executables[Index]);
  return Found;
}

size_t LinkGraph::smallestSharedGroup(const std::string &Left, const std::string &Right) const {
  size_t Smallest = NoSharedGroup;
  if (auto Known = Groups.find(Left); Known != Groups.end())
    for (size_t Index : Known->second)
      if (const Units &Group = P.Builds.Groups[Index]; Group.contains(Right))
        Smallest = std::min(Smallest, Group.size());
  return Smallest;
}

bool LinkGraph::clash(const std::string &Left, const std::string &Right) const {
  auto Ours = Objects.find(Left), Theirs = Objects.find(Right);
  return Left != Right && Ours != Objects.end() && Theirs != Objects.end() &&
         any_of(Ours->second.Defines,
                [&](const std::string &Id) { return Theirs->second.Defines.contains(Id); });
}

bool LinkGraph::mayLinkTogether(const std::string &Left, const std::string &Right) const {
  if (clash(Left, Right))
    return false;
  std::vector<const Executable *> Ours = executablesWith(Left);
  return Ours.empty() || executablesWith(Right).empty() ||
         any_of(Ours, [&](const Executable *Linked) { return Linked->Members.contains(Right); });
}

bool LinkGraph::mayCallInto(const std::string &Caller, const std::string &Unit) const {
  std::vector<const Executable *> Ours = executablesWith(Caller);
  auto HasRival = [&](const Executable *Linked) {
    return !Linked->Members.contains(Unit) &&
           any_of(Linked->Members, [&](const std::string &Member) { return clash(Member, Unit); });
  };
  return mayLinkTogether(Caller, Unit) && (Ours.empty() || !all_of(Ours, HasRival));
}

LinkGraph::Units LinkGraph::closestTo(const std::string &User, const Units &Candidates) const {
  std::map<std::pair<size_t, ptrdiff_t>, Units> ByDistance;
  for (const std::string &Unit : Candidates)
    ByDistance[{smallestSharedGroup(User, Unit), -sharedFolders(User, Unit)}].insert(Unit);
  return ByDistance.empty() ? Units() : ByDistance.begin()->second;
}

const LinkGraph::Units &LinkGraph::mainsClosestTo(const std::string &Unit) const {
  auto [Entry, IsNew] = ClosestMains.try_emplace(Unit);
  return IsNew ? Entry->second = closestTo(Unit, Mains) : Entry->second;
}

LinkGraph::Units LinkGraph::uncalledMembers(const std::string &User, const Executable &Linked,
                                            const Units &Candidates) const {
  Units Listed, Unclaimed;
  for (const std::string &Unit : Candidates) {
    if (clash(User, Unit) || clash(Linked.Main, Unit))
      continue;
    if (smallestSharedGroup(User, Unit) != NoSharedGroup ||
        smallestSharedGroup(Linked.Main, Unit) != NoSharedGroup)
      Listed.insert(Unit);
    else if (!Mains.contains(Linked.Main) ||
             (executablesWith(Unit).empty() && mainsClosestTo(Unit).contains(Linked.Main)))
      Unclaimed.insert(Unit);
  }
  Units Possible = Listed.empty() ? Unclaimed : Listed;
  // Nearness may decide only between units that cannot both be linked.
  Units Closest = closestTo(User, Possible);
  bool Decides = Closest.size() == 1 && all_of(Possible, [&](const std::string &Unit) {
                   return Closest.contains(Unit) || !mayLinkTogether(Unit, *Closest.begin());
                 });
  return Decides ? Closest : Possible;
}

Expected<LinkGraph::Units> LinkGraph::providersFor(const std::string &User,
                                                   const Units &Candidates) const {
  std::vector<const Executable *> Users = executablesWith(User);
  // A library's unit is taken to be a program of its own.
  Executable Library;
  if (Users.empty() && Objects.contains(User))
    Users.push_back(&(Library = link(User)));

  Units Chosen;
  std::string Lacking;
  for (const Executable *Linked : Users) {
    Units Members = Candidates;
    std::erase_if(Members,
                  [&](const std::string &Unit) { return !Linked->Members.contains(Unit); });
    if (Members.empty())
      Members = uncalledMembers(User, *Linked, Candidates);
    if (Members.size() > 1)
      return failure("several files define it, and this one does not");
    if (Members.empty())
      Lacking = Linked->Main;
    Chosen.merge(Members);
  }
  if (!Chosen.empty() && !Lacking.empty())
    return failure(
        "this file is also linked with {0}, and that program does not have the definition",
        P.displayPath(Lacking));
  return Chosen;
}

} // namespace cuda_migrate
