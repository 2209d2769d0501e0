#pragma once

#include "matchers/model/Rule.h"
#include "tool/frontend/LeadingHeaders.h"
#include "tool/frontend/Toolchain.h"

/// The runs of Clang. Each is meant for a worker: it may crash, and it frees nothing.
namespace cuda_migrate {

/// What a run starts from. All of it is in memory.
struct Precompiled {
  /// Empty to start from nothing.
  std::string Path;
  /// The precompiled header, those that it builds on, and their sources.
  std::map<std::string, llvm::StringRef> Files;
};

struct Precompilation {
  /// Clang's first error.
  std::string Problem;
  std::string Bytes;
  Lookups Tried;
  /// The hashes of the identifiers that the headers mention, and of the macros they set; sorted.
  std::vector<uint64_t> Mentioned, Set;
};

std::vector<LeadingHeader> leadingHeaders(const Toolchain &Tools, FileView &View,
                                          const UnitCommand &Command, const Precompiled &Start);

/// Precompiles the command's file.
Precompilation precompile(const Toolchain &Tools, FileView &View, const UnitCommand &Command,
                          const Precompiled &Start);

/// Parses the unit as the program holds it in memory, and runs the rules' collectors.
UnitIndex indexUnit(const Toolchain &Tools, const Program &P, FileView &View,
                    const UnitCommand &Command, const Precompiled &Start,
                    llvm::ArrayRef<const Rule *> Rules, Lookups &Tried);

} // namespace cuda_migrate
