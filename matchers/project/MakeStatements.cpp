#include "matchers/project/StatementReaders.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

StringRef withoutComment(StringRef Line) {
  size_t At = Line.find('#');
  while (At != StringRef::npos && At && Line[At - 1] == '\\')
    At = Line.find('#', At + 1);
  return Line.take_front(At).trim();
}

StringRef withoutModifiers(StringRef Text) {
  while (is_contained({"export", "override", "private"}, getToken(Text).first))
    Text = getToken(Text).second.ltrim();
  return Text;
}

/// Whether a line after a tab makes sense to make, and none to a shell.
bool isForMake(StringRef Text) {
  auto [First, Rest] = getToken(withoutModifiers(Text));
  if (is_contained({"ifeq", "ifneq", "ifdef", "ifndef", "else", "endif", "include"}, First))
    return true;
  Text = withoutModifiers(Text);
  StringRef Name = Text.take_while(isNameChar), After = Text.drop_front(Name.size());
  if (Name.empty() || !After.ltrim().ltrim("+?:").starts_with("="))
    return false;
  // `LANG=C sort` is a command.
  return After[0] != '=' || First.ends_with("=") || Rest.empty() || Rest.ltrim().starts_with("-");
}

class MakeStatementReader {
public:
  explicit MakeStatementReader(StatementList &List) : Found(List) {}

  void run(StringRef Rest) {
    while (!Rest.empty()) {
      Line = firstLogicalLine(Rest);
      Rest = Rest.drop_front(Line.size()).split('\n').second;
      StringRef Text = withoutComment(Line);
      bool IsRecipe = InRule == Yes || (InRule == Perhaps && !isForMake(Text));
      if (IsRecipe && Line.starts_with("\t"))
        readRecipe(Line);
      else if (!Text.empty() && !readConditional(Text))
        readLine(withoutModifiers(Text));
    }
  }

private:
  /// After a conditional, it may depend on the arm that is taken.
  enum Answer { No, Perhaps, Yes };

  struct Conditional {
    Answer AtStart;
    /// At the end of the arms so far.
    std::optional<Answer> AtEnd;
    bool HasElse = false;

    void endArm(Answer Now) { AtEnd = AtEnd.value_or(Now) == Now ? Now : Perhaps; }
  };

  /// Each line has a shell of its own.
  void readRecipe(StringRef Text) {
    Found.add({.What = Statement::Other, .Line = Line, .Keyword = "recipe"});
    readShellStatements(Text, Found);
  }

  bool readConditional(StringRef Text) {
    bool IsElse = getToken(Text).first == "else";
    if (IsElse)
      Text = getToken(Text).second.ltrim();
    StringRef Keyword = Text.take_until(
        [](char Next) { return isSpace(Next) || StringRef("(\"'").contains(Next); });
    // Automake has a plain `if`.
    bool IsTest = is_contained({"ifeq", "ifneq", "ifdef", "ifndef", "if"}, Keyword);
    if (Keyword == "endif" && !Open.empty()) {
      Found.closeBranch();
      Open.back().endArm(InRule);
      if (!Open.back().HasElse)
        Open.back().endArm(Open.back().AtStart);
      InRule = Open.back().AtEnd.value_or(No);
      Open.pop_back();
    } else if (IsElse && !Open.empty()) {
      Open.back().endArm(InRule);
      Open.back().HasElse = !IsTest;
      InRule = Open.back().AtStart;
      Found.nextArm(Text);
    } else if (IsTest) {
      Open.push_back({InRule});
      Found.openBranch();
      Found.nextArm(Text);
    }
    if (IsTest) {
      StringRef Value = Text.drop_front(Keyword.size()).ltrim();
      bool Enclosed = Value.starts_with("(");
      Found.add({.What = Statement::Test,
                 .Words = Found.split(Enclosed ? Value.drop_front() : Value, Enclosed),
                 .Line = Line,
                 .Keyword = Keyword.str(),
                 .Value = Value});
    }
    return IsTest || IsElse || Keyword == "endif";
  }

