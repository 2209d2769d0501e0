#pragma once

#include "matchers/model/Finding.h"
#include "matchers/project/BuildText.h"

#include "llvm/ADT/BitmaskEnum.h"
#include "llvm/Support/Error.h"

namespace cuda_migrate {

LLVM_ENABLE_BITMASK_ENUMS_IN_NAMESPACE();

/// The parts of a build's commands.
enum class Effect : uint8_t {
  None = 0,
  Macros = 1,
  Sources = 2,
  Targets = 4,
  Libraries = 8,
  Folders = 16,
  Architectures = 32,
  /// The compiler itself, and all its other options.
  Options = 64,
  /// Further commands, whose results the others take, and further options for a mere link.
  Steps = 128,
  LLVM_MARK_AS_BITMASK_ENUM(Steps)
};

/// Checks a fix by evaluating the builds that read the edited files, before it and after it: as
/// they are set, and as the conditions around the edits and their uses would have them.
class EffectChecker {
public:
  explicit EffectChecker(BuildText &Builds) : Text(Builds) {}

  /// The first thing that changes and is not `Meant`; empty if there is none. Even where
  /// architectures are, code from `Oldest` on must stay, and there must be PTX for later GPUs.
  const std::string &sideEffectOf(const Fix &Change, Effect Meant, unsigned Oldest);

private:
  /// One way to run some of the builds. Its settings differ if the fix edits what is passed.
  struct Trial {
    BuildSetting Before, After;
  };

  llvm::Error check(const Fix &Change, Effect Meant, unsigned Oldest);
  Statements affectedBy(const Fix &Change, bool PassesValues);
  Trial plainTrial(const FileMap &Edited) const;
  static std::vector<Trial> trialsFor(const Statements &Affected, const Trial &Plain);
  std::set<std::string> readersOf(const Statements &Affected);
  std::vector<BuildCommand> evaluate(const std::set<std::string> &Files,
                                     const BuildSetting &Setting) const;

  BuildText &Text;
  /// The program, with the edited files in turn.
  std::optional<Program> Scratch;
  std::optional<llvm::hash_code> Digest;
};

/// The fix, or as an error what it would change beside `Meant`. For a rule without a checker.
llvm::Expected<Fix> checkedByEffect(const Program &P, llvm::Expected<Fix> Change, Effect Meant);

} // namespace cuda_migrate
