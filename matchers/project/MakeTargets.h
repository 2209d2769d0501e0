#pragma once

#include "matchers/project/MakeVariables.h"
#include "matchers/project/Statement.h"

namespace cuda_migrate {

struct MakeRule {
  std::vector<std::string> Targets, Prerequisites;
  /// The commands of each line.
  std::vector<std::vector<const Statement *>> Recipe;
  Span Where;
  /// From the text of an `$(eval ...)`, which no file holds. `Where` is that call.
  bool IsEvaluated = false;
};

/// The variables of single targets and of patterns, which a target hands down to what it needs.
class TargetVariables {
public:
  explicit TargetVariables(MakeVariables &Shared) : Variables(Shared) {}

  /// `Target: Name += Text`, when make reads it. `Written` gives the operator and the modifiers.
  void add(const std::string &Target, const std::string &Name, const std::string &Text,
           const Statement &Written);
  /// Finds for whose sake each file is made first. Call it when all rules are read.
  void findDependents(llvm::ArrayRef<MakeRule> Rules);
  /// Sets them for a target's recipe. Returns the values to restore, if any has changed.
  std::optional<MakeVariables::Values> enter(const std::string &Target);

private:
  struct Setting {
    std::string Name, Text;
    bool Appends = false, IsSimple = false, IsPrivate = false, Overrides = false;
  };

  MakeVariables &Variables;
  std::map<std::string, std::vector<Setting>> ByTarget;
  /// As make applies them: the longer ones last.
  std::multimap<size_t, std::string> Patterns;
  std::map<std::string, std::string> Dependents;
  std::string DefaultGoal;
};

/// Whether `override`, `private` or `export` stands before an assignment of make.
bool hasModifier(const Statement &Assignment, llvm::StringRef Modifier);

} // namespace cuda_migrate
