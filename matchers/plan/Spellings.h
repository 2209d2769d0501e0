#pragma once

#include "matchers/plan/Planner.h"

/// What the tokens tell about a name that no AST has explained.
namespace cuda_migrate {

/// The uses of a toolkit's name: not those of a member, nor of what the project defines under that
/// name. Those that could be either are reported with `Message`.
std::vector<Span> toolkitUses(Planner &Plan, llvm::StringRef Name, const std::string &Message);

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
/// Whether a call, with what follows it, is a whole statement of a block.
bool isWholeStatement(const SourceFile &File, const Span &Call);

} // namespace cuda_migrate
