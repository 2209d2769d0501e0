#pragma once

#include "tool/options/Options.h"
#include "tool/write/Changes.h"

namespace cuda_migrate {

/// What clang-tidy knows of the translation unit that it is checking.
struct TidyUnit {
  std::string File;
  /// The files that it has read, and those among them that it reports on.
  std::set<std::string> Read;
  std::vector<std::string> Reported;
  std::vector<std::string> CompilerFlags, SystemDirs;
  /// The rules that are on, and whether each was named and not only matched by a glob.
  std::map<std::string, bool> Rules;
  std::string SignatureLimit;
};

struct TidyFinding {
  std::string Rule;
  Span Where;
  std::string Message;
  std::vector<clang::tooling::Replacement> FixIts;
};

/// Runs the same analysis as `fix`, which needs `#if` branches that clang-tidy's AST lacks.
/// Together the fix-its make its patch, and no two overlap.
llvm::Expected<std::vector<TidyFinding>> findInUnit(const TidyUnit &Unit);

} // namespace cuda_migrate
