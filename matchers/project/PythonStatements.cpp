#include "matchers/project/StatementReaders.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

size_t lengthOfString(StringRef Text, StringRef Quote) {
  size_t At = Quote.size();
  while (At < Text.size() && !Text.substr(At).starts_with(Quote))
    At += Text[At] == '\\' ? 2 : 1;
  return At + Quote.size();
}

/// The strings of the statement that `Rest` starts with. Those in triple quotes are prose.
std::vector<StringRef> takeStrings(StringRef &Rest) {
  std::vector<StringRef> Strings;
  for (int Depth = 0; !Rest.empty() && (Depth > 0 || Rest[0] != '\n');) {
    size_t Length = 1;
    if (Rest[0] == '#') {
      Length = Rest.find('\n');
    } else if (Rest[0] == '\\') {
      Length = Rest.starts_with("\\\r") ? 3 : 2;
    } else if (Rest.starts_with("'''") || Rest.starts_with(R"(""")")) {
      Length = lengthOfString(Rest, Rest.take_front(3));
    } else if (Rest[0] == '\'' || Rest[0] == '"') {
      Length = lengthOfString(Rest, Rest.take_front());
      Strings.push_back(Rest.take_front(Length));
    } else {
      Depth += int(StringRef("([{").contains(Rest[0])) - int(StringRef(")]}").contains(Rest[0]));
    }
    Rest = Rest.substr(Length);
  }
  return Strings;
}

class PythonReader {
public:
  explicit PythonReader(StatementList &List) : Found(List) {}

  void run(StringRef Rest) {
    while (!(Rest = Rest.ltrim()).empty()) {
      const char *Begin = Rest.begin();
      std::vector<StringRef> Strings = takeStrings(Rest);
      if (*Begin != '#')
        read(between(Begin, Rest.begin()), Strings);
    }
    flush();
  }

private:
  void read(StringRef Text, ArrayRef<StringRef> Strings) {
    StringRef First = Text.take_while(isNameChar);
    size_t Indent = Found.file().indentAt(Text.begin() - Found.file().text().begin()).size();
    Statement Next{.Name = First.str(), .Value = Text};
    for (StringRef String : Strings)
      append_range(Next.Words, Found.split(String));
    // `flags.append("-gencode")` and the next such line are one option.
    bool AppendsOne = Strings.size() == 1 && Text.starts_with((First + ".append(").str());
    if (AppendsOne && Appending && Appending->Name == First && Indent == AppendingAt)
      return append_range(Appending->Words, Next.Words);
    flush();
    followBlocks(First, Text, Indent);
    if (AppendsOne) {
      Appending = std::move(Next);
      AppendingAt = Indent;
      return;
    }
    if (is_contained({"if", "elif", "while", "assert"}, First))
      Next.What = Statement::Test;
    if (is_contained({"print", "raise", "message", "error", "logging", "logger"}, First))
      return;
    if (Next.What != Statement::Test)
      addEnvironment(Strings);
    Found.add(std::move(Next));
  }

  void flush() {
    if (Appending)
      Found.add(*std::exchange(Appending, std::nullopt));
  }

  void followBlocks(StringRef First, StringRef Text, size_t Indent) {
    bool IsArm = First == "elif" || First == "else";
    while (!Blocks.empty() && (Blocks.back() > Indent || (Blocks.back() == Indent && !IsArm))) {
      Blocks.pop_back();
      Found.closeBranch();
    }
    if (First == "if") {
      Blocks.push_back(Indent);
      Found.openBranch();
    }
    if (First == "if" || (IsArm && !Blocks.empty() && Blocks.back() == Indent))
      Found.nextArm(First == "else" ? "" : Text.split('#').first.rtrim().rtrim(':'));
  }

  /// `os.environ["TORCH_CUDA_ARCH_LIST"] = "6.0"`, and the same with `setdefault` or `get`.
  void addEnvironment(ArrayRef<StringRef> Strings) {
    for (auto [Key, Value] : zip(Strings, Strings.drop_front(Strings.empty() ? 0 : 1))) {
      StringRef Name = Key.trim("\"'"), Gap = between(Key.end(), Value.begin()).ltrim(']').trim();
      if (Name.empty() || !all_of(Name, isNameChar) || Name != Name.upper() ||
          !is_contained({"=", ",", ":"}, Gap))
        continue;
      std::vector<WrittenWord> Words = Found.split(Value);
      if (Words.size() == 1)
        Words[0].Outer = Words[0].Text;
      if (Name.contains("ARCH"))
        Found.add(
            {.What = Statement::Assignment, .Name = Name.str(), .Words = Words, .IsPassed = true});
    }
  }

  StatementList &Found;
  /// The indentation of each open `if`.
  std::vector<size_t> Blocks;
  std::optional<Statement> Appending;
  size_t AppendingAt = 0;
};

} // namespace

/// Only strings give words. Python's variables are not followed.
void readPythonStatements(StringRef Text, StatementList &Found) { PythonReader(Found).run(Text); }

} // namespace cuda_migrate
