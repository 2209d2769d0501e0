#include "matchers/project/CMakeConditions.h"
#include "matchers/project/CMakeFlags.h"
#include "matchers/project/Statement.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

constexpr size_t MaxValueSize = 1 << 20;
constexpr unsigned MaxGlobDepth = 6, MaxNesting = 64, MaxCalls = 1'000'000;

/// What one folder's CMakeLists.txt knows, and hands down to those that it adds.
struct Folder {
  std::string Dir;
  StringMap<std::string> Variables;
  std::vector<Word> Flags;

  std::string expand(std::string Text) const {
    // Innermost references come last.
    for (size_t Start = Text.rfind("${"); Start != std::string::npos && Text.size() < MaxValueSize;
         Start = Start ? Text.rfind("${", Start - 1) : std::string::npos)
      if (size_t End = Text.find('}', Start); End != std::string::npos)
        Text.replace(Start, End + 1 - Start,
                     Variables.lookup(StringRef(Text).slice(Start + 2, End)));
    return Text.size() < MaxValueSize ? Text : "";
  }

  std::vector<std::string> argumentsOf(const Statement &Call) const {
    std::vector<std::string> Given;
    for (StringRef Argument : Call.Arguments) {
      std::string Value = expand(unquoted(Argument));
      for (StringRef Part : split(Value, ';'))
        if (!Part.empty())
          Given.push_back(Part.str());
    }
    return Given;
  }
};

/// The calls up to the one that ends the first call's block, or starts its next arm.
ArrayRef<Statement> blockAt(ArrayRef<Statement> Calls, StringRef Kind) {
  int Depth = 0;
  return Calls.drop_front().take_until([&](const Statement &Next) {
    bool Ends = Next.Keyword == "end" + Kind.str();
    if (Depth == 0 && (Ends || (Kind == "if" && Next.Keyword.starts_with("else"))))
      return true;
    Depth += int(Next.Keyword == Kind) - int(Ends);
    return false;
  });
}

class CMakeReader {
public:
  CMakeReader(const Program &Project, const BuildSetting *Chosen, Build &Result,
              std::set<std::string> &Done)
      : P(Project), Setting(Chosen), Found(Result), Read(Done) {}

  void readFolder(Folder Current, const std::string &Dir) {
    std::string Path = Dir + "/CMakeLists.txt";
    if (!P.has(Path) || !Read.insert(Path).second)
      return;
    Current.Dir = Dir;
    Current.Variables.try_emplace("CMAKE_SOURCE_DIR", Dir);
    Current.Variables["CMAKE_CURRENT_SOURCE_DIR"] = Current.Variables["CMAKE_CURRENT_LIST_DIR"] =
        Dir;
    size_t First = Found.Commands.size();
    SaveAndRestore<StringMap<std::string> *> Scope(Parent, nullptr);
    readFile(Current, Path);

    Found.Commands.push_back({BuildCommand::Loose, Path, Dir});
    // A folder's flags also apply to the targets above them.
    for (BuildCommand &Command : drop_begin(Found.Commands, First))
      if (Command.Dir == Dir)
        addFolderFlags(Command, Current.Flags, Current.Variables,
                       /*ByLanguage=*/Setting != nullptr);
  }

private:
  void readFile(Folder &Current, const std::string &Path) {
    run(Current, statementsOf(P, Path, BuildFileKind::CMake).All);
  }

  void run(Folder &Current, ArrayRef<Statement> Calls) {
    SaveAndRestore Deeper(Nesting, Nesting + 1);
    while (!Calls.empty() && Nesting < MaxNesting && ++CallCount < MaxCalls) {
      const Statement &Call = Calls[0];
      if (Call.Keyword == "if") {
        Calls = runArms(Current, Calls);
      } else if (Setting && is_contained({"foreach", "macro", "function"}, Call.Keyword)) {
        ArrayRef<Statement> Body = blockAt(Calls, Call.Keyword);
        if (Call.Keyword == "foreach")
          runLoop(Current, Current.argumentsOf(Call), Body);
        else if (!Call.Arguments.empty())
          Macros[StringRef(unquoted(Call.Arguments[0])).lower()] = {&Call, Body};
        Calls = Calls.drop_front(Body.size() + 1);
      } else {
        if (auto Own = Macros.find(Call.Keyword); Own != Macros.end())
          runMacro(Current, Own->second, Current.argumentsOf(Call));
        else
          evaluate(Current, Call);
        Calls = Calls.drop_front();
      }
    }
  }

