#include "matchers/project/StatementReaders.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// Its value is prose, a condition or the name of something else.
bool isLabel(StringRef Key) {
  return is_contained({"name", "description", "if", "key", "image", "summary", "displayname",
                       "label", "tags", "path"},
                      Key.lower());
}

bool runsCommand(StringRef Key) {
  return is_contained({"run", "script", "command", "cmd", "before_script", "install", "sh", "bash"},
                      Key.lower()) ||
         Key.ends_with(".commands");
}

class SettingReader {
public:
  SettingReader(StatementList &List, bool ReadsJson) : Found(List), IsJson(ReadsJson) {}

  void readLine(StringRef Line) {
    Line = Line.take_front(Line.find(" #")).trim().ltrim('@');
    bool IsItem = Line.consume_front("- ");
    auto [First, Rest] = getToken(Line);
    if (First.empty() || First.starts_with("#") || First.starts_with("//") ||
        is_contained({"rem", "::", "label", "from"}, First.lower()))
      return;
    if (IsJson && readPairs(Line))
      return;
    // The options of a response file.
    if (First.starts_with("-"))
      return Found.add({.Words = Found.split(Line)});
    if (is_contained({"ENV", "ARG", "RUN", "CMD", "set", "SET", "setenv", "export"}, First)) {
      Line = Rest.ltrim();
      // `ENV NAME VALUE`
      if (auto [Name, Value] = getToken(Line);
          (First == "ENV" || First == "setenv") && all_of(Name, isNameChar))
        return assign(Name, Value.trim());
      // The value of cmd's `set` runs to the end of the line.
      if (auto [Name, Value] = Line.split('=');
          First.equals_insensitive("set") && all_of(Name, isNameChar))
        return assign(Name, Value);
    }
    Line.consume_front("$env:");
    if (readKey(Line))
      return;
    if (IsItem && !Key.empty() && !Line.contains(' ') && !Line.contains('='))
      assign(Key, Line);
    else
      readShellStatements(Line, Found);
  }

private:
  /// JSON's `"KEY": "VALUE"` and `"KEY": {"value": "VALUE"}`, for keys in capitals.
  bool readPairs(StringRef Line) {
    SmallVector<StringRef> Parts;
    Line.split(Parts, '"');
    bool HasKey = false;
    // Every other part is a string.
    for (size_t Index = 1; Index + 1 < Parts.size(); Index += 2) {
      StringRef Name = Parts[Index], After = Parts[Index + 1].trim();
      if (!After.starts_with(":"))
        continue;
      HasKey = true;
      if (Name != "value" && Name != "type")
        Key = Name;
      if (Name != "type" && After == ":" && Index + 3 < Parts.size() && Key == Key.upper())
        assign(Key, Parts[Index + 2]);
    }
    return HasKey;
  }

  /// `KEY: VALUE`, `KEY = VALUE` and `KEY += VALUE`.
  bool readKey(StringRef Line) {
    StringRef Name =
        Line.take_while([](char Next) { return isNameChar(Next) || Next == '-' || Next == '.'; });
    auto [Operator, Value] = getToken(Line.drop_front(Name.size()));
    if (Name.empty() || !is_contained({":", "=", "+=", "*=", "-="}, Operator))
      return false;
    Key = Name;
    if (runsCommand(Name))
      readShellStatements(Value.trim(), Found);
    else if (Operator != "-=")
      assign(Name, Value.trim(), Operator == "+=" || Operator == "*=");
    return true;
  }

  void assign(StringRef Name, StringRef Value, bool Appends = false) {
    if (isLabel(Name))
      return;
    std::vector<WrittenWord> Words = Found.split(Value);
    if (Words.size() == 1)
      Words[0].Outer = Words[0].Text;
    Found.add({.What = Statement::Assignment,
               .Name = Name.str(),
               .Appends = Appends,
               .Words = Words,
               .Value = Value});
  }

  StatementList &Found;
  bool IsJson;
  /// The last one, whose list an item belongs to.
  StringRef Key;
};

} // namespace

/// These languages share lines of two kinds: a key with its value, and a shell's command.
void readSettingStatements(StringRef Text, StatementList &Found) {
  SettingReader Reader(Found, Text.ltrim().starts_with("{"));
  while (!Text.empty()) {
    StringRef Line = firstLogicalLine(Text);
    Text = Text.drop_front(Line.size()).split('\n').second;
    Reader.readLine(Line);
  }
}

} // namespace cuda_migrate
