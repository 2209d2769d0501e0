#pragma once

#include "llvm/ADT/StringRef.h"

#include <compare>
#include <string>

namespace cuda_migrate {

/// A path that is stored once a process. Millions of spans name a few files, and copy and compare
/// them far more often than they read them.
class FilePath {
public:
  FilePath() = default;
  FilePath(llvm::StringRef Path);
  FilePath(const std::string &Path) : FilePath(llvm::StringRef(Path)) {}
  FilePath(const char *Path) : FilePath(llvm::StringRef(Path)) {}

  const std::string &str() const { return *Text; }
  bool empty() const { return Text == &None; }
  operator const std::string &() const { return *Text; }
  operator llvm::StringRef() const { return *Text; }

  bool operator==(const FilePath &) const = default;
  bool operator==(const std::string &Other) const { return *Text == Other; }
  bool operator==(llvm::StringRef Other) const { return *Text == Other; }
  std::strong_ordering operator<=>(const FilePath &Other) const {
    return Text == Other.Text ? std::strong_ordering::equal : *Text <=> *Other.Text;
  }

private:
  static inline const std::string None;

  const std::string *Text = &None;
};

} // namespace cuda_migrate
