#pragma once

#include "matchers/model/Proposal.h"
#include "matchers/rules/runtime/Origin.h"
#include "matchers/source/Program.h"

/// Conditions on the two parts of a version, be they in code or in an `#if`.
namespace cuda_migrate {

struct VersionFormula {
  /// `OtherOfMajor` rests on the major number in a way that was not read.
  enum Kind { Other, OtherOfMajor, Not, All, Any, Major, Minor };

  Kind What = Other;
  std::vector<VersionFormula> Operands;

  /// For `Major` and `Minor`: the comparison, with the part on its left.
  clang::tok::TokenKind Operator = clang::tok::unknown;
  /// Negative if it is no constant. It is then taken for an old version.
  int64_t Bound = -1;
  Span Whole;
  /// The two sides. Invalid if they cannot be written once more.
  Span Part, Limit;
  /// Where the part comes from, or the macro that it is.
  Origins From;
  std::string Macro;
  /// The `prop` of `prop.minor`, as it is written.
  std::string Object;
  /// The one test of the minor number that is in question.
  bool IsJudged = false;

  static VersionFormula having(VersionFormula Operand, bool Value);
  /// Operands of the same kind give theirs.
  void add(VersionFormula Operand);

  /// Whether it can have this value with this major number.
  bool canBe(bool Value, int64_t MajorNumber) const;
  bool has(Kind Sought) const;
  const VersionFormula *judged() const;
};

/// `Major` or `Minor` for a macro such as `CUDNN_MINOR`, of CUDA or one of its libraries.
VersionFormula::Kind partNamedBy(llvm::StringRef Macro);
/// The major number that such a macro has with the target.
int64_t newestMajorOf(llvm::StringRef Macro, const Version &Target);

/// The first of these major numbers for which the judged test decides the outcome, although it was
/// written for an earlier one.
std::optional<int64_t> firstMisjudgedMajor(const VersionFormula &Whole, int64_t Least,
                                           int64_t Most);

/// The test of the major number that shows for which one the judged test was written.
const VersionFormula *partnerOfJudged(const VersionFormula &Whole);
/// Ties the minor number's test to that major number. Empty if a macro is in the way.
std::set<Edit> tieToMajor(const Program &P, const VersionFormula &Minor,
                          const VersionFormula &Major);

} // namespace cuda_migrate
