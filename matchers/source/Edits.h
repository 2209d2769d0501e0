#pragma once

#include "matchers/model/Finding.h"
#include "matchers/source/SourceFile.h"

/// Small edits that many rules make, and the tokens that they are made from.
namespace cuda_migrate {

/// `name(argument, ...)` as a file spells it.
struct WrittenCall {
  Span Name;
  std::vector<Span> Arguments;
  /// The closing parenthesis.
  Span Close;

  Span whole() const { return {Name.File, Name.Begin, Close.End}; }
};

/// Nothing if no argument list follows the name, or if a directive cuts it.
std::optional<WrittenCall> callAt(const SourceFile &File, const Span &Name);

/// The same for `name<argument, ...>`, whose `Close` is one `>`.
std::optional<WrittenCall> templateArgumentsAt(const SourceFile &File, const Span &Name);

/// The token before a span and the one after it. Their text is empty at the ends of the file.
RawToken tokenBefore(const SourceFile &File, const Span &Where);
RawToken tokenAfter(const SourceFile &File, const Span &Where);
Span spanOf(const SourceFile &File, Tokens Text);
llvm::StringRef textAt(const SourceFile &File, const Span &Where);

/// The name in an `#include` line, and the line without its ending.
Span nameIn(const SourceFile &File, const Inclusion &Header);
Span lineOf(const SourceFile &File, const Inclusion &Header);

/// Takes the blanks around the span too, and its lines if nothing else is on them.
Edit removal(const SourceFile &File, const Span &Where);
/// Puts a statement before the one at this offset: on a line of its own, if that has one.
Edit statementBefore(const SourceFile &File, unsigned Offset, const std::string &Statement);
/// `Header` has its quotes or angle brackets.
Helper inclusion(const SourceFile &File, unsigned Offset, const std::string &Header);
/// The same, with the file's leading includes, yet before the use at this offset.
Helper inclusionFor(const SourceFile &File, unsigned Use, const std::string &Header);

/// Whether a header is one that a fix wrote, by its include guard, since users may rename it.
bool isGeneratedHeader(const SourceFile &File, llvm::StringRef Stem);
inline constexpr llvm::StringRef EndOfParts = "// The end of ";

/// In parentheses, unless it is a name, a number, a call or a member.
std::string asOperand(llvm::StringRef Expression);

} // namespace cuda_migrate
