#pragma once

#include "matchers/source/SourceFile.h"

/// Templates such as `config.h.in`, from which a build makes a source by filling in placeholders.
namespace cuda_migrate {

/// What a template makes if it is configured in its own folder. Empty for any other file.
std::string configuredPath(llvm::StringRef Path);

/// False for a template that only gives macros values and types names. A copy of it tells more.
bool holdsCode(const SourceFile &Template);

/// Whether the text has a third of the template's lines of code. The template may have changed
/// since.
bool isConfiguredFrom(llvm::StringRef Text, llvm::StringRef Template);

/// Makes the parser's copy of a template valid to the preprocessor, moving no byte. `@REAL@`
/// becomes `$REAL$`, a name that nothing declares.
void maskPlaceholders(const SourceFile &Template, std::string &View);

/// Whether a name that the parser saw was made from a placeholder.
inline bool hasPlaceholder(llvm::StringRef Name) { return Name.contains('$'); }

} // namespace cuda_migrate
