#pragma once

#include "matchers/plan/Planner.h"
#include "matchers/rules/symbols/Facts.h"
#include "matchers/rules/symbols/Linked.h"
#include "matchers/rules/symbols/Names.h"

namespace cuda_migrate {

/// What a name means at one site of one parse.
struct Resolution {
  /// One symbol of the site's own parse, or its definitions in other units: one for each
  /// executable, `#if` branch and choice of headers.
  std::vector<Seen<DeviceSymbol>> Targets;
  bool IsOwn = false;
  /// Why there is no answer.
  std::string Problem;
  /// The problem is only that no symbol has the name.
  bool IsUnknown = false;
  /// Some build has the site and not the other unit's symbol.
  std::string Absence;
};

/// A literal, and the symbol that it names.
struct NamedSymbol {
  Seen<Source> Literal;
  Resolution Means;
};

/// Finds the symbol that a string named: the one of the call's own unit, else of its own program.
class Resolver {
public:
  explicit Resolver(Planner &Planning) : Plan(Planning), P(Planning.program()) {}

  Resolution resolve(ParseId From, const Site &Where, llvm::StringRef Name, SymbolKind Kind);

  /// Resolves literals, dropping those from parses that no real build is like. A literal that any
  /// real build cannot resolve comes back with a problem.
  std::vector<NamedSymbol> resolveAll(llvm::ArrayRef<Seen<Source>> Literals, SymbolKind Kind);

  /// Where the accessor of a unit's own symbol goes. Many units can declare a variable `extern`,
  /// and only one in each program may define its accessor.
  Resolution forExport(ParseId From, const Site &Where, const Resolution &Own);

  /// False also where only a branch that was forced on defines what the unit declares `extern`.
  bool isDefinition(Seen<DeviceSymbol> Symbol) const;

  /// The names of the project's symbols that match a glob, whatever `#if` they are behind.
  std::set<std::string> namesMatching(llvm::StringRef Glob, SymbolKind Kind);

private:
  using Symbols = std::vector<Seen<DeviceSymbol>>;

  Resolution resolveAs(NameMatch Quality, ParseId From, const Site &Where, llvm::StringRef Name,
                       SymbolKind Kind);
  Symbols matching(llvm::StringRef Name, SymbolKind Kind, NameMatch Quality,
                   std::optional<ParseId> Within);
  /// Chooses among the definitions and the `extern` declarations of a symbol.
  Resolution chooseHome(ParseId From, const Site &Where, const Symbols &Candidates);
  /// Of the units that could be linked together, keeps the declarations of one.
  Symbols oneForEachProgram(Symbols Declarations);
  /// The units of these symbols that a program with the parse may have.
  LinkGraph::Units linkedWith(ParseId From, const Symbols &Listed, bool OnlyUsers);
  const std::string &unitOf(Seen<DeviceSymbol> Symbol) const {
    return P.command(Symbol.Parse).File;
  }
  /// Why the answer may be another in the real build. Empty if it may not.
  std::string whatIsOpen(ParseId From, const Resolution &Found, NameMatch Quality) const;
  Resolution chooseDefinitions(ParseId From, const Site &Where, Symbols Candidates);
  void checkAbsence(ParseId From, const Site &Where, Resolution &Found);
  /// Asks for the unit without the symbol's `#if`, unless the site is behind the same one.
  bool exploreConditions(Seen<DeviceSymbol> Symbol, const Site &Where);
  void refuseSharedBodies(std::vector<NamedSymbol> &Named);
  std::string whyUnknown(llvm::StringRef Name, SymbolKind Kind);
  std::string listPlaces(const Symbols &Listed) const;
  /// Identifiers in what looks to the lexer like a declaration of a device symbol.
  const std::multimap<std::string, Span> &declarationSpellings();
  /// The variables that Clang skipped, as it does with `b` in `__constant__ Unknown a, b;`.
  const std::map<std::string, Span> &unparsedVariables();

  Planner &Plan;
  const Program &P;
  std::map<std::string, Symbols, std::less<>> ByIdentifier;
  std::optional<std::multimap<std::string, Span>> Spellings;
  std::optional<std::map<std::string, Span>> Unparsed;
  std::set<std::pair<std::string, Span>> Explored;
  std::optional<Linked> Builds;
};

/// Whether each `#if` condition that is needed is among those known to hold.
bool implies(const std::vector<std::string> &Known, const std::vector<std::string> &Needed);

} // namespace cuda_migrate
