#pragma once

#include "matchers/project/Statement.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace cuda_migrate {

/// Splits as a shell would, and removes the quotes.
std::vector<std::string> shellWords(llvm::StringRef Text);

/// Turns a shell's statements into the commands that it would run.
class Shell {
public:
  /// `Expander` is given each written word, and must outlive the shell.
  Shell(const Program &Project, std::string Dir,
        llvm::function_ref<std::string(llvm::StringRef)> Expander)
      : P(Project), Dirs{std::move(Dir)}, Expand(Expander) {}

  /// There are several if a variable holds an operator, and none for a `cd`.
  std::vector<BuildCommand> run(const Statement &Written);

private:
  const Program &P;
  /// The working folder of the shell, and of each open subshell.
  std::vector<std::string> Dirs;
  llvm::function_ref<std::string(llvm::StringRef)> Expand;
};

} // namespace cuda_migrate
