#include "matchers/api/Table.h"
#include "matchers/model/Rule.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "gtest/gtest.h"

#include <fstream>

using namespace llvm;

namespace cuda_migrate {
namespace {

constexpr StringRef Mark = "<!-- scripts/update-docs writes what follows. -->\n";

void expectPageEndsWith(StringRef Page, const std::string &Generated) {
  std::string Path = (SOURCE_DIR "/docs/" + Page).str();
  auto Text = MemoryBuffer::getFile(Path);
  ASSERT_TRUE(Text);
  auto [Written, Present] = (*Text)->getBuffer().split(Mark);
  if (std::getenv("UPDATE_DOCS")) {
    std::string Whole = (Written + Mark + Generated).str();
    std::ofstream(Path) << Whole;
  } else {
    EXPECT_TRUE(Present == Generated) << Path << " is out of date; run scripts/update-docs";
  }
}

TEST(Manual, ListsEachRule) {
  std::string Table = "\n| Rule | Finds code in which |\n| --- | --- |\n";
  for (const Rule &Next : allRules())
    Table += formatv("| [{0}](rules/{0}.md) | {1} |\n", Next.Name, Next.Summary);
  expectPageEndsWith("rules.md", Table);
}

/// A page has an example, and any of the other sections, in this order.
TEST(Manual, RulePagesShareTheirHeadings) {
  const std::vector<StringRef> Sections = {"Example",
                                           "How it is found",
                                           "The fix",
                                           "When the fix is unsafe",
                                           "Reported without a fix",
                                           "Not reported",
                                           "If a header is not found"};
  for (const Rule &Next : allRules()) {
    std::string Path = (SOURCE_DIR "/docs/rules/" + Next.Name + ".md").str();
    SCOPED_TRACE(Path);
    auto Text = MemoryBuffer::getFile(Path);
    ASSERT_TRUE(Text);
    StringRef Page = (*Text)->getBuffer();
    EXPECT_EQ(Page.split('\n').first.str(), "# " + Next.Name.str());

    std::vector<StringRef> Headings;
    for (StringRef Line : split(Page, '\n'))
      if (Line.consume_front("## "))
        Headings.push_back(Line);
    std::vector<StringRef> Allowed;
    for (StringRef Section : Sections)
      if (Section == "Example" || is_contained(Headings, Section))
        Allowed.push_back(Section);
    EXPECT_EQ(join(Headings, ", "), join(Allowed, ", "));
  }
}

/// Rows with the same release and the same outcome share a line.
TEST(Manual, ListsEachApiChange) {
  std::map<std::string,
           MapVector<std::string, std::vector<std::string>, std::map<std::string, unsigned>>>
      ByLibrary;
  for (ApiChange Row : apiChanges()) {
    if (Row.Name.starts_with("PFN_") && Row.hasFix())
      Row.With = "PFN_NAME_vVERSION";
    std::string Line = describe(Row);
    size_t Cut = Line.find(Row.IsSignature ? ", changed in " : ", removed in ");
    ByLibrary[Row.Library][Line.substr(Cut + 2)].push_back(Line.substr(0, Cut));
  }
  std::string List;
  for (const auto &[Library, Lines] : ByLibrary) {
    List += formatv("\n## {0}\n\n", Library);
    for (const auto &[Outcome, Names] : Lines) {
      ArrayRef<std::string> Shown = ArrayRef(Names).take_front(Names.size() > 4 ? 3 : 4);
      List += "- " + join(Shown, ", ");
      if (Shown.size() < Names.size())
        List += formatv(" and {0} more", Names.size() - Shown.size());
      List += ", " + Outcome + "\n";
    }
  }
  expectPageEndsWith("api-changes.md", List);
}

} // namespace
} // namespace cuda_migrate
