#include "matchers/project/CompilerFlags.h"
#include "matchers/project/Readers.h"
#include "tests/fuzz/Exercise.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"
#include "gmock/gmock.h"

#include <filesystem>

using namespace llvm;
using testing::ElementsAre;

namespace cuda_migrate {
namespace {

/// The commands of a build file that stands beside a.cu and b.cu.
std::vector<std::string> commandsOf(const std::string &Name, const std::string &Text) {
  Program P{.Root = "/p"};
  for (const char *Path : {"/p/a.cu", "/p/b.cu"})
    P.Files[Path] = std::make_shared<SourceFile>(Path, "");
  P.OtherFiles["/p/" + Name] = std::make_shared<SourceFile>("/p/" + Name, Text);
  std::vector<std::string> Lines;
  for (const BuildCommand &Command : readBuilds(P).Commands)
    if (Command.What != BuildCommand::Loose)
      Lines.push_back(join(wordsOf(Command), " "));
  return Lines;
}

TEST(Makefile, ExpandsVariablesAndPatterns) {
  EXPECT_THAT(
      commandsOf("Makefile", "F = -DA\nF += $(LATER)\nLATER = -DB\n.cu.o:\n\t@nvcc $(F) -c $<\n"),
      ElementsAre("nvcc -DA -DB -c a.cu", "nvcc -DA -DB -c b.cu"));
  EXPECT_THAT(commandsOf("Makefile",
                         "S := $(wildcard *.cu)\r\np: $(S:.cu=.o)\r\n\t$(CXX) $^ \\\r\n -o $@\r\n"),
              ElementsAre("g++ a.o b.o -o p"));
}

TEST(Makefile, FollowsConditionals) {
  EXPECT_THAT(
      commandsOf("Makefile", "ifeq ($(X),1)\nF = -G\nelse\nF = -O2\nendif\np:\n\tnvcc $(F)\n"),
      ElementsAre("nvcc -O2"));
}

TEST(Makefile, TellsARecipeFromAnIndentedArm) {
  EXPECT_THAT(
      commandsOf("Makefile", "ifdef X\nq:\n\tcc\nelse\n\tF = -O2\nendif\np:\n\tnvcc $(F)\n"),
      ElementsAre("nvcc -O2"));
}

TEST(Makefile, TellsARecipeFromAnAssignmentAfterAnArmThatIsNotTaken) {
  EXPECT_THAT(commandsOf("Makefile", "ifdef X\nq:\n\tcc\nendif\n\tF = -O2\np:\n\tnvcc $(F)\n"),
              ElementsAre("nvcc -O2"));
  EXPECT_THAT(commandsOf("Makefile", "p:\nifdef X\nF = -G\nendif\n\tLANG=C nvcc\n"),
              ElementsAre("LANG=C nvcc"));
}

TEST(Makefile, TakesTheRulesThatItEvaluates) {
  EXPECT_THAT(commandsOf("Makefile", "define R\n$(1).o: $(1).cu\n\tnvcc -c $$<\nendef\n"
                                     "$(foreach s,a b,$(eval $(call R,$(s))))\n"),
              ElementsAre("nvcc -c a.cu", "nvcc -c b.cu"));
}

TEST(Makefile, DoesNotRunTheBodyOfADefine) {
  EXPECT_THAT(commandsOf("Makefile", "p:\n\tnvcc $(F)\ndefine D\nF = -G\nq:\n\tcc\nendef\n"),
              ElementsAre("nvcc"));
}

TEST(Makefile, EndsOnAVariableThatHoldsItself) {
  EXPECT_THAT(commandsOf("Makefile", "A = $(A)$(A)\np:\n\tnvcc $(A)\n"), ElementsAre("nvcc"));
}

TEST(ShellScript, ReadsVariablesAndChains) {
  EXPECT_THAT(commandsOf("build.sh", "F=\"-DA -DB\"\nnvcc $F *.cu && ./a.out # run\n"),
              ElementsAre("nvcc -DA -DB a.cu b.cu", "./a.out"));
}

TEST(ShellScript, FindsCommandsInBranchesAndNotInDocuments) {
  EXPECT_THAT(commandsOf("build.sh", "F=-DA; if nvcc $F a.cu 2>&1; then :; fi\n"
                                     "case $1 in *) nvcc b.cu;; esac\ncat <<END\nnvcc -G\nEND\n"),
              ElementsAre("nvcc -DA a.cu 2>&1", "nvcc b.cu", "cat END"));
}

TEST(ShellScript, LeavesTheFolderOfASubshell) {
  EXPECT_THAT(commandsOf("build.sh", "(cd src && nvcc -c *.cu)\nnvcc *.cu\n"),
              ElementsAre("nvcc -c", "nvcc a.cu b.cu"));
}

TEST(VisualStudio, ReadsSettingsWithConditionsAndNoComments) {
  EXPECT_THAT(commandsOf("p.vcxproj",
                         "<PreprocessorDefinitions Condition=\"x\">A</PreprocessorDefinitions>"
                         "<Include>inc</Include><CudaCompile Include=\"a.cu\"/>"
                         "<!-- <CudaCompile Include=\"b.cu\"/> -->"),
              ElementsAre("-DA a.cu"));
}

TEST(VisualStudio, DropsOnlyTheMacrosOfWindows) {
  EXPECT_THAT(
      commandsOf("p.vcxproj",
                 "<PreprocessorDefinitions>WIN32;_WINDOWS;WINDOW=8</PreprocessorDefinitions>"
                 "<Defines>TILE</Defines>"),
      ElementsAre("-DWINDOW=8 -DTILE"));
}

TEST(CompilerFlags, SplitsAtCommasOnlyForNvcc) {
  EXPECT_THAT(readCompilerFlags({"-DA=1,B"}, "/p", /*ForNvcc=*/false).Defines,
              ElementsAre("A=1,B"));
}

TEST(CMake, GivesATargetItsFoldersFlags) {
  EXPECT_THAT(commandsOf("CMakeLists.txt",
                         "set(S a.cu b.cu)\nCUDA_ADD_EXECUTABLE(p ${S})\nadd_definitions(-DA)\n"),
              ElementsAre("cuda_add_executable p a.cu b.cu -DA"));
}

TEST(CompilerFlags, TakesNvccsSpellingsAndNothingElse) {
  CompileFlags Flags = readCompilerFlags(
      {"-DA,B=2", "--include-path=inc", "-Xcompiler", "-UC,-O2", "-fplugin=x.so", "-x", "cu"},
      "/p");
  EXPECT_EQ(Flags, (CompileFlags{{"A", "B=2", "-C"}, {"/p/inc"}, {}, Language::Cuda}));
}

TEST(Readers, SurviveWhatTheFuzzerFound) {
  for (const auto &Input : std::filesystem::directory_iterator(SOURCE_DIR "/tests/fuzz/inputs"))
    EXPECT_TRUE(exerciseReaders((*MemoryBuffer::getFile(Input.path().string()))->getBuffer()))
        << Input.path();
}

} // namespace
} // namespace cuda_migrate
