#include "tool/report/Summary.h"

#include "tool/report/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// Of any list, so that the summary fits a screen.
constexpr size_t Shown = 6;

struct Counts {
  size_t Safe = 0, Unsafe = 0, Manual = 0;

  void add(const Finding &Found) {
    if (!Found.Remedy)
      ++Manual;
    else
      ++(Found.Remedy->safe() ? Safe : Unsafe);
  }
};

StringRef nameOf(Language Lang) {
  if (Lang == Language::Cuda)
    return "CUDA";
  return Lang == Language::C ? "C" : "C++";
}

} // namespace

std::string counted(size_t Count, StringRef Noun) {
  return formatv("{0} {1}{2}", Count, Noun, Count == 1 ? "" : "s");
}

void printParses(raw_ostream &Out, const Program &P) {
  Out << "project: " << printable(P.Root) << '\n';
  for (const auto &[Command, Index, Failure] : P.Parses) {
    std::string Flags;
    for (StringRef Define : Command.Flags.Defines)
      Flags += (Define.consume_front("-") ? " -U" : " -D") + Define.str();
    for (const std::string &Dir : Command.Flags.IncludeDirs)
      Flags += " -I" + P.displayPath(Dir);
    for (const std::string &Header : Command.Flags.ForcedIncludes)
      Flags += " -include " + Header;
    Out << printable(P.displayPath(Command.File)) << ": " << nameOf(Command.Lang)
        << (Command.Standalone ? ", by itself" : "") << "\n  flags (" << printable(Command.Origin)
        << "):" << printable(Flags) << '\n';
    for (const std::string &Dir : Command.FoundDirs)
      Out << "  headers found in " << printable(P.displayPath(Dir)) << '\n';
    if (!Command.Assumed.empty())
      Out << "  assuming " << printable(describe(Command.Assumed)) << '\n';
    for (const ParseError &Error : Index->Errors)
      Out << "  parse error at " << printable(P.displayPlace(Error.Where)) << ": "
          << printableMessage(Error.Message) << '\n';
  }
}

void addMissingHeaders(const Program &P, std::set<std::string> &Notes, bool All) {
  std::set<std::string> Missing;
  for (const Parse &Done : P.Parses)
    if (Done.Index && Done.Command.Assumed.empty())
      Missing.insert(Done.Index->MissingHeaders.begin(), Done.Index->MissingHeaders.end());
  if (!Missing.empty())
    Notes.insert(
        "parsed without " + counted(Missing.size(), "missing header") + ": " +
        (All ? join(Missing, ", ") : firstFew(std::vector(Missing.begin(), Missing.end()))));
}

std::string tally(ArrayRef<Finding> Findings) {
  Counts All;
  std::set<StringRef> Files;
  for (const Finding &Found : Findings) {
    All.add(Found);
    Files.insert(Found.Where.File);
  }
  std::vector<std::string> Parts;
  for (auto [Count, What] :
       {std::pair(All.Safe, "with a fix"),
        {All.Unsafe, "with an unsafe fix"},
        {All.Manual, All.Manual == 1 ? "needs a manual change" : "need a manual change"}})
    if (Count)
      Parts.push_back(formatv("{0} {1}", Count, What));
  return formatv("{0} in {1}: {2}", counted(Findings.size(), "finding"),
                 counted(Files.size(), "file"), join(Parts, ", "));
}

void printNotes(raw_ostream &Out, const std::set<std::string> &Notes, bool All) {
  for (auto [Index, Note] : enumerate(Notes))
    if (All || Index < Shown)
      Out << "note: " << (All ? printable(Note) : printableMessage(Note)) << '\n';
  if (!All && Notes.size() > Shown)
    Out << "note: --verbose shows " << counted(Notes.size() - Shown, "more note") << '\n';
}

std::string firstFew(ArrayRef<std::string> Items) {
  return join(Items.take_front(Shown), ", ") +
         (Items.size() > Shown ? formatv(" and {0} more", Items.size() - Shown).str() : "");
}

void printFixedAndLeft(raw_ostream &Out, ArrayRef<Finding> Left,
                       const std::map<std::string, size_t> &Fixed) {
  auto Ranked = [](const std::map<std::string, size_t> &ByRule) {
    std::vector<std::pair<std::string, size_t>> Rules(ByRule.begin(), ByRule.end());
    std::ranges::sort(Rules, {},
                      [](const auto &Entry) { return std::pair(~Entry.second, Entry.first); });
    std::vector<std::string> Items;
    Items.reserve(Rules.size());
    for (const auto &[Rule, Count] : Rules)
      Items.push_back(formatv("{0} {1}", Count, Rule));
    return Items;
  };
  std::map<std::string, size_t> Open;
  for (const Finding &Found : Left)
    ++Open[Found.Rule];
  if (!Fixed.empty())
    Out << "  fixed: " << firstFew(Ranked(Fixed)) << '\n';
  if (!Open.empty())
    Out << "  left:  " << firstFew(Ranked(Open)) << '\n';
}

void printStatistics(raw_ostream &Out, ArrayRef<Finding> Findings,
                     const std::map<std::string, size_t> &Fixed) {
  std::map<std::string, Counts> ByRule;
  for (const Finding &Found : Findings)
    ByRule[Found.Rule].add(Found);
  for (const auto &[Rule, Count] : Fixed)
    ByRule[Rule].Safe += Count;
  constexpr const char *Row = "{0,-28}{1,10}{2,8}{3,8}\n";
  Out << formatv(Row, "rule", "automatic", "unsafe", "manual");
  for (const auto &[Rule, Count] : ByRule)
    Out << formatv(Row, Rule, Count.Safe, Count.Unsafe, Count.Manual);
}

} // namespace cuda_migrate