  void readLine(StringRef Text) {
    auto [Keyword, Operands] = getToken(Text);
    size_t Mark = findOutsideReferences(Text, ":=");
    InRule = Keyword == "define" ? Yes : No;
    if (Keyword == "define") {
      ++Found.Unevaluated;
      Defines.push_back({Line, Operands});
    } else if (Keyword == "endef") {
      finishDefine();
    } else if (Keyword == "undefine") {
      Found.add({.What = Statement::Other, .Line = Line, .Keyword = "undefine", .Value = Operands});
    } else if (!Defines.empty() && Text.starts_with("-") && Keyword != "-include") {
      Found.add({.What = Statement::Assignment,
                 .Name = Defines.back().name().str(),
                 .Appends = true,
                 .Words = Found.split(Text)});
    } else if (is_contained({"include", "-include", "sinclude"}, Keyword)) {
      Found.add({.What = Statement::Include,
                 .Words = Found.split(Operands),
                 .Whole = Line.trim(),
                 .Line = Line,
                 .Keyword = Keyword.str(),
                 .Value = Operands});
    } else if (Mark == StringRef::npos) {
      Found.add({.Words = Found.split(Text)});
      if (Text.starts_with("$"))
        Found.add({.What = Statement::Other, .Line = Line, .Keyword = "expand", .Value = Text});
    } else if (!Text.drop_front(Mark).ltrim(':').starts_with("=")) {
      readRule(Text.take_front(Mark).trim(), Text.drop_front(Mark).ltrim(':'));
    } else if (!readAssignment(Text, /*Targets=*/{})) {
      // A command that a `define` or a template indents without a tab.
      SaveAndRestore OutsideRule(Found.Unevaluated, Found.Unevaluated + 1);
      readRecipe(Text);
    }
  }

  void finishDefine() {
    if (Defines.empty())
      return;
    Define Done = Defines.back();
    Defines.pop_back();
    --Found.Unevaluated;
    StringRef Operator = Done.Operands.rtrim().drop_back().take_back();
    Found.add(
        {.What = Statement::Other,
         .Name = Done.name().str(),
         .Line = Done.Line,
         .Keyword =
             (Done.Operands.ends_with("=") && Operator.trim("+?:").empty() ? Operator.str() : "") +
             "=",
         .Value = between(Done.Line.end(), Line.begin())});
  }

  bool readAssignment(StringRef Text, StringRef Targets) {
    size_t Equals = findOutsideReferences(Text, "=");
    StringRef Left = Text.take_front(Equals), Value = Text.substr(Equals + 1);
    size_t EndOfName = Left.rtrim("+?:!").size();
    StringRef Name = Left.take_front(EndOfName).trim(" \t\r\n\\");
    if (findOutsideReferences(Name, " \t") != StringRef::npos)
      return false;
    Found.add({.What = Statement::Assignment,
               .Name = Name.str(),
               .Appends = Left.ends_with("+") || is_contained(referencesIn(Value), Name),
               .Words = Found.split(Value),
               .Whole = Targets.empty() ? Line.trim() : StringRef(),
               .Line = Line,
               .Keyword = Left.drop_front(EndOfName).take_back().str() + "=",
               .Targets = Targets,
               .Value = Value,
               .IsPassed = Line.ltrim().starts_with("export ")});
    return true;
  }

  void readRule(StringRef Targets, StringRef Rest) {
    size_t Mark = findOutsideReferences(Rest, ";=");
    // A variable for these targets alone.
    if (Rest.substr(Mark).starts_with("=") && readAssignment(withoutModifiers(Rest), Targets))
      return;
    InRule = Yes;
    StringRef Needs = Rest.take_front(Mark);
    Statement Rule{.What = Statement::Prerequisites,
                   .Name = Targets.str(),
                   .Words = Found.split(Needs),
                   .Line = Line,
                   .Keyword = ":",
                   .Targets = Targets,
                   .Value = Needs};
    // `$(OBJECTS): %.o: %.cu`
    if (size_t Colon = findOutsideReferences(Needs, ":"); Colon != StringRef::npos) {
      Rule.Targets = Needs.take_front(Colon);
      Rule.Value = Needs.drop_front(Colon + 1);
    }
    Found.add(std::move(Rule));
    if (Mark != StringRef::npos)
      readRecipe(Rest.drop_front(Mark + 1));
  }

  struct Define {
    StringRef Line, Operands;

    StringRef name() const { return Operands.trim(" \t+?:="); }
  };

  StatementList &Found;
  StringRef Line;
  /// Whether a tab starts a recipe.
  Answer InRule = No;
  std::vector<Conditional> Open;
  std::vector<Define> Defines;
};

} // namespace

void readMakeStatements(StringRef Text, StatementList &Found) {
  MakeStatementReader(Found).run(Text);
}

} // namespace cuda_migrate
