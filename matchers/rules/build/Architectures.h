#pragma once

#include "matchers/rules/build/BuildChecker.h"
#include "matchers/rules/build/WordEdits.h"

namespace cuda_migrate {

/// `sm_35`, `compute_90a`, `lto_70`, or in a list of numbers `35`, `3.5+PTX` and `35-real`.
struct Architecture {
  llvm::StringRef Text, Prefix, Digits;
  unsigned Number = 0;
  /// The `a` or `f` of code for one GPU or family.
  llvm::StringRef Variant;

  bool isVirtual() const { return Prefix == "compute_"; }
  /// PTX that later GPUs can run.
  bool isPortable() const { return isVirtual() && Variant.empty(); }
};

Release firstToolkitWith(unsigned Number);

/// Those with a prefix. One that is part of a longer name or of a path is not among them.
std::vector<Architecture> architecturesIn(llvm::StringRef Text);
/// With a prefix or without, if it is the whole word.
std::optional<Architecture> asArchitecture(llvm::StringRef Word);

/// Whether the name of a variable or a setting suggests that it holds one.
bool namesArchitecture(llvm::StringRef Name);

/// What builds are to target, as after `sm_`.
std::string targetArchitecture(const RuleOptions &Options);

/// The options that add the architectures after the first, and PTX for the last. None for just one.
std::vector<std::string> furtherGencodes(const RuleOptions &Options);

/// What the steps of the rule `removed-architecture` share.
class Retargeting {
public:
  explicit Retargeting(Planner &Planning);

  bool isGone(const Architecture &Named) const { return Named.Number < Oldest || isRenamed(Named); }
  /// CUDA 13 calls sm_101 sm_110.
  bool isRenamed(const Architecture &Named) const {
    return Named.Number == 101 && Text.versions().last() >= 13000;
  }
  /// What takes its place, as after `sm_`.
  std::string successorOf(const Architecture &Gone) const {
    return isRenamed(Gone) ? "110" + Gone.Variant.str() : New;
  }
  /// Whether the build takes the statement only if the user asks for an old architecture by name.
  bool isAskedFor(const Statement &In);
  /// Whether its options may go to `nvcc -cubin`, which refuses a second code such as PTX.
  bool reachesCubin(const Statement &In);
  /// The assignments to the variables that a test reads, by any of these names.
  Statements sourcesOfTerms(llvm::ArrayRef<llvm::StringRef> Terms, const Statement &Test);
  /// Whether they may go to a command that refuses a second architecture, as `nvcc -ptx` does.
  bool reachesSingleOutput(const Statement &In);
  /// False also where the option is a variable's whole value, and is used as one string.
  bool takesMore(const Statement &In, const WrittenOption &Option);
  /// A copy of an option that is to stand beside it, in a spelling that CMake keeps.
  std::string besideItself(const Statement &In, const WrittenOption &Option, std::string Copy);
  /// The option for PTX that later GPUs can run.
  std::string portablePtx() const;
  /// Puts options behind one, unless nvcc is to make just one code.
  llvm::Error addOptions(const Statement &In, const WrittenOption &Option,
                         llvm::ArrayRef<std::string> Options, Fix &Change);
  /// Adds the architectures after the first behind an option, unless nvcc is to make just one code.
  llvm::Error addFurther(const Statement &In, const WrittenOption &Option, Fix &Change);
  /// `GENCODE_SM10` gets the name of its new value, or gives way to an equal variable of that name.
  void renameVariable(const Statement &Assignment, Fix &Change);
  /// Once for each place, with the fix if the oldest toolkit knows the new architecture.
  void report(const Statement &In, const Architecture &Gone, llvm::Expected<Fix> RemedyOrReason);

  Planner &Plan;
  BuildChecker Text;
  /// All that builds are to target, as after `sm_`, and the oldest of them.
  const std::vector<std::string> Targets;
  const std::string New;
  const unsigned NewNumber, Oldest;
  /// The start of each word that a step has dealt with.
  std::set<const char *> Handled;
  /// Those of them that seem to reach no compiler, unless a command shows otherwise.
  std::set<const char *> Dismissed;

private:
  struct Renamed {
    const Statement *Assignment;
    std::string Value;
    Fix Change;
  };
  /// By the file and the new name.
  std::map<std::pair<const SourceFile *, std::string>, Renamed> GivenNames;
};

/// The `10` of `GENCODE_SM10`, if that architecture is gone.
llvm::StringRef staleNumberIn(const Retargeting &Job, llvm::StringRef Variable);
/// Whether a use of the variable replaces this value, as `$(patsubst 13,75,$(SM))` does.
bool isTranslated(Retargeting &Job, const Statement &Assignment, llvm::StringRef Value);

inline constexpr const char *NoCubinAssumption =
    "the build's 'nvcc -cubin', which rejects the added PTX, is not needed";

inline constexpr llvm::StringRef GencodeOptions[] = {"-gencode", "--generate-code"};
inline constexpr llvm::StringRef NvccArchOptions[] = {"-arch", "--gpu-architecture"};
inline constexpr llvm::StringRef CodeOptions[] = {"-code", "--gpu-code"};

std::vector<WrittenOption> optionsIn(const Statement &In, llvm::ArrayRef<llvm::StringRef> Names);

/// Edits the `-gencode` options that spell an architecture.
void retargetGencodes(Retargeting &Job, llvm::ArrayRef<const Statement *> All);
/// Edits the variables that hold an architecture, and the tests on them.
void retargetVariables(Retargeting &Job, llvm::ArrayRef<const Statement *> All);
/// Reports what no other step has explained: in the words, and in the commands that they come to.
void reportRemaining(Retargeting &Job, llvm::ArrayRef<const Statement *> All);
/// Edits NVRTC's options in the strings of C and C++.
void retargetStrings(Retargeting &Job);

} // namespace cuda_migrate
