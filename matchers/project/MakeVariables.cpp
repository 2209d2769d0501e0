#include "matchers/project/MakeVariables.h"

#include "matchers/project/Shell.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SaveAndRestore.h"

#include <fnmatch.h>

using namespace llvm;

namespace cuda_migrate {
namespace {

constexpr unsigned MaxDepth = 40;
constexpr size_t CostOfReference = 64, MaxValueSize = 1 << 20;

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

void MakeVariables::assign(StringRef Name, StringRef Operator, StringRef Text) {
  std::string Expanded = Operator == ":=" ? expand(Text) : "";
  auto [Entry, IsNew] = Variables.try_emplace(Name.str());
  Variable &Assigned = Entry->second;
  if (Operator == "+=")
    Assigned.Text +=
        (Assigned.Text.empty() ? "" : " ") + (Assigned.Expanded ? expand(Text) : Text.str());
  else if (Operator == ":=")
    Assigned = {Expanded, true};
  else if (IsNew || Operator == "=")
    Assigned = {Text.str()};
  if (Assigned.Text.size() > MaxValueSize)
    Assigned.Text.clear();
}

std::string MakeVariables::valueOf(StringRef Name) {
  auto Found = Variables.find(Name);
  if (Found == Variables.end())
    return "";
  Variable Value = Found->second;
  return Value.Expanded ? Value.Text : expand(Value.Text);
}

std::vector<std::string> MakeVariables::names() const {
  return {make_first_range(Variables).begin(), make_first_range(Variables).end()};
}

std::string MakeVariables::expand(StringRef Text) {
  SaveAndRestore Nested(Depth, Depth + 1);
  std::string Result;
  while (Text.contains('$') && Depth < MaxDepth && BytesLeft) {
    auto [Plain, Rest] = Text.split('$');
    Result += Plain;
    bool Bracketed = Rest.consume_front("(") || Rest.consume_front("{");
    StringRef Inside = Rest.take_front(Bracketed ? findOutsideReferences(Rest, ")}") : 1);
    Text = Rest.substr(Inside.size() + Bracketed);
    std::string Value = Inside == "$" ? "$" : reference(Inside);
    BytesLeft -= std::min(BytesLeft, Value.size() + CostOfReference);
    Result += Value;
  }
  return Text.contains('$') ? Result : Result + Text.str();
}

std::string MakeVariables::reference(StringRef Inside) {
  StringRef Function = Inside.take_while([](char Next) { return isLower(Next) || Next == '-'; });
  StringRef Rest = Inside.drop_front(Function.size());
  if (!Function.empty() && !Rest.empty() && isSpace(Rest[0])) {
    SmallVector<StringRef> Arguments;
    for (size_t Comma = 0; Comma != StringRef::npos; Rest = Rest.substr(Comma + 1)) {
      Comma = findOutsideReferences(Rest, ",");
      Arguments.push_back(Arguments.empty() ? Rest.take_front(Comma).ltrim()
                                            : Rest.take_front(Comma));
    }
    return call(Function, Arguments).value_or("");
  }
  std::string Expanded = expand(Inside);
  auto [Name, Substitution] = StringRef(Expanded).split(':');
  if (!Substitution.contains('='))
    return valueOf(Name);
  auto [From, To] = Substitution.split('=');
  std::string Implied = From.contains('%') ? "" : "%";
  return call("patsubst", {Implied + From.str(), Implied + To.str(), valueOf(Name)}).value_or("");
}

std::string MakeVariables::listFiles(ArrayRef<std::string> Command) const {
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

std::optional<std::string> MakeVariables::call(StringRef Function, ArrayRef<StringRef> Written) {
  if (Function == "shell" && ListsFiles && Written[0].trim() != "pwd")
    return listFiles(shellWords(expand(Written[0])));
  if (Function == "shell")
    return Written[0].trim() == "pwd" ? Dir : "";
  if (Function == "if" && Written.size() > 1) {
    size_t Taken = StringRef(expand(Written[0])).trim().empty() ? 2 : 1;
    return Taken < Written.size() ? expand(Written[Taken]) : "";
  }
  std::vector<std::string> Given, Results;
  if (Function == "foreach" && Written.size() == 3) {
    for (const std::string &Word : splitWords(expand(Written[1]))) {
      BytesLeft -= std::min(BytesLeft, CostOfReference + Written[2].size());
      if (!BytesLeft)
        break;
      Variables[Written[0].trim().str()] = {Word, true};
      Results.push_back(expand(Written[2]));
    }
    return join(Results, " ");
  }
  for (StringRef Argument : Written)
    Given.push_back(expand(Argument));
  if (Function == "findstring" && Given.size() == 2)
    return StringRef(Given[1]).contains(Given[0]) ? Given[0] : "";
  std::vector<std::string> Words = splitWords(Given.back());
  if (!Words.empty() && (Function == "firstword" || Function == "lastword"))
    return Function == "firstword" ? Words.front() : Words.back();
  for (const std::string &Word : Words)
    if (std::optional<std::string> Mapped = mapWord(Function, ArrayRef(Given).drop_back(), Word);
        Mapped && BytesLeft) {
      BytesLeft -= std::min(BytesLeft, Mapped->size());
      Results.push_back(*Mapped);
    }
  return join(Results, " ");
}

std::optional<std::string> MakeVariables::mapWord(StringRef Function, ArrayRef<std::string> Given,
                                                  StringRef Word) {
  if (Function == "patsubst" && Given.size() == 2) {
    std::optional<StringRef> Stem = matchStem(StringRef(Given[0]).trim(), Word);
    return Stem ? withStem(StringRef(Given[1]).trim(), *Stem) : Word.str();
  }
  if (Function == "subst" && Given.size() == 2 && !Given[0].empty())
    return Word.count(Given[0]) * Given[1].size() > MaxValueSize
               ? ""
               : join(split(Word, Given[0]), Given[1]);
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
  if (Function == "abspath" || Function == "realpath")
    return pathFrom(Dir, Word);
  return Function == "strip" || Function == "sort" ? std::optional(Word.str()) : std::nullopt;
}

} // namespace cuda_migrate
