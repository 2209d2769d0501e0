#include "matchers/source/Program.h"

#include "matchers/source/Edits.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/DJB.h"
#include "llvm/Support/Path.h"

#include <filesystem>

using namespace llvm;

namespace cuda_migrate {

bool UnitCommand::fits(const UnitCommand &Other) const {
  return compatible(Assumed, Other.Assumed) && all_of(Choices, [&](const auto &Choice) {
           auto Theirs = Other.Choices.find(Choice.first);
           return Theirs == Other.Choices.end() || Theirs->second == Choice.second;
         });
}

/// A hash table with chains, in two arrays, since each round of fixes builds it anew.
struct WordIndex::Table {
  struct Entry {
    uint32_t Hash = 0;
    unsigned File = 0;
    /// 0 ends a chain.
    unsigned Next = 0;
  };

  std::vector<unsigned> Chains;
  std::vector<Entry> Entries = {{}};
  std::vector<std::shared_ptr<const SourceFile>> Files;
};

WordIndex &WordIndex::operator=(const WordIndex &Other) {
  if (this != &Other)
    Built = nullptr;
  return *this;
}

std::vector<const SourceFile *> WordIndex::filesWith(StringRef Word, const FileMap &Files) {
  if (!Built || Built->Files.size() != Files.size()) {
    auto New = std::make_shared<Table>();
    size_t Words = 1;
    for (const auto &File : make_second_range(Files)) {
      Words += File->wordHashes().size();
      New->Files.push_back(File);
    }
    New->Chains.resize(Words | 1);
    New->Entries.reserve(Words);
    // Each goes to the front of its chain.
    for (unsigned Index : reverse(seq<unsigned>(Files.size())))
      for (uint32_t Hash : New->Files[Index]->wordHashes())
        New->Entries.push_back(
            {Hash, Index,
             std::exchange(New->Chains[Hash % New->Chains.size()], New->Entries.size())});
    Built = New;
  }
  std::vector<const SourceFile *> Found;
  uint32_t Hash = djbHash(Word);
  for (unsigned At = Built->Chains[Hash % Built->Chains.size()]; At; At = Built->Entries[At].Next)
    if (Built->Entries[At].Hash == Hash)
      Found.push_back(Built->Files[Built->Entries[At].File].get());
  return Found;
}

bool Program::has(const std::string &Path) const {
  if (Asked)
    Asked->Files.insert(Path);
  return Files.contains(Path) || OtherFiles.contains(Path);
}

const SourceFile &Program::file(const std::string &Path) const {
  if (Asked)
    Asked->Files.insert(Path);
  auto Found = Files.find(Path);
  return Found != Files.end() ? *Found->second : *OtherFiles.at(Path);
}

StringRef Program::text(const Span &Where) const {
  return file(Where.File).text().slice(Where.Begin, Where.End);
}

Tokens Program::tokens(const Span &Where) const {
  return file(Where.File).tokensIn(Where.Begin, Where.End);
}

std::vector<Span> Program::spellingsOf(StringRef Identifier, NeighbourTest Fits) const {
  if (Asked)
    Asked->Identifiers.insert(Identifier.str());
  std::vector<Span> Found;
  for (const SourceFile *File : Words.filesWith(Identifier, Files))
    append_range(Found, File->spellingsOf(Identifier, Fits));
  return Found;
}

std::vector<std::string> Program::filesWithPrototypeOf(StringRef Name) const {
  if (Asked)
    Asked->Prototypes.insert(Name.str());
  auto FollowsType = [](const RawToken &Before, const RawToken &) {
    return Before.isIdentifier() ? !is_contained({"return", "else", "do"}, Before.Text)
                                 : is_contained({"*", "&", ">"}, Before.Text);
  };
  std::vector<std::string> Found;
  for (const SourceFile *File : Words.filesWith(Name, Files))
    if (any_of(File->spellingsOf(Name, FollowsType), [&](const Span &Where) {
          std::optional<WrittenCall> Parameters = callAt(*File, Where);
          RawToken Next = Parameters ? tokenAfter(*File, Parameters->Close) : RawToken();
          // A word there is `noexcept`, an attribute or a macro.
          return Next.is(clang::tok::semi) || Next.isIdentifier();
        }))
      Found.push_back(File->path());
  return Found;
}

std::vector<std::string> Program::conditionsAt(const Place &Where) const {
  std::vector<std::string> Conditions;
  for (const Span &Step : Where)
    if (Files.contains(Step.File))
      append_range(Conditions, file(Step.File).conditionsAt(Step.Begin));
  return Conditions;
}

bool Program::isWorse(ParseId Id, ParseId Other) const {
  std::set<Span> Known;
  for (const ParseError &Error : index(Other).Errors)
    Known.insert(Error.Where);
  return any_of(index(Id).Errors,
                [&](const ParseError &Error) { return !Known.contains(Error.Where); });
}

std::string Program::displayPath(StringRef Path) const {
  if (Asked)
    Asked->WorkingDir = true;
  return std::filesystem::path(Path.str()).lexically_proximate(WorkingDir);
}

std::string Program::displayPlace(const Span &Where) const {
  if (!has(Where.File))
    return Where.File;
  return displayPath(Where.File) + ":" + std::to_string(file(Where.File).lineOf(Where.Begin));
}

std::string pathFrom(StringRef Dir, StringRef Written) {
  SmallString<256> Path(sys::path::convert_to_slash(Written, sys::path::Style::windows));
  sys::path::make_absolute(Dir, Path);
  sys::path::remove_dots(Path, /*remove_dot_dot=*/true);
  return std::string(Path);
}

ptrdiff_t sharedFolders(StringRef Left, StringRef Right) {
  auto Start = sys::path::begin(Left);
  auto Differs =
      std::mismatch(Start, sys::path::end(Left), sys::path::begin(Right), sys::path::end(Right));
  return std::distance(Start, Differs.first);
}

bool isWithin(StringRef Path, StringRef Folder) {
  return Path.consume_front(Folder.rtrim('/')) && (Path.empty() || Path.starts_with("/"));
}

} // namespace cuda_migrate
