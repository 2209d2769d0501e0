#pragma once

#include "clang/Lex/PPCallbacks.h"
#include "llvm/ADT/StringSet.h"

namespace cuda_migrate {

class Unit;

/// Watches the project's macros replace names in a library's headers.
class LeakedMacros : public clang::PPCallbacks {
public:
  struct Expansion {
    llvm::StringRef Name;
    const clang::MacroInfo *Macro;
    /// In the header.
    clang::SourceLocation Where;
  };

  explicit LeakedMacros(const Unit &Parsed) : U(Parsed) {}

  void noteError(clang::SourceLocation Where);
  /// The expansions of the macros that break a header, as opposed to those that configure one.
  std::vector<Expansion> harmful() const;

private:
  void MacroExpands(const clang::Token &Name, const clang::MacroDefinition &Definition,
                    clang::SourceRange, const clang::MacroArgs *) override;
  void Defined(const clang::Token &Name, const clang::MacroDefinition &Definition,
               clang::SourceRange) override {
    noteTest(Name, Definition);
  }
  void Ifdef(clang::SourceLocation, const clang::Token &Name,
             const clang::MacroDefinition &Definition) override {
    noteTest(Name, Definition);
  }
  void Ifndef(clang::SourceLocation, const clang::Token &Name,
              const clang::MacroDefinition &Definition) override {
    noteTest(Name, Definition);
  }

  bool leaks(const clang::Token &Name, const clang::MacroDefinition &Definition) const;
  void noteTest(const clang::Token &Name, const clang::MacroDefinition &Definition);
  std::pair<clang::FileID, unsigned> lineAt(clang::SourceLocation Where) const;

  const Unit &U;
  std::vector<Expansion> Expansions;
  llvm::StringSet<> Tested;
  /// The headers of libraries whose include guards the project's copies have set.
  llvm::DenseSet<clang::FileID> Replaced;
  llvm::DenseSet<std::pair<clang::FileID, unsigned>> LinesWithErrors;
};

} // namespace cuda_migrate
