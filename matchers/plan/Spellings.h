#pragma once

#include "matchers/plan/Planner.h"

/// What the tokens tell about a name that no AST has explained.
namespace cuda_migrate {

/// Has each use of a member of this name parsed, and returns those that stay unexplained.
std::vector<Span> unexplainedMembers(Planner &Plan, llvm::StringRef Name);

/// The bodies of functions that are written with `__global__` or `__device__`.
class DeviceBodies {
public:
  explicit DeviceBodies(const Program &Project) : P(Project) {}
  bool contain(const Span &Where);

private:
  const Program &P;
  std::map<std::string, std::vector<Span>> ByFile;
};

bool isMember(const SourceFile &File, const Span &Name);

} // namespace cuda_migrate
