#pragma once

#include "llvm/Support/raw_ostream.h"

namespace cuda_migrate {

/// Prints the cause and the cure of each message that it knows in the output of a build or a run.
/// False if there is none.
bool explainLog(llvm::raw_ostream &Out, llvm::StringRef Log);

/// Prints the errors of a build that failed, by cause, and last those that it does not know. Where
/// no line looks like an error, prints the end of the log.
void explainErrors(llvm::raw_ostream &Out, llvm::StringRef Log);

/// Prints only the cause and the cure, if it knows the message.
void printCause(llvm::raw_ostream &Out, llvm::StringRef Message);

struct Symptom;
/// Null if it does not know the message.
const Symptom *symptomOf(llvm::StringRef Message);

/// Whether a compiler or a linker has given up somewhere in the log.
bool hasCompilerError(llvm::StringRef Log);

/// Another program's output, made safe for a terminal.
void printLines(llvm::raw_ostream &Out, llvm::StringRef Text);

} // namespace cuda_migrate
