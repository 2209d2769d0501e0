#include "matchers/model/Failure.h"
#include "matchers/rules/build/BuildChecker.h"
#include "matchers/rules/build/CMakePolicies.h"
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
                  failure("adapt the CMake code to the new policy, and delete this call"));
  }
}

void planOldCMakeVersion(Planner &Plan) {
  BuildChecker Text(Plan);
  const Program &P = Plan.program();
  checkPolicies(Text);
  std::map<StringRef, CMakeProject> Projects;
  for (const Statement *Next : Text.inFilesWith({"VERSION"})) {
    StringRef Written = versionNamedBy(*Next);
    Version Named;
    if (Named.tryParse(Written) || Named >= Version(3, 5))
      continue;
    StringRef Top = topFolderOf(P, Next->File->path());
    if (Top.empty() || !holdsCuda(P, Top))
      continue;
    PolicyReview Review(Projects.try_emplace(Top, P, Top).first->second, *Next, Named);
    replace(*Next, Written, OldestAccepted, Review.Change);
    reviewLanguage(Review);
    reviewTargets(Review);
    reviewProperties(Review);
    reviewPackages(Review);
    Text.report(*Next, Written, formatv("CMake 4 rejects a file written for CMake {0}", Written),
                Review.Change);
  }
}

const RuleRegistration OldCMakeVersionRule({
    .Name = "old-cmake-version",
    .Summary = "cmake_minimum_required names a version that CMake 4 rejects",
    .Harm = Severity::Advice,
    .Needed = from<12000>,
    .Plan = planOldCMakeVersion,
    .Symptoms = {{.Pattern = "Compatibility with CMake < 3.5 has been removed",
                  .Cause = "CMake 4 rejects a cmake_minimum_required below 3.5."}},
});

} // namespace
} // namespace cuda_migrate
