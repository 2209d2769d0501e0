#pragma once

#include "matchers/model/ApiChange.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <set>
#include <string>
#include <vector>

namespace cuda_migrate {

class Finder;
class Planner;
class Unit;

/// What the user chose.
struct RuleOptions {
  VersionRange Versions;
  /// The longest name of a kernel parameter that CUDA 1.1's ptxas is trusted with.
  unsigned SignatureLimit = 128;
  bool HasToolkit = true;
  /// What builds are to target, as after `sm_` and oldest first: `86`, `90a`. Empty for the
  /// target's oldest.
  std::vector<std::string> Architectures;
  /// The rows under `replace` in the configuration.
  std::vector<ApiChange> Replacements;
  /// The rules that are off, and only give their hint.
  std::set<llvm::StringRef> HintsOnly;
};

/// Why a fix that relies on the toolkit's declarations is left without them.
inline constexpr llvm::StringLiteral NoToolkit =
    "a CUDA Toolkit is needed to check the fix; name one with --cuda-path";

/// What follows a name that nvcc, g++ or gcc does not know.
#define UNDECLARED                                                                                 \
  " (is undefined($|[^ ])|was not declared|undeclared|has not been declared|does not name a type)"

/// A message of a compiler, a linker or the runtime whose cause is known.
struct Symptom {
  static constexpr llvm::StringRef Fix = "cuda-migrate fix .", Manual = "";

  /// A regular expression, to which any quotation mark is a `'`.
  llvm::StringRef Pattern;
  llvm::StringRef Cause;
  llvm::StringRef Command = Fix;
  /// Whether the pattern's first group is a name to demangle.
  bool ShowsName = false;
  /// If it is set, the message is known only where this holds for the first group that matched.
  bool (*IsFixed)(llvm::StringRef) = nullptr;
  /// It is tried after the symptoms that are more specific.
  bool IsFallback = false;
};

/// What a fault does if it stays, from the least harm to the most.
enum class Severity {
  /// Nothing is known to fail with the target toolkit.
  Advice,
  BuildError,
  /// The build can pass, and the program then fails or computes something else.
  WrongResult,
};

struct Rule {
  /// Also the name of its page, docs/rules/NAME.md.
  llvm::StringRef Name;
  llvm::StringRef Summary;
  Severity Harm = Severity::BuildError;
  /// Whether it runs without being selected by name.
  bool (*Needed)(const VersionRange &) = nullptr;
  /// Identifiers of which every spelling must be explained by a parse, or else is reported.
  std::vector<llvm::StringRef> Watched;
  /// Whether it can find something in a C or C++ unit that spells nothing of note.
  bool ReadsHostUnits = false;
  /// What it finds still compiles, so that its findings explain no error of a compiler.
  bool FaultCompiles = false;
  /// If there are any, `Match` runs only on a unit that has one of these identifiers.
  std::vector<llvm::StringRef> Mentions;
  /// Runs in a worker, and adds the rule's matchers to those of one unit.
  void (*Match)(Finder &) = nullptr;
  /// Runs after the matchers, for what none can do: flows, and errors that leave no node.
  void (*Collect)(Unit &) = nullptr;
  /// Turns the facts of all units into findings.
  void (*Plan)(Planner &) = nullptr;
  /// Runs in place of `Plan` while the versions leave the rule off, to note how to turn it on.
  void (*Hint)(Planner &) = nullptr;
  /// The errors that its fault gives, for `explain`.
  std::vector<Symptom> Symptoms;
};

/// A rule's file adds it to `allRules` with a constant of this type.
struct RuleRegistration {
  explicit RuleRegistration(Rule Added);
};

/// Sorted by name.
llvm::ArrayRef<Rule> allRules();

} // namespace cuda_migrate
