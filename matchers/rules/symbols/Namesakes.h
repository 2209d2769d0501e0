#pragma once

#include "matchers/plan/Planner.h"

#include "llvm/ADT/EquivalenceClasses.h"

namespace cuda_migrate {

/// Separate programs can each define a function of one name. Its parameters are then different
/// carriers, unless the programs share a declaration, which one edit would change for both.
/// Conversely, one declaration is one carrier, even if C and C++ units link it by different names.
/// So is a field of a struct that several units of a program each define.
class Namesakes {
public:
  explicit Namesakes(Planner &Plan);

  /// The id of a carrier, as far as it is this parse's.
  std::string qualify(ParseId From, const std::string &Carrier) const;

private:
  void joinTwins();
  void joinRepeatedFields(Planner &Plan);

  const Program &P;
  std::map<std::string, std::string> FunctionOfCarrier;
  /// Members are a function's id followed by a unit, or by the place of a declaration.
  llvm::EquivalenceClasses<llvm::StringRef> Sharing;
  llvm::StringSet<> Members;
  /// For ids that share a declaration: the one that stands for all.
  std::map<std::string, std::string> Twins;
};

} // namespace cuda_migrate
