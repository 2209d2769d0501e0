#include "matchers/project/MakeVariables.h"
#include "matchers/project/Shell.h"
#include "matchers/project/StatementReaders.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

StringRef withoutComment(StringRef Line) {
  size_t At = Line.find('#');
  while (At != StringRef::npos && At && Line[At - 1] == '\\')
    At = Line.find('#', At + 1);
  return Line.take_front(At).trim();
}

class MakeStatementReader {
public:
  explicit MakeStatementReader(StatementList &List) : Found(List) {}

  void run() {
    for (const Span &Where : logicalLines(Found.file())) {
      StringRef Written = Found.file().text().slice(Where.Begin, Where.End);
      StringRef Line = withoutComment(Written);
      if (InRule && Written.starts_with("\t"))
        readRecipe(Written);
      else if (!Line.empty() && !readConditional(Line))
        readLine(Line, Written.trim());
    }
  }

private:
  void readRecipe(StringRef Text) { readShellStatements(Text.ltrim("@-+ \t"), Found); }

  bool readConditional(StringRef Line) {
    bool IsElse = getToken(Line).first == "else";
    if (IsElse)
      Line = getToken(Line).second.ltrim();
    StringRef Keyword = Line.take_until([](char Next) { return isSpace(Next) || Next == '('; });
    // Automake has a plain `if`.
    bool IsTest = is_contained({"ifeq", "ifneq", "ifdef", "ifndef", "if"}, Keyword);
    if (Keyword == "endif")
      Found.closeBranch();
    if (IsTest && !IsElse)
      Found.openBranch();
    if (IsTest || IsElse)
      Found.nextArm(Line);
    if (IsTest) {
      StringRef Operands = Line.drop_front(Keyword.size()).ltrim();
      bool Enclosed = Operands.consume_front("(");
      Found.add({.What = Statement::Test, .Words = Found.split(Operands, Enclosed)});
    }
    return IsTest || IsElse || Keyword == "endif";
  }

  void readLine(StringRef Line, StringRef Whole) {
    InRule = false;
    while (is_contained({"export", "override"}, getToken(Line).first))
      Line = getToken(Line).second.ltrim();
    auto [Keyword, Operands] = getToken(Line);
    size_t Mark = findOutsideReferences(Line, ":=");
    if (Keyword == "define" || Keyword == "endef")
      InRule = Keyword == "define";
    else if (is_contained({"include", "-include", "sinclude"}, Keyword))
      Found.add({.What = Statement::Include, .Words = Found.split(Operands), .Whole = Whole});
    else if (Mark == StringRef::npos)
      Found.add({.Words = Found.split(Line)});
    else if (!Line.drop_front(Mark).ltrim(':').starts_with("="))
      readRule(Line.drop_front(Mark).ltrim(':'), Line);
    else if (!readAssignment(Line, Whole))
      readRecipe(Line);
  }

  bool readAssignment(StringRef Line, StringRef Whole) {
    size_t Equals = findOutsideReferences(Line, "=");
    StringRef Left = Line.take_front(Equals), Value = Line.substr(Equals + 1);
    StringRef Name = Left.rtrim("+?:!").trim();
    if (findOutsideReferences(Name, " \t") != StringRef::npos)
      return false;
    Found.add({.What = Statement::Assignment,
               .Name = Name.str(),
               .Appends = Left.ends_with("+") || is_contained(referencesIn(Value), Name),
               .Words = Found.split(Value),
               .Whole = Whole});
    return true;
  }

  void readRule(StringRef Needs, StringRef Line) {
    size_t Mark = findOutsideReferences(Needs, ";=");
    // A variable for these targets alone.
    if (Mark != StringRef::npos && Needs[Mark] == '=' && readAssignment(Needs, {}))
      return;
    InRule = true;
    Found.add({.What = Statement::Prerequisites,
               .Name = Line.take_front(findOutsideReferences(Line, ":")).trim().str(),
               .Words = Found.split(Needs.take_front(Mark))});
    if (Mark != StringRef::npos)
      readRecipe(Needs.drop_front(Mark + 1));
  }

  StatementList &Found;
  bool InRule = false;
};

} // namespace

void readMakeStatements(StatementList &Found) { MakeStatementReader(Found).run(); }

} // namespace cuda_migrate
