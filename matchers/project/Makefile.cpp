#include "matchers/project/MakeVariables.h"
#include "matchers/project/Readers.h"
#include "matchers/project/Shell.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

struct MakeRule {
  std::vector<std::string> Targets, Prerequisites;
  std::vector<Span> Recipe;
  Span Where;
};

/// `target: NAME += value`.
struct TargetAssignment {
  std::string Target, Name, Operator, Value;
};

/// Without comment and line continuations.
std::string plainLine(StringRef Text) {
  std::vector<StringRef> Parts;
  for (StringRef Part : split(Text, '\n'))
    Parts.push_back(Part.rtrim('\r').rtrim('\\').trim());
  return StringRef(join(Parts, " ")).split('#').first.trim().str();
}

class MakeReader {
public:
  MakeReader(const Program &Project, const SourceFile &File, const BuildSetting *Chosen)
      : P(Project), Top(File), Setting(Chosen), Dir(sys::path::parent_path(File.path())),
        Variables(P, Dir) {
    for (auto [Name, Value] :
         {std::pair("CC", "cc"), {"CXX", "g++"}, {"FC", "f77"}, {"RM", "rm"}, {"AR", "ar"}})
      Variables.assign(Name, "=", Value);
    for (StringRef Name : {"CURDIR", "PWD"})
      Variables.assign(Name, "=", Dir);
    Variables.ListsFiles = Setting != nullptr;
    if (Setting)
      for (const auto &[Name, Value] : Setting->Variables)
        Variables.assign(Name, "=", Value);
  }

  void run(Build &Found) {
    read(Top);
    BuildCommand Loose{BuildCommand::Loose, Top.path(), Dir};
    for (const std::string &Name : Variables.names())
      for (const std::string &Next : shellWords(Variables.valueOf(Name)))
        Loose.Words.push_back({Next});
    // The SDK's common.mk, which is seldom in the tree, links these.
    Found.Groups.push_back(
        sourcesAmong(splitWords(Variables.expand("$(CUFILES) $(CCFILES) $(CFILES)"))));
    if (Setting)
      findNeeded(Found);
    Found.CudaSwitches.merge(CudaSwitches);
    for (const MakeRule &Rule : Rules)
      addRule(Rule, Found);
    Found.Commands.push_back(std::move(Loose));
  }

private:
  enum class Arm { Taken, Waiting, Past };

  bool active() const {
    return all_of(Conditionals, [](Arm State) { return State == Arm::Taken; });
  }

  void read(const SourceFile &File) {
    if (!Visited.insert(File.path()).second)
      return;
    Variables.assign("MAKEFILE_LIST", "+=", File.path());
    bool InDefine = false;
    for (const Span &Line : logicalLines(File)) {
      std::string Plain = plainLine(P.text(Line));
      StringRef Keyword = StringRef(Plain).take_while(isAlpha);
      if (InDefine || (Keyword == "define" && !InRule))
        InDefine = Keyword != "endef";
      else if (InRule && P.text(Line).starts_with("\t") && active())
        Rules.back().Recipe.push_back(Line);
      else if (!Plain.empty() && !(InRule && P.text(Line).starts_with("\t")) &&
               !readConditional(Plain) && active())
        InDefine = readStatement(Plain, Line);
    }
  }

  /// `ifdef GPU`, or `ifeq ($(GPU), 1)`.
  void noteSwitch(StringRef Keyword, StringRef Operands) {
    SmallVector<StringRef> Words;
    SplitString(Operands, Words, " \t$(){},\"'");
    llvm::erase(Words, "strip");
    if (!Words.empty() && Words.size() <= 2 && isCudaSwitch(Words[0]))
      CudaSwitches.try_emplace(Words[0].str(),
                               Keyword == "ifeq" && Words.size() == 2 ? Words[1] : "1");
  }

  bool holds(StringRef Keyword, StringRef Operands) {
    noteSwitch(Keyword, Operands);
    if (Keyword.ends_with("def"))
      return Variables.valueOf(Variables.expand(Operands)).empty() == (Keyword == "ifndef");
    std::vector<std::string> Sides;
    if (Operands.consume_front("(") && Operands.consume_back(")")) {
      size_t Comma = std::min(findOutsideReferences(Operands, ","), Operands.size());
      for (StringRef Side : {Operands.take_front(Comma), Operands.substr(Comma + 1)})
        Sides.push_back(StringRef(Variables.expand(Side)).trim().str());
    } else {
      Sides = shellWords(Variables.expand(Operands));
      Sides.resize(2);
    }
    return (Sides[0] == Sides[1]) == (Keyword == "ifeq");
  }

