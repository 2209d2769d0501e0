#pragma once

#include "matchers/source/SourceFile.h"

/// Each `#if` of a file with all its arms, for the rules that judge the tests themselves.
namespace cuda_migrate {

struct Arm {
  Condition Test;
  bool IsElse = false;
  Span Directive, Body;
};

struct Conditional {
  std::vector<Arm> Arms;
  /// From `#if` to the end of `#endif`.
  Span Whole;
  /// The conditions that have these values wherever the `#if` is reached.
  std::vector<std::pair<Condition, bool>> Around;
};

/// In the order in which they start. One without an `#endif` is left out.
std::vector<Conditional> conditionalsOf(const SourceFile &File);

/// A test such as `MINOR >= 4`, without parentheses around its sides.
struct Comparison {
  Tokens Left;
  RawToken Operator;
  Tokens Right;
};

std::optional<Comparison> comparisonIn(const SourceFile &File, const Condition &Test);
/// The value of one integer literal.
std::optional<int64_t> numberIn(Tokens Text);

/// The operator that says the same with the sides swapped.
clang::tok::TokenKind mirrored(clang::tok::TokenKind Operator);
bool holds(int64_t Left, clang::tok::TokenKind Operator, int64_t Right);

} // namespace cuda_migrate
