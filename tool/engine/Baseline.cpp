#include "tool/engine/Baseline.h"

#include "matchers/model/Failure.h"
#include "matchers/source/Disk.h"
#include "tool/engine/Utf8.h"
#include "tool/project/Root.h"
#include "tool/project/SavedText.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

#include <filesystem>

using namespace llvm;

namespace cuda_migrate {
namespace {

constexpr int BaselineVersion = 1;
/// Of a generated line, the start is enough.
constexpr size_t MaxKnownBytes = 400;
constexpr StringRef ByteOrderMark = "\xEF\xBB\xBF";

/// With one space for each run of blanks.
std::string codeOfLine(const SourceFile &File, unsigned Line) {
  StringRef Rest = File.text().slice(File.lineStart(Line), File.lineStart(Line + 1));
  Rest.consume_front(ByteOrderMark);
  std::vector<StringRef> Words;
  for (size_t Room = MaxKnownBytes; Room > 0 && !Rest.ltrim().empty();) {
    Rest = Rest.ltrim();
    Words.push_back(Rest.take_front(Room).take_until(isSpace));
    Rest = Rest.drop_front(Words.back().size());
    Room -= Words.back().size();
  }
  return asUtf8(join(Words, " "));
}

std::string withoutSpaces(std::string Code) {
  std::erase(Code, ' ');
  return Code;
}

std::string contextOfLine(const SourceFile &File, unsigned Line) {
  std::string Above, Below;
  for (unsigned Other = Line - 1; Other > 0 && Above.empty(); --Other)
    Above = codeOfLine(File, Other);
  for (unsigned Other = Line + 1; File.lineStart(Other) < File.text().size() && Below.empty();
       ++Other)
    Below = codeOfLine(File, Other);
  auto Hash = uint32_t(xxh3_64bits(withoutSpaces(Above + "\n" + Below)));
  return utohexstr(Hash, /*LowerCase=*/true, /*Width=*/8);
}

/// Outside a repository, the root depends on the paths that a run is given.
std::string baseOfPaths(const std::string &BaselinePath, StringRef Root) {
  return asUtf8(hasGitEntry(Root) ? Root : sys::path::parent_path(BaselinePath));
}

Expected<Baseline> decodeBaseline(StringRef Text, StringRef Base) {
  Text.consume_front(ByteOrderMark);
  Expected<json::Value> Whole = json::parse(Text);
  if (!Whole)
    return failure("it is not JSON: {0}", toString(Whole.takeError()));
  const json::Object *Top = Whole->getAsObject();
  std::optional<int64_t> Written = Top ? Top->getInteger("baseline") : std::nullopt;
  if (Written > BaselineVersion)
    return failure("it has version {0}, which takes a later release", *Written);
  const json::Array *Findings = Written ? Top->getArray("findings") : nullptr;
  if (!Findings)
    return failure("it is not a baseline");
  Baseline Result;
  for (const json::Value &Entry : *Findings) {
    KnownFinding &Known = Result.Entries.emplace_back();
    json::Path::Root Place;
    json::ObjectMapper Fields(Entry, Place);
    if (!Fields || !Fields.map("file", Known.File) || !Fields.map("rule", Known.Rule) ||
        !Fields.map("code", Known.Code) || !Fields.map("context", Known.Context))
      return failure("finding {0} lacks its file, rule, code or context", Result.Entries.size());
    Known.File = pathFrom(Base, Known.File);
  }
  return Result;
}

} // namespace

KnownFinding::KnownFinding(const Program &P, const Finding &Found)
    : File(asUtf8(Found.Where.File)), Rule(Found.Rule) {
  const SourceFile &Source = P.file(Found.Where.File);
  unsigned Line = Source.lineOf(Found.Where.Begin);
  Code = codeOfLine(Source, Line);
  Context = contextOfLine(Source, Line);
}

Expected<Baseline> Baseline::read(const std::string &Path, StringRef Root) {
  noteConsulted(Path);
  Expected<std::string> Text = readText(Path);
  if (!Text)
    return Text.takeError();
  return decodeBaseline(*Text, baseOfPaths(Path, Root));
}

Error Baseline::write(const std::string &Path, StringRef Root) const {
  std::string Base = baseOfPaths(Path, Root);
  std::vector<KnownFinding> Sorted = Entries;
  sort(Sorted);
  // One line a finding, so that Git can show and merge changes.
  return writeToOutput(Path, [&](raw_ostream &Out) {
    Out << "{\"baseline\": " << BaselineVersion << ", \"findings\": [";
    ListSeparator Comma(",");
    for (const KnownFinding &Known : Sorted) {
      std::string File = std::filesystem::path(Known.File).lexically_proximate(Base);
      Out << Comma << "\n  {\"file\": " << json::Value(File)
          << ", \"rule\": " << json::Value(Known.Rule) << ", \"code\": " << json::Value(Known.Code)
          << ", \"context\": " << json::Value(Known.Context) << '}';
    }
    Out << "\n]}\n";
    return Error::success();
  });
}

size_t Baseline::dropKnown(const Program &P, std::vector<Finding> &Findings,
                           function_ref<bool(const Finding &)> IsNew) const {
  if (Entries.empty())
    return 0;
  auto IdentityOf = [](const KnownFinding &Known) {
    return std::tuple(Known.File, Known.Rule, withoutSpaces(Known.Code));
  };
  std::map<decltype(IdentityOf(Entries[0])), std::multiset<std::string>> Unused;
  for (const KnownFinding &Known : Entries)
    Unused[IdentityOf(Known)].insert(Known.Context);

  size_t Dropped = 0;
  // Those whose neighbours are the same take their entries first.
  for (bool NeedsContext : {true, false})
    Dropped += std::erase_if(Findings, [&](const Finding &Found) {
      if (IsNew && IsNew(Found))
        return false;
      KnownFinding Present(P, Found);
      std::multiset<std::string> &Contexts = Unused[IdentityOf(Present)];
      auto Match = NeedsContext ? Contexts.find(Present.Context) : Contexts.begin();
      if (Match == Contexts.end())
        return false;
      Contexts.erase(Match);
      return true;
    });
  return Dropped;
}

} // namespace cuda_migrate
