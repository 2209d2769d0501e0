#include "tests/unit/Scratch.h"

#include "llvm/ADT/StringExtras.h"
#include "gtest/gtest.h"

#include <random>

using namespace llvm;

namespace cuda_migrate {
namespace {

/// In the shapes below, `@` is the number of the site, which is also the value that it writes.
struct Variable {
  StringRef Definition, Value, Name;
};
constexpr Variable Variables[] = {
    {"__constant__ int v@_;", "v@_", "v@_"},
    {"__device__ int v@_[2];", "v@_[0]", "v@_"},
    {"static __constant__ int v@_;", "v@_", "v@_"},
    {"namespace n@ { __constant__ int v@_; }", "n@::v@_", "n@::v@_"},
    {"namespace n@ { __device__ int v@_; }", "n@::v@_", "v@_"},
};

/// How the name, `NAME`, gets to the call.
struct Route {
  StringRef AtFileScope, Before, Argument;
  bool NeedsCxx = false;
};
constexpr Route Routes[] = {
    {"", "", "\"NAME\""},
    {"", "", "\"\" \"NAME\""},
    {"#define N@ \"NAME\"", "", "N@"},
    {"#define N@ \"NAME\"", "if (!*N@) return;", "N@"},
    {"#define Q@(x) #x", "", "Q@(NAME)"},
    {"", "const char *n = \"NAME\";", "n"},
    {"static const char *g@ = \"NAME\";", "", "g@"},
    {"static const char *f@(void) { return \"NAME\"; }", "", "f@()"},
    {"", "", "value ? \"NAME\" : \"spare\""},
    {"static const char *t@[] = {\"spare\", \"NAME\"};", "", "t@[1]"},
    {"static struct R@ { int id; const char *n; } r@[] = {{1, \"NAME\"}};", "", "r@[0].n"},
    {"", "char n[32]; sprintf(n, \"v%d_\", value);", "n"},
    {"", "std::string n = \"NAME\";", "n.c_str()", true},
    {"", "std::vector<const char *> n(1, \"NAME\");", "n[0]", true},
    {"", "std::vector<const void *> n; n.push_back(\"NAME\");", "(const char *)n.back()", true},
    {"", "std::pair<int, const void *> n = std::make_pair(0, \"NAME\");", "(const char *)n.second",
     true},
};

/// The call, of which `ARGUMENT` is the name. `SEND` is the runtime's function.
struct Call {
  StringRef AtFileScope, Statement;
  bool NeedsCxx = false;
};
constexpr Call Calls[] = {
    {"", "SEND(ARGUMENT, &value, REST);"},
    {"#define C@(call) if (call) puts(\"failed\")", "C@(SEND(ARGUMENT, &value, REST));"},
    {"static void w@(const char *s, int v) { SEND(s, &v, REST); }", "w@(ARGUMENT, value);"},
    {"static void w@(const char *s, int v) { if (SEND(s, &v, REST) || s[0] < 'n') puts(s); }",
     "w@(ARGUMENT, value);"},
    {"static void w@(const char *s, int v) { shared_send(s, v); }", "w@(ARGUMENT, value);", true},
    {"", "shared_send(ARGUMENT, value);", true},
    {"", "own_send(ARGUMENT, value);", true},
    {"template <class T> void w@(const char *s, T v) { SEND(s, &v, REST); }",
     "w@(ARGUMENT, value);", true},
    {"static void w@(const std::string &s, int v) { SEND(s.c_str(), &v, REST); }",
     "w@(ARGUMENT, value);", true},
};

constexpr StringRef Files[] = {"main.cu", "other.cu", "host.cpp", "plain.c"};
constexpr unsigned SitesInAll = 10;

/// What a project has beside its sites. The seed's bits choose, so that each mix is tried.
struct Shape {
  /// They share the header and the names of their variables, and each defines `own_send`.
  std::vector<std::string> Programs = {"one/"};
  /// Some variables are `extern` in a header, and no build file says so.
  bool CompiledSeparately = false;
  /// The header includes one that the build finds and the tool does not.
  bool LacksHeader = false;

