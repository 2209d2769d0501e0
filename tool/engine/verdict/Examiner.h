#pragma once

#include "tool/engine/verdict/Compilers.h"
#include "tool/frontend/Parser.h"

namespace cuda_migrate {

/// What became of one way to compile a file.
struct Examined {
  BuiltUnit Unit;
  /// Clang's host pass. Null if the unit was not looked at.
  std::shared_ptr<const UnitIndex> Index;
  std::vector<Diagnostic> Errors;
  /// Why nothing is known of it.
  std::string NotChecked;
  /// That is a limit or a crash.
  bool Broke = false;
  /// A real compiler has seen it, and not Clang alone.
  bool Compiled = false;

  bool compiles() const { return Errors.empty() && NotChecked.empty(); }
};

/// Looks for errors with Clang, and lets nvcc or the host compiler decide where there is doubt.
class Examiner {
public:
  Examiner(const Toolchain &Chain, Parser &Parsing, const RuleOptions &Chosen, WorkerLimits Allowed,
           bool UseCache);
  ~Examiner();

  /// Units that `MustCompile` go to a real compiler even if Clang finds nothing.
  llvm::Expected<std::vector<Examined>>
  examine(const Program &Project, std::vector<BuiltUnit> Units,
          llvm::function_ref<bool(const BuiltUnit &)> MustCompile);

  const Compilers &compilers() const { return Real; }

private:
  struct DevicePass;

  llvm::Error parse(Program &P, std::vector<Examined> &All);
  /// Adds to `Doubtful` those of `Clean` whose device pass has errors.
  void parseForDevice(Program &P, llvm::ArrayRef<Examined *> Clean,
                      std::vector<Examined *> &Doubtful);

  const Toolchain &Tools;
  Parser &Frontend;
  WorkerLimits Limits;
  bool UsesCache;
  Compilers Real;
  /// By architecture. Null for one that Clang does not know.
  std::map<std::string, std::unique_ptr<DevicePass>> DevicePasses;
};

} // namespace cuda_migrate