  bool readConditional(StringRef Line) {
    bool IsElse = Line.take_while(isAlpha) == "else" && !Conditionals.empty();
    if (IsElse)
      Line = Line.drop_while(isAlpha).ltrim();
    StringRef Keyword = Line.take_while(isAlpha);
    if (Keyword == "endif" && !Conditionals.empty()) {
      Conditionals.pop_back();
      return true;
    }
    bool IsTest = is_contained({"ifeq", "ifneq", "ifdef", "ifndef"}, Keyword);
    if (!IsTest && !IsElse)
      return false;
    if (!IsElse)
      Conditionals.push_back(Arm::Waiting);
    if (Conditionals.back() != Arm::Waiting)
      Conditionals.back() = Arm::Past;
    else if (!IsTest || holds(Keyword, Line.drop_while(isAlpha).trim()))
      Conditionals.back() = Arm::Taken;
    return true;
  }

  /// True if a `define` block starts.
  bool readStatement(StringRef Line, const Span &Written) {
    InRule = false;
    while (Line.consume_front("export ") || Line.consume_front("override "))
      Line = Line.ltrim();
    auto [Keyword, Operands] = getToken(Line);
    if (is_contained({"include", "-include", "sinclude"}, Keyword)) {
      for (const std::string &Name : splitWords(Variables.expand(Operands)))
        if (std::string Path = pathFrom(Dir, Name); P.has(Path))
          read(P.file(Path));
        else
          MissesInclude |= Keyword == "include" && buildFileKind(Path) == BuildFileKind::Make;
      InRule = false;
      return false;
    }
    size_t Mark = findOutsideReferences(Line, ":=");
    if (Mark == StringRef::npos)
      return Keyword == "define";
    StringRef Left = Line.take_front(Mark), Right = Line.drop_front(Mark).ltrim(':');
    if (!Right.consume_front("=")) {
      readRule(Left, Right, Written);
      return false;
    }
    std::string Operator = Line[Mark] == ':' ? ":=" : "=";
    if (Left.ends_with("+") || Left.ends_with("?"))
      Operator.insert(0, 1, Left.back());
    std::string Name = Variables.expand(Left.rtrim("+?").trim());
    if (!Setting || !Setting->Variables.contains(Name))
      Variables.assign(Name, Operator, Right.trim());
    return false;
  }

  void readRule(StringRef Targets, StringRef Needs, const Span &Written) {
    MakeRule Rule{.Targets = splitWords(Variables.expand(Targets)), .Where = Written};
    if (size_t Semicolon = findOutsideReferences(P.text(Written), ";");
        Semicolon != StringRef::npos && Needs.contains(';')) {
      Rule.Recipe.push_back({Written.File, unsigned(Written.Begin + Semicolon + 1), Written.End});
      Needs = Needs.take_front(findOutsideReferences(Needs, ";"));
    }
    // A variable for these targets alone.
    if (size_t Equals = findOutsideReferences(Needs, "="); Equals != StringRef::npos) {
      StringRef Left = Needs.take_front(Equals), Name = Left.rtrim("+?:");
      for (const std::string &Target : Setting ? Rule.Targets : std::vector<std::string>())
        Assignments.push_back({Target, Name.trim().str(), Left.drop_front(Name.size()).str() + "=",
                               Needs.drop_front(Equals + 1).trim().str()});
      return;
    }
    if (size_t Colon = findOutsideReferences(Needs, ":"); Colon != StringRef::npos) {
      Rule.Targets = splitWords(Variables.expand(Needs.take_front(Colon)));
      Needs = Needs.drop_front(Colon + 1);
    }
    Rule.Prerequisites = splitWords(StringRef(Variables.expand(Needs)).split('|').first);
    // `.cu.o:` is the old way to write `%.o: %.cu`.
    if (Rule.Targets.size() == 1 && Rule.Prerequisites.empty() &&
        Rule.Targets[0].starts_with('.') && count(Rule.Targets[0], '.') == 2) {
      auto [From, To] = StringRef(Rule.Targets[0]).rsplit('.');
      Rule = {{"%." + To.str()}, {"%" + From.str()}, Rule.Recipe};
    }
    Rules.push_back(std::move(Rule));
    InRule = true;
  }

  std::set<std::string> sourcesAmong(ArrayRef<std::string> Names) const {
    std::set<std::string> Sources;
    for (const std::string &Name : Names)
      Sources.insert(sourceBehind(P, Dir, Name));
    return Sources;
  }

  void findNeeded(Build &Found) {
    std::set<std::string> Names;
    for (const MakeRule &Rule : Rules)
      for (const std::string &Name : Rule.Prerequisites)
        // An object's own source is needed only if the object is.
        if (!languageOf(Name) || none_of(Rule.Targets, isObjectFile))
          Names.insert(Name);
    // The rules are then automake's, or in an included file that is missing.
    bool HasOtherRules =
        MissesInclude || Top.path().ends_with(".am") || Top.path().ends_with(".in");
    if (HasOtherRules)
      for (const std::string &Variable : Variables.names())
        if (Variable != "EXTRA_DIST")
          for (const std::string &Name : splitWords(Variables.valueOf(Variable)))
            Names.insert(Name);
    for (const std::string &Name : Names) {
      Needed.insert(pathFrom(Dir, Name));
      if (std::string Source = sourceBehind(P, Dir, Name); !Source.empty()) {
        Needed.insert(Source);
        if (isObjectFile(Name) || HasOtherRules)
          Found.Needed.insert(Source);
      }
    }
  }

