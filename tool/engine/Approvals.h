#pragma once

#include "tool/write/Changes.h"

#include <functional>

namespace cuda_migrate {

/// A finding by its rule, and by where it starts in the program as it was.
using FindingKey = std::pair<std::string, Span>;

FindingKey keyOf(const Finding &Found, const Changes &Made);

/// A fix that a parse has confirmed, and that waits for the user's word.
struct Offer {
  const Program &P;
  const Fix &Remedy;
  llvm::ArrayRef<Finding> Findings;
  /// From 1, among the fixes that are known so far.
  size_t Number, Count;
};

enum class Answer { Yes, No, AllOfRule, Quit };

/// What the user has said to each fix. It holds in every later round, and in every later settling
/// of the same program.
class Approvals {
public:
  /// Without `TrustsAssumptions`, "all" does not take in an assumption that was not shown.
  Approvals(std::function<Answer(const Offer &)> Question, bool TrustsAssumptions)
      : Ask(std::move(Question)), AllowUnsafe(TrustsAssumptions) {}

  /// The fixes that are not to be applied. `Made` has led to the program of the findings.
  std::set<const Fix *> declinedIn(llvm::ArrayRef<Finding> Findings, const Changes &Made) const;
  /// Asks about each chosen fix that has no answer yet. True if all are approved.
  bool approve(const Program &P, llvm::ArrayRef<Finding> Findings, const Changes &Made,
               llvm::ArrayRef<const Fix *> Chosen);
  /// Asks no more: what is not approved by now is declined.
  void close() { Closed = true; }

private:
  /// What a fix writes, at places in the program as it was.
  using Content = std::set<Edit>;

  bool isApprovedByRule(const std::string &Rule, const Fix &Remedy, const Changes &Made) const;

  std::function<Answer(const Offer &)> Ask;
  bool AllowUnsafe, Closed = false;
  size_t Answered = 0;
  std::set<Content> Approved;
  std::set<FindingKey> Declined;
  std::set<Edit> DeclinedEdits;
  /// The rules that got "all", each with the assumptions that got it.
  std::map<std::string, std::set<std::string>> WholeRules;
};

} // namespace cuda_migrate
