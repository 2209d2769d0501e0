#include "matchers/project/Shell.h"
#include "matchers/project/StatementReaders.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

StringRef skipBlanksAndComments(StringRef Text) {
  while ((Text = Text.ltrim()).starts_with("#"))
    Text = Text.split(Text.starts_with("#[[") ? "]]" : "\n").second;
  return Text;
}

size_t lengthOfArgument(StringRef Text) {
  bool Quoted = false;
  for (size_t Index = 0; Index < Text.size(); ++Index) {
    if (Text[Index] == '\\')
      ++Index;
    else if (Text[Index] == '"')
      Quoted = !Quoted;
    else if (!Quoted && (isSpace(Text[Index]) || Text[Index] == '(' || Text[Index] == ')'))
      return std::max<size_t>(Index, 1);
  }
  return Text.size();
}

StringRef takeArgument(StringRef &Rest) {
  Rest = skipBlanksAndComments(Rest);
  StringRef Argument = Rest.take_front(lengthOfArgument(Rest));
  Rest = Rest.drop_front(Argument.size());
  return Argument;
}

bool isParenthesis(StringRef Argument) { return Argument == "(" || Argument == ")"; }

/// By the name of a macro or a function, in lower case.
using ParameterLists = StringMap<std::vector<StringRef>>;

/// Tells what one call is, and adds it with what it implies.
class CallReader {
public:
  CallReader(Statement Parsed, StatementList &List, ParameterLists &Defined)
      : Call(std::move(Parsed)), Given(Call.Arguments), Found(List), Parameters(Defined) {}

  void run() {
    if (is_contained({"if", "elseif", "else", "endif"}, Call.Keyword))
      readConditional();
    else if (Given.empty() || is_contained({"message", "option"}, Call.Keyword))
      Found.add(Call);
    else if (Call.Keyword == "set" || Call.Keyword == "foreach")
      assign(Call, unquoted(Given[0]), Given.drop_front().take_until([](StringRef Next) {
        return Next == "CACHE" || Next == "PARENT_SCOPE";
      }));
    else if (Call.Keyword == "list" || Call.Keyword == "string")
      readOperation(unquoted(Given[0]));
    else if (Call.Keyword == "cuda_select_nvcc_arch_flags")
      assign(Call, "CUDA_ARCH_BIN", Given.drop_front());
    else
      readCommand();
  }

private:
  std::vector<WrittenWord> wordsOf(ArrayRef<StringRef> Arguments) const {
    std::vector<WrittenWord> Words;
    for (StringRef Next : Arguments)
      if (!isParenthesis(Next))
        append_range(Words, Found.split(Next));
    return Words;
  }

  void readConditional() {
    if (Call.Keyword == "if")
      Found.openBranch();
    if (Call.Keyword == "endif") {
      Found.closeBranch();
    } else if (Call.Keyword == "else") {
      Found.nextArm({});
    } else {
      Found.nextArm(Call.Line);
      Call.What = Statement::Test;
      Call.Words = wordsOf(Given);
    }
    Found.add(Call);
  }

  void assign(Statement Setting, StringRef Name, ArrayRef<StringRef> Values, bool Appends = false) {
    if (Name.consume_front("ENV{"))
      Name.consume_back("}");
    auto HoldsOldValue = [&](StringRef Next) { return is_contained(referencesIn(Next), Name); };
    Setting.What = Statement::Assignment;
    Setting.Name = Name;
    Setting.Appends = Appends || (Call.Keyword == "set" && any_of(Values, HoldsOldValue));
    Setting.Words = wordsOf(Values);
    Setting.Whole = Setting.Appends ? Call.Line : StringRef();
    // These are strings and not lists, so a word that is added must go inside the quotes.
    if (Setting.Words.size() == 1 &&
        (Call.Keyword == "string" || (Name.starts_with("CMAKE_") && Name.contains("_FLAGS"))))
      Setting.Words[0].Outer = Setting.Words[0].Text;
    Found.add(std::move(Setting));
  }

  void readOperation(StringRef Operation) {
    if (Given.size() > 2 && (Operation == "APPEND" || Operation == "PREPEND"))
      assign(Call, unquoted(Given[1]), Given.drop_front(2), /*Appends=*/true);
    else if (Given.size() > 3 && Operation == "INSERT")
      assign(Call, unquoted(Given[1]), Given.drop_front(3), /*Appends=*/true);
    else if (Given.size() > 4 && Operation == "REPLACE")
      assign(Call, unquoted(Given[3]), Given.drop_front(4));
    else
      Found.add(Call);
  }

  void readCommand() {
    Call.What = Call.Keyword == "include" ? Statement::Include : Statement::Command;
    Call.Name = Call.Keyword;
    Call.Words = wordsOf(Given);
    Call.Whole = Call.Line;
    // These are strings, so a word that is added must go inside the quotes.
    for (size_t Index = 1; Index < Call.Words.size() && Call.Keyword.starts_with("set_"); ++Index)
      if (is_contained({"COMPILE_FLAGS", "LINK_FLAGS"}, Call.Words[Index - 1].Text))
        Call.Words[Index].Outer = Call.Words[Index].Text;
    Found.add(Call);
    if (Call.Keyword == "macro" || Call.Keyword == "function")
      Parameters[Given[0].lower()] = Given.drop_front();
    for (auto [Name, Value] : zip(Parameters.lookup(Call.Keyword), Given))
      assign({.Callee = Call.Line.take_front(Call.Keyword.size())}, Name, Value);
    // A target's property does what the variable of that name does for all targets.
    size_t MaxValues = Call.Keyword == "set_property" ? Given.size() : 1;
    for (auto [Index, Next] : enumerate(Given))
      if (Call.Keyword.starts_with("set_") &&
          is_contained({"CUDA_ARCHITECTURES", "CUDA_STANDARD"}, unquoted(Next)))
        assign({}, "CMAKE_" + unquoted(Next), Given.drop_front(Index + 1).take_front(MaxValues));
  }

  Statement Call;
  ArrayRef<StringRef> Given;
  StatementList &Found;
  ParameterLists &Parameters;
};

} // namespace

std::string unquoted(StringRef Argument) {
  return Argument.starts_with('"') ? join(shellWords(Argument), "") : Argument.str();
}

void readCMakeStatements(StringRef Text, StatementList &Found) {
  ParameterLists Parameters;
  for (StringRef Rest = Text; !Rest.empty();) {
    StringRef Name = takeArgument(Rest);
    if (!skipBlanksAndComments(Rest).starts_with("("))
      continue;
    Statement Call{.What = Statement::Other, .Keyword = Name.lower()};
    int Depth = 0;
    do {
      StringRef Next = takeArgument(Rest);
      if (Next.empty())
        break;
      Call.Line = between(Name.begin(), Next.end());
      Depth -= int(Next == ")");
      // Inner parentheses group a condition, and mean nothing elsewhere.
      if (!isParenthesis(Next) || (Depth > 0 && Call.Keyword.ends_with("if")))
        Call.Arguments.push_back(Next);
      Depth += int(Next == "(");
    } while (Depth > 0);
    CallReader(std::move(Call), Found, Parameters).run();
  }
}

} // namespace cuda_migrate
