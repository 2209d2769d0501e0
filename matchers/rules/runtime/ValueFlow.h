#pragma once

#include "matchers/rules/runtime/Writes.h"

/// Follows the runtime's numbers through the integers of the project: variables, fields,
/// parameters and results.
namespace cuda_migrate {

/// Traces values back through the local variables of one unit.
class Tracer {
public:
  explicit Tracer(Unit &Parsed) : U(Parsed) {}

  Origins originsOf(const clang::Expr *Value);
  /// Records what a function or a global variable gives to carriers.
  void recordFlows(const clang::Decl *Owner);

private:
  Origins originsOf(const Write &Step, Origin::Kind LeastOfNote);
  void trace(const Write &Step, Origins &Found);
  void trace(const clang::Expr *Value, Origins &Found);
  void traceLocal(const clang::Expr *Use, const clang::VarDecl *Local, Origins &Found);
  Origin::Kind partOfVersion(const clang::BinaryOperator *Arithmetic);
  const Writes &writesOf(const clang::Decl *Owner);
  const Origin &carrier(const clang::ValueDecl *Declared);

  Unit &U;
  /// Whether the parser dropped some code that may set the variable.
  llvm::DenseMap<const clang::VarDecl *, bool> Lost;
  std::map<const clang::Decl *, Writes> ByOwner;
  std::map<const clang::ValueDecl *, Origin> Carriers;
  std::set<std::pair<std::string, Origin>> Recorded;
  /// Of the current question: the writes that it has passed, and whether a later write of a local
  /// variable hides an earlier one.
  llvm::DenseSet<const Write *> Passed;
  bool HeedsOrder = false;
};

/// The `Rule::Collect` of the rules that use `ValueFlows`.
void collectValueFlows(Unit &U);

/// What all units give to the carriers.
class ValueFlows {
public:
  explicit ValueFlows(const Program &Project) : P(Project) {}

  /// Whether any of these may hold a value of this kind.
  bool mayHold(const Origins &Start, Origin::Kind What);
  /// With all that their carriers get, and the carriers on the way.
  Origins resolve(const Origins &Start);

private:
  const Program &P;
  std::optional<std::set<Origin::Kind>> CarriedKinds;
  std::optional<std::map<std::string, Origins>> ByCarrier;
};

} // namespace cuda_migrate
