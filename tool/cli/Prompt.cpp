#include "tool/cli/Prompt.h"

#include "matchers/source/Litter.h"
#include "tool/report/Diff.h"
#include "tool/report/Summary.h"
#include "tool/report/Text.h"

#include "llvm/Support/Process.h"
#include "llvm/Support/WithColor.h"

#include <iostream>

using namespace llvm;

namespace cuda_migrate {
namespace {

constexpr size_t MaxFindingsShown = 5;

constexpr std::pair<StringRef, Answer> Answers[] = {
    {"yes", Answer::Yes}, {"no", Answer::No}, {"all", Answer::AllOfRule}, {"quit", Answer::Quit}};

void printOffer(raw_ostream &Out, const Offer &Next) {
  const Program &P = Next.P;
  Out << '\n';
  printConcise(Out, P, Next.Findings.take_front(MaxFindingsShown));
  if (Next.Findings.size() > MaxFindingsShown)
    Out << "and " << counted(Next.Findings.size() - MaxFindingsShown, "more finding") << '\n';
  for (const auto &[Path, Replaced] : changesOf(P, withoutLitter(P, Next.Remedy))) {
    WithColor(Out, raw_ostream::SAVEDCOLOR, /*Bold=*/true)
        << "--- " << printable(P.displayPath(Path));
    if (P.has(Path))
      printHunks(Out << '\n', P.file(Path).text(), Replaced);
    else
      Out << ", a new file of "
          << counted(Replaced.begin()->getReplacementText().count('\n'), "line") << '\n';
  }
  if (!Next.Remedy.safe()) {
    WithColor(Out, raw_ostream::YELLOW, /*Bold=*/true) << "unsafe: ";
    Out << "this fix assumes that " << printableMessage(Next.Remedy.Assumption) << '\n';
  }
}

} // namespace

Answer askAbout(const Offer &Next) {
  raw_ostream &Out = errs();
  printOffer(Out, Next);
  for (;;) {
    WithColor(Out, raw_ostream::BLUE, /*Bold=*/true)
        << formatv("({0}/{1}) Apply this fix? [y]es, [n]o, [a]ll of {2}, [q]uit: ", Next.Number,
                   Next.Count, Next.Findings[0].Rule);
    std::string Line;
    bool HasEnded = !std::getline(std::cin, Line);
    // A terminal has echoed the end of the line.
    if (HasEnded || !sys::Process::StandardInIsUserInput())
      Out << printable(Line) << '\n';
    if (HasEnded)
      return Answer::Quit;
    StringRef Typed = StringRef(Line).trim();
    for (auto [Word, Meaning] : Answers)
      if (!Typed.empty() && Word.starts_with_insensitive(Typed))
        return Meaning;
    Out << "y: apply this fix\n"
           "n: leave this code as it is\n"
           "a: apply this fix, and the other fixes of its rule\n"
           "q: write the fixes that you have accepted, and leave the rest\n"
           "Ctrl-C: write nothing\n";
  }
}

} // namespace cuda_migrate
