#include "matchers/plan/GeneratedHeader.h"

#include "matchers/model/Failure.h"
#include "matchers/source/Configured.h"
#include "matchers/source/Edits.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

#include <filesystem>

using namespace llvm;

namespace cuda_migrate {
namespace {

constexpr StringRef PartMark = "//:";

int braceDepthAt(const SourceFile &File, unsigned Offset) {
  int Depth = 0;
  for (const RawToken &Token : File.tokensIn(0, Offset))
    Depth += int(Token.is(clang::tok::l_brace)) - int(Token.is(clang::tok::r_brace));
  return Depth;
}

/// Whether a part opens an `#if` that a later one closes, so that it cannot go at the end.
bool opensBranch(StringRef Code) { return Code.count("#if") > Code.count("#endif"); }

bool isBlank(const SourceFile &File) { return File.text().trim().empty(); }

} // namespace

std::map<std::string, std::vector<IncludeLine>> GeneratedHeader::findLost(Planner &Plan,
                                                                          StringRef Stem) {
  const Program &P = Plan.program();
  std::map<std::string, std::vector<IncludeLine>> Lost;
  for (const auto &[Includer, File] : P.Files)
    for (const Inclusion &Line : File->includes()) {
      StringRef Name = sys::path::filename(Line.Name);
      if (Line.Angled || !Name.consume_back(".h") || Name.rtrim("0123456789") != Stem)
        continue;
      std::string Path = pathFrom(sys::path::parent_path(Includer), Line.Name);
      if (!isWithin(Path, P.Root) || (P.has(Path) && !isBlank(P.file(Path))))
        continue;
      Span Start{Includer, Line.Offset, Line.Offset};
      Plan.needParsed(Start);
      if (P.has(Path) || any_of(Plan.readersOf(Includer), [&](ParseId Id) {
            return P.index(Id).MissingIncludes.contains(Start);
          }))
        Lost[Path].push_back({File.get(), &Line});
    }
  return Lost;
}

void reportLost(Planner &Plan, ArrayRef<IncludeLine> Lines, Expected<Fix> Refill) {
  auto Shared = Refill ? std::make_shared<const Fix>(std::move(*Refill)) : nullptr;
  std::string Reason = toString(Refill.takeError());
  if (!Plan.options().HasToolkit)
    Reason = NoToolkit;
  for (const auto &[File, Line] : Lines) {
    std::string Message =
        Line->Name + " is empty or missing, and the code still needs its contents";
    if (Reason.empty())
      Plan.report(nameIn(*File, *Line), Message, Shared);
    else
      Plan.leave(nameIn(*File, *Line), Message, Reason);
  }
}

GeneratedHeader::GeneratedHeader(const Program &Project, StringRef Stem,
                                 const std::set<std::string> &Users,
                                 function_ref<bool(const SourceFile &)> Suits)
    : P(Project) {
  StringRef Dir = sys::path::parent_path(*Users.begin());
  while (!all_of(Users, [&](StringRef File) { return isWithin(File, Dir); }))
    Dir = sys::path::parent_path(Dir);
  for (const auto &[Known, File] : P.Files)
    if (isGeneratedHeader(*File, Stem) && (!Suits || Suits(*File)) &&
        (Path.empty() || sharedFolders(Known, Dir) > sharedFolders(Path, Dir)))
      Path = Known;
  for (unsigned Attempt = 1; Path.empty(); ++Attempt)
    if (std::string Name = (Dir + "/" + Stem + (Attempt > 1 ? utostr(Attempt) : "") + ".h").str();
        !P.has(Name))
      Path = Name;
}

Error GeneratedHeader::write(StringRef Template, function_ref<bool(StringRef)> IsUsed,
                             Fix &Change) const {
  StringRef Present = P.has(Path) && !isBlank(P.file(Path)) ? P.file(Path).text() : "";
  std::string Plain = join(split(Present, "\r\n"), "\n"), Text;
  SmallVector<StringRef> Parts;
  Template.split(Parts, PartMark);
  StringSet<> UsedByParts;
  for (StringRef Part : reverse(Parts)) {
    auto [Uses, Code] =
        Part.data() == Template.data() ? std::pair(StringRef(), Part) : Part.split('\n');
    SmallVector<StringRef> Names;
    SplitString(Uses, Names);
    bool Needed = Names.empty() ? Present.empty() : any_of(Names, [&](StringRef Name) {
      return UsedByParts.contains(Name) || IsUsed(Name);
    });
    if (!Needed || StringRef(Plain).contains(Code.trim().split('\n').first))
      continue;
    if (!Present.empty() && opensBranch(Code))
      return failure("{0} lacks a part that cannot be added to it; delete it and run again",
                     P.displayPath(Path));
    if (!Names.empty()) {
      std::string Copy = Code.str();
      for (const RawToken &Token : lex(Copy))
        UsedByParts.insert(Token.Text);
    }
    Text.insert(0, Code.str());
  }
  auto End = unsigned(Present.empty() ? 0 : Present.rfind(EndOfParts));
  auto Blanks = unsigned(Present.empty() && P.has(Path) ? P.file(Path).text().size() : 0);
  if (!Text.empty())
    Change.Edits.insert({{Path, End, End + Blanks},
                         Present.empty() ? Text
                                         : join(split(StringRef(Text).rtrim().str() + "\n\n", '\n'),
                                                P.file(Path).lineEnding())});
  return Error::success();
}

std::string GeneratedHeader::nameFrom(const SourceFile &File, Fix &Change) const {
  if (!configuredPath(File.path()).empty())
    Change.Assumption = formatv("the file that the build generates from {0} can find {1}",
                                P.displayPath(File.path()), P.displayPath(Path));
  return '"' +
         std::filesystem::path(Path)
             .lexically_relative(sys::path::parent_path(File.path()).str())
             .string() +
         '"';
}

void GeneratedHeader::includeAt(const SourceFile &File, unsigned Offset, Fix &Change) const {
  std::string Name = nameFrom(File, Change);
  if (none_of(File.includes(),
              [&](const Inclusion &Header) { return '"' + Header.Name + '"' == Name; }))
    Change.Helpers.insert(inclusion(File, Offset, Name));
}

void GeneratedHeader::includeFirst(const SourceFile &File, Fix &Change) const {
  includeAt(File, File.tokens().front().Begin, Change);
}

void GeneratedHeader::include(ArrayRef<Span> Points, Fix &Change) const {
  const SourceFile &File = P.file(Points[0].File);
  // A file that has its CUDA code under an #if may also be built without CUDA.
  std::set<std::optional<unsigned>> Branches;
  for (const Span &Point : Points)
    Branches.insert(File.outermostBranchAt(Point.Begin));
  if (std::optional<unsigned> Branch = *Branches.begin();
      Branches.size() == 1 && Branch && braceDepthAt(File, *Branch) == 0)
    includeAt(File, *Branch, Change);
  else if (Points[0].Begin < File.preambleEnd())
    includeFirst(File, Change);
  else
    includeAt(File, File.preambleEnd(), Change);
}

} // namespace cuda_migrate
