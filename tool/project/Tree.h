#pragma once

#include "matchers/source/Program.h"
#include "tool/project/Scope.h"

namespace cuda_migrate {

/// What is in scope and was not read, and why.
struct Omissions {
  std::set<std::string> Errors, Notes;
  /// The configuration files among the paths, of which a run reads one at most.
  std::set<std::string> Configurations;
};

/// Reads the project's sources and build files. `Folders` gets those that were searched.
Program readTree(const Scope &Wanted, Omissions &Skipped, std::set<std::string> *Folders = nullptr);
/// The same, with an error if the paths hold none.
llvm::Expected<Program> loadTree(const Scope &Wanted, Omissions &Skipped);

/// By its name: whether a file belongs in `Program::Files`, or in `Program::OtherFiles`.
bool isCode(llvm::StringRef Path);
bool isBuildOrFortran(llvm::StringRef Path);

llvm::Expected<std::string> readBytes(const llvm::Twine &Path);

} // namespace cuda_migrate
