#pragma once

#include "matchers/project/Switches.h"
#include "tool/project/Units.h"

namespace cuda_migrate {

/// One way in which the build compiles a source file.
struct BuiltUnit {
  UnitCommand Command;
  /// The project's files that it may include, and itself.
  std::set<std::string> Reaches;
  Switches Options;
  /// A command was read that compiles this very file. Otherwise its flags are a guess.
  bool HasCommand = false;
  /// That command is a line of a Makefile or a script, and so runs as it was read.
  bool HasRecipe = false;
  /// It takes more flags from a file, which is not read.
  bool HasOptionsFile = false;
  /// Those of its macros that CMake defines only if a test succeeds.
  std::set<std::string> UncertainMacros;
  bool HasUnparsedWays = false;
  /// What its command gives to `-ccbin`. The verdict uses nvcc's default instead.
  std::string HostCompiler;
  /// Why no compiler is to judge it, if none is.
  std::string Unused;
};

struct BuiltSources {
  std::vector<BuiltUnit> Units;
  /// `GPU=1`, where the build has no CUDA code unless it is asked for.
  std::string Setting;
  /// False if no build file compiles anything.
  bool HasBuild = false;
};

/// The sources as a plain run of the project's build compiles them. `Chosen` are the architectures
/// for those to which it gives none.
BuiltSources findBuiltSources(const Program &Project, const UnitSettings &Settings,
                              llvm::ArrayRef<std::string> Chosen);

} // namespace cuda_migrate
