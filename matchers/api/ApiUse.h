#pragma once

#include "matchers/model/Index.h"
#include "matchers/source/Edits.h"

namespace cuda_migrate {

class Finder;

struct ApiArgument {
  /// As the tables name it: `integer`, `pointer` and so on. Empty if the type is not known.
  std::string Shape;
  bool IsNull = false, IsSigned = false, IsInt = false, HasSideEffects = false;
  /// Empty unless it is an integer constant.
  std::string Value;
};

/// What one parse makes of an identifier that some row has. Where no parse reaches it, what its
/// tokens show.
struct ApiUse {
  WrittenName Written;
  /// With its namespaces. Empty if it cannot be any row's.
  std::string Name;
  /// With the qualifier as it is written, but for a leading `::`.
  Span Qualified;

  /// The project declares it. A prototype may still be of the toolkit's function.
  bool IsOwn = false, IsOnlyPrototyped = false, IsDeclaration = false, IsMember = false;
  /// A replacement here would make the old function, or the new one, call itself.
  bool ImplementsRow = false;
  /// Something nearer has the name that the replacement starts with.
  bool IsSuccessorHidden = false;
  bool IsCxx = true, OnDeviceOnly = false;

  /// Whether the AST has the call. `Call` has no `Close` if no file spells its arguments.
  bool IsCalled = false, IsRejected = false, IsCxxOverload = false;
  WrittenCall Call;
  std::vector<ApiArgument> Arguments;

  /// As in `Fix`.
  std::string Assumption;
};

/// Records an `ApiUse` for each such identifier of a unit. All the rules with rows share it.
void matchApiUses(Finder &Find);

} // namespace cuda_migrate
