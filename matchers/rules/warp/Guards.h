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
  bool HasComma = false;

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

Guard guardOf(const Unit &U, const Fork &Parting);
/// The test of an `if`, in the file or in the macro that spells its keyword. Its condition is
/// invalid if it cannot be moved before the statement.
LaneTest testOf(const Unit &U, const clang::IfStmt *Branch, bool Taken);

/// One expansion of a macro's body, or with an invalid id the file.
using MacroLevel = clang::FileID;
/// Nothing for a token of a macro's argument.
std::optional<MacroLevel> levelOf(const Unit &U, clang::SourceLocation Token);
/// The innermost level whose text holds both tokens, or macros that give them.
MacroLevel commonLevel(const Unit &U, clang::SourceLocation One, clang::SourceLocation Other);
/// The text of the level that gives these tokens.
Span spanAt(const Unit &U, clang::SourceRange Tokens, MacroLevel Level);
/// With its semicolon, if the level has that.
Span statementAt(const Unit &U, const clang::Stmt *Statement, MacroLevel Level);
/// Whether a declaration before it would be out of place, or jumped over.
bool needsBraces(const Unit &U, const clang::Stmt *Statement);

} // namespace cuda_migrate
