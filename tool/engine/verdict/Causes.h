#pragma once

#include "matchers/model/Finding.h"
#include "tool/engine/verdict/Examiner.h"
#include "tool/project/Scope.h"

namespace cuda_migrate {

/// False for a finding about code that compiles.
bool mayExplainErrors(const Finding &Found);

/// Tells which of a unit's errors are causes of their own, and where in the project they lie.
class Causes {
public:
  /// `Known` are the findings of all other rules, be they silenced, ignored or out of scope.
  Causes(const Program &Project, const Scope &Asked, llvm::ArrayRef<Finding> Known);

  /// Why the errors may be ours and not the code's: a header or a macro that the real build has.
  /// Empty if they are the code's.
  std::string whatIsLacking(const Examined &Done, bool HasBuild) const;
  /// One for each error that no finding explains and that does not follow from an earlier one.
  std::vector<Finding> findingsFor(const Examined &Done) const;

private:
  /// The text of a line.
  struct Line {
    const SourceFile *File;
    unsigned Number;

    bool spells(llvm::StringRef Name) const;
    bool touches(const Span &Where) const;
  };

  std::optional<Line> lineAt(const Location &Place) const;
  Span placeOf(const Examined &Done, const Diagnostic &Error) const;
  bool isExplained(const Examined &Done, const Diagnostic &Error) const;
  /// Null unless Clang has the error too.
  const ParseError *clangsViewOf(const Examined &Done, const Diagnostic &Error) const;
  bool clangAgrees(const Examined &Done, const Diagnostic &Error) const {
    return clangsViewOf(Done, Error) != nullptr;
  }
  bool explains(const Finding &Found, const Examined &Done, const Diagnostic &Error,
                llvm::StringRef SymptomRule) const;
  bool follows(const Examined &Done, const Diagnostic &Error, const Diagnostic &Earlier) const;
  bool isToolkitHeader(llvm::StringRef Name) const;
  std::string lackingMacro(const Examined &Done) const;

  const Program &P;
  const Scope &Wanted;
  /// Without those whose fault compiles.
  std::vector<const Finding *> Explanations;
};

} // namespace cuda_migrate
