#pragma once

#include "matchers/source/Program.h"

/// Code that computes something else once `long`, `size_t` and pointers have 64 bits.
namespace cuda_migrate {

class Finder;

struct WordSizeUse {
  Span Where;
  /// The construct and its consequence.
  std::string Message;
  /// It is about `long`, which has 32 bits on 64-bit Windows too.
  bool IsLong = false;
  /// The code itself says that 32 bits are meant, by a name such as `DWORD` or by a rotation.
  bool IsEvident = false;
};

/// Records each such use of a unit. All the rules that need them share it.
void matchWordSizeUses(Finder &Find);

/// Those of all parses of the units below a folder, one for each place.
std::vector<WordSizeUse> wordSizeUsesIn(const Program &P, llvm::StringRef Folder);

} // namespace cuda_migrate