  explicit Shape(unsigned Seed) : CompiledSeparately(Seed & 2), LacksHeader(Seed & 4) {
    if (Seed & 1)
      Programs.emplace_back("two/");
  }
};

std::string replaced(std::string Text,
                     std::initializer_list<std::pair<StringRef, StringRef>> Pairs) {
  for (auto [Old, New] : Pairs)
    Text = join(split(Text, Old), New);
  return Text;
}

/// A program that writes each variable through its name, and prints those that hold another value.
Texts composeProgram(const Shape &Project, std::mt19937 &Random) {
  auto Pick = [&](const auto &Choices) { return Choices[Random() % std::size(Choices)]; };
  Texts Program, Above, Below;
  std::string Header, Declarations, Steps;
  for (unsigned Site = 1; Site <= SitesInAll / Project.Programs.size();) {
    Variable Defined = Pick(Variables);
    Route Way = Pick(Routes);
    Call Made = Pick(Calls);
    std::string Home = Files[Random() % 2].str(), Caller = Pick(Files).str();
    if (Caller.ends_with(".c") && (Way.NeedsCxx || Made.NeedsCxx))
      continue;
    bool IsExtern = Project.CompiledSeparately && Random() % 2;
    if (IsExtern)
      Defined = Variables[0];
    std::string Number = utostr(Site++), Linkage = Caller.ends_with(".c") ? "\"C\"" : "\"C++\"";
    auto Fill = [&](const Twine &Text) {
      return replaced(Text.str() + "\n",
                      {{"ARGUMENT", Way.Argument}, {"NAME", Defined.Name}, {"@", Number}});
    };
    std::string Reader = Fill("int read@() { return " + Defined.Value + "; }");
    (Random() % 4 ? Above : Below)[Home] += Fill(Defined.Definition) + (IsExtern ? "" : Reader);
    if (IsExtern) {
      Header += Fill("extern " + Defined.Definition);
      Below[Files[Random() % 2].str()] += Reader;
    }
    // A header's inline function is compiled in every unit.
    bool IsInline =
        IsExtern && !Caller.ends_with(".c") && Way.AtFileScope.empty() && Made.AtFileScope.empty();
    std::string Hider = Project.LacksHeader ? "Level v@_ = 0;\n" : "int v@_ = 0;\n";
    (IsInline ? Header : Program[Caller]) +=
        Fill(Way.AtFileScope + "\n" + Made.AtFileScope + (IsInline ? "\ninline " : "\n") +
             "void write@(int value) {\n" + (Random() % 3 ? "" : Hider) + Way.Before + "\n" +
             Made.Statement + "\n}");
    Declarations += Fill("int read@();\nextern " + Linkage + " void write@(int);");
    Steps += Fill("write@(@);\nif (read@() != @) puts(\"v@_ was not written\");");
  }
  Above["main.cu"] += "__constant__ int spare;\n";
  Below["main.cu"] += Declarations + "int main() {\n" + Steps +
                      "shared_send(\"spare\", 0);\nown_send(\"spare\", 0);\nreturn spare;\n}\n";
  Program["host.cpp"] += "void shared_send(const char *s, int v) { SEND(s, &v, REST); }\n";
  Below["other.cu"] += "void own_send(const char *s, int v) { SEND(s, &v, REST); }\n";
  for (const std::string &File : std::vector<std::string>(std::begin(Files), std::end(Files)))
    Program[File] = "#include \"program.h\"\n" + Above[File] + Program[File] + Below[File];
  Program["program.h"] = "#include \"../common.h\"\n#ifdef __cplusplus\n"
                         "void shared_send(const char *s, int v);\n" +
                         Header + "#endif\n";
  return Program;
}

Texts compose(const Shape &Project, unsigned Seed) {
  std::mt19937 Random(Seed);
  Texts All;
  for (const std::string &Folder : Project.Programs)
    for (const auto &[File, Text] : composeProgram(Project, Random))
      All[Folder + File] = replaced(
          Text, {{"SEND", "cudaMemcpyToSymbol"}, {"REST", "4, 0, cudaMemcpyHostToDevice"}});
  All["common.h"] = std::string(Project.LacksHeader ? "#include <level.h>\n" : "") +
                    "#include <cuda_runtime.h>\n#include <stdio.h>\n#ifdef __cplusplus\n"
                    "#include <string>\n#include <vector>\n"
                    "void own_send(const char *s, int v);\n#endif\n";
  All["no_gpu.cpp"] = "#include \"common.h\"\nvoid own_send(const char *, int) {}\n";
  return All;
}

class SymbolProperty : public testing::TestWithParam<unsigned> {};

TEST_P(SymbolProperty, EachCallReachesTheVariableThatItNamed) {
  Shape Chosen(GetParam());
  Texts Sources = compose(Chosen, GetParam());
  // The tool does not search hidden folders.
  Sources[".outside/level.h"] = "typedef int Level;\n";
  Scratch Project(Sources);
  Outcome Fixed = Project.run({TOOL, "fix"});
  std::string Listing;
  for (const std::string &Name : make_first_range(Sources))
    Listing += "--- " + Name + "\n" + Project.read(Name);
  SCOPED_TRACE(Listing);
  ASSERT_EQ(Fixed.Status, 0) << Fixed.Output;

  std::string Mock = std::string("-I") + SOURCE_DIR + "/tests/unit/mock";
  for (const std::string &Folder : Chosen.Programs) {
    Outcome Linked =
        Project.run({COMPILER, Mock, "-I.outside", "-xc++", Folder + "main.cu", Folder + "other.cu",
                     Folder + "host.cpp", "-xc", Folder + "plain.c"});
    ASSERT_EQ(Linked.Status, 0) << Linked.Output;
    Outcome Ran = Project.run({"./a.out"});
    EXPECT_EQ(Ran.Status, 0);
    EXPECT_EQ(Ran.Output, "");
  }
  EXPECT_EQ(Project.run({TOOL, "check"}).Status, 0);
}

INSTANTIATE_TEST_SUITE_P(Seeds, SymbolProperty, testing::Range(0U, 12U));

} // namespace
} // namespace cuda_migrate
