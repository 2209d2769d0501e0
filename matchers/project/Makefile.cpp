#include "matchers/project/CompilerFlags.h"
#include "matchers/project/MakeFunctions.h"
#include "matchers/project/MakeTargets.h"
#include "matchers/project/Shell.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

using Origin = MakeVariables::Origin;

constexpr unsigned MaxIncludes = 1000, MaxEvaluations = 20'000;

/// The lines of a `define` stay apart.
std::string withoutContinuations(StringRef Text) {
  std::string Joined;
  bool Continues = true;
  for (StringRef Part : split(Text, '\n')) {
    Part = Continues ? Part.ltrim().rtrim('\r') : Part.rtrim('\r');
    Continues = Part.consume_back("\\");
    Joined += Continues ? Part.rtrim().str() + " " : Part.str() + "\n";
  }
  return join(split(StringRef(Joined).trim(), "\\#"), "#");
}

/// `Makefile` may be a link to a file in another folder.
std::string folderOfMakefile(const Program &P, StringRef Path) {
  StringRef Own = sys::path::parent_path(Path);
  if (buildFileKind(Path) == BuildFileKind::None || Path.ends_with(".mk"))
    for (StringRef Dir = Own; !Dir.empty() && isWithin(Dir, P.Root);
         Dir = sys::path::parent_path(Dir))
      if (sys::fs::equivalent(Dir + "/Makefile", Path))
        return Dir.str();
  return Own.str();
}

class MakeReader {
public:
  MakeReader(const Program &Project, const SourceFile &File, const BuildSetting *Chosen)
      : P(Project), Top(File), Setting(Chosen), Dir(folderOfMakefile(P, File.path())),
        Variables(P, Dir), ForTargets(Variables) {
    for (auto [Name, Value] : {std::pair("CC", "cc"),
                               {"CXX", "g++"},
                               {"FC", "f77"},
                               {"RM", "rm"},
                               {"AR", "ar"},
                               {"MAKE", "make"}})
      Variables.assign(Name, "=", Value, Origin::Default);
    for (StringRef Name : {"CURDIR", "PWD"})
      Variables.assign(Name, "=", Dir);
    Variables.ListsFiles = Setting != nullptr;
    if (Setting)
      for (const auto &[Name, Value] : Setting->Variables)
        Variables.assign(Name, "=", Value, Origin::CommandLine);
  }

