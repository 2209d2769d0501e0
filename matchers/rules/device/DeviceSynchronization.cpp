#include "matchers/ast/Matching.h"
#include "matchers/plan/Spellings.h"

namespace cuda_migrate {
namespace {

constexpr llvm::StringRef Wait = "cudaDeviceSynchronize";
constexpr Era DeviceSynchronizationVersions{12000};

Proposal findingAt(const Span &Name) {
  return {.Where = Name,
          .Message = "device code cannot call cudaDeviceSynchronize since CUDA 12",
          .Versions = DeviceSynchronizationVersions,
          .Reason = "move the code after the call into a separate kernel, launched into "
                    "cudaStreamTailLaunch"};
}

void matchDeviceSynchronization(Finder &Find) {
  auto IsOnDevice = satisfies<clang::Stmt>(
      [&U = Find.unit()](const clang::Stmt &Name) { return runsOnDevice(U.useAt(&Name)->In); });
  Find.rewrite(stmt(nameUse({Wait}), IsOnDevice), findingAt({}));
}

/// A call in a statement that the parser dropped is a call all the same.
void collectDeviceSynchronization(Unit &U) {
  auto Lost = U.index().LostNames.find(Wait.str());
  if (Lost == U.index().LostNames.end())
    return;
  for (const Span &Start : Lost->second)
    if (llvm::any_of(U.code().Definitions, [&](const clang::FunctionDecl *Function) {
          return runsOnDevice(Function) && U.expansion(Function->getSourceRange()).contains(Start);
        }))
      U.propose(findingAt({Start.File, Start.Begin, Start.Begin + unsigned(Wait.size())}));
}

void planDeviceSynchronization(Planner &Plan) {
  DeviceBodies OnDevice(Plan.program());
  for (const Span &Use : Plan.ownSpellings(Wait, Pass::Device))
    if (OnDevice.contain(Use))
      Plan.needParsedAsCuda(Use);
  for (const Proposal &Found : Plan.agreedProposals())
    if (Plan.isOurs(Found.Where, Pass::Device))
      Plan.report(Found);
}

const RuleRegistration DeviceSynchronizationRule({
    .Name = "device-synchronization",
    .Summary = "device code calls cudaDeviceSynchronize to wait for child kernels",
    .Needed = from<DeviceSynchronizationVersions.Ended>,
    .Mentions = {Wait},
    .Match = matchDeviceSynchronization,
    .Collect = collectDeviceSynchronization,
    .Plan = planDeviceSynchronization,
    .Symptoms =
        {{.Pattern = "__host__ function ?[(]?'cudaDeviceSynchronize'|cudaDeviceSynchronize' is "
                     "undefined in device code",
          .Cause = "Since CUDA 12 a kernel cannot wait for the child kernels that it launched. "
                   "Move the work that follows into a kernel on cudaStreamTailLaunch.",
          .Command = Symptom::Manual}},
});

} // namespace
} // namespace cuda_migrate
