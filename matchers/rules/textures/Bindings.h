#pragma once

#include "matchers/rules/textures/Spellings.h"

namespace cuda_migrate {

inline constexpr llvm::StringRef DriverLookups[] = {"cuModuleGetTexRef", "cuModuleGetSurfRef"};

/// The first spelling outside the files that define the old types.
std::optional<Span> spellingOfAny(Planner &Plan, llvm::ArrayRef<llvm::StringRef> Identifiers);

/// The ways in which a project reaches its references without naming them in C++.
class IndirectUses {
public:
  explicit IndirectUses(Planner &Planning);

  /// Whether the project binds nothing itself.
  bool areBoundElsewhere() const { return !HasBinds; }
  bool isBoundByDriver(const ReferenceVariable &Variable) const;
  /// The names by which cudaGetTextureReference may look it up at run time.
  std::set<std::string> soughtNames(const ReferenceVariable &Variable) const;
  /// A reference belonged to its file, unless separate compilation let others declare it.
  bool isShared(ParseId Id, const ReferenceVariable &Variable) const;
  /// The inline PTX of its unit that names it.
  std::optional<Span> assemblyWith(ParseId Id, const ReferenceVariable &Variable) const;

private:
  void findSoughtNames();
  void findAssembly();

  Planner &Plan;
  const Program &P;
  bool HasBinds, HasDriverLookups, SeeksAnyName = false;
  std::set<std::string> Sought;
  std::multimap<std::string, Span> InAssembly;
};

/// Reports each literal that cudaGetTextureReference could never find.
void reportUnknownLookups(Planner &Plan);

} // namespace cuda_migrate
