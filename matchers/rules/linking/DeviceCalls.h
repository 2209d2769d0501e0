#pragma once

#include "matchers/model/Span.h"

namespace cuda_migrate {

class Unit;

/// A function of the project's that device code uses.
struct DeviceCall {
  /// The callee's link id, its last identifier, and its name with namespaces.
  std::string Id, Identifier, Name;
  /// As ptxas would name it, demangled.
  std::string Signature;
  Span Where;
  /// Whether the unit has a body for it that runs on the device.
  bool Resolved = false;
  bool HasCLinkage = false;
  /// Its declarations that say `__device__` and not `__host__`.
  std::vector<Span> DeviceOnlyDeclarations;
  /// The parse knew the callee's types and the arguments, and the build takes this branch.
  bool IsUnderstood = true;
};

/// A function with a body. The instances of a template count as one.
struct FunctionBody {
  std::string Id, Name, Signature;
  Span Where;
  /// Where a specifier can be put; invalid if a macro declares the function.
  Span Start;
  bool IsKernel = false, OnDevice = false, OnHost = false;
  /// Other units can link to it.
  bool IsExported = false;
  bool IsTemplate = false;
  /// The compiler keeps it even if nothing calls it.
  bool IsAlwaysKept = false;
  bool CanBeStatic = false, CanBeInline = false, HasPrototype = false;
  /// Something in the body that device code cannot use.
  std::string HostOnlyUse;
  std::vector<DeviceCall> Calls;
  /// The parse knew its types and its specifiers. If not, `Id` may not be the one that calls have.
  bool IsUnderstood = true;
};

/// Host code calls the function with this link id.
struct HostCall {
  std::string Id;
};

/// Records FunctionBody and HostCall facts. A device variable's initialiser counts as a kernel.
void collectDeviceCalls(Unit &U);

} // namespace cuda_migrate
