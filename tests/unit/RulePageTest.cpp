#include "matchers/model/Rule.h"
#include "tests/unit/Scratch.h"

#include "llvm/ADT/StringExtras.h"
#include "gtest/gtest.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

class RulePage : public testing::TestWithParam<size_t> {};

/// A page's first diff is a whole project: each file follows a line `--- NAME`.
TEST_P(RulePage, ExampleIsWhatFixDoes) {
  std::string Name = allRules()[GetParam()].Name.str();
  Outcome Page = Scratch({}).run({TOOL, "explain", Name});
  ASSERT_EQ(Page.Status, 0) << Page.Output;

  // A page is UTF-8, and so cannot hold a false backslash. Nor can it show a Ctrl-Z.
  if (StringRef(Page.Output).contains("There is no automatic fix") ||
      is_contained({"false-backslash", "ctrl-z"}, Name))
    return;

  Texts Before, After;
  std::string File;
  StringRef Example = StringRef(Page.Output).split("```diff\n").second.split("\n```").first;
  for (StringRef Line : split(Example, '\n')) {
    if (Line.consume_front("--- ")) {
      File = Line;
      continue;
    }
    if (!Line.starts_with("+"))
      Before[File] += Line.substr(1).str() + "\n";
    if (!Line.starts_with("-"))
      After[File] += Line.substr(1).str() + "\n";
  }
  ASSERT_NE(Before, After);

  Scratch Project(Before);
  std::vector<std::string> Command = {TOOL, "fix", "--select", Name};
  if (Name == "long-as-32-bits" || Name == "old-cccl-copy")
    Command.emplace_back("--unsafe-fixes");
  Outcome Fixed = Project.run(Command);
  bool NeedsDeclarations =
      is_contained({"pointer-attributes", "changed-signature", "changed-error-code", "half-bits",
                    "builtin-collision", "maskless-warp-call", "lockstep-warp", "scheduling-flags",
                    "sync-depth-limit", "version-test"},
                   Name);
  if (StringRef(Fixed.Output)
          .contains(NeedsDeclarations ? "no CUDA Toolkit was used" : "a CUDA Toolkit is needed"))
    GTEST_SKIP() << "skipped: no CUDA Toolkit";
  EXPECT_EQ(Fixed.Status, 0) << Fixed.Output;
  for (const auto &[Path, Text] : After)
    EXPECT_EQ(Project.read(Path), Text);
}

INSTANTIATE_TEST_SUITE_P(Rules, RulePage, testing::Range(size_t(0), allRules().size()));

} // namespace
} // namespace cuda_migrate
