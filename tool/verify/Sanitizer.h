#pragma once

#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace cuda_migrate {

/// What compute-sanitizer's log says about a run.
struct SanitizerReport {
  /// Each different error, with the lines under it.
  std::vector<std::string> Errors;
  /// The same for racecheck, its warnings included, and for synccheck.
  std::vector<std::string> Races, Barriers;
  /// Why it could not watch the program, if it could not.
  std::string Refusal;
  bool SawNoCuda = false, Crashed = false;
  /// Whether it wrote its summary. Without one, an empty list of errors proves nothing.
  bool Finished = false;
};

enum class SanitizerTool { Memcheck, Racecheck, Synccheck };

llvm::StringRef nameOf(SanitizerTool Tool);

/// The words that run a shell command under the sanitizer, which writes only to `Log`.
std::vector<std::string> underSanitizer(const std::string &Sanitizer, SanitizerTool Tool,
                                        llvm::StringRef Log, const std::string &Command);
SanitizerReport readSanitizerLog(llvm::StringRef Log);

} // namespace cuda_migrate
