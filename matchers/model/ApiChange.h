#pragma once

#include "matchers/model/Version.h"

#include "llvm/ADT/StringRef.h"

#include <map>
#include <string>
#include <vector>

namespace cuda_migrate {

/// One row of a table: a name that is gone, or a function that takes other arguments.
/// docs/tables.md describes each key.
struct ApiChange {
  enum Kind { Function, Type, Constant, Macro, Field, Header };
  enum Deletion { Nothing, Call, CaseLabel, BaseClass };

  /// With its namespaces or its class.
  std::string Name;
  Kind What = Function;
  std::string Library, Rule;

  bool IsSignature = false;
  /// `Successor` is the first toolkit that has `With`.
  Era Versions;
  /// For messages: `CUDA 12`, `cuDNN 9`.
  std::string Release;

  /// The uses that the row is for. An optional parameter ends in `?`.
  std::vector<std::string> Parameters, TemplateParameters;
  bool HasParameters = false;
  std::map<std::string, std::vector<std::string>> Requires;
  /// The shapes of the parameters, on both sides of a change.
  std::vector<std::string> Before, After;
  bool DeviceOnly = false, HostOnly = false, OnlyInC = false;

  /// What takes the place of a use, with `$name` for each parameter, and what that needs.
  std::string With, Include, Declaration;
  Deletion Deletes = Nothing;
  /// For a use that gets no fix.
  std::string Advice;

  bool hasFix() const { return !With.empty() || Deletes != Nothing; }
  llvm::StringRef identifier() const { return llvm::StringRef(Name).substr(Name.rfind(':') + 1); }
  /// Empty for a global name.
  llvm::StringRef scope() const {
    return llvm::StringRef(Name).drop_back(identifier().size()).rtrim(':');
  }
};

} // namespace cuda_migrate