  bool isNeeded(StringRef Target, StringRef Source) const {
    return !Setting || !sys::path::has_extension(Target) ||
           Needed.contains(pathFrom(Dir, Target)) || Needed.contains(pathFrom(Dir, Source));
  }

  bool takesPattern(const std::string &Target, StringRef Source) const {
    return isNeeded(Target, Source) && !(Setting && any_of(Rules, [&](const MakeRule &Own) {
                                           return !Own.Recipe.empty() &&
                                                  is_contained(Own.Targets, Target);
                                         }));
  }

  /// An object with a rule of its own that no program takes, in this setting.
  bool isLeftOver(StringRef Target) const {
    return Setting && isObjectFile(Target) && any_of(Needed, isObjectFile) &&
           !isNeeded(Target, Target);
  }

  void addBuiltInLink(const MakeRule &Rule, Build &Found) const {
    const std::string &Target = Rule.Targets[0];
    if (!is_contained(Rule.Prerequisites, Target + ".o") ||
        any_of(Rules, [&](const MakeRule &Other) {
          return !Other.Recipe.empty() && is_contained(Other.Targets, Target);
        }))
      return;
    BuildCommand Link{.File = Rule.Where.File,
                      .Dir = Dir,
                      .Words = {{"cc", Rule.Where}},
                      .Where = Rule.Where,
                      .IsBuiltIn = true};
    for (const std::string &Input : Rule.Prerequisites)
      Link.Words.push_back({Input, Rule.Where});
    Found.Commands.push_back(std::move(Link));
  }

  /// A pattern rule is taken once for each source that it can compile.
  void addRule(const MakeRule &Rule, Build &Found) {
    if (Rule.Targets.empty())
      return;
    if (Rule.Recipe.empty())
      return addBuiltInLink(Rule, Found);
    if (Rule.Prerequisites.empty() || !StringRef(Rule.Prerequisites[0]).contains('%')) {
      for (const std::string &Target : Rule.Targets) {
        if (isLeftOver(Target))
          continue;
        std::vector<std::string> Needs = Rule.Prerequisites;
        for (const MakeRule &Other : Rules)
          if (Other.Recipe.empty() && is_contained(Other.Targets, Target))
            append_range(Needs, Other.Prerequisites);
        addRecipe(Rule, Target, Needs, StringRef(Target).rsplit('.').first, Found);
      }
      return;
    }
    size_t First = Found.Commands.size();
    for (StringRef Stems : {"*", "*/*", "*/*/*"})
      for (const std::string &Source : matchFiles(P, Dir, withStem(Rule.Prerequisites[0], Stems)))
        if (std::optional<StringRef> Stem = matchStem(Rule.Prerequisites[0], Source);
            Stem && takesPattern(withStem(Rule.Targets[0], *Stem), Source))
          addRecipe(Rule, withStem(Rule.Targets[0], *Stem), {Source}, *Stem, Found);
    for (BuildCommand &Command : drop_begin(Found.Commands, First))
      Command.FromPattern = true;
  }

  void addRecipe(const MakeRule &Rule, StringRef Target, ArrayRef<std::string> Needs,
                 StringRef Stem, Build &Found) {
    Found.Generated.insert(pathFrom(Dir, Target));
    std::optional<MakeVariables::Values> Saved;
    for (const TargetAssignment &Own : Assignments) {
      // The default goal hands its variables down to all that it needs.
      bool Matches = Own.Target == Target ||
                     (Own.Target.find('%') != std::string::npos && matchStem(Own.Target, Target));
      if (!Matches && !is_contained(Rules[0].Targets, Own.Target))
        continue;
      if (!Saved)
        Saved = Variables.save();
      Variables.assign(Own.Name, Own.Operator, Own.Value);
    }
    Variables.assign("@", "=", Target);
    Variables.assign("*", "=", Stem);
    Variables.assign("<", "=", Needs.empty() ? "" : Needs[0]);
    for (StringRef Name : {"^", "+", "?"})
      Variables.assign(Name, "=", join(Needs, " "));
    for (const Span &Line : Rule.Recipe) {
      std::string Working = Dir;
      append_range(Found.Commands, readCommandLine(P, Line, Working, [&](StringRef Text) {
                     return Variables.expand(Text);
                   }));
    }
    if (Saved)
      Variables.restore(std::move(*Saved));
  }

  const Program &P;
  const SourceFile &Top;
  const BuildSetting *Setting;
  std::string Dir;
  MakeVariables Variables;
  std::set<std::string> Visited;
  std::vector<Arm> Conditionals;
  std::vector<MakeRule> Rules;
  std::vector<TargetAssignment> Assignments;
  /// The files that some rule asks for, and the sources behind them.
  std::set<std::string> Needed;
  std::map<std::string, std::string> CudaSwitches;
  bool InRule = false, MissesInclude = false;
};

} // namespace

void readMakefile(const Program &P, const SourceFile &File, const BuildSetting *Setting,
                  Build &Found) {
  MakeReader(P, File, Setting).run(Found);
}

} // namespace cuda_migrate
