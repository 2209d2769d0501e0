#pragma once

#include "matchers/model/Finding.h"
#include "matchers/model/Version.h"

namespace cuda_migrate {

/// What one parse makes of one spelling. It becomes a finding once all parses are known, and is
/// fixed only if they agree.
struct Proposal {
  Span Where;
  /// Empty where this reading of the spelling is right, and must not change.
  std::string Message;
  Era Versions;
  std::set<Edit> Edits;
  std::set<Helper> Helpers;
  /// As in `Fix` and `Finding`.
  std::string Assumption, Reason;
  /// What the rule must still supply, such as a function of a generated header.
  std::string Needs;
  /// For a test of the version, where the toolkits need both forms: the macro, and its header if
  /// the code may lack that.
  std::string VersionMacro = "CUDART_VERSION", VersionHeader;
};

} // namespace cuda_migrate
