#pragma once

#include "matchers/source/Program.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/Twine.h"

namespace cuda_migrate {

/// Finds what an `#include` meant on Windows, which takes `\` for `/` and ignores letter case.
class IncludeNames {
public:
  struct Corrected {
    /// As long as the name that is written, so that the parser's copy can hold it.
    std::string Name;
    /// False where the name could also be that of a header which is not here.
    bool Certain = true;
  };

  explicit IncludeNames(const Program &Project);

  /// Nothing if the name is right as it is, for a unit with these folders.
  std::optional<Corrected> corrected(const SourceFile &File, const Inclusion &Line,
                                     llvm::ArrayRef<std::string> IncludeDirs,
                                     llvm::function_ref<bool(const llvm::Twine &)> Exists);
  /// The name for a unit whose folders do not hold the one that is written.
  std::string nameIn(const SourceFile &File, const Inclusion &Line);

  bool isSystemHeader(llvm::StringRef Name);

private:
  std::optional<Corrected> guess(const SourceFile &File, const Inclusion &Line);

  const Program &P;
  llvm::StringMap<bool> InSystem;
  llvm::StringMap<std::vector<llvm::StringRef>> ByLowerFilename;
};

} // namespace cuda_migrate
