#pragma once

#include "matchers/rules/warp/Divergence.h"

namespace cuda_migrate {

/// A condition, and what it takes to have the lanes vote on it.
struct LaneTest {
  Span Condition;
  /// The statement that declarations go before.
  Span Anchor;
  bool Taken = true;
  /// It can be evaluated twice, and passed as an `int`.
  bool IsPlain = false;
  /// The anchor is not a statement of a block.
  bool NeedsBraces = false;

  auto operator<=>(const LaneTest &) const = default;
};

/// A `Fork` that has outlived its AST.
struct Guard {
  enum Kind { If, Choice, Loop, Unknown };

  Span Where;
  Kind What = Unknown;
  LaneTest Test;
  std::vector<LaneTest> Exits;

  auto operator<=>(const Guard &) const = default;
};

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

  auto operator<=>(const WarpSite &) const = default;
};

struct WarpFunction {
  std::string Id, Name;
  /// The name in each declaration, and whether that is the first.
  std::set<std::pair<Span, bool>> Declarations;
  bool CanTakeMask = true;
  /// It may be called through a pointer, from anywhere.
  bool IsCalledUnseen = false;
  bool IsCalled = false;
  /// What its masks take for granted about code that the parser dropped.
  std::string Assumption;
};

WarpSite siteAt(const Unit &U, WarpSite::Kind What, clang::SourceLocation Token,
                const clang::FunctionDecl *Function, llvm::ArrayRef<Fork> Around);

/// The collector of both warp rules.
void collectWarpCode(Unit &U);
/// Its parts.
void collectMasklessCalls(Unit &U, Divergence &Lanes);
void collectLockstepCode(Unit &U, Divergence &Lanes);
bool hasMasklessCalls(const Unit &U);

} // namespace cuda_migrate
