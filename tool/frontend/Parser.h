#pragma once

#include "matchers/model/Rule.h"
#include "tool/frontend/Libraries.h"
#include "tool/frontend/Toolchain.h"
#include "tool/frontend/Workers.h"

namespace cuda_migrate {

class Cache;
class FileView;
class PreludeChooser;
class Preludes;
class Results;

/// Fills in the parses of a program, from the cache or in parallel.
class Parser {
public:
  /// `ParsesOften` says that the same units will be parsed again and again, as in an editor.
  Parser(const Toolchain &Chain, std::vector<const Rule *> Chosen, WorkerLimits Allowed,
         bool UseCache, bool ParsesOften);
  ~Parser();

  llvm::ArrayRef<const Rule *> rules() const { return Rules; }
  /// Runs each parse that has no index. One that fails is no error here: it says so itself.
  /// Those that have not started when `IsStale` says so stay without one.
  llvm::Error complete(Program &P, const std::function<bool()> &IsStale = nullptr);
  /// The same, for errors and the shared index alone. No rule can plan with the result.
  llvm::Error completeWithoutRules(Program &P);
  /// How many parses Clang has run, and how many the cache has spared it.
  std::pair<size_t, size_t> counts() const { return {Parsed, Spared}; }

  /// For the parses that are run from now on.
  LibraryDepth Depth = LibraryDepth::Errors;

private:
  /// Returns the parses that refused their preludes.
  llvm::Expected<std::vector<Parse *>> run(Program &P, FileView &View, Results &Earlier,
                                           llvm::ArrayRef<Parse *> Pending,
                                           const std::function<bool()> &IsStale);
  /// Its memos go to `Remembered`.
  std::shared_ptr<const UnitIndex> adopt(UnitIndex Index);

  const Toolchain &Tools;
  std::vector<const Rule *> Rules;
  WorkerLimits Limits;
  std::unique_ptr<Cache> Store;
  std::unique_ptr<Preludes> Compiled;
  std::unique_ptr<PreludeChooser> Chooser;
  Memos Remembered;
  size_t Parsed = 0, Spared = 0;
};

} // namespace cuda_migrate
