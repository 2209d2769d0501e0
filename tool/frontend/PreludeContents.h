#pragma once

#include "matchers/model/Index.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <map>
#include <memory>
#include <vector>

namespace clang {
class ASTContext;
class Decl;
class Diagnostic;
class NamespaceDecl;
class PPCallbacks;
class Preprocessor;
} // namespace clang

namespace cuda_migrate {

/// What the headers of one prelude hold. A file is its unique ID, and a name its hash. All is
/// sorted.
struct PreludeContents {
  using Pair = std::pair<uint64_t, uint64_t>;

  std::vector<uint64_t> Mentioned;
  /// From an identifier to each macro whose body has it.
  std::vector<Pair> InMacros;
  /// With their paths.
  std::map<uint64_t, std::string> Files;
  /// From the file with the `#include`.
  std::vector<Pair> Includes;
  /// From each name at namespace scope to a file.
  std::vector<Pair> Declared;
  /// Those of them that are in no named namespace.
  std::vector<Pair> Global;
  /// By file: the headers that it lacks, as Boost.Python does without Python's, and the errors
  /// that this gives. A unit takes them over where it includes the file.
  std::map<uint64_t, std::set<std::string>> MissingHeaders;
  std::map<uint64_t, std::vector<ParseError>> Errors;

  bool mentions(llvm::StringRef Identifier) const;
  llvm::ArrayRef<Pair> macrosWith(uint64_t Identifier) const;
  bool has(uint64_t File) const { return Files.contains(File); }
  llvm::ArrayRef<Pair> includedBy(uint64_t File) const;
  llvm::ArrayRef<Pair> declarationsOf(llvm::StringRef Name) const;
  llvm::ArrayRef<Pair> globalDeclarationsOf(llvm::StringRef Name) const;

  /// To be added to the preprocessor that reads the headers.
  std::unique_ptr<clang::PPCallbacks> watchFiles(const clang::Preprocessor &PP,
                                                 bool MayLackHeaders);
  void noteError(const clang::Diagnostic &Error);
  /// Once they are parsed.
  void finish(clang::ASTContext &Context);
};

/// Null if file scope finds the declaration without a qualifier.
const clang::NamespaceDecl *outermostNamespace(const clang::Decl *Declared);

} // namespace cuda_migrate
