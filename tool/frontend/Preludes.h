#pragma once

#include "tool/frontend/Cache.h"
#include "tool/frontend/Clang.h"
#include "tool/frontend/Workers.h"

namespace cuda_migrate {

/// Headers that are precompiled. Each prelude holds only what it adds to its parent.
struct Prelude {
  /// What to precompile. Without headers it is the CUDA runtime, which precedes each CUDA unit.
  struct Recipe {
    std::string ParentKey;
    Language Lang = Language::Cuda;
    std::vector<std::string> Defines;
    LibraryHeaders Headers;

    std::string key() const { return bytesOf(hashOf(*this)); }
    auto operator<=>(const Recipe &) const = default;
  };
  /// What the cache keeps beside the bytes.
  struct Description {
    uint64_t ParentDigest = 0, Digest = 0;
    Lookups Tried;
  };

  Recipe Made;
  Description About;
  PreludeContents Contents;
  std::shared_ptr<const Prelude> Parent;
  Cache::Entry Stored;
  std::string Key, Source;
  /// Of `About.Tried`.
  uint64_t Stamp = hashOf(About.Tried);

  /// Whether it has looked for a header or a folder of this name.
  bool includes(llvm::StringRef Name) const;
};

/// The macro that an entry of `CompileFlags::Defines` is about.
inline llvm::StringRef macroOf(llvm::StringRef Define) {
  return Define.ltrim('-').split('=').first;
}

/// Null stands for no prelude.
Precompiled startFrom(const Prelude *Last);

/// Builds preludes, and finds those that are built, here or in the cache.
class Preludes {
public:
  using Handle = std::shared_ptr<const Prelude>;

  Preludes(const Toolchain &Chain, Cache &Kept, WorkerLimits Allowed, bool ParsesOften)
      : Tools(Chain), Store(Kept), Limits(Allowed), Often(ParsesOften) {}

  /// Looks at the disk anew from now on. In an editor it does not do so for each key.
  void refresh(const Program &P);
  /// Whether the headers of a prelude that an earlier run used are still the same.
  bool isCurrent(const std::string &Key, uint64_t Stamp);

  /// The CUDA headers, compiled with the unit's macros that they react to. Null for a host unit.
  llvm::Expected<Handle> base(const UnitCommand &Command);
  /// The recipes that have been built on the same parent with the same macros.
  const std::set<LibraryHeaders> &siblingsOf(Prelude::Recipe Sibling);
  Handle find(const Prelude::Recipe &Wanted, const Handle &Parent);
  bool mayBuild(const Prelude::Recipe &Wanted) const;
  /// Returns a problem, if there is any.
  std::string build(llvm::ArrayRef<std::pair<Prelude::Recipe, Handle>> Wanted);

private:
  const Toolchain &Tools;
  Cache &Store;
  WorkerLimits Limits;
  bool Often;
  std::chrono::steady_clock::time_point Refreshed;
  Program NoProject;
  std::optional<FileView> Disk;
  /// Null for what the cache lacks.
  std::map<std::string, Handle> Known;
  std::map<std::string, std::set<LibraryHeaders>> Families;
  std::map<std::string, std::optional<uint64_t>> CurrentStamps;
  std::set<Prelude::Recipe> Failed;
};

} // namespace cuda_migrate
