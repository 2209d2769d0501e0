#pragma once

#include "tool/machine/GpuArchitecture.h"
#include "tool/options/Options.h"

namespace cuda_migrate {

/// The device code that one command of nvcc puts into a program.
struct DeviceCode {
  std::set<GpuArchitecture> Machine, Ptx;
  /// `native`, `all` and `all-major` leave the choice to nvcc.
  bool IsLeftToNvcc = false;
  /// A part of it is computed when the build runs.
  bool IsComputed = false;

  auto operator<=>(const DeviceCode &) const = default;
};

/// What a plain run of the project's build asks of the machine. Each key has the `FILE:LINE` of
/// the first command that gave it.
struct BuildNeeds {
  std::map<DeviceCode, std::string> Codes;
  /// The values of `-ccbin`, and absolute paths: of nvcc, and after `-I` and `-L`.
  std::map<std::string, std::string> HostCompilers, Nvccs, HeaderDirs, LibraryDirs;
  bool AllowsAnyCompiler = false, UsesCMake = false;
};

DeviceCode deviceCodeOf(llvm::ArrayRef<std::string> Words);
/// The value of `-ccbin`. Empty if there is none.
std::string hostCompilerOf(llvm::ArrayRef<std::string> Words);

/// That of `-p`, or of the project's folder `build`. It may not exist.
std::string cmakeCacheOf(const Options &Given);

/// Empty where the working directory holds no project, and no path was given.
llvm::Expected<BuildNeeds> readBuildNeeds(const Options &Given);

} // namespace cuda_migrate
