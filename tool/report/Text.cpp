#include "tool/report/Text.h"

#include "tool/report/Diff.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

void printSourceLine(raw_ostream &Out, const SourceFile &File, const Span &Where) {
  unsigned Line = File.lineOf(Where.Begin);
  StringRef Head = File.text().slice(File.lineStart(Line), Where.Begin);
  StringRef Tail = File.text().slice(Where.Begin, File.lineStart(Line + 1)).rtrim("\r\n");
  Head.consume_front("\xEF\xBB\xBF");
  std::string Margin;
  for (char Byte : printable(Head))
    if (constexpr unsigned char TopBits = 0xC0, Continuation = 0x80;
        (Byte & TopBits) != Continuation)
      Margin += Byte == '\t' ? '\t' : ' ';
  size_t Width = std::max<size_t>(1, Tail.take_front(Where.End - Where.Begin).size());
  Out << formatv("{0,6} | {1}{2}\n       | {3}", Line, printable(Head), printable(Tail), Margin);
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
      for (StringRef Line : Change.Removed)
        WithColor(Out, raw_ostream::RED) << "       - " << printable(Line.rtrim("\r\n")) << '\n';
      for (StringRef Line : Change.Added)
        WithColor(Out, raw_ostream::GREEN) << "       + " << printable(Line.rtrim("\r\n")) << '\n';
    }
  if (!Remedy.safe())
    Out << "  needs --unsafe-fixes: it assumes that " << printable(Remedy.Assumption) << '\n';
}

} // namespace

void printFindings(raw_ostream &Out, const Program &P, ArrayRef<Finding> Findings) {
  std::map<const Fix *, Span> Shown;
  for (const Finding &Found : Findings) {
    const SourceFile &File = P.file(Found.Where.File);
    WithColor(Out, raw_ostream::SAVEDCOLOR, /*Bold=*/true)
        << printable(P.displayPlace(Found.Where)) << ':' << File.columnOf(Found.Where.Begin)
        << ": ";
    WithColor::warning(Out) << printable(Found.Message) << " [" << Found.Rule << "]\n";
    printSourceLine(Out, File, Found.Where);
    if (!Found.Remedy)
      Out << "  no fix: " << printable(Found.Reason) << '\n';
    else if (auto [First, IsNew] = Shown.try_emplace(Found.Remedy.get(), Found.Where); IsNew)
      printFix(Out, P, *Found.Remedy);
    else
      Out << "  fix: part of the one shown for " << printable(P.displayPlace(First->second))
          << '\n';
  }
}

} // namespace cuda_migrate
