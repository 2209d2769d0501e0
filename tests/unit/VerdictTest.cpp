#include "matchers/project/CMakeConditions.h"
#include "matchers/project/Shell.h"
#include "matchers/project/Switches.h"
#include "tool/engine/Culprits.h"
#include "tool/engine/verdict/Diagnostics.h"
#include "tool/write/Changes.h"

#include "gmock/gmock.h"

#include <random>

using namespace llvm;
using testing::ElementsAre;
using testing::IsEmpty;

namespace cuda_migrate {
namespace {

std::set<size_t> culpritsAmong(size_t Count, function_ref<bool(const std::set<size_t> &)> Fails) {
  auto Try = [&](const std::set<size_t> &Applied) -> Expected<std::string> {
    return Fails(Applied) ? "error" : "";
  };
  std::set<size_t> Found;
  for (const auto &Entry : cantFail(findCulprits(Count, {}, "error", Try)))
    Found.insert(Entry.first);
  return Found;
}

TEST(Culprits, AreExactlyTheBadOnes) {
  for (unsigned Seed = 0; Seed < 200; ++Seed) {
    std::mt19937 Random(Seed);
    size_t Count = 1 + Random() % 60;
    std::set<size_t> Bad = {Random() % Count, Random() % Count, Random() % Count};
    auto Fails = [&](const std::set<size_t> &Applied) {
      return any_of(Bad, [&](size_t Next) { return Applied.contains(Next); });
    };
    EXPECT_EQ(culpritsAmong(Count, Fails), Bad);
  }
}

TEST(Culprits, SpareTwoThatNeedEachOther) {
  auto Fails = [](const std::set<size_t> &Applied) {
    return Applied.contains(5) || Applied.contains(0) != Applied.contains(7);
  };
  EXPECT_THAT(culpritsAmong(8, Fails), ElementsAre(5));
}

TEST(Changes, MapAPlaceBack) {
  Changes Made;
  cantFail(Made["a.cu"].add({"a.cu", 0, 0, "12345"}));
  cantFail(Made["a.cu"].add({"a.cu", 10, 4, "x"}));
  auto Back = [&](unsigned Offset) { return unshifted(Made, {"a.cu", Offset, Offset}).Begin; };
  EXPECT_EQ(Back(3), 0u);
  EXPECT_EQ(Back(7), 2u);
  EXPECT_EQ(Back(15), 10u);
  EXPECT_EQ(Back(16), 14u);
}

TEST(Switches, AreOnlyThoseOfTheList) {
  Switches Read = readSwitches(
      shellWords("-ccbin evil -run -std=c++14 -gencode arch=compute_90a,code=sm_90a -arch sm_80 "
                 "--Werror all-warnings -maxrregcount='1;id' -Xcompiler '-fopenmp -Wl,-x -Wall "
                 "-fplugin=x -Wno-$(id)' -Werror -o out"),
      Language::Cuda, /*ForNvcc=*/true);
  EXPECT_EQ(Read.Standard, "c++14");
  EXPECT_THAT(Read.Architectures, ElementsAre("80", "90a"));
  EXPECT_THAT(Read.ForNvcc, ElementsAre("-Werror=all-warnings"));
  EXPECT_THAT(Read.ForHostCompiler, ElementsAre("-fopenmp", "-Wall"));
}

TEST(CMakeConditions, AreDecidedOnlyWhereTheyCanBe) {
  auto Holds = [](StringRef Text) {
    return evaluateCMakeCondition(shellWords(Text), cmakeSystemVariables(),
                                  [](StringRef Name) { return Name == "UNKNOWN"; });
  };
  EXPECT_EQ(Holds("UNIX AND NOT APPLE"), true);
  EXPECT_EQ(Holds("NOT ( CUDA_FOUND OR UNKNOWN )"), false);
  EXPECT_EQ(Holds("CMAKE_SYSTEM_NAME STREQUAL QNX AND UNKNOWN"), false);
  EXPECT_EQ(Holds("UNIX AND UNKNOWN"), std::nullopt);
  EXPECT_EQ(Holds("NEVER_SET"), false);
  EXPECT_EQ(Holds("EXISTS file"), std::nullopt);
}

CompilerLog logOf(StringRef Text) {
  return readCompilerLog(Text, [](StringRef Path) { return Path.str(); });
}

TEST(CompilerLog, FollowsInstantiations) {
  CompilerLog Log = logOf("lib.h(4): error: no operator matches\n"
                          "  a < b;\n"
                          "          detected during:\n"
                          "            instantiation of \"void f(T)\" at line 9\n"
                          "            instantiation of \"void g(T)\" at line 2 of my (1).cu\n");
  ASSERT_EQ(Log.Errors.size(), 1u);
  ASSERT_EQ(Log.Errors[0].Places.size(), 3u);
  EXPECT_EQ(Log.Errors[0].Places[1].File, "lib.h");
  EXPECT_EQ(Log.Errors[0].Places[2].File, "my (1).cu");
  EXPECT_EQ(Log.Errors[0].Places[2].Line, 2u);
}

TEST(CompilerLog, TakesNoQuotedSourceForAnError) {
  CompilerLog Log = logOf("a.cu(1): warning #177-D: variable \"x\" was never referenced\n"
                          "  puts(\"b.cu(2): error: out of memory\");\n");
  EXPECT_THAT(Log.Errors, IsEmpty());
  EXPECT_EQ(Log.Breakdown, "");
}

} // namespace
} // namespace cuda_migrate
