#pragma once

#include "matchers/model/Index.h"
#include "matchers/source/Edits.h"

namespace cuda_migrate {

class Finder;
class Unit;
struct NameUse;

struct ApiArgument {
  /// As the tables name it: `integer`, `pointer` and so on. Empty if the type is not known.
  std::string Shape;
  bool IsNull = false, IsInt = false, HasSideEffects = false;
  /// After the integer promotions.
  bool IsSigned = false;
  /// A literal 0 is a count as well as a null pointer.
  bool IsZero = false;
  /// An `#if` or a flag chooses its value or its type, so that another build may have another.
  bool IsConditional = false;
  /// Its function shows that it is never -1, which as a device is the CPU.
  bool IsGpu = false;
  /// Empty unless it is the same integer constant in every build.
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
  /// A name of the replacement that no `::` can save would mean something else here.
  std::string CapturedName;
  bool IsCxx = true, OnDeviceOnly = false;

  /// Whether the AST has the call. `Call` has no `Close` if no file spells its arguments.
  bool IsCalled = false, IsRejected = false, IsCxxOverload = false;
  WrittenCall Call;
  std::vector<ApiArgument> Arguments;

  /// As in `Fix`.
  std::string Assumption;
};

/// Fills in the call and its arguments.
void describeCall(const Unit &U, const NameUse &Use, ApiUse &Found);

/// Records an `ApiUse` for each such identifier of a unit. All the rules with rows share it.
void matchApiUses(Finder &Find);

} // namespace cuda_migrate
