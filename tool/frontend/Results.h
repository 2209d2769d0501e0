#pragma once

#include "tool/frontend/Preludes.h"

#include "llvm/ADT/StringSet.h"

namespace cuda_migrate {

/// The indexes of earlier parses, each with all that it depended on. Good for one state of the
/// program.
class Results {
public:
  Results(const Program &Project, FileView &Disk, const Cache &Kept, Preludes &Compiled,
          llvm::ArrayRef<const Rule *> Rules, LibraryDepth Depth);

  /// Nothing if there is none that still holds.
  std::optional<UnitIndex> find(const UnitCommand &Command);
  /// For a worker, with its serialised index.
  void keep(const UnitCommand &Command, const Prelude *Start, const Lookups &Tried,
            const Questions &Asked, llvm::StringRef Index);

  /// The system's headers that the unit's folders also have, or the folders at the top that hold
  /// such.
  std::vector<std::string> shadowedBy(const UnitCommand &Command);

private:
  struct Inputs;

  std::vector<std::string> shadowsIn(const std::string &Dir);
  std::string keyOf(const UnitCommand &Command);
  uint64_t answerOnFile(const std::string &Path) const;
  uint64_t answerOnIdentifier(const std::string &Identifier);
  uint64_t answerOnPrototypes(const std::string &Name);
  bool holds(const Inputs &Past);

  const Program &P;
  FileView &View;
  const Cache &Store;
  Preludes &Precompiled;
  uint64_t Shared = 0;
  std::map<std::string, uint64_t> Spellings, Prototypes;
  std::map<std::string, std::vector<std::string>> ShadowsByDir;
  llvm::StringSet<> SystemNames;
};

} // namespace cuda_migrate