  /// Runs each arm of an `if` that may be taken, and returns what follows.
  ArrayRef<Statement> runArms(Folder &Current, ArrayRef<Statement> Calls) {
    bool Decided = false, IsOpen = false;
    while (!Calls.empty() && Calls[0].Keyword != "endif") {
      ArrayRef<Statement> Body = blockAt(Calls, "if");
      std::optional<bool> Holds = Calls[0].Keyword == "else" ? true : holds(Current, Calls[0]);
      IsOpen |= !Decided && !Holds;
      SaveAndRestore Arm(InOpenArm, InOpenArm || IsOpen);
      if (!Decided && Holds != false)
        run(Current, Body);
      else if (Setting)
        leaveOut(Current, Body);
      Decided |= Holds == true;
      Calls = Calls.drop_front(Body.size() + 1);
    }
    return Calls;
  }

  void leaveOut(const Folder &Current, ArrayRef<Statement> Calls) {
    for (const Statement &Call : Calls)
      if (Call.Keyword == "add_subdirectory" && !Call.Arguments.empty())
        Read.insert(pathFrom(Current.Dir, Current.expand(unquoted(Call.Arguments[0]))));
  }

  std::optional<bool> holds(const Folder &Current, const Statement &Test) {
    // Without a setting, all branches count but other systems'.
    if (!Setting)
      return Test.Arguments.size() == 1 &&
                     is_contained({"WIN32", "MSVC", "APPLE", "CYGWIN"}, unquoted(Test.Arguments[0]))
                 ? std::optional(false)
                 : std::nullopt;
    std::vector<std::string> Words;
    for (StringRef Argument : Test.Arguments) {
      std::string Word = unquoted(Argument);
      // `if(${NAME})` asks what `if(NAME)` does.
      StringRef Name = Word;
      bool IsVariable = Name.consume_front("${") && Name.consume_back("}") && !Name.contains('}');
      Words.push_back(Current.expand(IsVariable ? Name.str() : Word));
    }
    return evaluateCMakeCondition(Words, Current.Variables, [&](StringRef Name) {
      if (Mentioned.contains(Name) || any_of(Packages, [&](StringRef Package) {
            return Name.starts_with_insensitive(Package);
          }))
        return true;
      if (isCudaSwitch(Name))
        Found.CudaSwitches.try_emplace(Name.str(), "ON");
      return false;
    });
  }

  void runLoop(Folder &Current, ArrayRef<std::string> Given, ArrayRef<Statement> Body) {
    std::vector<std::string> Items;
    bool NamesLists = false;
    for (const std::string &Next : Given.drop_front(Given.empty() ? 0 : 1)) {
      if (is_contained({"IN", "LISTS", "ITEMS"}, Next)) {
        NamesLists = Next == "LISTS";
        continue;
      }
      std::string List = NamesLists ? Current.Variables.lookup(Next) : Next;
      for (StringRef Item : split(List, ';'))
        Items.push_back(Item.str());
    }
    for (const std::string &Item : Items) {
      Current.Variables[Given[0]] = Item;
      run(Current, Body);
    }
  }

  struct Macro {
    const Statement *Head;
    ArrayRef<Statement> Body;
  };

  void runMacro(Folder &Current, Macro Called, ArrayRef<std::string> Given) {
    if (Called.Head->Keyword == "macro")
      return runBody(Current, Called, Given);
    // A function changes its caller's variables only with PARENT_SCOPE.
    StringMap<std::string> Outer = Current.Variables;
    SaveAndRestore Scope(Parent, &Outer);
    runBody(Current, Called, Given);
    Current.Variables = std::move(Outer);
  }

  void runBody(Folder &Current, Macro Called, ArrayRef<std::string> Given) {
    Current.Variables["ARGV"] = join(Given, ";");
    for (auto [Index, Value] : enumerate(Given))
      Current.Variables["ARGV" + utostr(Index)] = Value;
    for (StringRef Parameter : drop_begin(Called.Head->Arguments))
      Current.Variables[unquoted(Parameter)] = Given.empty() ? "" : Given.consume_front();
    Current.Variables["ARGN"] = join(Given, ";");
    run(Current, Called.Body);
  }

  void include(Folder &Current, const std::string &Name) {
    std::vector<std::string> Paths = {pathFrom(Current.Dir, Name)};
    std::string Modules = Setting ? Current.Variables.lookup("CMAKE_MODULE_PATH") : "";
    for (StringRef Dir : split(Modules, ';'))
      Paths.push_back(pathFrom(pathFrom(Current.Dir, Dir), Name + ".cmake"));
    for (const std::string &Path : Paths)
      if (P.has(Path) && (Read.insert(Path).second || Setting))
        return readFile(Current, Path);
  }

