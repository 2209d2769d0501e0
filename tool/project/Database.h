#pragma once

#include "matchers/model/Build.h"
#include "tool/project/Scope.h"

namespace clang::tooling {
struct CompileCommand;
} // namespace clang::tooling

namespace cuda_migrate {

/// An entry of the database in the file `Database`, with its response files read.
BuildCommand commandOfEntry(const clang::tooling::CompileCommand &Entry,
                            const std::string &Database);

/// The commands of compile_commands.json, from the given folder or else from the usual places.
llvm::Expected<std::vector<BuildCommand>> readDatabase(const Scope &Wanted, llvm::StringRef Folder);

} // namespace cuda_migrate
