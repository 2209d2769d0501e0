#pragma once

#include "matchers/model/Span.h"

#include <map>
#include <set>

namespace cuda_migrate {

/// A word of a command once variables are expanded, and the text that gave it.
struct Word {
  std::string Text;
  Span Where;
  /// A CMake target has sources of several languages, and flags for each.
  enum Use { Always, CudaOnly, HostOnly } For = Always;
};

/// A command line that a build file would run, or a target put into that form.
struct BuildCommand {
  enum Kind {
    Recipe,      ///< A line of a Makefile or a script.
    CMakeTarget, ///< The words are the CMake command, the target's name, then flags and sources.
    Listed, ///< From a file that is only read: a compilation database, a Visual Studio project.
    Loose,  ///< Flags that a build file holds without saying which sources they are for.
  };

  Kind What = Recipe;
  std::string File;
  /// What relative paths start from.
  std::string Dir;
  std::vector<Word> Words;
  Span Where;
  /// From a pattern rule, which make runs only if something needs its result.
  bool FromPattern = false;
  /// The link that make supplies for `app: app.o`. `Where` is that rule.
  bool IsBuiltIn = false;
  /// Variables that give no word as the build is set, and may in another setting.
  std::vector<Span> Unset;
};

/// What the project's build files say, as far as reading them tells. Nothing is ever run.
struct Build {
  std::vector<BuildCommand> Commands;
  /// Sources that one command or target names together.
  std::vector<std::set<std::string>> Groups;
  /// Only for one `BuildSetting`: sources that it needs, be their command known or not.
  std::set<std::string> Needed;
  /// The same: flags that a source has beside those of its target.
  std::map<std::string, std::vector<Word>> SourceFlags;
  /// The same: sources that a target lists and does not compile.
  std::set<std::string> Headers;
  /// The same: macros that are defined under a condition which reading cannot decide.
  std::set<std::string> UncertainMacros;
  /// Files that a recipe makes.
  std::set<std::string> Generated;
  /// Variables that may turn the CUDA code on, such as `GPU`, each with the value that would.
  std::map<std::string, std::string> CudaSwitches;
};

/// One way to run the build.
struct BuildSetting {
  /// As on the command line of make or CMake.
  std::map<std::string, std::string> Variables;
};

} // namespace cuda_migrate
