#pragma once

#include "matchers/model/Index.h"

#include "clang/Lex/Preprocessor.h"

namespace cuda_migrate {

/// The operands of each `##`, which Clang's locations do not keep.
class Pastes : public clang::PPCallbacks {
public:
  struct Operand {
    std::string Text;
    clang::SourceLocation Where;
    bool IsArgument = false;
  };

  struct Paste {
    llvm::StringRef Macro;
    /// From the first operand to the last, in the macro's definition.
    clang::SourceRange InBody;
    std::vector<Operand> Operands;

    std::string result() const;
  };

  Pastes(const clang::Preprocessor &Preprocessing,
         std::function<bool(clang::SourceLocation)> IsOfInterest)
      : PP(Preprocessing), IsWanted(std::move(IsOfInterest)) {}

  /// Null unless `##` made the token.
  const Paste *behind(clang::SourceLocation Token) const;
  /// The tokens that `##` made of the one that is spelled here.
  const std::set<std::string> &resultsOf(clang::SourceLocation Spelled) { return Results[Spelled]; }

private:
  void MacroExpands(const clang::Token &Name, const clang::MacroDefinition &Definition,
                    clang::SourceRange, const clang::MacroArgs *Arguments) override;

  const clang::Preprocessor &PP;
  std::function<bool(clang::SourceLocation)> IsWanted;
  /// By the macro's use, and the first operand in its definition.
  std::map<std::pair<clang::SourceLocation, clang::SourceLocation>, Paste> Made;
  std::map<clang::SourceLocation, std::set<std::string>> Results;
};

} // namespace cuda_migrate
