#include "matchers/model/Failure.h"
#include "matchers/project/Commands.h"
#include "matchers/rules/build/BuildChecker.h"
#include "matchers/rules/build/WordEdits.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

constexpr StringRef OldestAccepted = "3.5", LastRemovedPolicy = "CMP0065";

/// The outermost folder around a file that has a CMakeLists.txt.
StringRef topFolderOf(const Program &P, StringRef Path) {
  StringRef Top;
  while (isWithin(Path = sys::path::parent_path(Path), P.Root) && !Path.empty())
    if (P.has((Path + "/CMakeLists.txt").str()))
      Top = Path;
  return Top;
}

/// A later version turns on policies, and two of them refuse what old lists often do.
std::string obstacleIn(BuildChecker &Text, StringRef Top) {
  for (const Statement *Next : Text.inFilesWith({"LOCATION", "(test ", "( test "})) {
    if (!isWithin(Next->File->path(), Top) || Next->Words.empty())
      continue;
    std::string Place = Text.program().displayPlace(Next->span(Next->Words[0].Text));
    if (Next->Name == "get_target_property" && hasWord(*Next, {"LOCATION"}))
      return "the LOCATION that " + Place + " reads is an imported target's (policy CMP0026)";
    if ((Next->Name.ends_with("add_executable") || Next->Name == "add_custom_target") &&
        Next->Words[0].Text == "test" &&
        !Text.inFilesWith({"enable_testing", "ENABLE_TESTING"}).empty())
      return "the target at " + Place + " may be called 'test' (policy CMP0037)";
  }
  return "";
}

/// CMake 4 has also lost the old side of each policy from before 3.5.
void checkPolicies(BuildChecker &Text) {
  const Program &P = Text.program();
  for (const Statement *Next : Text.inFilesWith({"CMP00"})) {
    if (Next->Name != "cmake_policy" || Next->Words.size() != 3 || Next->Words[2].Text != "OLD" ||
        Next->Words[1].Text > LastRemovedPolicy || !Next->Words[1].Text.starts_with("CMP") ||
        any_of(Next->Guards, [](const BuildGuard &Condition) {
          return Condition.Test.contains("CMAKE_") && Condition.Test.contains("VERSION");
        }))
      continue;
    if (StringRef Top = topFolderOf(P, Next->File->path()); !Top.empty() && holdsCuda(P, Top))
      Text.report(*Next, Next->Words[1].Text,
                  formatv("CMake 4 refuses to set {0} to OLD", Next->Words[1].Text),
                  failure("adapt the list to the policy, and delete this call"));
  }
}

void plan(Planner &Plan) {
  BuildChecker Text(Plan);
  const Program &P = Plan.program();
  checkPolicies(Text);
  for (const Statement *Next : Text.inFilesWith({"VERSION"})) {
    if ((Next->Name != "cmake_minimum_required" && Next->Name != "cmake_policy") ||
        Next->Words.size() < 2 || Next->Words[0].Text != "VERSION")
      continue;
    // Of a range, the upper end counts.
    StringRef Written = Next->Words[1].Text;
    if (Written.contains("..."))
      Written = Written.split("...").second;
    StringRef Top = topFolderOf(P, Next->File->path());
    if (Version Named;
        Named.tryParse(Written) || Named >= Version(3, 5) || Top.empty() || !holdsCuda(P, Top))
      continue;
    Fix Change{.Assumption = obstacleIn(Text, Top)};
    replace(*Next, Written, OldestAccepted, Change);
    Text.report(*Next, Written, formatv("CMake 4 refuses a list written for CMake {0}", Written),
                Change);
  }
}

const RuleRegistration OldCMakeVersionRule({
    .Name = "old-cmake-version",
    .Summary = "cmake_minimum_required names a version that CMake 4 refuses",
    .Needed = from<12000>,
    .Plan = plan,
    .Symptoms = {{.Pattern = "Compatibility with CMake < 3.5 has been removed",
                  .Cause = "CMake 4 refuses a cmake_minimum_required below 3.5."}},
});

} // namespace
} // namespace cuda_migrate
