#pragma once

#include "matchers/model/Finding.h"
#include "matchers/source/SourceFile.h"

#include "clang/Format/Format.h"

namespace cuda_migrate {

/// That of the project's .clang-format, or else what the file's own functions show.
clang::format::FormatStyle styleOf(const SourceFile &File);

/// Lays out the lines and blocks that edits add to one function. Within these ranges of the old
/// text it indents, and gives statements and new braces their lines; other spacing stays.
std::set<Edit> withLineBreaks(const SourceFile &File, const Span &Function,
                              const std::set<Edit> &Edits, llvm::ArrayRef<Span> Ranges);

} // namespace cuda_migrate
