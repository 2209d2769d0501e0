// The model of make and CMake against the real programs, on generated build files.
// CUDA_MIGRATE_SEEDS=1000 tries more of them.

#include "matchers/plan/Planner.h"
#include "matchers/project/CompilerFlags.h"
#include "matchers/project/MakeFunctions.h"
#include "matchers/project/Readers.h"
#include "tests/unit/Scratch.h"

#include "llvm/Support/FormatVariadic.h"
#include "gmock/gmock.h"

#include <random>

using namespace llvm;

namespace cuda_migrate {
namespace {

unsigned seeds(unsigned Usual) {
  const char *Given = getenv("CUDA_MIGRATE_SEEDS");
  unsigned Count = 0;
  return Given && to_integer(Given, Count) ? Count : Usual;
}

Program programOf(const std::string &Root, const Texts &Files) {
  Program P{.Root = Root, .WorkingDir = Root};
  for (const auto &[Name, Text] : Files)
    (languageOf(Name) ? P.Files : P.OtherFiles)[Root + "/" + Name] =
        std::make_shared<SourceFile>(Root + "/" + Name, Text);
  return P;
}

std::string shown(const Texts &Files) {
  std::string All;
  for (const auto &[Name, Text] : Files)
    All += "--- " + Name + "\n" + Text;
  return All;
}

class Generator {
public:
  explicit Generator(unsigned Seed) : Random(Seed) {}

protected:
  unsigned below(size_t Limit) { return Random() % Limit; }
  std::string oneOf(std::initializer_list<const char *> Choices) {
    return Choices.begin()[below(Choices.size())];
  }
  std::string macro() { return "-DM" + utostr(below(30)); }

  /// Fills in `@m` with a macro, `@v` with the variable `Own`, and `@r` with an earlier one, so
  /// that none holds itself.
  std::string fill(StringRef Form, unsigned Own) {
    std::string Text;
    for (; Form.contains('@'); Form = Form.split('@').second.drop_front()) {
      Text += Form.split('@').first;
      char Kind = Form.split('@').second[0];
      Text += Kind == 'm' ? macro() : Kind == 'v' ? "V" + utostr(Own) : "V" + utostr(below(Own));
    }
    return Text + Form.str();
  }

  static constexpr unsigned Variables = 5;

private:
  std::mt19937 Random;
};

class MakeGenerator : Generator {
public:
  using Generator::Generator;

  Texts project() {
    std::string Flags = " $(V1) $(V2) $(V3) $(V4) $(V5)";
    std::string Head = "pair = $(1) $(2)\ndefine add\n$(1) += $(2)\nendef\n"
                       "define compile\nnvcc $(1) -c $(2)\nendef\n";
    std::string Rules = "app: a.o b.o\n\tnvcc" + Flags + " $^ -o $@\nb.o: b.cu\n\t$(call compile," +
                        Flags + ",$<)\n%.o: %.cu\n\tnvcc" + Flags + " -c $< -o $(@F)\n";
    return {{"a.cu", ""},
            {"b.cu", ""},
            {"config/local", lines(3)},
            {"Makefile", ".DEFAULT_GOAL := app\n" + Head + lines(5) + "include config/local\n" +
                             lines(4) + Rules}};
  }

private:
  std::string value() {
    return oneOf({"@m",
                  "@m @m",
                  "$(@r)",
                  "@m ${@r}",
                  "",
                  "$(call pair,@m,$(@r))",
                  "$(or $(@r),@m)",
                  "$(and $(@r),@m)",
                  "$(if $(@r),@m,@m @m)",
                  "$(word 2,$(@r) @m)",
                  "$(filter-out -DM1%,$(@r))",
                  "$(sort $(@r) @m)",
                  "$(subst M,N,$(@r))",
                  "$(@r:-DM%=-DP%)",
                  "$(foreach x,1 2,-DF$(x))",
                  "$(wordlist 1,2,$(@r))",
                  "-DW$(words $(@r))",
                  "@m \\\n  @m",
                  "@m # @m",
                  "$(join -DJ -DK,1 2)"});
  }

  std::string assignment() { return "@v " + oneOf({"=", ":=", "+=", "+=", "?="}) + " " + value(); }

  std::string line() {
    switch (below(12)) {
    case 0:
      return "override " + assignment();
    case 1:
      return "define @v" + oneOf({"", " =", " :=", " +="}) + "\n@m $(@r)\nendef";
    case 2:
      return "$(eval $(call add,@v,@m))";
    case 3:
    case 4:
      return oneOf({"app", "a.o", "b.o", "a.o b.o", "other"}) + ": " + assignment();
    case 5:
      // Not V2: make doubles a value from the command line that a pattern appends to.
      return "%.o: " + oneOf({"V1 ", "V4 "}) + oneOf({"=", "+="}) + " @m";
    case 6:
      return oneOf({"ifdef @r", "ifndef @r", "ifeq ($(strip $(@r)),)",
                    "ifneq \"$(strip $(@r))\" \"\""}) +
             "\n" + assignment() + "\nelse\n" + assignment() + "\nendif";
    case 7:
      return "V0 =\nifdef NEVER\nnever:\n\ttrue\nendif\n\t" + assignment();
    default:
      return assignment();
    }
  }

