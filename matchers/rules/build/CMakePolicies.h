#pragma once

#include "matchers/model/Finding.h"
#include "matchers/project/BuildText.h"

#include "llvm/ADT/StringSet.h"

/// What it takes for CMake lists to mean the same once their version is 3.5. CMake 4 has lost the
/// old side of each policy before that, so `cmake_policy(SET ... OLD)` cannot serve.
namespace cuda_migrate {

/// The version that `cmake_minimum_required` or `cmake_policy` names; of a range, the upper end.
/// Empty for any other call.
llvm::StringRef versionNamedBy(const Statement &Call);

/// The calls of all CMake files below a project's top folder.
struct CMakeProject {
  CMakeProject(const Program &Whole, llvm::StringRef Top);

  const Program &P;
  Statements Calls;
  /// The calls of `set`, `option` and `list` by the variable, and those that make a target by its
  /// name as it is written.
  llvm::StringMap<Statements> Variables, Targets;
  /// Names that are, or may become, those of targets by way of a variable or a macro.
  llvm::StringSet<> ComputedTargets;

  bool calls(llvm::ArrayRef<llvm::StringRef> Commands) const;
  bool mentions(llvm::StringRef Text) const;
};

/// Goes through the calls that one version governs, and gathers the fix.
class PolicyReview {
public:
  PolicyReview(const CMakeProject &Whole, const Statement &Versioning, Version Old);

  /// Whether the policy, which came with that release of CMake, is turned on by the new version.
  bool turnsOn(unsigned Policy, Version Since) const;
  /// Where no edit keeps the behaviour. `Needed` says what would have to hold.
  void assume(unsigned Policy, const Statement &Call, const llvm::Twine &Needed);

  const CMakeProject &Project;
  const Statement &VersionCall;
  Statements Governed;
  Fix Change;

private:
  Version Named;
};

/// Without its quotes. Empty past the last.
std::string argumentOf(const Statement &Call, size_t Index);
bool hasArgument(const Statement &Call, llvm::ArrayRef<llvm::StringRef> Sought);

/// The policies about variables, conditions and commands.
void reviewLanguage(PolicyReview &Review);
/// Those about targets and links.
void reviewTargets(PolicyReview &Review);
/// Those about what comes from outside the project, or is installed.
void reviewPackages(PolicyReview &Review);
/// Those about properties.
void reviewProperties(PolicyReview &Review);

} // namespace cuda_migrate
