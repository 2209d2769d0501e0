#pragma once

#include "matchers/model/Rule.h"

namespace cuda_migrate {

/// A severity in the words of each report.
struct SeverityNames {
  Severity Harm;
  llvm::StringRef Id, Title, Meaning;
  llvm::StringRef Sarif, CodeScanning, GitHub, GitLab;
};

/// From the most harm to the least.
inline constexpr SeverityNames Severities[] = {
    {Severity::WrongResult, "wrong-result", "Wrong result",
     "the build can pass, and the program then fails or computes something else", "error", "error",
     "error", "critical"},
    {Severity::BuildError, "build-error", "Build error", "the code does not compile or link",
     "warning", "warning", "warning", "major"},
    {Severity::Advice, "advice", "Advice", "nothing is known to fail with the target toolkit",
     "note", "recommendation", "notice", "minor"},
};

inline const Rule &ruleNamed(llvm::StringRef Name) {
  llvm::ArrayRef<Rule> Rules = allRules();
  return *std::ranges::find(Rules, Name, &Rule::Name);
}

inline const SeverityNames &severityOf(llvm::StringRef RuleName) {
  return *std::ranges::find(Severities, ruleNamed(RuleName).Harm, &SeverityNames::Harm);
}

} // namespace cuda_migrate
