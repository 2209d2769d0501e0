#pragma once

#include "matchers/rules/kernels/Kernels.h"

namespace cuda_migrate {

struct KernelParameter {
  std::string Name;
  /// Invalid where a macro writes it.
  Span Where;
  /// A declaration of a variable with its name and type.
  std::string Declaration;
};

/// A kernel's definition, with the names that it gets in PTX.
struct KernelSignature {
  std::string Name;
  Span Where, Extent;
  BodyStart Body;
  /// One for each instance.
  std::set<std::string> Mangled;
  std::vector<KernelParameter> Parameters;
  /// The project's own types and namespaces in the mangled names.
  std::set<std::string> OwnNames;
  /// A C kernel, which is made so to be loaded by its name.
  bool IsEntryPoint = false;
};

/// Records a KernelSignature for each kernel definition that has parameters.
void collectSignatures(Unit &U);

} // namespace cuda_migrate
