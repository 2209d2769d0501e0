#pragma once

#include "matchers/rules/warp/Guards.h"
#include "matchers/rules/warp/StatementEdits.h"

namespace cuda_migrate {

inline constexpr llvm::StringLiteral AllLanes = "0xffffffff";

/// The variables of votes. A macro is handed its user's mask, so it has names of its own.
struct VoteNames {
  llvm::StringRef Lanes, Taken, Leaving;
};

/// Writes the votes that tell which lanes take each branch of one function or one macro.
class Votes {
public:
  Votes(const Program &Project, Span Function, VoteNames Own)
      : P(Project), Edits(P, Function), Stems(Own) {}

  /// A name that neither the file nor an earlier call has taken.
  std::string freshName(const std::string &File, llvm::StringRef Stem);
  void reserve(const std::string &Name) { Names.insert(Name); }
  /// The lanes of `Outer` that get past a guard on their way to a site.
  std::string past(const Guard &Branch, const std::string &Outer, const Span &Site);
  /// Puts a statement between the evaluation of an `if`'s condition and its arms.
  void afterCondition(const LaneTest &Test, const std::string &Statement);
  StatementEdits &edits() { return Edits; }
  void writeTo(Fix &Change);

private:
  /// A condition that is evaluated into a variable, and the statements that follow that.
  struct Hoisted {
    LaneTest Test;
    std::string Name;
    std::vector<std::string> Statements;
  };

  void declare(const LaneTest &Test, const std::string &Declaration);
  Hoisted &hoist(const LaneTest &Test);
  /// `Vote` gets the text of the condition's value.
  void voteBefore(const LaneTest &Test, llvm::function_ref<std::string(llvm::StringRef)> Vote);
  void voteWithin(const LaneTest &Test, const std::string &Result, const std::string &Outer,
                  bool IsOperand);
  std::string pastOptional(const LaneTest &Test, const std::string &Outer, const Span &Before);

  const Program &P;
  StatementEdits Edits;
  VoteNames Stems;
  std::set<std::string> Names;
  std::map<Span, std::string> Results;
  std::map<Span, Hoisted> Conditions;
  std::set<Span> Narrowed;
};

/// False if no vote can be written whose result the site sees in every configuration.
bool canVote(const Program &P, const Guard &Branch, const Span &Site);

} // namespace cuda_migrate
