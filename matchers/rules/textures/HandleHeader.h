#pragma once

#include "matchers/plan/GeneratedHeader.h"

namespace cuda_migrate {

/// The parts of texture_handles.h that a project uses, under names that it has not taken.
class HandleHeader : public GeneratedHeader {
public:
  HandleHeader(Planner &Planning, const std::set<std::string> &Users);

  static bool isOne(const SourceFile &File);
  /// Reports the headers that are blank or gone while code uses their types. True if there are any.
  static bool refillLost(Planner &Plan);

  /// What the project calls one of the header's types, since it may have used the usual name.
  std::string nameOf(llvm::StringRef Usual);
  /// Takes in the parts that the project's text does not spell yet.
  void want(llvm::StringRef Identifier) { Wanted.insert(Identifier); }
  llvm::Error write(Fix &Change);

private:
  HandleHeader(Planner &Planning, std::string Lost);

  bool isUsed(llvm::StringRef Identifier);

  Planner &Plan;
  llvm::StringSet<> Wanted;
  /// For a lost header: the names that the project knows its types by.
  llvm::StringMap<std::string> FormerNames;
};

} // namespace cuda_migrate
