#pragma once

#include <memory>

namespace clang {
class ASTConsumer;
class CompilerInstance;
class Decl;
} // namespace clang

namespace cuda_migrate {

class Unit;

/// Which instances of a library's function templates get their bodies.
enum class LibraryDepth {
  /// Those that name anything of the project, which may make them fail to compile.
  Errors,
  /// Only those that may change a finding, by instantiating a template of the project or by
  /// running a function of it that calls out of its unit or to the host.
  Findings
};

/// A fact of a parse that `LibraryDepth::Errors` would have taken further.
struct SkimmedLibrary {
  bool Holds = true;
};

/// Spares Clang the function bodies of libraries that cannot lead back into the project, which are
/// most of a unit that includes Thrust or Boost. The consumer must be the compiler's.
std::unique_ptr<clang::ASTConsumer> skipLibraryBodies(clang::CompilerInstance &Compiler,
                                                      Unit &Parsed, LibraryDepth Depth);

/// Whether no later code can need the body of this library function.
bool isBodyNeedless(const clang::Decl *Function);

} // namespace cuda_migrate
