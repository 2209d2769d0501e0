#pragma once

#include "matchers/rules/warp/lockstep/Interpreter.h"

namespace cuda_migrate::lockstep {

/// Runs a function in enough ways to take each branch that can matter, and returns its races, which
/// point into the log. `Caller` says how a function that is no kernel is called.
std::vector<Race> findRaces(const Unit &U, Traits &Code, const clang::FunctionDecl *Root,
                            const std::set<Launch> &Launches, const Trial &Caller, TrialLog &Log);

/// The innermost execution of a statement or a call that holds both accesses.
const Point *commonPoint(const Race &Met);

} // namespace cuda_migrate::lockstep