  std::string lines(unsigned Count) {
    std::string Text;
    while (Count--) {
      std::string Form = line();
      Text += fill(Form, 1 + below(Variables)) + "\n";
    }
    return Text;
  }
};

std::set<std::string> nvccLinesOf(const Scratch &Folder, ArrayRef<std::string> Given) {
  std::vector<std::string> Command = {"make", "-n", "-B"};
  append_range(Command, Given);
  Outcome Ran = Folder.run(Command);
  EXPECT_EQ(Ran.Status, 0) << Ran.Output;
  std::set<std::string> Lines;
  for (StringRef Line : split(Ran.Output, '\n'))
    if (Line.starts_with("nvcc"))
      Lines.insert(join(splitWords(Line), " "));
  return Lines;
}

TEST(BuildModel, GivesTheCommandsOfMake) {
  for (unsigned Seed = 0; Seed < seeds(40); ++Seed) {
    Texts Files = MakeGenerator(Seed).project();
    Scratch Folder(Files);
    BuildSetting Setting;
    std::vector<std::string> Given;
    if (Seed % 4 == 0) {
      Setting.Variables["V2"] = "-DGIVEN";
      Given = {"V2=-DGIVEN"};
    }
    std::set<std::string> Modelled;
    for (const BuildCommand &Command :
         readBuilds(programOf(Folder.folder(), Files), &Setting).Commands)
      if (runsNvcc(Command) && Command.Dir == Folder.folder())
        Modelled.insert(join(wordsOf(Command), " "));
    ASSERT_EQ(Modelled, nvccLinesOf(Folder, Given)) << "seed " << Seed << "\n" << shown(Files);
  }
}

class CMakeGenerator : Generator {
public:
  using Generator::Generator;

