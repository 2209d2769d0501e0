#include "matchers/rules/symbols/Resolver.h"

#include "matchers/rules/symbols/SymbolApi.h"

#include "matchers/source/Configured.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/GlobPattern.h"

using namespace llvm;
namespace tok = clang::tok;

namespace cuda_migrate {
namespace {

constexpr size_t MaxNearMatches = 3;

/// `taps` for `audio::taps`, `_ZN5audio4tapsE` or `audio::taps<int>`.
std::string identifierIn(StringRef Name) {
  std::string Plain = Name.starts_with("_Z") ? demangle(Name) : Name.str();
  StringRef Head =
      StringRef(Plain).take_until([](char Next) { return Next == '<' || Next == '('; });
  return Head.substr(Head.find_last_of(": ") + 1).str();
}

/// The names in what reads as a declaration of variables.
std::vector<RawToken> declaratorsAfter(const SourceFile &File, const Span &Keyword) {
  Tokens Declaration = File.tokensIn(Keyword.End, UINT_MAX).take_until([](const RawToken &Next) {
    return is_contained({tok::semi, tok::l_paren, tok::hash}, Next.Kind);
  });
  std::vector<RawToken> Names;
  Tokens Rest = File.tokensIn(Keyword.End, UINT_MAX).drop_front(Declaration.size());
  if (Rest.empty() || !Rest[0].is(tok::semi) || File.macroAround(Keyword.Begin))
    return Names;
  for (Tokens Part : splitOutsideBrackets(Declaration, tok::comma)) {
    Part = Part.take_until(
        [](const RawToken &Next) { return Next.is(tok::l_square) || Next.is(tok::equal); });
    bool InTemplate = any_of(Part, [](const RawToken &Next) { return Next.is(tok::less); }) &&
                      none_of(Part, [](const RawToken &Next) { return Next.is(tok::greater); });
    if (!Part.empty() && Part.back().isIdentifier() && !InTemplate)
      Names.push_back(Part.back());
  }
  return Names;
}

} // namespace

bool implies(const std::vector<std::string> &Known, const std::vector<std::string> &Needed) {
  return all_of(Needed, [&](const std::string &Test) {
    return is_contained(Known, Test) || Test == "defined(__CUDACC__)" ||
           Test == "defined(__cplusplus)";
  });
}

Resolver::Symbols Resolver::matching(StringRef Name, SymbolKind Kind, NameMatch Quality,
                                     std::optional<ParseId> Within) {
  if (ByIdentifier.empty())
    for (ParseId Id : P.parseIds())
      for (const DeviceSymbol &Symbol : P.index(Id).Symbols)
        ByIdentifier[Symbol.Identifier].push_back({Id, &Symbol});
  Symbols Found;
  auto Named = ByIdentifier.find(identifierIn(Name));
  if (Named == ByIdentifier.end())
    return Found;
  ArrayRef<Seen<DeviceSymbol>> Candidates = Named->second;
  if (Within) {
    auto Own = std::ranges::equal_range(Candidates, *Within, {}, &Seen<DeviceSymbol>::Parse);
    Candidates = {Own.begin(), Own.end()};
  }
  for (Seen<DeviceSymbol> Symbol : Candidates)
    if (Symbol->Kind == Kind && matchOf(*Symbol.It, Name) == Quality)
      Found.push_back(Symbol);
  return Found;
}

Resolution Resolver::resolve(ParseId From, const Site &Where, StringRef Name, SymbolKind Kind) {
  std::string Elsewhere;
  for (NameMatch Quality : {NameMatch::Registered, NameMatch::Qualified, NameMatch::Bare}) {
    Resolution Found = resolveAs(Quality, From, Where, Name, Kind);
    if (std::string Open = whatIsOpen(From, Found, Quality); !Open.empty())
      return {.Problem = Open};
    if (!Found.IsUnknown)
      return Found;
    if (Elsewhere.empty())
      Elsewhere = Found.Problem;
  }
  if (auto Lost = unparsedVariables().find(identifierIn(Name));
      Kind == SymbolKind::Variable && Elsewhere.empty() && Lost != unparsedVariables().end())
    return {.Problem = formatv("its declaration at {0} could not be parsed; give the missing "
                               "header's folder with -- -IDIR",
                               P.displayPlace(Lost->second))};
  return {.Problem = Elsewhere.empty() ? whyUnknown(Name, Kind) : Elsewhere, .IsUnknown = true};
}

Resolution Resolver::resolveAs(NameMatch Quality, ParseId From, const Site &Where, StringRef Name,
                               SymbolKind Kind) {
  Symbols Own = matching(Name, Kind, Quality, From);
  if (Own.size() > 1)
    return {.Problem = "the name matches several symbols: " + listPlaces(Own)};
  // Without -rdc an `extern` variable is a copy of the unit's own, which matters only if it is
  // used.
  if (!Own.empty() && (Own[0]->Defined || Own[0]->Used || Kind == SymbolKind::Kernel)) {
    exploreConditions(Own[0], Where);
    return {.Targets = Own, .IsOwn = true};
  }
  // C++ kernels have no registered plain name, and an own one need not wait for the whole project.
  if (Kind == SymbolKind::Kernel && Quality == NameMatch::Registered &&
      !matching(Name, Kind, NameMatch::Qualified, From).empty())
    return {.IsUnknown = true};

  Plan.needWholeProject();
  for (const auto &[Identifier, Spelling] :
       make_range(declarationSpellings().equal_range(identifierIn(Name))))
    Plan.needParsed(Spelling);
  Symbols Others = matching(Name, Kind, Quality, std::nullopt);
  std::erase_if(Others, [&](Seen<DeviceSymbol> Symbol) {
    const UnitCommand &Theirs = P.command(Symbol.Parse);
    bool IsOwnExtern = !Own.empty() && !isDefinition(Symbol);
    return Theirs.Standalone || (Theirs.File == P.command(From).File && !IsOwnExtern) ||
           !Theirs.fits(P.command(From));
  });
  Resolution Found = chooseHome(From, Where, Others);
  bool IsNoBetter = all_of(Found.Targets, [&](Seen<DeviceSymbol> Symbol) {
    return unitOf(Symbol) == P.command(From).File || (!Symbol->Defined && !Symbol->Used);
  });
  if (!Own.empty() && Found.Problem.empty() && IsNoBetter)
    return {.Targets = Own, .IsOwn = true};
  return Found;
}

Resolution Resolver::chooseDefinitions(ParseId From, const Site &Where, Symbols Candidates) {
  if (P.command(From).Standalone)
    return {
        .Problem =
            "no source file includes this one, so it is not known which symbols are visible in it"};
  if (!Builds)
    Builds.emplace(P);
  std::map<std::string, Linked::Presence> Presences;
  LinkGraph::Units Definers;
  for (Seen<DeviceSymbol> Symbol : Candidates) {
    auto [Entry, IsNew] = Presences.try_emplace(unitOf(Symbol));
    if (IsNew)
      Entry->second = Builds->presenceOf(unitOf(Symbol), From, Where);
    if (Entry->second != Linked::Never)
      Definers.insert(unitOf(Symbol));
  }
  if (Definers.empty())
    return {.Problem =
                "only a file that the build does not compile defines it: " + listPlaces(Candidates),
            .IsUnknown = true};
  Expected<LinkGraph::Units> Chosen = Plan.links().providersFor(P.command(From).File, Definers);
  if (!Chosen)
    return {.Problem = toString(Chosen.takeError()) + ": " + listPlaces(Candidates)};
  if (Chosen->empty())
    return {.Problem = "only other programs define it: " + listPlaces(Candidates),
            .IsUnknown = true};

  std::erase_if(Candidates, [&](Seen<DeviceSymbol> Symbol) {
    return !Chosen->contains(P.command(Symbol.Parse).File);
  });
  if (any_of(Candidates, [&](Seen<DeviceSymbol> Symbol) {
        return Symbol->Demangled != Candidates[0]->Demangled;
      }))
    return {.Problem = "the name matches several symbols: " + listPlaces(Candidates)};
  Resolution Found{.Targets = Candidates};
  auto Is = [&](Linked::Presence Wanted) {
    return [&, Wanted](const std::string &Unit) { return Presences[Unit] == Wanted; };
  };
  if (any_of(*Chosen, Is(Linked::Twice)))
    return {.Problem =
                "its file is compiled several times into one program: " + listPlaces(Candidates)};
  if (all_of(*Chosen, Is(Linked::Sometimes)))
    return {.Problem = "only some build configurations compile the file that defines it: " +
                       listPlaces(Candidates)};
  checkAbsence(From, Where, Found);
  return Found;
}

bool Resolver::exploreConditions(Seen<DeviceSymbol> Symbol, const Site &Where) {
  if (implies(P.conditionsAt(Where.At), P.conditionsAt(Symbol->Declared)))
    return false;
  // Variations of variations would multiply.
  if (Explored.emplace(P.command(Symbol.Parse).File, Symbol->Where).second)
    for (const Span &Step : Symbol->Declared)
      if (Step.valid())
        for (const Assumptions &Way : P.file(Step.File).waysAround(Step.Begin))
          Plan.needVariation(Symbol.Parse, Way);
  return true;
}

void Resolver::checkAbsence(ParseId From, const Site &Where, Resolution &Found) {
  std::set<ParseId> Having;
  bool Conditional = false;
  for (Seen<DeviceSymbol> Symbol : Found.Targets) {
    Having.insert(Symbol.Parse);
    Conditional |= exploreConditions(Symbol, Where);
  }
  for (ParseId Id : Having)
    for (ParseId Other : Plan.readersOf(P.command(Id).File)) {
      const UnitCommand &Lacking = P.command(Other);
      if (Having.contains(Other) || Lacking.File != P.command(Id).File ||
          !Lacking.fits(P.command(From)))
        continue;
      if (none_of(Having, [&](ParseId Has) { return P.command(Has).Choices == Lacking.Choices; }))
        Found.Problem = "it is defined with only some of the flags that the build can use";
      else if (Conditional && Lacking.Choices == P.command(Id).Choices && !P.isWorse(Other, Id))
        Found.Absence = formatv("it is declared inside an #if that this call is outside of: {0}",
                                listPlaces(Found.Targets));
    }
}

std::vector<NamedSymbol> Resolver::resolveAll(ArrayRef<Seen<Source>> Literals, SymbolKind Kind) {
  std::vector<NamedSymbol> All;
  std::multimap<std::pair<std::string, Span>, ParseId> Resolved;
  auto KeyOf = [&](Seen<Source> Literal) {
    return std::pair(P.command(Literal.Parse).File, Literal->Where.Expansion);
  };
  for (Seen<Source> Literal : Literals) {
    Resolution Means = resolve(Literal.Parse, Literal->Where, Literal->Value, Kind);
    if (Means.Problem.empty())
      Means.Problem = Means.Absence;
    if (Means.Problem.empty())
      Resolved.emplace(KeyOf(Literal), Literal.Parse);
    All.push_back({Literal, std::move(Means)});
  }
  std::erase_if(All, [&](const NamedSymbol &Named) {
    return Named.Means.IsUnknown &&
           any_of(make_range(Resolved.equal_range(KeyOf(Named.Literal))),
                  [&](const auto &Other) { return P.isWorse(Named.Literal.Parse, Other.second); });
  });
  refuseSharedBodies(All);
  return All;
}

void Resolver::refuseSharedBodies(std::vector<NamedSymbol> &Named) {
  std::map<Span, std::vector<NamedSymbol *>> BySite;
  for (NamedSymbol &Use : Named)
    if (Use.Means.Problem.empty() && Use.Means.IsOwn && Use.Literal->Where.InSharedBody &&
        Use.Means.Targets[0]->Kind != SymbolKind::Kernel && isDefinition(Use.Means.Targets[0]))
      BySite[Use.Literal->Where.Expansion].push_back(&Use);
  for (const auto &Uses : make_second_range(BySite))
    for (NamedSymbol *Use : Uses)
      for (const NamedSymbol *Other : Uses) {
        const std::string &Ours = P.command(Use->Literal.Parse).File;
        const std::string &Theirs = P.command(Other->Literal.Parse).File;
        if (Ours != Theirs && Plan.links().mayLinkTogether(Ours, Theirs))
          Use->Means.Problem = "each file that includes this has its own variable, but all share "
                               "one copy of this function; make the function static";
      }
}

std::set<std::string> Resolver::namesMatching(StringRef Glob, SymbolKind Kind) {
  Plan.needWholeProject();
  std::set<std::string> Names;
  Expected<GlobPattern> Pattern = GlobPattern::create(Glob);
  if (!Pattern) {
    consumeError(Pattern.takeError());
    return namesMatching("*", Kind);
  }
  for (const auto &[Identifier, Spelling] : declarationSpellings())
    if (Glob.contains(':') || Pattern->match(Identifier))
      Plan.needParsed(Spelling);
  std::map<std::string, std::set<std::string>> ByIdentifier;
  for (ParseId Id : P.parseIds())
    for (const DeviceSymbol &Symbol : P.index(Id).Symbols) {
      if (Symbol.Kind != Kind)
        continue;
      ByIdentifier[Symbol.Identifier].insert(Symbol.Name);
      for (const std::string &Name : {Symbol.Name, Symbol.Mangled})
        // Few programs build mangled names, and those say so.
        if (Pattern->match(Name) &&
            (Name == Symbol.Name || Kind == SymbolKind::Kernel || Glob.starts_with("_Z")))
          Names.insert(Name);
    }
  if (Kind == SymbolKind::Variable)
    for (const std::string &Identifier : make_first_range(unparsedVariables()))
      if (Pattern->match(Identifier))
        Names.insert(Identifier);
  // As in a literal, the namespace may be left out where that is unique.
  for (const auto &[Identifier, Qualified] : ByIdentifier)
    if (Qualified.size() == 1 && Pattern->match(Identifier))
      Names.insert(Identifier);
  return Names;
}

const std::multimap<std::string, Span> &Resolver::declarationSpellings() {
  if (Spellings)
    return *Spellings;
  Spellings.emplace();
  for (const auto &[Path, File] : P.Files)
    for (StringRef Keyword : {"__constant__", "__device__", "__global__", "texture", "surface"})
      for (const Span &Start : File->spellingsOf(Keyword)) {
        Tokens Declaration =
            File->tokensIn(Start.End, File->text().size()).take_until([](const RawToken &Next) {
              return is_contained({tok::semi, tok::l_brace, tok::hash}, Next.Kind);
            });
        Tokens Head = Declaration.take_until([](const RawToken &Next) {
          return is_contained({tok::l_paren, tok::l_square, tok::equal}, Next.Kind);
        });
        bool IsFunction =
            Head.size() < Declaration.size() && Declaration[Head.size()].is(tok::l_paren);
        bool IsTemplate = !Declaration.empty() && Declaration[0].is(tok::less);
        if ((Keyword == "__device__" && IsFunction) || (!Keyword.starts_with("__") && !IsTemplate))
          continue;
        for (const RawToken &Token : Declaration)
          if (Token.isIdentifier())
            Spellings->emplace(Token.Text, Span{Path, Token.Begin, Token.end()});
      }
  return *Spellings;
}

const std::map<std::string, Span> &Resolver::unparsedVariables() {
  if (Unparsed)
    return *Unparsed;
  Unparsed.emplace();
  for (const auto &[Path, File] : P.Files)
    for (StringRef Keyword : {"__constant__", "__device__"})
      for (const Span &Start : File->spellingsOf(Keyword))
        for (const RawToken &Name : declaratorsAfter(*File, Start)) {
          Span Where{Path, Name.Begin, Name.end()};
          auto IsLostIn = [&](ParseId Id) {
            auto Lost = P.index(Id).LostNames.find(Name.Text.str());
            return P.command(Id).Lang == Language::Cuda && Lost != P.index(Id).LostNames.end() &&
                   Lost->second.contains(Where.start());
          };
          if (!ByIdentifier.contains(Name.Text) && any_of(Plan.readersOf(Path), IsLostIn))
            Unparsed->emplace(Name.Text, Where);
        }
  return *Unparsed;
}

std::string Resolver::whyUnknown(StringRef Name, SymbolKind Kind) {
  for (NameMatch Quality : {NameMatch::Registered, NameMatch::Qualified, NameMatch::Bare})
    if (Symbols Behind = matching(Name, Kind, Quality, std::nullopt); !Behind.empty())
      return "not every build that compiles this call declares the symbol: " + listPlaces(Behind);

  std::set<std::pair<unsigned, std::string>> Near;
  std::string Wanted = StringRef(identifierIn(Name)).lower();
  for (const auto &[Identifier, Named] : ByIdentifier) {
    std::string Known = StringRef(Identifier).lower();
    unsigned Distance = StringRef(Known).edit_distance(Wanted);
    bool Contains = std::min(Known.size(), Wanted.size()) > 2 &&
                    (StringRef(Known).contains(Wanted) || StringRef(Wanted).contains(Known));
    for (Seen<DeviceSymbol> Symbol : Named)
      if (Symbol->Kind == Kind && !hasPlaceholder(Symbol->Name) &&
          (Contains || Distance <= Wanted.size() / 3))
        Near.emplace(Distance, "'" + Symbol->Name + "'");
  }
  std::string Reason =
      formatv("no {0} has this name",
              Kind == SymbolKind::Variable ? "__device__ or __constant__ variable" : noun(Kind));
  while (Near.size() > MaxNearMatches)
    Near.erase(std::prev(Near.end()));
  return Near.empty() ? Reason : Reason + "; near matches: " + join(make_second_range(Near), ", ");
}

std::string Resolver::listPlaces(const Symbols &Listed) const {
  std::set<std::string> Places;
  for (Seen<DeviceSymbol> Symbol : Listed) {
    const std::string &Unit = P.command(Symbol.Parse).File;
    Places.insert(P.displayPlace(Symbol->Where) +
                  (Unit == Symbol->Where.File ? "" : " (in " + P.displayPath(Unit) + ")"));
  }
  return join(Places, ", ");
}

} // namespace cuda_migrate
