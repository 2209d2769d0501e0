#pragma once

#include "matchers/model/Rule.h"
#include "tool/frontend/Libraries.h"
#include "tool/frontend/LibraryHeaders.h"
#include "tool/frontend/PreludeContents.h"
#include "tool/frontend/Toolchain.h"

/// The runs of Clang. Each is meant for a worker: it may crash, and its last frees nothing.
namespace cuda_migrate {

/// What a run starts from. All of it is in memory.
struct Precompiled {
  /// Empty to start from nothing.
  std::string Path;
  /// The precompiled header, those that it builds on, and their sources.
  std::map<std::string, llvm::StringRef> Files;
  /// What each of those headers holds, from the first.
  std::vector<const PreludeContents *> Steps;
};

struct Precompilation {
  /// Clang's first error.
  std::string Problem;
  std::string Bytes;
  Lookups Tried;
  PreludeContents Contents;
};

LibraryHeaders libraryHeaders(const Toolchain &Tools, FileView &View, const UnitCommand &Command,
                              const Precompiled &Start);

/// Precompiles the command's file.
Precompilation precompile(const Toolchain &Tools, FileView &View, const UnitCommand &Command,
                          const Precompiled &Start);

/// How to parse a unit.
struct Indexing {
  Precompiled Start;
  llvm::ArrayRef<const Rule *> Rules;
  LibraryDepth Depth = LibraryDepth::Errors;
  /// Ends the worker. It is told files of the start that would change what the unit means.
  std::function<void(const std::set<uint64_t> &Files)> Refuse;
};

/// Parses the unit as the program holds it in memory, and runs the rules' collectors.
UnitIndex indexUnit(const Toolchain &Tools, const Program &P, FileView &View,
                    const UnitCommand &Command, const Indexing &How, Lookups &Tried);

} // namespace cuda_migrate
