#include "matchers/project/Shell.h"

#include "matchers/project/Readers.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/StringSaver.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

constexpr size_t MaxValueSize = 1 << 20;

bool isNameChar(char Next) { return isAlnum(Next) || Next == '_'; }

size_t lengthOfWord(StringRef Text) {
  if (Text.starts_with(";"))
    return 1;
  char Quote = 0;
  int Depth = 0;
  for (auto [Index, Next] : enumerate(Text)) {
    if (Quote)
      Quote = Next == Quote && Text[Index - 1] != '\\' ? 0 : Quote;
    else if (StringRef("\"'`").contains(Next) && (Index == 0 || Text[Index - 1] != '\\'))
      Quote = Next;
    else if (StringRef("({)}").contains(Next))
      Depth += Next == '(' || Next == '{' ? 1 : -1;
    else if (Depth <= 0 &&
             (isSpace(Next) || Next == ';' || Text.substr(Index).starts_with("\\\n") ||
              Text.substr(Index).starts_with("\\\r")))
      return Index;
  }
  return Text.size();
}

StringRef skipBlanks(StringRef Text) {
  do
    Text = Text.ltrim();
  while (Text.consume_front("\\\n") || Text.consume_front("\\\r"));
  return Text;
}

std::string expandVariables(StringRef Text, const StringMap<std::string> &Values) {
  std::string Result;
  while (Text.contains('$') && Result.size() < MaxValueSize) {
    auto [Plain, Rest] = Text.split('$');
    bool Braced = Rest.consume_front("{");
    StringRef Name = Rest.take_while(isNameChar);
    Result += Plain.str() + Values.lookup(Name);
    Text = Braced ? Rest.split('}').second : Rest.drop_front(Name.size());
  }
  return Result + Text.str();
}

} // namespace

std::vector<Span> logicalLines(const SourceFile &File) {
  std::vector<Span> Lines;
  StringRef Text = File.text(), Rest = Text;
  Rest.consume_front("\xEF\xBB\xBF");
  for (bool Continued = false; !Rest.empty(); Rest = Rest.split('\n').second) {
    StringRef Line = Rest.split('\n').first.rtrim('\r');
    auto Begin = unsigned(Line.begin() - Text.begin());
    if (!Continued)
      Lines.push_back({File.path(), Begin});
    Lines.back().End = Begin + Line.size();
    Continued = Line.ends_with("\\");
  }
  return Lines;
}

std::vector<std::string> shellWords(StringRef Text) {
  BumpPtrAllocator Storage;
  StringSaver Saver(Storage);
  SmallVector<const char *> Words;
  cl::TokenizeGNUCommandLine(Text, Saver, Words);
  return {Words.begin(), Words.end()};
}

std::vector<BuildCommand> readCommandLine(const Program &P, const Span &Line, std::string &Dir,
                                          function_ref<std::string(StringRef)> Expand) {
  std::vector<BuildCommand> Commands;
  std::vector<Word> Words;
  std::vector<Span> Unset;
  auto Finish = [&] {
    if (Words.size() == 2 && Words[0].Text == "cd")
      Dir = pathFrom(Dir, Words[1].Text);
    else if (!Words.empty())
      Commands.push_back(
          {.File = Line.File, .Dir = Dir, .Words = Words, .Where = Line, .Unset = Unset});
    Words.clear();
    Unset.clear();
  };
  StringRef Text = P.text(Line);
  for (StringRef Rest = skipBlanks(Text.ltrim("@-+ \t")); !Rest.empty() && Rest[0] != '#';) {
    StringRef Written = Rest.take_front(lengthOfWord(Rest));
    Rest = skipBlanks(Rest.drop_front(Written.size()));
    auto Begin = unsigned(Line.Begin + (Written.begin() - Text.begin()));
    Span Where{Line.File, Begin, Begin + unsigned(Written.size())};
    std::vector<std::string> Expanded = shellWords(Expand(Written));
    if (Expanded.empty() && !Words.empty() && Written.starts_with('$'))
      Unset.push_back(Where);
    for (const std::string &Next : Expanded) {
      if (is_contained({";", "&&", "||", "|"}, Next))
        Finish();
      else if (Next.find('*') != std::string::npos)
        for (const std::string &Match : matchFiles(P, Dir, Next))
          Words.push_back({Match, Where});
      else if (!Words.empty() || !is_contained({"@", "then", "do", "else", "time", "ccache"}, Next))
        Words.push_back({Words.empty() ? StringRef(Next).ltrim('@').str() : Next, Where});
    }
  }
  Finish();
  return Commands;
}

void readShellScript(const Program &P, const SourceFile &File, Build &Found) {
  StringMap<std::string> Values;
  std::string Dir = sys::path::parent_path(File.path()).str();
  auto Expand = [&](StringRef Written) { return expandVariables(Written, Values); };
  for (const Span &Line : logicalLines(File))
    for (BuildCommand &Command : readCommandLine(P, Line, Dir, Expand)) {
      auto [Name, Value] = StringRef(Command.Words.back().Text).split('=');
      bool Assigns = Command.Words.size() == (Command.Words[0].Text == "export" ? 2 : 1);
      if (Assigns && all_of(Name, isNameChar))
        Values[Name] = Value;
      else
        Found.Commands.push_back(std::move(Command));
    }
}

} // namespace cuda_migrate
