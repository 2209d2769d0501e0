#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace cuda_migrate {

/// A file that is open in the editor.
struct Document {
  /// The editor's name for it, and its real path.
  std::string Uri, Path;
  std::string Text;
  std::optional<int64_t> Version;
};

/// By real path.
using Documents = std::map<std::string, Document>;

} // namespace cuda_migrate