  void addFolder(const std::string &Name, Texts &Files) {
    Files[Name + "/a.c"] = "";
    Files[Name + "/local.cmake"] = lines(3);
    std::string Start;
    for (unsigned Index = 0; Index <= Variables; ++Index)
      Start += fill("set(@v @m)\n", Index);
    Files[Name + "/CMakeLists.txt"] = Start + lines(5) + "include(local.cmake)\n" + lines(3) +
                                      "add_library(" + Name + " a.c)\ntarget_compile_options(" +
                                      Name + " PRIVATE ${V4} ${V5})\nadd_definitions(${V3})\n";
  }

private:
  std::string lines(unsigned Count) {
    std::string Text;
    while (Count--) {
      std::string Form =
          oneOf({"set(@v @m)", "set(@v ${@r} @m)", "set(@v \"${@r};@m\")", "list(APPEND @v @m)",
                 "string(APPEND @v \";@m\")", "add_definitions(@m)", "add(@v @m)", "keep(@v @m)",
                 "give(@v @m)", "string(REPLACE M N @v \"${@r}\")",
                 "foreach(x 1 2)\nlist(APPEND @v -DF${x})\nendforeach()",
                 "if(ON_OPTION)\nset(@v @m)\nelse()\nset(@v @m)\nendif()",
                 "if(NOT ON_OPTION OR SM LESS 20)\nlist(APPEND @v @m)\nendif()",
                 "if(SM GREATER 20)\nset(@v @m)\nelseif(SM EQUAL 13)\nset(@v @m)\nendif()"});
      Text += fill(Form, 1 + below(Variables)) + "\n";
    }
    return Text;
  }
};

std::set<std::string> macrosAmong(ArrayRef<std::string> Words) {
  std::vector<std::string> Defines = readCompilerFlags(Words, "/").Defines;
  return {Defines.begin(), Defines.end()};
}

TEST(BuildModel, GivesTheMacrosOfCMake) {
  Texts Files = {{"CMakeLists.txt",
                  "cmake_minimum_required(VERSION 3.18)\nproject(p C)\noption(ON_OPTION \"\" ON)\n"
                  "set(SM 13)\nmacro(add name)\nlist(APPEND ${name} ${ARGN})\nendmacro()\n"
                  "function(keep name)\nset(${name} ${ARGN})\nendfunction()\n"
                  "function(give name)\nset(${name} ${ARGN} PARENT_SCOPE)\nendfunction()\n"}};
  for (unsigned Seed = 0; Seed < seeds(12); ++Seed) {
    CMakeGenerator(Seed).addFolder("s" + utostr(Seed), Files);
    Files["CMakeLists.txt"] += "add_subdirectory(s" + utostr(Seed) + ")\n";
  }
  Scratch Folder(Files);
  Outcome Ran = Folder.run({"cmake", "-B", "out", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"});
  ASSERT_EQ(Ran.Status, 0) << Ran.Output;
  std::map<std::string, std::set<std::string>> Real, Modelled;
  std::string Database = Folder.read("out/compile_commands.json");
  for (StringRef Line : split(Database, '\n'))
    if (Line.contains("\"command\""))
      Real[Line.split("CMakeFiles/").second.split('.').first.str()] = macrosAmong(splitWords(Line));
  BuildSetting Plain;
  for (const BuildCommand &Command : readBuilds(programOf(Folder.folder(), Files), &Plain).Commands)
    if (Command.What == BuildCommand::CMakeTarget)
      Modelled[Command.Words[1].Text] = macrosAmong(wordsOf(Command));
  ASSERT_EQ(Real.size(), seeds(12));
  for (const auto &[Name, Macros] : Real)
    ASSERT_EQ(Modelled[Name], Macros) << Name << "\n" << Files[Name + "/CMakeLists.txt"];
}

/// A variable that gives the architecture, and perhaps other things too.
class SharingGenerator : Generator {
public:
  using Generator::Generator;

  Texts project() {
    std::string Text = oneOf({"SM = 20\n", "SM ?= 20\n", "override SM := 20\n", "include gpu\n",
                              "ifdef DEBUG\nSM = 13\nelse\nSM = 20\nendif\n"});
    Text +=
        oneOf({"A = -arch=sm_$(SM)\n", "A := -gencode arch=compute_$(SM),code=sm_$(SM)\n",
               "A = -arch=compute_$(SM) -code=sm_$(SM)\n", "NAME = sm_$(SM)\nA = -arch $(NAME)\n",
               "for = -gencode=arch=compute_$(1),code=sm_$(1)\nA = $(call for,$(SM))\n"});
    for (unsigned Count = below(3); Count; --Count)
      Text += oneOf({"F += -DM=$(SM)\n", "app: F += -DM=$(SM)\n", "F += -lk$(SM)\n",
                     "ifdef DEBUG\nF += -DM=$(SM)\nendif\n", "ifeq ($(SM),20)\nF += -DM\nendif\n",
                     "F += $(if $(filter 13 20,$(SM)),-DM)\n", "F_20 = -DM\nF += $(F_$(SM))\n",
                     "F += k$(SM).cu\n", "define G\n-DM=$(SM)\nendef\nF += $(G)\n"});
    return {{"a.cu", "int m = M;\n"},
            {"gpu", "SM = 20\n"},
            {"Makefile", Text + "app: a.cu\n\tnvcc $(A) $(F) a.cu -o $@\n"}};
  }
};

/// One round of the safe fixes of `removed-architecture`. False if there is none.
bool retarget(Texts &Files) {
  Program P = programOf("/p", Files);
  P.Builds = readBuilds(P);
  RuleOptions Options;
  Planner Plan(P, Options);
  Plan.run(
      &*find_if(allRules(), [](const Rule &Next) { return Next.Name == "removed-architecture"; }));
  for (const Finding &Found : Plan.takeFindings())
    if (Found.Remedy && Found.Remedy->safe()) {
      for (const auto &[Where, Text] : reverse(Found.Remedy->Edits))
        Files[Where.File.str().substr(strlen("/p/"))].replace(Where.Begin, Where.End - Where.Begin,
                                                              Text);
      return true;
    }
  return false;
}

std::vector<std::string> withoutArchitectures(StringRef Line) {
  std::vector<std::string> Words = splitWords(Line);
  erase_if(Words, [](StringRef Word) {
    return Word.contains("arch") || Word.contains("code") || Word.starts_with("sm_");
  });
  return Words;
}

TEST(BuildModel, AFixChangesOnlyTheArchitectureForMake) {
  for (unsigned Seed = 0; Seed < seeds(25); ++Seed) {
    Texts Old = SharingGenerator(Seed).project(), New = Old;
    for (unsigned Round = 0; retarget(New); ++Round)
      ASSERT_LT(Round, 4U) << shown(Old);
    SCOPED_TRACE("seed " + utostr(Seed) + "\n" + shown(Old) + shown(New));
    Scratch Before(Old), After(New);
    for (std::string Setting : {"DEBUG=", "DEBUG=1"}) {
      std::string Was = join(nvccLinesOf(Before, Setting), " ");
      std::string Is = join(nvccLinesOf(After, Setting), " ");
      ASSERT_EQ(withoutArchitectures(Is), withoutArchitectures(Was));
      ASSERT_THAT(Is, testing::ContainsRegex("-arch.sm_75|code=(sm_75,)?compute_75"));
      ASSERT_THAT(Is, testing::Not(testing::ContainsRegex("(sm|compute)_(13|20)")));
    }
  }
}

} // namespace
} // namespace cuda_migrate