  /// What matters only where one setting is read. True if that is all that the call does.
  bool configure(Folder &Current, const Statement &Call, ArrayRef<std::string> Given) {
    Mentioned.insert_range(Given);
    if (InOpenArm)
      for (StringRef Argument : Given)
        for (StringRef Flag : split(Argument, ' '))
          if (Flag.consume_front("-D") || Call.Keyword.ends_with("compile_definitions"))
            Found.UncertainMacros.emplace(Flag);
    if (Call.Keyword == "find_package" || Call.Keyword.starts_with("pkg_"))
      Packages.push_back(Given[0]);
    if (Call.Keyword == "option") {
      if (isCudaSwitch(Given[0]))
        Found.CudaSwitches.try_emplace(Given[0], "ON");
      Current.Variables.try_emplace(
          Given[0], Call.Arguments.size() > 2 && Given.size() > 1 ? Given.back() : "OFF");
      return true;
    }
    if (Call.Keyword == "set" && is_contained(Given, "CACHE"))
      return Setting->Variables.contains(Given[0]);
    if (Call.Keyword == "list" && Given[0] == "REMOVE_ITEM" && Given.size() > 1) {
      SmallVector<StringRef> Items;
      SplitString(Current.Variables[Given[1]], Items, ";");
      erase_if(Items, [&](StringRef Item) {
        return any_of(Given.drop_front(2), [&](StringRef Gone) {
          return pathFrom(Current.Dir, Gone) == pathFrom(Current.Dir, Item);
        });
      });
      Current.Variables[Given[1]] = join(Items, ";");
    }
    bool RunsNvcc =
        Call.Keyword == "add_custom_command" && any_of(Call.Arguments, [](StringRef Next) {
          return Next.contains("CUDA_COMPILER") || Next.contains_insensitive("nvcc");
        });
    if (RunsNvcc || Call.Keyword.starts_with("cuda_compile") || Call.Keyword == "cuda_wrap_srcs")
      for (const std::string &Next : Given)
        if (languageOf(Next))
          Found.Needed.insert(pathFrom(Current.Dir, Next));
    if (Call.Keyword.starts_with("set_"))
      for (const std::string &Owner : Given) {
        if (Targets.contains(Owner))
          addProperties(Found.Commands[Targets[Owner]].Words, Given);
        else if (languageOf(Owner) && is_contained(Given, "HEADER_FILE_ONLY"))
          Found.Headers.insert(pathFrom(Current.Dir, Owner));
        else if (languageOf(Owner))
          addProperties(Found.SourceFlags[pathFrom(Current.Dir, Owner)], Given);
      }
    return false;
  }

  /// Its arguments may be empty, or hold a `;`.
  static void editString(Folder &Current, const Statement &Call) {
    std::vector<std::string> Given;
    Given.reserve(Call.Arguments.size());
    for (StringRef Argument : Call.Arguments)
      Given.push_back(Current.expand(unquoted(Argument)));
    if (Given.size() > 2 && Given[0] == "APPEND" &&
        Current.Variables[Given[1]].size() < MaxValueSize)
      Current.Variables[Given[1]] += join(drop_begin(Given, 2), "");
    if (Given.size() == 5 && Given[0] == "REPLACE" && !Given[1].empty() &&
        Given[4].size() * Given[2].size() < MaxValueSize)
      Current.Variables[Given[3]] = join(split(Given[4], Given[1]), Given[2]);
  }

  void evaluate(Folder &Current, const Statement &Call) {
    std::vector<std::string> Given = Current.argumentsOf(Call);
    if (Given.empty() || (Setting && configure(Current, Call, Given)))
      return;
    ArrayRef<std::string> Rest = ArrayRef(Given).drop_front();
    StringRef Name = Call.Keyword;
    Name.consume_front("cuda_");
    if (Name == "add_executable" || Name == "add_library") {
      Targets[Given[0]] = Found.Commands.size();
      Found.Commands.push_back({BuildCommand::CMakeTarget,
                                Call.File->path(),
                                Current.Dir,
                                {{Call.Keyword}},
                                Call.span(Call.Line)});
      for (const std::string &Next : Given)
        Found.Commands.back().Words.push_back({Next});
      Found.Commands.back().Words[1].Where = Call.span(Call.Arguments[0]);
      if (Setting)
        addTargetDefaults(Found.Commands.back(), Current.Variables);
      for (StringRef Default : {"CUDA_SEPARABLE_COMPILATION", "CMAKE_CUDA_SEPARABLE_COMPILATION"})
        if (isCMakeTrue(Current.Variables.lookup(Default)))
          Found.Commands.back().Words.push_back({"-rdc=true"});
    } else if (Name == "set_target_properties" || Name == "set_property") {
      auto Property = find(Given, "CUDA_SEPARABLE_COMPILATION");
      Span Value;
      for (auto [Before, Argument] : zip(Call.Arguments, drop_begin(Call.Arguments)))
        if (unquoted(Before) == "CUDA_SEPARABLE_COMPILATION")
          Value = Call.span(Argument);
      for (const std::string &Target : make_range(Given.begin(), Property))
        if (Targets.contains(Target) && Given.end() - Property > 1)
          Found.Commands[Targets[Target]].Words.push_back(
              {isCMakeTrue(Property[1]) ? "-rdc=true" : "-rdc=false", Value});
    } else if (Call.Keyword == "string") {
      editString(Current, Call);
    } else if (Name == "add_subdirectory" || Name == "subdirs") {
      readFolder(Current, pathFrom(Current.Dir, Given[0]));
    } else if (Name == "include") {
      include(Current, Given[0]);
    } else if (Name.consume_front("target_")) {
      if (auto Target = Targets.find(Given[0]); Target != Targets.end())
        append_range(Found.Commands[Target->second].Words, flagsOf(Name, Rest, Current.Dir));
    } else if (!assign(Current, Name, Given[0], Rest)) {
      Name.consume_front("add_");
      append_range(Current.Flags, flagsOf(Name, Given, Current.Dir));
    }
  }

