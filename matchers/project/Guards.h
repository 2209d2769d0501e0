#pragma once

#include "matchers/project/Statement.h"

/// What the conditions around a statement tell, as far as their usual spellings go.
namespace cuda_migrate {

/// Nothing if a test of the toolkit's version is not understood.
std::optional<bool> isTakenBy(const Statement &Next, const Version &Toolkit);

bool namesToolkitVersion(llvm::StringRef Term);
/// Whether an assignment holds a comparison of the toolkit's version, or stands under one.
bool comparesToolkitVersion(const Statement &Assignment);

/// Its guards but those that this toolkit is known to pass.
std::vector<BuildGuard> openGuards(const Statement &Next, const Version &Toolkit);

/// Whether it is only for macOS or Windows.
bool isForOtherSystem(const Statement &Next);

/// Whether it stands under a test of the processor or its word size.
bool dependsOnProcessor(const Statement &Next);

/// Whether the statement is taken only if a value is one of those that the test spells.
bool asksForEquality(const BuildGuard &Condition);
bool isOrdering(llvm::StringRef Term);

/// The names and numbers in a test.
std::vector<llvm::StringRef> termsOf(const BuildGuard &Condition);

} // namespace cuda_migrate
