#pragma once

#include "matchers/model/Finding.h"
#include "matchers/source/Program.h"

#include "llvm/Support/Error.h"

/// Reading and changing single commands of Makefiles, scripts and CMake lists.
namespace cuda_migrate {

using Commands = std::vector<const BuildCommand *>;

bool hasWord(const BuildCommand &Command, std::initializer_list<llvm::StringRef> Sought);
bool makesNoObject(const BuildCommand &Command);
/// Also true of a command that makes an archive.
bool links(const BuildCommand &Command);
bool archives(const BuildCommand &Command);
/// Whether the word is an input, as opposed to the value of `-o`.
bool isInput(const BuildCommand &Command, const Word &Given);
bool startsItsLine(const Program &P, const BuildCommand &Command);
Commands compilersOf(const Program &P, const std::string &Unit);
/// Whether a command gives the source `-x cu`.
bool isBuiltAsCuda(const Program &P, const std::string &Source);
/// The command that makes the archive which a word names, as a file or with `-l`.
const BuildCommand *archiveBehind(const Program &P, llvm::StringRef Name);
/// The sources whose objects a link takes, from the project's archives too.
std::set<std::string> linkedBy(const Program &P, const BuildCommand &Link);
/// The sources of the shared library that the command makes, if it makes one.
std::set<std::string> sharedLibraryOf(const Program &P, const BuildCommand &Link);

/// Some of a command's words as its file writes them: by variable, where that gives just these.
std::string spell(const Program &P, const BuildCommand &Command, bool UseVariables,
                  llvm::function_ref<bool(const Word &)> Wanted,
                  llvm::function_ref<bool(const Word &)> Harmless);
/// A device link must be for the architectures that were compiled. Starts with a space.
std::string architectureFlags(const Program &P, const BuildCommand &Compile, bool UseVariables);
/// The variables on the line that hold only options. Any may hold the architecture in some setting.
std::vector<llvm::StringRef> flagVariables(const Program &P, const BuildCommand &Compile);
/// nvcc and its options as in `Compile`, for a line beside `Link`.
std::string nvccFor(const Program &P, const BuildCommand &Compile, const BuildCommand &Link);

/// Puts a line before a command, or after it, at its indentation.
Edit lineBeside(const Program &P, const Span &Command, const std::string &Text, bool After);
/// Also inside one of CMake's generator expressions.
bool hasOption(const BuildCommand &Compile, llvm::StringRef Option);
/// Gives `-name=value` to each command that compiles one of the units.
llvm::Expected<Fix> addNvccOption(const Program &P, const std::set<std::string> &Units,
                                  llvm::StringRef Option);
/// Whether the build makes relocatable device code of a unit.
bool isCompiledSeparately(const Program &P, const std::string &Unit);
void makeRelocatable(const Program &P, const BuildCommand &Compile, Fix &Change);

} // namespace cuda_migrate
