#pragma once

#include "matchers/ast/Unit.h"
#include "matchers/model/Writing.h"

namespace cuda_migrate {

/// Finds the text behind an expression when macros are involved.
class MacroText {
public:
  explicit MacroText(const Unit &Parsed) : U(Parsed) {}

  /// The text that stands where the expression does: beside the tokens around it, be that in a
  /// file, a macro's body or a macro's argument. Invalid if no one stretch of text does.
  Span written(clang::SourceRange Expression) const;

  /// Every stretch of text that expands to exactly this expression, `written` first. The
  /// expression is the literal, with any conversions around it.
  std::vector<Writing> writings(clang::SourceRange Expression, const clang::StringLiteral &Literal);

private:
  /// Inner spellings are added as they are passed; returns the outermost.
  clang::SourceRange climb(clang::SourceRange Range, std::vector<clang::SourceRange> *Inner) const;
  void indexStrings();

  const Unit &U;
  /// For each spelled token, the string tokens that it took part in producing.
  std::multimap<clang::SourceLocation, clang::SourceLocation> StringsBySource;
};

} // namespace cuda_migrate
