#include "matchers/rules/textures/ParseCoverage.h"

#include "matchers/source/Conditionals.h"

using namespace llvm;

namespace cuda_migrate {

std::optional<Span> ParseCoverage::unseenSpelling(StringRef Identifier) {
  std::optional<Span> First;
  for (const Span &Spelling : Plan.spellingsOf(Identifier))
    if (std::optional<Span> Found = unseenAt(Spelling); !First)
      First = Found;
  return First;
}

std::optional<Span> ParseCoverage::unseenBranch(const Span &Within) {
  std::optional<Span> First;
  const SourceFile &File = P.file(Within.File);
  for (const Conditional &Test : conditionalsOf(File))
    for (const Arm &Next : Test.Arms)
      if (Tokens Body = File.tokensIn(Next.Body.Begin, Next.Body.End);
          Within.contains(Test.Whole) && !Body.empty())
        if (std::optional<Span> Found = unseenAt({Within.File, Body[0].Begin}); !First)
          First = Found;
  return First;
}

void ParseCoverage::needWithout(ParseId Id, const Place &Declared, const Place &Use) {
  Assumptions Reached;
  for (const Span &Step : Use)
    if (P.has(Step.File))
      P.file(Step.File).assumeReached(Step.Begin, Reached);
  for (const Span &Step : Declared)
    if (P.has(Step.File))
      for (Assumptions &Way : P.file(Step.File).waysAround(Step.Begin))
        if (compatible(Way, Reached) && !forcesConstant(Way) &&
            !Way.contains("defined(__CUDACC__)")) {
          Way.insert(Reached.begin(), Reached.end());
          Variations.emplace(Id, Way);
        }
}

bool ParseCoverage::askForLacking() {
  // Generated kernels can have hundreds, and each parse of them is repeated in each round of fixes.
  constexpr size_t MostBranches = 64;
  std::set<std::pair<std::string, std::vector<std::string>>> Off;
  for (const Span &Point : Needed)
    if (any_of(Parses, [&](ParseId Id) { return P.index(Id).Files.contains(Point.File); })
            ? none_of(Parses, [&](ParseId Id) { return P.index(Id).covers(Point); })
            : !languageOf(Point.File) && Plan.readersOf(Point.File).empty())
      Off.emplace(Point.File, P.file(Point.File).conditionsAt(Point.Begin));
  if (Off.size() > MostBranches)
    return false;
  for (const Span &Point : Needed)
    Plan.needParsedAsCuda(Point);
  for (const auto &[Id, Assumed] : Variations)
    Plan.needVariation(Id, Assumed);
  return true;
}

std::optional<Span> ParseCoverage::unseen(std::vector<Span> Points) {
  // A macro that names itself finds its own entry.
  auto [Entry, IsNew] = Answers.try_emplace(Points);
  std::optional<Span> &Answer = Entry->second;
  const Span Last = Points.back();
  const SourceFile &File = P.file(Last.File);
  if (!IsNew || File.inDirective(Last.Begin) || !Plan.isOurs(Last))
    return Answer;
  Needed.insert(Last);
  std::vector<ParseId> Readers;
  copy_if(Parses, back_inserter(Readers), [&](ParseId Id) {
    return all_of(Points,
                  [&](const Span &Point) { return P.index(Id).Files.contains(Point.File); });
  });
  Assumptions Together;
  bool IsPossible = all_of(Points, [&](const Span &Point) {
    return P.file(Point.File).assumeReached(Point.Begin, Together);
  });
  if (Readers.empty() || !IsPossible)
    return Answer;
  if (none_of(Readers, [&](ParseId Id) {
        return all_of(Points, [&](const Span &Point) { return P.index(Id).covers(Point); });
      })) {
    if (Points.size() > 1)
      Variations.emplace(Readers[0], Together);
    return Answer = Last;
  }
  const MacroDefinition *Macro = File.macroAround(Last.Begin);
  if (!Macro)
    return Answer;
  Points.back() = Macro->Body.start();
  if (File.conditionsAt(Last.Begin).empty() || count(Points, Points.back()) > 1)
    Points.pop_back();
  for (const Span &Use : Plan.spellingsOf(Macro->Name)) {
    Points.push_back(Use.start());
    if (std::optional<Span> Found = unseen(Points); !Answer)
      Answer = Found;
    Points.pop_back();
  }
  return Answer;
}

} // namespace cuda_migrate
