#pragma once

#include "tool/write/Changes.h"

#include "llvm/Support/JSON.h"

/// The project's types as the Language Server Protocol writes them. LLVM's own structs lack a
/// diagnostic's code and the creation of files.
namespace cuda_migrate {

/// The real path of a `file:` URI, whose folder must exist. Empty for any other.
std::string pathOfUri(llvm::StringRef Uri);

llvm::json::Object rangeOf(const SourceFile &File, unsigned Begin, unsigned End);
llvm::json::Object diagnosticOf(const Program &P, const Finding &Found);
/// For what kept a whole file from being checked.
llvm::json::Object failureDiagnostic(llvm::StringRef Message);

/// `Uris` has the editor's own names for its open files.
llvm::json::Object workspaceEditOf(const Program &P, const Changes &Made,
                                   const std::map<std::string, std::string> &Uris);

} // namespace cuda_migrate
