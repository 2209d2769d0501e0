#include "tool/report/Text.h"

#include "tool/report/Diff.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

void printSourceLine(raw_ostream &Out, const SourceFile &File, const Span &Where) {
  unsigned Line = File.lineOf(Where.Begin);
  StringRef Text = File.text().slice(File.lineStart(Line), File.lineStart(Line + 1));
  size_t Column = Where.Begin - File.lineStart(Line);
  if (constexpr StringRef Mark = "\xEF\xBB\xBF"; Column >= Mark.size() && Text.consume_front(Mark))
    Column -= Mark.size();
  Excerpt Shown(Text, Column);
  std::string Margin;
  for (char Byte : Shown.Head)
    if (constexpr unsigned char TopBits = 0xC0, Continuation = 0x80;
        (Byte & TopBits) != Continuation)
      Margin += Byte == '\t' ? '\t' : ' ';
  size_t Width = std::max<size_t>(1, std::min<size_t>(Shown.Tail.size(), Where.End - Where.Begin));
  Out << formatv("{0,6} | {1}\n       | {2}", Line, Shown.whole(), Margin);
  WithColor(Out, raw_ostream::GREEN, /*Bold=*/true) << '^' << std::string(Width - 1, '~');
  Out << '\n';
}

void printFix(raw_ostream &Out, const Program &P, const Fix &Remedy) {
  for (const auto &[Path, Replaced] : changesOf(P, Remedy))
    for (const LineChange &Change : changedLines(textOf(P, Path), Replaced)) {
      if (!P.has(Path)) {
        Out << formatv("  {0}: {1}, a new file of {2} lines\n",
                       Remedy.safe() ? "fix" : "unsafe fix", printable(P.displayPath(Path)),
                       Change.Added.size());
        continue;
      }
      Out << formatv("  {0}: {1}, line {2}\n", Remedy.safe() ? "fix" : "unsafe fix",
                     printable(P.displayPath(Path)), Change.At + 1);
      LineChange Shown = excerptOf(Change);
      for (StringRef Line : Shown.Removed)
        WithColor(Out, raw_ostream::RED) << "       - " << Line << '\n';
      for (StringRef Line : Shown.Added)
        WithColor(Out, raw_ostream::GREEN) << "       + " << Line << '\n';
    }
  if (!Remedy.safe())
    Out << "  needs --unsafe-fixes: it assumes that " << printableMessage(Remedy.Assumption)
        << '\n';
}

} // namespace

void printConcise(raw_ostream &Out, const Program &P, ArrayRef<Finding> Findings) {
  for (const Finding &Found : Findings) {
    WithColor(Out, raw_ostream::SAVEDCOLOR, /*Bold=*/true)
        << printable(P.displayPlace(Found.Where)) << ':'
        << P.file(Found.Where.File).columnOf(Found.Where.Begin) << ": ";
    WithColor::warning(Out) << printableMessage(Found.Message) << " [" << Found.Rule << "]\n";
  }
}

void printFindings(raw_ostream &Out, const Program &P, ArrayRef<Finding> Findings) {
  std::map<const Fix *, Span> Shown;
  for (const Finding &Found : Findings) {
    printConcise(Out, P, Found);
    printSourceLine(Out, P.file(Found.Where.File), Found.Where);
    if (!Found.Remedy)
      Out << "  no fix: " << printableMessage(Found.Reason) << '\n';
    else if (auto [First, IsNew] = Shown.try_emplace(Found.Remedy.get(), Found.Where); IsNew)
      printFix(Out, P, *Found.Remedy);
    else
      Out << "  fix: part of the one shown for " << printable(P.displayPlace(First->second))
          << '\n';
  }
}

} // namespace cuda_migrate
