#pragma once

#include "llvm/Support/raw_ostream.h"

namespace cuda_migrate {

/// What is known about a message of a compiler, a linker or the runtime.
struct Diagnosis {
  std::string Cause;
  /// Each may be empty: the rule that deals with it, and the command that fixes it.
  llvm::StringRef Rule, Command;
  /// A mangled name that the message is about.
  std::string Name;
  /// The cause lies in the machine, or may.
  bool AsksForDoctor = false;

  bool isKnown() const { return !Cause.empty(); }
  auto key() const { return std::tie(Cause, Name); }
  bool operator<(const Diagnosis &Other) const { return key() < Other.key(); }
};

Diagnosis diagnose(llvm::StringRef Line);

/// Prints the cause and the cure of each message that it knows in the output of a build or a run.
/// False if there is none.
bool explainLog(llvm::raw_ostream &Out, llvm::StringRef Log);

/// Prints the errors of a build that failed, by cause, and last those that it does not know. Where
/// no line looks like an error, prints the end of the log.
void explainErrors(llvm::raw_ostream &Out, llvm::StringRef Log);

/// Prints only the cause and the cure, if it knows the message.
void printCause(llvm::raw_ostream &Out, llvm::StringRef Message);

/// Whether a compiler or a linker has given up somewhere in the log.
bool hasCompilerError(llvm::StringRef Log);

/// Another program's output, made safe for a terminal.
void printLines(llvm::raw_ostream &Out, llvm::StringRef Text);

} // namespace cuda_migrate
