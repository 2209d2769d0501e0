#pragma once

#include "matchers/model/Build.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringMap.h"

// Turns what CMake's commands, variables and properties say into the words of a compiler's command.

namespace cuda_migrate {

/// `Command` is without its `add_` or `target_`.
std::vector<Word> flagsOf(llvm::StringRef Command, llvm::ArrayRef<std::string> Values,
                          llvm::StringRef Dir);

/// `Flags` are those of the folder's commands. Unless `ByLanguage`, all sources get all flags.
void addFolderFlags(BuildCommand &Target, llvm::ArrayRef<Word> Flags,
                    const llvm::StringMap<std::string> &Variables, bool ByLanguage);

/// The properties that a new target takes from variables.
void addTargetDefaults(BuildCommand &Target, const llvm::StringMap<std::string> &Variables);

/// From the arguments of a command that sets properties of a target or a source.
void addProperties(std::vector<Word> &Flags, llvm::ArrayRef<std::string> Arguments);

} // namespace cuda_migrate
