// The part of Resolver for variables that units declare `extern`. With separate compilation they
// are one variable, and without it each unit has a copy. Build files do not always tell which.
#include "matchers/rules/symbols/Resolver.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

bool isSettled(const Resolution &Found) {
  return !Found.IsUnknown && Found.Problem.empty() && Found.Absence.empty();
}

} // namespace

bool Resolver::isDefinition(Seen<DeviceSymbol> Symbol) const {
  size_t Forced = P.command(Symbol.Parse).Assumed.size();
  if (!Symbol->Defined || Forced == 0 || Symbol->Kind != SymbolKind::Variable)
    return Symbol->Defined;
  return none_of(ByIdentifier.at(Symbol->Identifier), [&](Seen<DeviceSymbol> Other) {
    return !Other->Defined && Other->Demangled == Symbol->Demangled &&
           unitOf(Other) == unitOf(Symbol) && P.command(Other.Parse).Assumed.size() < Forced;
  });
}

LinkGraph::Units Resolver::linkedWith(ParseId From, const Symbols &Listed, bool OnlyUsers) {
  LinkGraph::Units Linked;
  for (Seen<DeviceSymbol> Symbol : Listed)
    if ((Symbol->Used || !OnlyUsers) &&
        Plan.links().mayLinkTogether(P.command(From).File, unitOf(Symbol)))
      Linked.insert(unitOf(Symbol));
  return Linked;
}

Resolver::Symbols Resolver::oneForEachProgram(Symbols Declarations) {
  const LinkGraph &Links = Plan.links();
  // No site has a say in the order, so that all choose alike.
  std::ranges::sort(Declarations, {}, [&](Seen<DeviceSymbol> Symbol) {
    return std::tuple(Symbol->Accessor.empty(), !Symbol->Used, !Links.isCalled(unitOf(Symbol)),
                      unitOf(Symbol), Symbol.Parse);
  });
  LinkGraph::Units Chosen;
  for (Seen<DeviceSymbol> Symbol : Declarations)
    if (none_of(Chosen, [&](auto &Unit) { return Links.mayLinkTogether(Unit, unitOf(Symbol)); }))
      Chosen.insert(unitOf(Symbol));
  std::erase_if(Declarations,
                [&](Seen<DeviceSymbol> Symbol) { return !Chosen.contains(unitOf(Symbol)); });
  return Declarations;
}

Resolution Resolver::chooseHome(ParseId From, const Site &Where, const Symbols &Candidates) {
  Symbols Definitions, Externs;
  LinkGraph::Units Definers;
  for (Seen<DeviceSymbol> Symbol : Candidates)
    if (isDefinition(Symbol)) {
      Definitions.push_back(Symbol);
      Definers.insert(unitOf(Symbol));
    }
  for (Seen<DeviceSymbol> Symbol : Candidates)
    if (Symbol->Kind == SymbolKind::Variable && !Definers.contains(unitOf(Symbol)))
      Externs.push_back(Symbol);
  Resolution Defined = Definitions.empty() ? Resolution{.IsUnknown = true}
                                           : chooseDefinitions(From, Where, Definitions);
  if (Externs.empty() || P.command(From).Standalone || linkedWith(From, Externs, false).empty())
    return Defined;

  LinkGraph::Units Linked = linkedWith(From, Candidates, /*OnlyUsers=*/false);
  bool IsRelocatable = false, HasDefinition = false;
  // Any `#if` branch counts, also one that the site's own parse has off.
  for (Seen<DeviceSymbol> Symbol : ByIdentifier.at(Externs[0]->Identifier))
    if (Linked.contains(unitOf(Symbol)) && Symbol->Demangled == Externs[0]->Demangled) {
      IsRelocatable |= P.command(Symbol.Parse).Relocatable;
      HasDefinition |= Symbol->Defined;
    }
  size_t Users = linkedWith(From, Externs, /*OnlyUsers=*/true).size();
  bool DefinerUsesIt = !linkedWith(From, Definitions, /*OnlyUsers=*/true).empty();
  // The declaration of the variable's only user is right with and without separate compilation.
  if (isSettled(Defined) && (IsRelocatable || DefinerUsesIt || Users != 1))
    return Defined;
  if (!IsRelocatable && DefinerUsesIt)
    return Defined;
  if (!IsRelocatable && !HasDefinition && Users > 1)
    return {.Problem =
                "no file defines it, so without -rdc each file that uses it has its own copy: " +
                listPlaces(Externs)};
  Resolution Declared = chooseDefinitions(From, Where, oneForEachProgram(Externs));
  return isSettled(Declared) || Definitions.empty() ? Declared : Defined;
}

Resolution Resolver::forExport(ParseId From, const Site &Where, const Resolution &Own) {
  Seen<DeviceSymbol> Ours = Own.Targets[0];
  if (!Own.IsOwn || Ours->Kind != SymbolKind::Variable || !Ours->IsExternal)
    return Own;
  Plan.needWholeProject();
  Symbols All = ByIdentifier.at(Ours->Identifier);
  std::erase_if(All, [&](Seen<DeviceSymbol> Symbol) {
    const UnitCommand &Theirs = P.command(Symbol.Parse);
    return Symbol->Kind != Ours->Kind || Symbol->Demangled != Ours->Demangled ||
           Theirs.Standalone || !Theirs.fits(P.command(From));
  });
  if (all_of(All, [&](Seen<DeviceSymbol> Symbol) { return isDefinition(Symbol); }))
    return Own;
  Resolution Found = chooseHome(From, Where, All);
  if (Found.IsUnknown || (isDefinition(Ours) && !isSettled(Found)))
    return Own;
  if (Found.Problem.empty())
    Found.Problem = Found.Absence;
  return Found;
}

} // namespace cuda_migrate
