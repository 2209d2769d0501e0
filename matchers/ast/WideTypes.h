#pragma once

#include "matchers/ast/Unit.h"

namespace cuda_migrate {

/// What makes a type larger in a 64-bit program than in a 32-bit one. The gravest is last.
enum class Widening {
  None,
  Pointer,
  /// A `double` or a `long long` that is aligned to 8 bytes, and was to 4.
  Padding,
  /// `size_t` and its kin.
  Size,
  Long,
  /// A `long` whose typedef promises 32 bits, such as `DWORD`.
  NamedLong
};

/// For an array or one of the project's structs, the gravest of its parts.
Widening wideningOf(const Unit &U, clang::QualType Type);
/// The same for an integer, by the types that it is computed from: `n * 2UL` is a `size_t`.
Widening wideningOf(const Unit &U, const clang::Expr *Value);

/// A number of 32 bits, in any program.
bool isWord(const Unit &U, clang::QualType Type);
/// What a pointer or an array holds, before any casts. Null if that is not known.
clang::QualType elementOf(const clang::Expr *Pointer);

/// Records a `WordSizeUse`, with the type in the place of the message's `{0}`.
void recordWordSize(Unit &U, clang::SourceLocation At, Widening Kind, const char *Message,
                    clang::QualType Type, bool IsEvident = false);

} // namespace cuda_migrate
