#pragma once

#include "matchers/rules/build/Architectures.h"

#include "llvm/ADT/DenseSet.h"

/// What the steps that edit variables with architectures share.
namespace cuda_migrate {

/// An assignment that loses its old values.
struct Retargeted {
  /// The first is reported. The tests on the last are kept true.
  Architecture First, Highest;
  /// The edits of the values and their tests, and what the options that take them gain.
  Fix Change, Ptx, Further;
  std::string Obstacle;
  /// The value selects something else, which a narrower edit may keep.
  bool Selects = false;
  /// It holds all the new architectures, so that no option needs to be added for them.
  bool IsList = false;
};

using RetargetedMap = std::map<const Statement *, Retargeted>;

/// The assignments whose values follow `sm_`, and those whose values follow `-arch`.
struct Holders {
  llvm::DenseSet<const Statement *> Numbers, Names;

  bool contains(const Statement *In) const { return Numbers.contains(In) || Names.contains(In); }
};

/// The assignments whose words may stand for the references in a text.
Statements holdersOf(Retargeting &Job, llvm::StringRef Written, const Statement &User);
/// Of the assignments that are edited, the one with the highest architecture.
Retargeted *highestAmong(RetargetedMap &Edited, llvm::ArrayRef<const Statement *> Sources);

/// An architecture, as after `sm_`, in the spelling of an old value: `sm_75`, `7.5`.
std::string spellLike(const Architecture &Model, llvm::StringRef New);
std::string respell(const Retargeting &Job, const Architecture &Gone);

/// Replaces an assignment's old values, and keeps PTX in a list. Nothing if it has none.
std::optional<Retargeted> editValues(Retargeting &Job, const Statement &In, bool HoldsNumbers);

/// What held for the highest old value must hold for the new one, unless a test knows that too.
void keepTestsTrue(Retargeting &Job, RetargetedMap &Edited);
/// `$(FLAGS_$(SM))` would give nothing for the new value.
void checkComputedNames(Retargeting &Job, RetargetedMap &Edited);

/// What a new value would change where the builds are not evaluated: in a template, a shell's test,
/// a custom command, or a Makefile that another runs. Empty if nothing.
std::string otherUseOf(Retargeting &Job, const Statement &Assignment, const Architecture &Old);

/// Also the uses in a build that gets the variable under its name, as by `make SM=$(SM)`.
Statements usesBehindHandovers(Retargeting &Job, const Statement &Assignment);

/// Leaves the variable its value, and gives only nvcc's options the new architecture. `Added` are
/// the options that they gain.
std::optional<Fix> retargetUsesOnly(Retargeting &Job, const Statement &Assignment,
                                    const Holders &Known, const Fix &Added);
/// The same for `compute_$(1)` in a `define` that is called with old values only, which also name
/// its files.
std::optional<Fix> retargetTemplate(Retargeting &Job, const Statement &Assignment,
                                    const Fix &Added);

} // namespace cuda_migrate
