#pragma once

#include "matchers/source/Program.h"

/// Build files are read as text and never run: even `make -n` runs `$(shell ...)`.
namespace cuda_migrate {

/// From `Configure` on, the files give no commands, and are only searched for flags. Meson and
/// Bazel count as `Python`. `Settings` are Dockerfiles, CI workflows, qmake projects and the like.
enum class BuildFileKind { None, Make, Shell, CMake, VisualStudio, Configure, Python, Settings };

/// By the name alone, for the files that are always read.
BuildFileKind buildFileKind(llvm::StringRef Path);
/// Also for a file of any other name that is among the program's `OtherFiles`.
BuildFileKind buildFileKind(const SourceFile &File);
/// Whether a file of another name may hold nvcc's options, unlike prose and data.
bool maySetFlags(llvm::StringRef Path);
/// Whether the text of such a file speaks of nvcc or of an architecture.
bool setsFlags(llvm::StringRef Path, llvm::StringRef Text);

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

bool isQmakeFile(llvm::StringRef Path);
bool isObjectFile(llvm::StringRef Name);
/// In free form.
bool isFortran(llvm::StringRef Path);

/// The language that a compiler gives a file by its name; none for a header.
std::optional<Language> languageOf(llvm::StringRef Path);

} // namespace cuda_migrate
