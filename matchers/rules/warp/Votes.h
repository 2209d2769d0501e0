#pragma once

#include "matchers/plan/Planner.h"
#include "matchers/rules/warp/Sites.h"

namespace cuda_migrate {

inline constexpr llvm::StringLiteral AllLanes = "0xffffffff";

/// Writes the votes that tell which lanes take each branch of one function.
class Votes {
public:
  explicit Votes(const Program &Project) : P(Project) {}

  /// A name that neither the file nor an earlier call has taken.
  std::string freshName(const std::string &File, llvm::StringRef Stem);
  /// The lanes of `Outer` that get past a guard.
  std::string past(const Guard &Branch, const std::string &Outer);
  void writeTo(Fix &Change) const;

private:
  /// Text on both sides of a span. Of those that meet at a point, the wider goes outside.
  void surround(const Span &Where, std::string Before, std::string After);
  void declare(const LaneTest &Test, const std::string &Declaration);
  void voteBefore(const Span &Branch, const LaneTest &Test, const std::string &Result,
                  const std::string &Outer, const std::string &Then = "");
  std::string voteWithin(const LaneTest &Test, const std::string &Result, const std::string &Outer,
                         bool IsOperand);

  const Program &P;
  std::set<std::string> Names;
  std::map<Span, std::string> Results;
  std::map<Span, std::multimap<int64_t, std::string>> Insertions;
  std::set<Edit> Replacements;
};

} // namespace cuda_migrate
