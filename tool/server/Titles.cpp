#include "tool/server/Titles.h"

#include "tool/report/Report.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

constexpr size_t LongestQuote = 60;

/// Of a name or a number. No character of UTF-8 is split.
bool isWordByte(char Byte) { return isAlnum(Byte) || Byte == '_' || !isASCII(Byte); }

std::string onOneLine(StringRef Code) {
  SmallVector<StringRef> Words;
  SplitString(Code, Words);
  erase(Words, StringRef("\\"));
  return join(Words, " ");
}

std::string quotedCode(StringRef Code) {
  std::string Line = onOneLine(Code);
  if (Line.size() <= LongestQuote)
    return "'" + Line + "'";
  size_t End = LongestQuote;
  while (End > 0 && !isASCII(Line[End]))
    --End;
  return "'" + Line.substr(0, End) + "...'";
}

/// The edits on the finding's lines, or else the first one.
std::vector<Edit> mainEditsOf(const Program &P, const Finding &Found) {
  const SourceFile &File = P.file(Found.Where.File);
  unsigned Begin = File.lineStart(File.lineOf(Found.Where.Begin));
  unsigned End = File.lineStart(File.lineOf(Found.Where.End) + 1);
  std::vector<Edit> Touching, Near;
  for (const Edit &Change : Found.Remedy->Edits) {
    if (Change.Where.File != File.path() || Change.Where.Begin >= End || Change.Where.End < Begin)
      continue;
    Near.push_back(Change);
    if (Change.Where.Begin <= Found.Where.End && Found.Where.Begin <= Change.Where.End)
      Touching.push_back(Change);
  }
  // Findings on one line may share a fix, and a long line would hide this one's edit.
  if (!Touching.empty() && Near.back().Where.End > Near.front().Where.Begin + LongestQuote)
    return Touching;
  if (!Near.empty())
    return Near;
  for (const Edit &Change : Found.Remedy->Edits)
    if (P.has(Change.Where.File))
      return {Change};
  return {};
}

/// The edits are of one file, and in order.
std::string describeEdits(StringRef Text, ArrayRef<Edit> Edits) {
  size_t Begin = Edits.front().Where.Begin, End = Begin;
  std::string After;
  for (const Edit &Change : Edits) {
    After += Text.slice(End, Change.Where.Begin).str() + Change.Text;
    End = std::max<size_t>(End, Change.Where.End);
  }
  // An edit may be of a part of a word.
  auto StartsWord = [](StringRef Part) { return !Part.empty() && isWordByte(Part.front()); };
  auto EndsWord = [](StringRef Part) { return !Part.empty() && isWordByte(Part.back()); };
  bool JoinsLeft = StartsWord(After) || StartsWord(Text.slice(Begin, End));
  bool JoinsRight = EndsWord(After) || EndsWord(Text.slice(Begin, End));
  while (JoinsLeft && EndsWord(Text.take_front(Begin)))
    After.insert(After.begin(), Text[--Begin]);
  while (JoinsRight && StartsWord(Text.drop_front(End)))
    After += Text[End++];

  StringRef Before = Text.slice(Begin, End);
  if (onOneLine(Before) == onOneLine(After))
    return "Change the white space";
  if (onOneLine(Before).empty())
    return "Insert " + quotedCode(After);
  if (onOneLine(After).empty())
    return "Remove " + quotedCode(Before);
  return "Replace " + quotedCode(Before) + " with " + quotedCode(After);
}

std::string namesOrCount(ArrayRef<std::string> Names, StringRef Plural) {
  if (Names.size() > 2)
    return formatv("{0} {1}", Names.size(), Plural);
  return join(Names, " and ");
}

/// What happens to files other than `Described`.
void addOtherFiles(const Program &P, const Fix &Remedy, StringRef Described,
                   std::vector<std::string> &Clauses) {
  std::vector<std::string> Edited, Created;
  for (const std::string &Path : Remedy.files())
    if (Path != Described)
      (P.has(Path) ? Edited : Created).push_back(sys::path::filename(Path).str());
  if (!Edited.empty())
    Clauses.push_back("edit " + namesOrCount(Edited, "other files"));
  if (!Created.empty())
    Clauses.push_back("create " + namesOrCount(Created, "files"));
}

std::string sentenceOf(ArrayRef<std::string> Clauses) {
  std::string Sentence = Clauses.back();
  if (Clauses.size() > 1)
    Sentence = join(Clauses.drop_back(), ", ") + ", and " + Sentence;
  Sentence[0] = toUpper(Sentence[0]);
  return asMessage(Sentence);
}

} // namespace

std::string titleOfFix(const Program &P, const Finding &Found) {
  const Fix &Remedy = *Found.Remedy;
  std::vector<std::string> Clauses;
  std::string Described = Found.Where.File;
  std::vector<Edit> Main = mainEditsOf(P, Found);
  if (!Main.empty()) {
    Described = Main.front().Where.File;
    Clauses.push_back(describeEdits(P.file(Described).text(), Main));
    if (Described != Found.Where.File)
      Clauses.back() += " in " + sys::path::filename(Described).str();
  }

  std::set<unsigned> OtherLines;
  for (const Edit &Change : Remedy.Edits)
    if (Change.Where.File == Described && !is_contained(Main, Change))
      OtherLines.insert(P.file(Described).lineOf(Change.Where.Begin));
  std::vector<std::string> Added;
  for (const Helper &Next : Remedy.Helpers)
    if (Next.Where.File == Described)
      Added.push_back(quotedCode(Next.Code));
  if (Added.size() == 1)
    Clauses.push_back("add " + Added.front());
  else if (!Added.empty())
    Clauses.push_back(formatv("add code in {0} places", Added.size()));
  if (!OtherLines.empty())
    Clauses.push_back(
        formatv("edit {0} more line{1}", OtherLines.size(), OtherLines.size() == 1 ? "" : "s"));
  addOtherFiles(P, Remedy, Described, Clauses);
  if (Clauses.empty())
    Clauses.push_back("fix " + Found.Rule);

  if (Remedy.safe())
    return sentenceOf(Clauses);
  return sentenceOf(Clauses) + " (unsafe: assumes that " + asMessage(Remedy.Assumption) + ")";
}

std::string titleOfFixAll(const Program &P, ArrayRef<const Finding *> Fixed) {
  Fix Whole;
  bool AllSafe = true;
  for (const Finding *Found : Fixed) {
    Whole.absorb(*Found->Remedy);
    AllSafe &= Found->Remedy->safe();
  }
  std::vector<std::string> Clauses = {
      AllSafe ? "apply all safe cuda-migrate fixes in this file"
              : "apply all cuda-migrate fixes in this file, unsafe too"};
  addOtherFiles(P, Whole, Fixed.front()->Where.File, Clauses);
  return sentenceOf(Clauses);
}

} // namespace cuda_migrate
