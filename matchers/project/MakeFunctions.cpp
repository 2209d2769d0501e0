#include "matchers/project/MakeFunctions.h"

#include "matchers/project/Readers.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

#include <fnmatch.h>

using namespace llvm;

namespace cuda_migrate {
namespace {

std::optional<std::string> mapWord(const Program &P, StringRef Dir, StringRef Function,
                                   ArrayRef<std::string> Given, StringRef Word) {
  if (Function == "patsubst" && Given.size() == 2) {
    std::optional<StringRef> Stem = matchStem(StringRef(Given[0]).trim(), Word);
    return Stem ? withStem(StringRef(Given[1]).trim(), *Stem) : Word.str();
  }
  if (Function.starts_with("filter") && Given.size() == 1) {
    bool Matches = any_of(splitWords(Given[0]),
                          [&](StringRef Pattern) { return matchStem(Pattern, Word).has_value(); });
    return Matches == (Function == "filter") ? std::optional(Word.str()) : std::nullopt;
  }
  if (Function == "addprefix" && Given.size() == 1)
    return Given[0] + Word.str();
  if (Function == "addsuffix" && Given.size() == 1)
    return Word.str() + Given[0];
  if (Function == "wildcard")
    return join(matchFiles(P, Dir, Word), " ");
  if (Function == "notdir")
    return Word.substr(Word.rfind('/') + 1).str();
  if (Function == "dir")
    return Word.contains('/') ? Word.take_front(Word.rfind('/') + 1).str() : "./";
  if (Function == "basename")
    return Word.drop_back(sys::path::extension(Word).size()).str();
  if (Function == "suffix" && sys::path::has_extension(Word))
    return sys::path::extension(Word).str();
  if (Function == "abspath" || Function == "realpath")
    return pathFrom(Dir, Word);
  return Function == "strip" ? std::optional(Word.str()) : std::nullopt;
}

/// The words from one place to another, both counted from 1.
std::string wordsBetween(ArrayRef<std::string> Words, StringRef From, StringRef To) {
  size_t First = 0, Last = 0;
  if (!to_integer(From.trim(), First, 10) || !to_integer(To.trim(), Last, 10) || !First ||
      First > std::min(Last, Words.size()))
    return "";
  return join(Words.take_front(Last).drop_front(First - 1), " ");
}

/// Nothing for a function that works on each word by itself.
std::optional<std::string> onList(StringRef Function, ArrayRef<std::string> Given,
                                  std::vector<std::string> Words) {
  if (Function == "firstword" || Function == "lastword")
    return Words.empty() ? "" : Function == "firstword" ? Words.front() : Words.back();
  if (Function == "words")
    return utostr(Words.size());
  if ((Function == "word" || Function == "wordlist") && !Given.empty())
    return wordsBetween(Words, Given.front(), Given.back());
  if (Function == "sort")
    return join(std::set(Words.begin(), Words.end()), " ");
  if (Function != "join" || Given.empty())
    return std::nullopt;
  std::vector<std::string> Joined = splitWords(Given[0]);
  Joined.resize(std::max(Joined.size(), Words.size()));
  for (auto [Left, Right] : zip(Joined, Words))
    Left += Right;
  return join(Joined, " ");
}

} // namespace

std::optional<StringRef> matchStem(StringRef Pattern, StringRef Word) {
  auto [Prefix, Suffix] = Pattern.split('%');
  bool Matches = Pattern.contains('%') ? Word.consume_front(Prefix) && Word.consume_back(Suffix)
                                       : Pattern == Word;
  return Matches ? std::optional(Word) : std::nullopt;
}

std::string withStem(StringRef Pattern, StringRef Stem) {
  auto [Prefix, Suffix] = Pattern.split('%');
  return Pattern.contains('%') ? (Prefix + Stem + Suffix).str() : Pattern.str();
}

std::vector<std::string> splitWords(StringRef Text) {
  SmallVector<StringRef> Words;
  SplitString(Text, Words);
  return {Words.begin(), Words.end()};
}

std::string listFiles(const Program &P, StringRef Dir, ArrayRef<std::string> Command) {
  std::vector<std::string> Found;
  StringRef Program = Command.empty() ? "" : StringRef(Command.consume_front());
  ArrayRef<std::string> Paths = Command.take_until(
      [](StringRef Word) { return Word.starts_with("-") || Word == "!" || Word == "|"; });
  for (const std::string &Path : Paths) {
    if (Program == "ls")
      append_range(Found, matchFiles(P, Dir, Path));
    std::string Top = pathFrom(Dir, Path);
    for (StringRef File : make_first_range(P.Files))
      if (Program == "find" && isWithin(File, Top))
        Found.push_back(StringRef(Path).rtrim('/').str() + File.drop_front(Top.size()).str());
  }
  for (ArrayRef<std::string> Tests = Command.drop_front(Paths.size()); !Tests.empty();
       Tests = Tests.drop_front(2)) {
    bool Negated = Tests[0] == "!" || Tests[0] == "-not";
    Tests = Tests.drop_front(Negated ? 1 : 0);
    if (Tests.size() < 2 || !is_contained({"-name", "-type"}, Tests[0]))
      return "";
    if (Tests[0] == "-name")
      std::erase_if(Found, [&](StringRef File) {
        return (fnmatch(Tests[1].c_str(), sys::path::filename(File).str().c_str(), 0) == 0) ==
               Negated;
      });
  }
  return join(Found, " ");
}

std::string callTextFunction(const Program &P, StringRef Dir, StringRef Function,
                             ArrayRef<std::string> Given) {
  StringRef Text = Given.back();
  if (Function == "findstring" && Given.size() == 2)
    return Text.contains(Given[0]) ? Given[0] : "";
  if (Function == "subst" && Given.size() == 3 && !Given[0].empty())
    return Text.count(Given[0]) * Given[1].size() > MaxMakeValue
               ? ""
               : join(split(Text, Given[0]), Given[1]);
  std::vector<std::string> Words = splitWords(Text), Results;
  if (std::optional<std::string> Whole = onList(Function, Given.drop_back(), Words))
    return *Whole;
  size_t Size = 0;
  for (const std::string &Word : Words)
    if (std::optional<std::string> Mapped = mapWord(P, Dir, Function, Given.drop_back(), Word);
        Mapped && !Mapped->empty()) {
      Size += Mapped->size();
      if (Size > MaxMakeValue)
        return "";
      Results.push_back(*Mapped);
    }
  return join(Results, " ");
}

} // namespace cuda_migrate
