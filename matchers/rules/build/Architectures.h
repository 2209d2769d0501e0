#pragma once

#include "matchers/rules/build/BuildChecker.h"
#include "matchers/rules/build/WordEdits.h"

namespace cuda_migrate {

/// `sm_35`, `compute_35`, or in a list of numbers `35`, `3.5+PTX` and `35-real`.
struct Architecture {
  llvm::StringRef Text, Prefix, Digits;
  unsigned Number = 0;

  bool isVirtual() const { return Prefix == "compute_"; }
};

/// Those with a prefix. One that is part of a longer name or of a path is not among them.
std::vector<Architecture> architecturesIn(llvm::StringRef Text);
/// With a prefix or without, if it is the whole word.
std::optional<Architecture> asArchitecture(llvm::StringRef Word);

/// Whether the name of a variable or a setting suggests that it holds one.
bool namesArchitecture(llvm::StringRef Name);

/// What builds are to target, as after `sm_`.
std::string targetArchitecture(const RuleOptions &Options);

/// What the steps of the rule `removed-architecture` share.
class Retargeting {
public:
  explicit Retargeting(Planner &Plan);

  bool isGone(const Architecture &Named) const { return Named.Number < Oldest; }
  /// Whether the build takes the statement only if the user asks for an old architecture by name.
  bool isAskedFor(const Statement &In);
  /// Whether its options may go to `nvcc -cubin`, which refuses a second code such as PTX.
  bool reachesCubin(const Statement &In);
  /// The assignments to the variables that a test reads, by any of these names.
  Statements sourcesOfTerms(llvm::ArrayRef<llvm::StringRef> Terms, const Statement &Test);
  /// Once for each place, with the fix if the oldest toolkit knows the new architecture.
  void report(const Statement &In, const Architecture &Gone, llvm::Expected<Fix> RemedyOrReason);

  BuildChecker Text;
  const std::string New;
  const unsigned NewNumber, Oldest;
  /// The start of each word that a step has dealt with.
  std::set<const char *> Handled;
};

inline constexpr const char *NoCubinAssumption =
    "the build's 'nvcc -cubin', which refuses the added PTX, is not needed";

inline constexpr llvm::StringRef GencodeOptions[] = {"-gencode", "--generate-code"};

/// Edits the `-gencode` options that spell an architecture.
void retargetGencodes(Retargeting &Job, llvm::ArrayRef<const Statement *> All);
/// Edits the variables that hold an architecture, and the tests on them.
void retargetVariables(Retargeting &Job, llvm::ArrayRef<const Statement *> All);

} // namespace cuda_migrate
