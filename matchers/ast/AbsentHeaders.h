#pragma once

#include "matchers/ast/Unit.h"

/// A header that was not found may hold any declaration, overload or macro. So after it, nothing
/// follows from the lack of one.
namespace cuda_migrate {

/// Fills `AbsentHeaders`, `IncompleteHeaders` and `GuessedBranches` of the unit's index.
std::unique_ptr<clang::PPCallbacks> watchAbsentHeaders(Unit &U);

/// The name of a header that was not found before this point. Empty if there is none.
llvm::StringRef absentHeaderBefore(const Unit &U, clang::SourceLocation Where);
llvm::StringRef absentHeaderBefore(const UnitIndex &Index, const Place &Point);

/// A header in quotes that was not found after this point. Unlike a library's, it may use what
/// the project declares there.
llvm::StringRef absentOwnHeaderAfter(const Unit &U, clang::SourceLocation Where);

/// Whether an absent header is named in quotes.
bool isOwnHeader(const Program &P, llvm::StringRef Name, const Place &Asked);
/// Whether the parse read the header's template in its place.
bool hasTemplate(const UnitIndex &Index, llvm::StringRef Name);

/// Whether the build may take another arm of an `#if` around this point than the parse did.
bool isInGuessedBranch(const UnitIndex &Index, const Span &Where);

/// The assumption of a fix that is right only if the header has no such name.
std::string isNotDeclaredIn(llvm::StringRef Header, llvm::StringRef Name);

} // namespace cuda_migrate
