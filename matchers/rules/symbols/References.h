#pragma once

#include "matchers/rules/symbols/Resolver.h"

namespace cuda_migrate {

/// How code gets to a symbol, from the plainest to the one that works from anywhere.
enum class Route { Plain, Qualified, LocalAccessor, ExportedAccessor };

/// What the place that takes a reference needs.
enum class Form {
  Object,      ///< The runtime's argument: `x`.
  Address,     ///< Something that converts to `const void *`: `&x`.
  CastAddress, ///< Exactly a `const void *`.
};

/// Spells references to device symbols, and writes the accessors that some of them need.
class References {
public:
  explicit References(Planner &Planning) : Plan(Planning), P(Planning.program()) {}

  /// The plainest route that is right at the site.
  static Route routeTo(const Resolution &Means, const Site &Where);

  /// Adds to the fix what the reference needs, and what must hold afterwards.
  llvm::Expected<std::string> spell(ParseId From, const Site &Where, const Resolution &Means,
                                    Route Via, Form Needed, Fix &Change);

  /// For code at file scope.
  static std::string addressOf(const DeviceSymbol &Symbol, bool Qualify = false);

  /// Declares a function of ours at the top of a file, for each language that reads the file.
  void declare(const std::string &File, const std::string &Signature, bool Exported, Fix &Change);
  /// Where a function of ours that names these symbols of one unit can go.
  Place homeOf(llvm::ArrayRef<Seen<DeviceSymbol>> Symbols);

private:
  llvm::Expected<std::string> accessor(const Site &Where, const Resolution &Means, bool Exported,
                                       Fix &Change);

  Planner &Plan;
  const Program &P;
};

/// The `#if` line under which a place is compiled, given that another is. Empty if none is needed.
/// It fails if a test would have another outcome at that other place.
llvm::Expected<std::string> guardBetween(const Program &P, const Place &Guarded,
                                         const Place &Known);

} // namespace cuda_migrate
