#pragma once

#include "matchers/source/Program.h"

#include "llvm/Support/Error.h"

namespace clang {
class CompilerInvocation;
} // namespace clang

namespace cuda_migrate {

/// A file or folder that comes with the program, such as `rules`.
llvm::Expected<std::string> findResource(llvm::StringRef Name);
llvm::Expected<std::string> readResource(llvm::StringRef Name);

/// Clang, set up for the CUDA Toolkit's headers and ours.
class Toolchain {
public:
  /// `CudaPath` may be empty.
  static llvm::Expected<Toolchain> find(llvm::StringRef CudaPath);
  /// The same for the device pass. `Gpu` is as after `sm_`.
  llvm::Expected<Toolchain> forDevice(llvm::StringRef Gpu) const;

  /// Empty if there is none, and our own few declarations take its place.
  const std::string &toolkit() const { return Toolkit; }
  /// What every CUDA unit starts with.
  std::string prelude() const { return OwnHeaders + "/prelude.h"; }
  /// Headers in the place of the old SDK's.
  std::string standIns() const { return OwnHeaders + "/sdk"; }
  std::vector<std::string> systemDirs() const;
  /// Whether every short cut is off, to test that none changes a finding.
  bool parsesPlainly() const { return Plain; }
  /// Differs for another build of this program or of Clang, and for other search paths.
  std::string identity() const;
  std::shared_ptr<clang::CompilerInvocation> invocation(Language Lang) const;

private:
  llvm::Error configure(Language Lang);
  llvm::Error findStandardLibrary();

  std::string Toolkit, OwnHeaders, ClangResources;
  /// The GCC whose standard headers are read. Empty for the one that Clang chooses.
  std::string Gcc;
  /// Empty for the host pass.
  std::string Architecture;
  bool Plain = false;
  std::map<Language, std::shared_ptr<const clang::CompilerInvocation>> Invocations;
};

} // namespace cuda_migrate
