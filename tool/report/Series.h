#pragma once

#include "tool/engine/Settle.h"

namespace cuda_migrate {

/// Texts are as they are saved, with the file's own line ends.
struct FileStep {
  std::string Path;
  /// Nothing for a new file.
  std::optional<std::string> Before;
  clang::tooling::Replacements Replaced;
};

struct RuleStep {
  std::string Rule;
  std::vector<FileStep> Files;
};

/// Parts the applied fixes into one step for each rule. Each step starts where the one before
/// ends, and the last ends with the text of `Done.Result`.
std::vector<RuleStep> stepsByRule(const Settled &Done);

} // namespace cuda_migrate
