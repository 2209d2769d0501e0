#pragma once

#include "matchers/rules/warp/Guards.h"

namespace cuda_migrate {

/// A point of device code that needs to know which lanes reach it.
struct WarpSite {
  enum Kind { Intrinsic, Assembly, Call, Barrier };

  Kind What = Intrinsic;
  /// For a call, its closing parenthesis. Invalid if no argument can be added.
  Span Where;
  /// The uses of the macros whose bodies hold it, innermost first.
  std::vector<Span> Macros;
  std::string Function;
  std::vector<Guard> Guards;
  std::set<std::string> Callees;
  /// Those that the innermost macro spells, which come after the others.
  std::vector<Guard> GuardsInMacro;
  /// The code has seen all lanes there, whatever came before. `Guards` are those since then.
  bool FollowsWholeWarpTest = false;

  auto operator<=>(const WarpSite &) const = default;
};

struct WarpFunction {
  std::string Id, Name;
  /// The name in each declaration, and whether that is the first.
  std::set<std::pair<Span, bool>> Declarations;
  bool CanTakeMask = true;
  /// It may be called through a pointer or by a library, from anywhere.
  bool IsCalledUnseen = false;
  bool IsCalled = false;
  /// The unit that defines it takes a parameter for uniform, and one that only declares it passes
  /// a value that is not.
  bool TrustsArguments = false, GetsVaryingArguments = false;
  /// What its masks take for granted about code that the parser dropped.
  std::string Assumption;
  /// There may be one for each program, or for each branch of an `#if`.
  std::set<Span> Definitions;
  /// A kernel, or a function that no other file can call.
  bool HasNoOutsideCallers = false;
  /// Each guard with the code under it. A parse records a barrier only where it sees a race, and
  /// another may part the lanes before that.
  std::set<std::pair<Span, Guard>> Guarded;
};

std::string functionId(const Unit &U, const clang::FunctionDecl *Function);
WarpSite siteAt(const Unit &U, WarpSite::Kind What, clang::SourceLocation Token,
                const clang::FunctionDecl *Function, llvm::ArrayRef<Fork> Around);

/// The collector of both warp rules.
void collectWarpCode(Unit &U);
/// Its part for maskless calls.
void collectMasklessCalls(Unit &U, Divergence &Lanes);
bool hasMasklessCalls(const Unit &U);

} // namespace cuda_migrate
