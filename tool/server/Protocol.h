#pragma once

#include "tool/server/Client.h"
#include "tool/server/Document.h"
#include "tool/write/Changes.h"

/// The project's types as the Language Server Protocol writes them. LLVM's own structs lack a
/// diagnostic's code and the creation of files.
namespace cuda_migrate {

/// The real path of a `file:` URI, as far as it exists. Empty for any other.
std::string pathOfUri(llvm::StringRef Uri);

llvm::json::Object rangeOf(const SourceFile &File, unsigned Begin, unsigned End);
llvm::json::Object diagnosticOf(const Program &P, const Finding &Found, const Client &Editor);
/// For what kept a whole file from being checked.
llvm::json::Object failureDiagnostic(llvm::StringRef Message);

/// A file that the program lacks is created, which the editor must be able to do.
llvm::json::Object workspaceEditOf(const Program &P, const Changes &Made, const Documents &Open,
                                   const Client &Editor);

/// The files that a fix creates.
std::vector<std::string> newFilesOf(const Program &P, const Fix &Remedy);

} // namespace cuda_migrate
