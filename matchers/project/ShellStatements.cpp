#include "matchers/project/StatementReaders.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// Its arguments are text to show or to search for, and not flags.
bool takesText(StringRef Program) {
  return Program.contains_insensitive("echo") || Program.contains_insensitive("printf") ||
         is_contained({"as_fn_error", "die", "sed", "grep", "egrep", "awk"}, Program);
}

class ShellReader {
public:
  ShellReader(StringRef Text, StatementList &List)
      : Rest(List.kind() == BuildFileKind::Make ? Text.ltrim("@-+ \t") : Text),
        Line(firstLogicalLine(Text)), Found(List),
        InM4(List.kind() == BuildFileKind::Configure &&
             sys::path::has_extension(List.file().path())) {}

  void run() {
    while (!(Rest = Rest.ltrim(" \t\r")).empty()) {
      if (Rest.consume_front("\\\n") || Rest.consume_front("\\\r\n"))
        continue;
      if (Rest[0] == '#' || (InM4 && Rest.take_while(isNameChar) == "dnl"))
        Rest = Rest.substr(Rest.find('\n'));
      else if (Rest.starts_with("<<"))
        startDocument();
      else if (size_t Length = lengthOfWord())
        readWord(Length);
      else
        readOperator();
    }
    finishCommand();
    for (; Branches; --Branches)
      Found.closeBranch();
  }

private:
  size_t endOfQuote(size_t Open) const {
    for (size_t At = Open + 1; At < Rest.size() && !(InM4 && Rest[At] == '\n'); ++At)
      if (Rest[At] == Rest[Open])
        return At;
      else if (Rest[At] == '\\' && Rest[Open] != '\'')
        ++At;
    return Open;
  }

  size_t lengthOfWord() const {
    int Brackets = 0;
    for (size_t At = 0; At < Rest.size(); ++At) {
      char Next = Rest[At], Before = At ? Rest[At - 1] : ' ';
      StringRef After = Rest.drop_front(At + 1);
      if (Next == '\\' && !After.starts_with("\n") && !After.starts_with("\r\n"))
        ++At;
      else if (StringRef("\"'`").contains(Next))
        At = endOfQuote(At);
      else if ((Next == '(' && Before == '=') || ((Next == '(' || Next == '{') && Before == '$'))
        At += std::min(findOutsideReferences(After, ")}"), After.size()) + 1;
      else if (Next == '&' && (Before == '>' || Before == '<'))
        continue;
      else if (isSpace(Next) || StringRef("\\;&|()").contains(Next) ||
               (InM4 && endsM4(At, Brackets)))
        return At;
    }
    return Rest.size();
  }

  /// Brackets and commas set off the arguments of an m4 macro.
  bool endsM4(size_t At, int &Brackets) const {
    Brackets += int(Rest[At] == '[') - int(Rest[At] == ']');
    StringRef After = Rest.substr(At + 1, 1);
    return Brackets < 0 || (Rest[At] == '[' && At == 0) ||
           (Rest[At] == ',' && (At == 0 || After == "[" || After.trim().empty()));
  }

  void readWord(size_t Length) {
    StringRef Word = Rest.take_front(Length);
    Rest = Rest.drop_front(Word.size());
    // Quotes may hold line ends.
    if (Word.end() > Line.end())
      Line = between(Line.begin(), firstLogicalLine(Rest).end());
    if (InM4 && Rest.starts_with("(") && readMacro(Word))
      return;
    if (Word == "esac" && !Cases.empty()) {
      finishCommand();
      Cases.pop_back();
      InPatterns = false;
      return closeBranch();
    }
    if (Word == "in" && Words.size() == 2 && Words[0] == "case") {
      Cases.push_back(Words[1]);
      Words.clear();
      InPatterns = true;
      return openBranch();
    }
    if (InPatterns || !Words.empty() || !readKeyword(Word))
      Words.push_back(Word);
  }

  bool readKeyword(StringRef Word) {
    Exports |= Word == "export";
    if (Word == "if")
      openBranch();
    if (Word == "if" || (Word == "elif" && Branches))
      Found.nextArm(Rest.take_until([](char Next) { return Next == ';' || Next == '\n'; }));
    else if (Word == "else" && Branches)
      Found.nextArm({});
    else if (Word == "fi")
      closeBranch();
    else
      return is_contained({"then", "do", "while", "!", "{", ":", "export", "local", "readonly"},
                          Word);
    return true;
  }

  bool readMacro(StringRef Name) {
    bool Substitutes = Name == "AC_SUBST";
    if (!Substitutes && !Name.contains("_MSG_") && !Name.contains("HELP_STRING") &&
        Name != "AC_ARG_VAR" && Name != "AC_DEFINE")
      return false;
    StringRef Inside = Rest.drop_front().take_front(findOutsideReferences(Rest.drop_front(), ")"));
    Rest = Rest.substr(Inside.size() + 2);
    if (auto [Variable, Value] = Inside.split(','); Substitutes && !Value.empty())
      Found.add({.What = Statement::Assignment,
                 .Name = Variable.trim("[] \t").str(),
                 .Words = Found.split(Value.trim("[] \t"))});
    return true;
  }

