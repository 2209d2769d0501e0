#include "tool/report/Diff.h"

#include "tool/project/Printable.h"
#include "tool/project/SavedText.h"

#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

constexpr size_t ContextLines = 3;

size_t endOfLine(StringRef Text, size_t Offset) {
  size_t Break = Text.find('\n', Offset);
  return Break == StringRef::npos ? Text.size() : Break + 1;
}

std::vector<std::string> linesOf(StringRef Text) {
  std::vector<std::string> Lines;
  for (; !Text.empty(); Text = Text.drop_front(Lines.back().size()))
    Lines.push_back(Text.take_front(endOfLine(Text, 0)).str());
  return Lines;
}

void trimCommonLines(LineChange &Change) {
  auto &[At, Removed, Added] = Change;
  for (; !Removed.empty() && !Added.empty() && Removed.back() == Added.back(); Removed.pop_back())
    Added.pop_back();
  auto [FirstRemoved, FirstAdded] = std::ranges::mismatch(Removed, Added);
  At += FirstRemoved - Removed.begin();
  Removed.erase(Removed.begin(), FirstRemoved);
  Added.erase(Added.begin(), FirstAdded);
}

/// As git writes a name: in C's quotes if it has to be, and ended by a tab if it has a space.
std::string headerName(StringRef Name) {
  if (Name.find_first_of("\t\"\\") == StringRef::npos && printable(Name) == Name)
    return Name.str() + (Name.contains(' ') ? "\t" : "");
  std::string Quoted;
  raw_string_ostream Out(Quoted);
  Out.write_escaped(Name);
  return '"' + Quoted + '"';
}

void printLines(raw_ostream &Out, char Mark, ArrayRef<std::string> Lines) {
  bool IsForReading = Out.is_displayed() || Out.colors_enabled();
  for (const std::string &Line : Lines) {
    WithColor Coloured(Out, Mark == '-' ? raw_ostream::RED : raw_ostream::GREEN, false, false,
                       Mark == ' ' ? ColorMode::Disable : ColorMode::Auto);
    Out << Mark << (IsForReading ? printable(StringRef(Line).rtrim("\r\n")) + "\n" : Line);
    if (!Line.ends_with('\n'))
      Out << (IsForReading ? "" : "\n") << "\\ No newline at end of file\n";
  }
}

void printChanges(raw_ostream &Out, ArrayRef<std::string> Old, ArrayRef<LineChange> Rest) {
  auto EndOf = [](const LineChange &Change) { return Change.At + Change.Removed.size(); };
  for (size_t Grown = 0, Shrunk = 0; !Rest.empty();) {
    size_t Count = 1;
    while (Count < Rest.size() && Rest[Count].At - EndOf(Rest[Count - 1]) <= 2 * ContextLines)
      ++Count;
    ArrayRef<LineChange> Hunk = Rest.take_front(Count);
    Rest = Rest.drop_front(Count);
    size_t Line = Hunk[0].At - std::min(Hunk[0].At, ContextLines);
    size_t End = std::min(Old.size(), EndOf(Hunk.back()) + ContextLines),
           NewLine = Line + Grown - Shrunk;
    for (const LineChange &Change : Hunk) {
      Grown += Change.Added.size();
      Shrunk += Change.Removed.size();
    }
    size_t NewEnd = End + Grown - Shrunk;
    Out << formatv("@@ -{0},{1} +{2},{3} @@\n", Line + (End > Line), End - Line,
                   NewLine + (NewEnd > NewLine), NewEnd - NewLine);
    while (!Hunk.empty()) {
      printLines(Out, ' ', Old.slice(Line, Hunk[0].At - Line));
      // Changes to neighbouring lines read better as one block.
      size_t Block = 1;
      while (Block < Hunk.size() && Hunk[Block].At == EndOf(Hunk[Block - 1]))
        ++Block;
      for (const LineChange &Change : Hunk.take_front(Block))
        printLines(Out, '-', Change.Removed);
      for (const LineChange &Change : Hunk.take_front(Block))
        printLines(Out, '+', Change.Added);
      Line = EndOf(Hunk[Block - 1]);
      Hunk = Hunk.drop_front(Block);
    }
    printLines(Out, ' ', Old.slice(Line, End - Line));
  }
}

} // namespace

std::vector<LineChange> changedLines(StringRef Text, const clang::tooling::Replacements &Replaced) {
  std::vector<LineChange> Result;
  size_t Line = 0, Counted = 0;
  for (auto Next = Replaced.begin(); Next != Replaced.end();) {
    size_t Begin = Text.rfind('\n', Next->getOffset()) + 1, Copied = Begin, End = 0;
    std::string New;
    do {
      New += Text.slice(Copied, Next->getOffset()).str() + Next->getReplacementText().str();
      Copied = Next->getOffset() + Next->getLength();
      End = endOfLine(Text, Copied);
      ++Next;
    } while (Next != Replaced.end() &&
             (Next->getOffset() < End || (End == Text.size() && !Text.ends_with("\n"))));
    Line += Text.slice(std::exchange(Counted, Begin), Begin).count('\n');
    LineChange Change{Line, linesOf(Text.slice(Begin, End)),
                      linesOf(New + Text.slice(Copied, End).str())};
    trimCommonLines(Change);
    if (!Change.Removed.empty() || !Change.Added.empty())
      Result.push_back(std::move(Change));
  }
  return Result;
}

LineChange excerptOf(LineChange Change) {
  size_t Common = 0;
  if (!Change.Removed.empty() && !Change.Added.empty())
    Common =
        std::ranges::mismatch(Change.Removed[0], Change.Added[0]).in1 - Change.Removed[0].begin();
  for (std::vector<std::string> *Lines : {&Change.Removed, &Change.Added})
    for (auto [Index, Line] : enumerate(*Lines))
      Line = Excerpt(Line, Index == 0 ? Common : 0).whole();
  return Change;
}

void printHunks(raw_ostream &Out, StringRef Text, const clang::tooling::Replacements &Replaced) {
  printChanges(Out, linesOf(Text), changedLines(Text, Replaced));
}

void printGitHeader(raw_ostream &Out, StringRef Name, bool IsNew) {
  Out << "diff --git " << StringRef(headerName("a/" + Name.str())).rtrim('\t') << ' '
      << StringRef(headerName("b/" + Name.str())).rtrim('\t') << '\n';
  if (IsNew)
    Out << "new file mode 100644\n";
}

void printFilePatch(raw_ostream &Out, StringRef Name, const std::optional<std::string> &Before,
                    const clang::tooling::Replacements &Replaced) {
  Out << "--- " << (Before ? headerName("a/" + Name.str()) : "/dev/null") << "\n+++ "
      << headerName("b/" + Name.str()) << '\n';
  printHunks(Out, Before.value_or(""), Replaced);
}

void printPatch(raw_ostream &Out, const Program &After, const Changes &Made, StringRef Base) {
  for (const auto &[Path, Replaced] : Made)
    printFilePatch(Out, StringRef(Path).drop_front(Base.size()).ltrim('/'), After.OnDisk.at(Path),
                   asSaved(After, Path, Replaced));
}

} // namespace cuda_migrate