  void run(Build &Found) {
    Variables.Evaluate = [&](const std::string &Text) { readEvaluated(Text); };
    read(Top.path());
    // What follows expands variables that make may never expand.
    Variables.Evaluate = nullptr;
    ForTargets.findDependents(Rules);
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
  /// Automake's tests and the shell's have no outcome here, so all their arms are taken.
  bool passes(ArrayRef<BuildGuard> Guards) const {
    return all_of(Guards, [&](const BuildGuard &Guard) {
      auto Outcome = Outcomes.find(Guard.Test.data());
      return Outcome == Outcomes.end() || Outcome->second == Guard.Holds;
    });
  }

  void read(const std::string &Path) {
    if (++Includes > MaxIncludes || !Open.insert(Path).second)
      return;
    Variables.assign("MAKEFILE_LIST", "+=", Path);
    readAll(statementsOf(P, Path, BuildFileKind::Make).All);
    Open.erase(Path);
  }

  void readEvaluated(const std::string &Text) {
    if (Evaluated.size() == MaxEvaluations)
      return;
    Evaluated.push_back(std::make_shared<SourceFile>("", Text));
    readAll(statementsOf(Evaluated.back(), BuildFileKind::Make).All);
  }

  void readAll(ArrayRef<Statement> All) {
    for (const Statement &Next : All) {
      if (Next.Line.empty())
        continue;
      SaveAndRestore Place(Current, Next.File->path().empty() ? Current : &Next);
      if (is_contained({"ifeq", "ifneq", "ifdef", "ifndef"}, Next.Keyword))
        decide(Next);
      else if (passes(Next.Guards))
        evaluate(Next);
    }
  }

  void decide(const Statement &Test) {
    std::string Operands = withoutContinuations(Test.Value);
    noteSwitch(Test.Keyword, Operands);
    std::optional<bool> &Outcome = Outcomes[Test.Guards.back().Test.data()];
    if (passes(ArrayRef(Test.Guards).drop_back()))
      Outcome = holds(Test.Keyword, Operands);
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
    if (Keyword.ends_with("def")) {
      // The value is not expanded.
      const auto *Found = Variables.find(StringRef(Variables.expand(Operands)).trim());
      return (Found && !Found->Text.empty()) == (Keyword == "ifdef");
    }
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

  void evaluate(const Statement &Next) {
    if (Next.Keyword == "recipe" && !Rules.empty())
      Rules.back().Recipe.emplace_back();
    else if (!Next.Arguments.empty() && !Rules.empty() && !Rules.back().Recipe.empty())
      Rules.back().Recipe.back().push_back(&Next);
    else if (Next.What == Statement::Include)
      include(Next);
    else if (Next.What == Statement::Prerequisites)
      readRule(Next);
    else if (Next.Keyword.ends_with('='))
      assign(Next);
    else if (Next.Keyword == "undefine")
      Variables.undefine(expand(Next.Value), originOf(Next));
    else if (Next.Keyword == "expand")
      expand(Next.Value);
  }

  static Origin originOf(const Statement &Written) {
    return hasModifier(Written, "override") ? Origin::Override : Origin::File;
  }

  std::string expand(StringRef Written) { return Variables.expand(withoutContinuations(Written)); }

  void include(const Statement &Written) {
    for (const std::string &Name : splitWords(expand(Written.Value)))
      if (std::string Path = pathFrom(Dir, Name); P.has(Path))
        read(Path);
      else if (StringRef(Name).contains('*'))
        for (const std::string &Match : matchFiles(P, Dir, Name))
          read(pathFrom(Dir, Match));
      else if (Written.Keyword == "include" && buildFileKind(Path) == BuildFileKind::Make)
        MissesInclude = true;
  }

  void assign(const Statement &Written) {
    // It would run a program.
    if (Written.Keyword == "!=")
      return;
    std::string Name = expand(Written.Name), Text = withoutContinuations(Written.Value);
    if (Written.Targets.empty())
      return Variables.assign(Name, Written.Keyword, Text, originOf(Written));
    for (const std::string &Target : splitWords(expand(Written.Targets)))
      ForTargets.add(Target, Name, Text, Written);
  }

  void readRule(const Statement &Written) {
    MakeRule Rule{.Targets = splitWords(expand(Written.Targets)),
                  .Prerequisites = splitWords(StringRef(expand(Written.Value)).split('|').first),
                  .Where = Current->span(Current->Line),
                  .IsEvaluated = Current != &Written};
    // `.cu.o:` is the old way to write `%.o: %.cu`.
    if (Rule.Targets.size() == 1 && Rule.Prerequisites.empty() &&
        Rule.Targets[0].starts_with('.') && count(Rule.Targets[0], '.') == 2) {
      auto [From, To] = StringRef(Rule.Targets[0]).rsplit('.');
      Rule.Prerequisites = {"%" + From.str()};
      Rule.Targets = {"%." + To.str()};
    }
    Rules.push_back(std::move(Rule));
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

  bool hasRecipe(StringRef Target) const {
    return any_of(Rules, [&](const MakeRule &Own) {
      return !Own.Recipe.empty() && is_contained(Own.Targets, Target);
    });
  }

  bool takesPattern(const std::string &Target, StringRef Source) const {
    return isNeeded(Target, Source) && !(Setting && hasRecipe(Target));
  }

  /// An object with a rule of its own that no program takes, in this setting.
  bool isLeftOver(StringRef Target) const {
    return Setting && isObjectFile(Target) && any_of(Needed, isObjectFile) &&
           !isNeeded(Target, Target);
  }

  void addBuiltInLink(const MakeRule &Rule, Build &Found) const {
    const std::string &Target = Rule.Targets[0];
    if (Rule.IsEvaluated || !is_contained(Rule.Prerequisites, Target + ".o") || hasRecipe(Target))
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

  /// `main_%: main.cu` is taken for each name that another rule needs. False if there is none.
  bool addForStems(const MakeRule &Rule, StringRef Pattern, Build &Found) {
    if (!Pattern.contains('%') || Pattern == "%")
      return false;
    std::set<std::string> Names;
    for (const MakeRule &Other : Rules)
      for (const std::string &Name : Other.Prerequisites)
        if (matchStem(Pattern, Name) && !StringRef(Name).contains('%') && !hasRecipe(Name))
          Names.insert(Name);
    for (const std::string &Name : Names)
      addRecipe(Rule, Name, Rule.Prerequisites, matchStem(Pattern, Name).value_or(""), Found);
    return !Names.empty();
  }

  /// A pattern rule is taken once for each source that it can compile.
  void addRule(const MakeRule &Rule, Build &Found) {
    if (Rule.Targets.empty())
      return;
    if (Rule.Recipe.empty())
      return addBuiltInLink(Rule, Found);
    if (Rule.Prerequisites.empty() || !StringRef(Rule.Prerequisites[0]).contains('%')) {
      for (const std::string &Target : Rule.Targets) {
        if (isLeftOver(Target) || addForStems(Rule, Target, Found))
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
    std::optional<MakeVariables::Values> Saved = ForTargets.enter(Target.str());
    Variables.assign("@", "=", Target);
    Variables.assign("*", "=", Stem);
    Variables.assign("<", "=", Needs.empty() ? "" : Needs[0]);
    for (StringRef Name : {"^", "+", "?"})
      Variables.assign(Name, "=", join(Needs, " "));
    // Each line of a `define` is a command.
    auto Expand = [&](StringRef Text) { return join(split(Variables.expand(Text), '\n'), " ; "); };
    for (const std::vector<const Statement *> &Line : Rule.Recipe) {
      Shell Own(P, Dir, Expand);
      for (const Statement *Command : Line)
        for (BuildCommand &Next : Own.run(*Command))
          if (!Rule.IsEvaluated || placeEvaluated(Next, Rule))
            Found.Commands.push_back(std::move(Next));
    }
    if (Saved)
      Variables.restore(std::move(*Saved));
  }

  /// No file holds the words of such a command, so to the rules it is one that cannot be edited.
  bool placeEvaluated(BuildCommand &Command, const MakeRule &Rule) const {
    Command.File = Rule.Where.File;
    Command.Where = Rule.Where;
    Command.Unset.clear();
    for (Word &Next : Command.Words)
      Next.Where = Rule.Where;
    bool Compiles = runsCompiler(Command);
    if (!Setting)
      Command.What = BuildCommand::Listed;
    return Compiles;
  }

  const Program &P;
  const SourceFile &Top;
  const BuildSetting *Setting;
  std::string Dir;
  MakeVariables Variables;
  TargetVariables ForTargets;
  /// The files that are being read, and the statement of a file that is.
  std::set<std::string> Open;
  const Statement *Current = nullptr;
  unsigned Includes = 0;
  std::vector<std::shared_ptr<const SourceFile>> Evaluated;
  /// By where the test is written. Nothing for one that is not reached.
  std::map<const char *, std::optional<bool>> Outcomes;
  std::vector<MakeRule> Rules;
  /// The files that some rule asks for, and the sources behind them.
  std::set<std::string> Needed;
  std::map<std::string, std::string> CudaSwitches;
  bool MissesInclude = false;
};

} // namespace

void readMakefile(const Program &P, const SourceFile &File, const BuildSetting *Setting,
                  Build &Found) {
  MakeReader(P, File, Setting).run(Found);
}

} // namespace cuda_migrate
