#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/raw_ostream.h"

/// The commands and options that there are, and the help on them.
namespace cuda_migrate {

struct CommandUsage {
  llvm::StringRef Name, Operands, Summary;
  /// For the command's own help.
  llvm::StringRef Details, Examples;
};

struct OptionUsage {
  llvm::StringRef Name, Value;
  /// The commands whose help lists it, separated by spaces.
  llvm::StringRef Commands;
  llvm::StringRef Summary;

  bool isFor(llvm::StringRef Command) const;
};

llvm::ArrayRef<CommandUsage> allCommands();
llvm::ArrayRef<OptionUsage> allOptions();

/// The man page and the shell completion are made from this text.
void printHelp(llvm::raw_ostream &Out);
/// `Name` is one of `allCommands`.
void printHelp(llvm::raw_ostream &Out, llvm::StringRef Name);

} // namespace cuda_migrate
