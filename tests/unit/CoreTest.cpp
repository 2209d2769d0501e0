#include "matchers/model/Index.h"
#include "matchers/rules/kernels/ShortNames.h"
#include "matchers/source/SourceFile.h"

#include "gmock/gmock.h"

using namespace llvm;
using testing::ElementsAre;

namespace cuda_migrate {
namespace {

/// What must be assumed to reach the word `here`.
std::string toReach(const std::string &Text) {
  Assumptions Assumed;
  return SourceFile("/a.cu", Text).assumeReached(Text.find("here"), Assumed) ? describe(Assumed)
                                                                             : "never";
}

TEST(SourceFile, FindsWhatTurnsABranchOn) {
  EXPECT_EQ(toReach("#ifdef A\nhere\n#endif\n"), "defined(A)");
  EXPECT_EQ(toReach("#if A > 1\n#elif !defined B\nhere\n#endif\n"), "!(A > 1) && !defined(B)");
  EXPECT_EQ(toReach("#ifndef A_H\n#define A_H\nhere\n#endif\n"), "");
  EXPECT_EQ(toReach("#ifdef A\n#ifndef A\nhere\n#endif\n#endif\n"), "never");
}

TEST(SourceFile, JudgesVersionTestsOverTheRange) {
  std::string Text = "#if CUDART_VERSION < 5000\nhere\n#endif\n";
  SourceFile File("/a.cu", Text);
  EXPECT_TRUE(File.isForOtherToolkits(Text.find("here"), {}));
  EXPECT_FALSE(File.isForOtherToolkits(Text.find("here"), {.Oldest = Version(4, 2)}));
}

TEST(SourceFile, SpellingsLeaveOutCommentsAndStrings) {
  SourceFile File("/a.cu", "f; // f\n\"f\" ff\n#if 0\nf\n#endif\n");
  EXPECT_THAT(File.spellingsOf("f"), ElementsAre(Span{"/a.cu", 0, 1}, Span{"/a.cu", 21, 22}));
}

TEST(SourceFile, TheParsersViewMovesNoByte) {
  EXPECT_EQ(SourceFile("/a.cu", "k<< <1, 1>> >();").parserView({}), "k<<< 1, 1>>> ();");
}

TEST(Serialize, NestedStructsComeBackWhole) {
  UnitIndex Index;
  Index.Files["/a.cu"] = {{{1, 2}}, {}};
  Index.Facts.add(Span{std::string("\0\xff", 2), 3, 4});
  std::string Bytes;
  serialize(Index, Bytes);
  StringRef Rest = Bytes;
  auto Copy = deserialize<UnitIndex>(Rest);
  EXPECT_TRUE(Rest.empty());
  EXPECT_EQ(Copy.Files, Index.Files);
  EXPECT_THAT(Copy.Facts.all<Span>(), ElementsAre(Span{std::string("\0\xff", 2), 3, 4}));
}

TEST(ShortNames, FitAndStayUnique) {
  std::set<std::string> Given;
  for (int Count = 0; Count < 50; ++Count) {
    std::string Name = shorten("number_of_cells_in_the_grid", 6, [&](const std::string &Next) {
                         return !Given.contains(Next);
                       }).value_or("");
    EXPECT_THAT(Name, testing::MatchesRegex("[a-z][a-z0-9_]{0,5}"));
    EXPECT_TRUE(Given.insert(Name).second);
  }
}

} // namespace
} // namespace cuda_migrate
