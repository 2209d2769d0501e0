#pragma once

#include "tool/engine/Analyser.h"
#include "tool/engine/Approvals.h"
#include "tool/write/Changes.h"

namespace cuda_migrate {

/// Places are in the program as it was.
struct AppliedFix {
  std::vector<FindingKey> Findings;
  std::vector<Span> Places;
  std::string Assumption;
};

/// The fixes that were applied together. Places are in the program that the round before left.
struct FixRound {
  Changes Made;
  /// For each place of a fix, its rule.
  std::multimap<Span, std::string> Rules;
};

/// A program once no more fixes apply. Nothing has been written.
struct Settled {
  Program Result;
  /// From the program as it was.
  Changes Made;
  /// The number of findings that were fixed, by rule.
  std::map<std::string, size_t> Fixed;
  std::vector<AppliedFix> Applied;
  std::vector<FixRound> Rounds;
  /// Places are in `Result`. The notes are those of every round.
  Analysis Left;
  /// The program as it was and its findings, without the fixes that were disproved.
  struct {
    Program P;
    std::vector<Finding> Findings;
  } Tried;
};

struct FixChoice {
  bool AllowUnsafe = false;
  /// If it is set, only this finding is fixed.
  const Finding *Only = nullptr;
  /// Findings whose fixes are not to be applied, each with the reason.
  std::map<FindingKey, std::string> Refused;
  /// If it is set, only the fixes that the user approves are applied.
  Approvals *Review = nullptr;
  /// Only `Tried` will be reported. Once each of its fixes is confirmed, the result is not analysed
  /// and `Left` has no findings.
  bool OnlyToConfirm = false;
};

/// Applies fixes in memory and analyses again, taking back each fix that the new parse disproves.
llvm::Expected<Settled> settle(Analyser &Analysing, Program Start, const FixChoice &Wanted);

/// Takes the fix from each finding that has one in `Done.Tried` or `Done.Left`, if applying it
/// shows that it would not be kept. Unsafe fixes are tried for this too.
llvm::Error dropUnkeptFixes(Analyser &Analysing, Settled &Done);

} // namespace cuda_migrate
