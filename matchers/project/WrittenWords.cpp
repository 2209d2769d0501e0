#include "matchers/project/StatementReaders.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

class WordSplitter {
public:
  WordSplitter(StringRef Text, BuildFileKind Language) : Rest(Text), Kind(Language) {}

  std::vector<WrittenWord> run(bool InOperands) {
    if (InOperands)
      Calls.emplace_back();
    while (!Rest.empty())
      if (size_t Length = lengthOfSeparator())
        skip(Length);
      else if (!openCall() && !readPunctuation())
        extend(lengthOfPiece());
    finishWord();
    return std::move(Words);
  }

private:
  struct Call {
    StringRef Name;
    unsigned Argument = 0, Parentheses = 0;
  };

  size_t lengthOfSeparator() const {
    if (Kind == BuildFileKind::VisualStudio && Rest.starts_with("&"))
      return Rest.take_front(8).find(';') + 1;
    bool HasLists = Kind == BuildFileKind::CMake || Kind == BuildFileKind::VisualStudio;
    // `6.0;6.1` is a list in any language.
    if (size_t Length = Rest.starts_with("\\;") ? 2 : Rest.starts_with(";");
        Length && Start && isDigit(*Start) && Rest.size() > Length && isDigit(Rest[Length]))
      return Length;
    return isSpace(Rest[0]) || (HasLists && Rest[0] == ';') || Rest.starts_with("\\\n") ||
           Rest.starts_with("\\\r");
  }

  /// What no separator can cut: a reference, an escape, or the quotes in `code="sm_20,compute_20"`.
  size_t lengthOfPiece() const {
    if (Rest.starts_with("$(") || Rest.starts_with("${"))
      return std::min(findOutsideReferences(Rest.drop_front(2), ")}"), Rest.size()) + 3;
    if (Rest[0] == '\\' && Kind != BuildFileKind::VisualStudio)
      return 2;
    return isQuote() ? Rest.find(Rest[0], 1) + 1 : 1;
  }

  bool isQuote() const {
    return Rest[0] == '"' || (Rest[0] == '\'' && Kind != BuildFileKind::CMake);
  }

  bool openCall() {
    if (Kind == BuildFileKind::CMake || !(Rest.starts_with("$(") || Rest.starts_with("${")))
      return false;
    StringRef Name =
        Rest.drop_front(2).take_while([](char Next) { return isLower(Next) || Next == '-'; });
    StringRef After = Rest.drop_front(2 + Name.size());
    if (Name.empty() || After.empty() || !isSpace(After[0]))
      return false;
    skip(2 + Name.size());
    Calls.push_back({Name});
    return true;
  }

  bool readPunctuation() {
    if (isQuote())
      return readQuote();
    if (Calls.empty())
      return false;
    Call &Open = Calls.back();
    bool Closes = Rest[0] == ')' || Rest[0] == '}';
    if (Open.Parentheses || !(Closes || Rest[0] == ',')) {
      Open.Parentheses += int(Rest[0] == '(' || Rest[0] == '{') - int(Closes);
      return false;
    }
    // The last argument takes commas as text, as in `$(foreach a,20,arch=x,code=y)`.
    if (!Closes && Open.Argument == lastArgumentOf(Open.Name))
      return false;
    skip(1);
    if (Closes)
      Calls.pop_back();
    else
      ++Open.Argument;
    return true;
  }

  bool readQuote() {
    const char *Here = Rest.data();
    if (!Quotes.empty() && *Quotes.back() == *Here) {
      skip(1);
      if (!Words.empty() && Words.back().Outer.begin() == Quotes.back() + 1 &&
          Words.back().Outer.end() == Here)
        Words.back().Outer = between(Quotes.back(), Here + 1);
      Quotes.pop_back();
      return true;
    }
    if (size_t Close = Rest.find(*Here, 1);
        Start && Close != StringRef::npos && none_of(Rest.take_front(Close), isSpace))
      return false;
    skip(1);
    Quotes.push_back(Here);
    return true;
  }

  void extend(size_t Length) {
    Start = Start ? Start : Rest.data();
    Rest = Rest.substr(Length);
  }

  void skip(size_t Length) {
    finishWord();
    Rest = Rest.substr(Length);
  }

  void finishWord() {
    if (!Start)
      return;
    StringRef Text = between(std::exchange(Start, nullptr), Rest.begin());
    // The end of a generator expression is no part of its last word.
    while (Kind == BuildFileKind::CMake && Text.size() > 2 && Text.ends_with(">") &&
           Text.count('>') > Text.count('<'))
      Text = Text.drop_back();
    WrittenWord Word{Text, Text, Quotes.empty() ? nullptr : Quotes.back()};
    for (const Call &Open : Calls) {
      if (is_contained({"error", "warning", "info"}, Open.Name))
        return;
      if (!is_contained({"", "strip", "sort", "firstword", "or", "if", "eval"}, Open.Name) &&
          !(Open.Name == "foreach" && Open.Argument == 2)) {
        Word.Function = Open.Name;
        Word.Argument = Open.Argument;
      }
    }
    Words.push_back(Word);
  }

  StringRef Rest;
  BuildFileKind Kind;
  /// Of the word that is being read.
  const char *Start = nullptr;
  std::vector<const char *> Quotes;
  std::vector<Call> Calls;
  std::vector<WrittenWord> Words;
};

} // namespace

unsigned lastArgumentOf(StringRef Function) {
  return StringSwitch<unsigned>(Function)
      .Cases({"eval", "shell", "strip", "sort", "firstword", "lastword", "words"}, 0)
      .Cases({"wildcard", "dir", "notdir", "basename", "suffix", "abspath", "realpath"}, 0)
      .Cases({"foreach", "if", "subst", "patsubst", "wordlist"}, 2)
      .Cases({"call", "or", "and"}, UINT_MAX)
      .Default(1);
}

std::vector<WrittenWord> StatementList::split(StringRef Text, bool InOperands) const {
  return WordSplitter(Text, Kind).run(InOperands);
}

} // namespace cuda_migrate
