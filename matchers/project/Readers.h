#pragma once

#include "matchers/source/Program.h"

/// Build files are read as text and never run: even `make -n` runs `$(shell ...)`.
namespace cuda_migrate {

/// `Configure` and `Python` files give no commands, and are only searched for flags.
enum class BuildFileKind { None, Make, Shell, CMake, VisualStudio, Configure, Python };

BuildFileKind buildFileKind(llvm::StringRef Path);

/// Reads all the program's build files. With a setting, the result holds only what that runs.
/// Without, it holds all that a pattern rule could compile, and every branch of a CMake list.
Build readBuilds(const Program &P, const BuildSetting *Setting = nullptr);

void readMakefile(const Program &P, const SourceFile &File, const BuildSetting *Setting,
                  Build &Found);
void readShellScript(const Program &P, const SourceFile &File, Build &Found);
/// Also reads the folders that it adds, and lists them in `Read`, with those that it leaves out.
void readCMakeLists(const Program &P, const SourceFile &File, const BuildSetting *Setting,
                    Build &Found, std::set<std::string> &Read);
void readVisualStudioProject(const Program &P, const SourceFile &File, Build &Found);

/// The project's files that match a shell pattern, spelled as the pattern spells them.
std::vector<std::string> matchFiles(const Program &P, llvm::StringRef Dir, llvm::StringRef Pattern);

/// The source that a word names, itself or through its object file. Empty if there is none.
std::string sourceBehind(const Program &P, llvm::StringRef Dir, llvm::StringRef Name);

/// Whether a variable of a build sounds as if it turned the CUDA code on.
bool isCudaSwitch(llvm::StringRef Name);

bool isObjectFile(llvm::StringRef Name);
/// In free form.
bool isFortran(llvm::StringRef Path);

/// The language that a compiler gives a file by its name; none for a header.
std::optional<Language> languageOf(llvm::StringRef Path);

} // namespace cuda_migrate