  void readOperator() {
    StringRef Operator = Rest.take_front();
    bool EndsArm = Rest.starts_with(";;") && !Cases.empty();
    Rest = Rest.drop_front();
    if (!InPatterns) {
      finishCommand();
      if (Operator == "(" || Operator == ")")
        Found.add({.What = Statement::Other, .Line = Line, .Arguments = {Operator}});
    } else if (Operator == ")") {
      finishPatterns();
    }
    InPatterns |= EndsArm;
    if (Operator == "\n")
      startLine();
  }

  void startLine() {
    while (!DocumentEnd.empty() && !Rest.empty()) {
      StringRef Text = Rest.split('\n').first;
      Rest = Rest.substr(Text.size() + 1);
      if (Text.trim() == DocumentEnd)
        DocumentEnd = {};
    }
    if (Words.empty() && Rest.begin() > Line.end())
      Line = firstLogicalLine(Rest);
  }

  void startDocument() {
    bool IsString = Rest.starts_with("<<<");
    Rest = Rest.ltrim("<-").ltrim(" \t");
    StringRef End = Rest.ltrim("\\\"'").take_while(isNameChar);
    if (!IsString && !End.empty() && !isDigit(End[0]))
      DocumentEnd = End;
  }

  void finishPatterns() {
    InPatterns = false;
    if (Words.empty())
      return;
    Statement Test{.What = Statement::Test, .Name = "case", .Words = Found.split(Cases.back())};
    for (StringRef Pattern : Words)
      append_range(Test.Words, Found.split(Pattern));
    Found.nextArm(between(Words[0].begin(), Words.back().end()), Cases.back());
    Found.add(std::move(Test));
    Words.clear();
  }

  void finishCommand() {
    if (Words.empty())
      return;
    std::vector<StringRef> Given = std::exchange(Words, {});
    Statement Command = classify(Given);
    Command.Line = Line;
    Command.Arguments = std::move(Given);
    Found.add(std::move(Command));
  }

  Statement classify(ArrayRef<StringRef> Given) {
    if (takesText(Given[0].split('=').first))
      return {.What = Statement::Other};
    Statement Command;
    if (Given.size() > 2 && Given[0] == "for" && Given[2] == "in") {
      Command = {.What = Statement::Assignment, .Name = Given[1].str()};
      Given = Given.drop_front(3);
    } else if (is_contained({"test", "[", "[["}, Given[0])) {
      Command.What = Statement::Test;
    }
    bool IsPassed = std::exchange(Exports, false) || any_of(Given, [](StringRef Word) {
                      return !Word.contains('=') &&
                             (Word.contains_insensitive("make") || Word.ends_with("configure"));
                    });
    for (StringRef Word : Given)
      if (!readAssignment(Word, IsPassed))
        append_range(Command.Words, Found.split(Word));
    return Command.Words.empty() ? Statement{.What = Statement::Other} : Command;
  }

  /// Also among arguments, where make and configure take them.
  bool readAssignment(StringRef Word, bool IsPassed) {
    StringRef Name = Word.take_while(isNameChar), Value = Word.drop_front(Name.size());
    bool Appends = Value.consume_front("+");
    if (Name.empty() || !Value.consume_front("=") || (Value.contains("code=") && Name == "arch") ||
        (Value.contains("arch=") && Name == "code"))
      return false;
    bool IsArray = Value.consume_front("(") && Value.consume_back(")");
    Statement Setting{.What = Statement::Assignment,
                      .Name = Name.str(),
                      .Appends = Appends || is_contained(referencesIn(Value), Name),
                      .Words = Found.split(Value),
                      .IsPassed = IsPassed};
    // These quotes are the value's, and a word that is added must go inside them.
    if (!IsArray && Setting.Words.size() == 1)
      Setting.Words[0].Outer = Setting.Words[0].Text;
    Found.add(std::move(Setting));
    return true;
  }

  void openBranch() {
    ++Branches;
    Found.openBranch();
  }

  void closeBranch() {
    if (Branches) {
      --Branches;
      Found.closeBranch();
    }
  }

  StringRef Rest, Line;
  StatementList &Found;
  bool InM4, InPatterns = false, Exports = false;
  unsigned Branches = 0;
  /// The command so far, as the shell splits it, and the subject of each open `case`.
  std::vector<StringRef> Words, Cases;
  /// The line that ends the here-document which starts on the next line.
  StringRef DocumentEnd;
};

} // namespace

void readShellStatements(StringRef Text, StatementList &Found) { ShellReader(Text, Found).run(); }

} // namespace cuda_migrate