  void set(Folder &Current, const std::string &Name, ArrayRef<std::string> Rest) const {
    auto IsKeyword = [](StringRef Next) { return Next == "CACHE" || Next == "PARENT_SCOPE"; };
    std::string Value = join(Rest.take_until(IsKeyword), ";");
    bool IsCached = is_contained(Rest, "CACHE");
    if (Parent && (IsCached || is_contained(Rest, "PARENT_SCOPE")))
      (*Parent)[Name] = Value;
    if (!Parent || !is_contained(Rest, "PARENT_SCOPE"))
      Current.Variables[Name] = Value;
  }

  bool assign(Folder &Current, StringRef Name, const std::string &First,
              ArrayRef<std::string> Rest) const {
    if (Name == "set") {
      set(Current, First, Rest);
    } else if (Name == "unset" && Setting && !InOpenArm) {
      Current.Variables.erase(First);
    } else if (Name == "project") {
      Current.Variables["PROJECT_NAME"] = First;
      Current.Variables["PROJECT_SOURCE_DIR"] = Current.Variables[First + "_SOURCE_DIR"] =
          Current.Dir;
    } else if (Name == "list" && First == "APPEND" && !Rest.empty()) {
      std::string &List = Current.Variables[Rest[0]];
      List += (List.empty() ? "" : ";") + join(Rest.drop_front(), ";");
    } else if (Name == "file" && First.starts_with("GLOB") && !Rest.empty()) {
      std::vector<std::string> Matches;
      for (std::string Pattern : Rest.drop_front())
        for (unsigned Depth = First == "GLOB" ? 1 : MaxGlobDepth; Depth; --Depth) {
          append_range(Matches, matchFiles(P, Current.Dir, Pattern));
          Pattern.insert(Pattern.rfind('/') + 1, "*/");
        }
      Current.Variables[Rest[0]] = join(Matches, ";");
    } else {
      return false;
    }
    return true;
  }

  const Program &P;
  const BuildSetting *Setting;
  Build &Found;
  std::set<std::string> &Read;
  StringMap<size_t> Targets;
  StringMap<Macro> Macros;
  /// A command may set a variable that it names, and a package those that start with its name.
  StringSet<> Mentioned;
  std::vector<std::string> Packages;
  /// The calls that run now may not run in a real configuration.
  bool InOpenArm = false;
  /// The variables of the caller, while a function runs.
  StringMap<std::string> *Parent = nullptr;
  unsigned Nesting = 0, CallCount = 0;
};

} // namespace

void readCMakeLists(const Program &P, const SourceFile &File, const BuildSetting *Setting,
                    Build &Found, std::set<std::string> &Read) {
  StringRef Dir = sys::path::parent_path(File.path());
  Folder Top;
  if (Setting) {
    // A folder that the lists above it left out is no project of its own.
    for (StringRef Above = Dir; !Above.empty(); Above = sys::path::parent_path(Above))
      if (Read.contains(Above.str()))
        return;
    if (P.has((sys::path::parent_path(Dir) + "/CMakeLists.txt").str()) &&
        none_of(statementsOf(P, File.path(), BuildFileKind::CMake).All,
                [](const Statement &Call) { return Call.Keyword == "project"; }))
      return;
    Top.Variables = cmakeSystemVariables();
    for (const auto &[Name, Value] : Setting->Variables)
      Top.Variables[Name] = Value;
  }
  CMakeReader(P, Setting, Found, Read).readFolder(Top, Dir.str());
}

} // namespace cuda_migrate
