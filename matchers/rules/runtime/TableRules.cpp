// The rules that are little but rows of matchers/api/tables.

#include "matchers/api/Rewrite.h"
#include "matchers/api/TablePlan.h"
#include "matchers/rules/runtime/WorkerThreads.h"

#include "llvm/Support/FormatVariadic.h"

namespace cuda_migrate {
namespace {

/// Where a loader makes both a type and a variable of one argument, the macro gets the fix.
/// Before: PFN_##name    After: decltype(&::name)
void typeByFunction(const Program &P, const ApiChange &Row, const ApiUse &Use, Proposal &Found) {
  const WrittenName &Name = Use.Written;
  if (!Name.IsShared || Name.Prefix != "PFN_" || !Name.Suffix.empty() || !Row.hasFix() ||
      !Name.Paste.valid() || !P.text(Name.Paste).starts_with("PFN_"))
    return;
  llvm::StringRef Parameter = P.tokens(Name.Paste).back().Text;
  Found.Edits = {
      {Name.Paste, llvm::formatv(Use.IsCxx ? "decltype(&::{0})" : "__typeof__(&{0})", Parameter)}};
  Found.Versions.Successor = 0;
  Found.Reason.clear();
}

/// Before CUDA 4.0 each host thread had a context of its own, which was all that this ended.
/// cudaDeviceReset ends the one that they now share.
void spareOtherThreads(Planner &Plan, const ApiChange &Row, const ApiUse &Use, Proposal &Found) {
  if (Row.Name != ThreadExit || Use.IsDeclaration || !Found.Reason.empty())
    return;
  std::string Why = whyThreadsMayRun(Plan, Found.Where);
  if (Why.empty())
    return;
  Found.Message += ", and cudaDeviceReset would free the memory of all threads; " + Why;
  ApiChange Waiting = Row;
  Waiting.With = "cudaDeviceSynchronize";
  Found.Edits.clear();
  Found.Reason = toString(rewrite(Plan, Waiting, Use, Found));
  Found.Assumption = "waiting is enough, and nothing relies on the call to free memory or to reset "
                     "device variables";
}

void planRemovedApi(Planner &Plan) {
  planTableWith(Plan, [&](const ApiChange &Row, const ApiUse &Use, Proposal &Found) {
    typeByFunction(Plan.program(), Row, Use, Found);
    spareOtherThreads(Plan, Row, Use, Found);
  });
}

const RuleRegistration RemovedApiRule({
    .Name = "removed-api",
    .Summary = "a name of the runtime or the driver is gone, such as cudaThreadSynchronize",
    .Needed = from<9000>,
    .Match = matchApiUses,
    .Collect = collectThreadUses,
    .Plan = planRemovedApi,
    .Symptoms = {{.Pattern = "__CUDACC_VER__ is no longer",
                  .Cause = "The compiler's version now has a macro for each of its parts."}},
});

const RuleRegistration RemovedHeaderRule({
    .Name = "removed-header",
    .Summary = "a header of an old toolkit is included",
    .Needed = from<7000>,
    .Plan = planTable,
    .Symptoms =
        {{.Pattern = "'__DEVICE_HOST_FUNCTIONS_STATIC_DECL__' does not name a type|incorrect "
                     "inclusion of a cudart header file",
          .Cause =
              "A host file includes a header that is only for nvcc, such as device_functions.h."}},
});

const RuleRegistration RemovedIntrinsicRule({
    .Name = "removed-intrinsic",
    .Summary = "a device function is gone, such as mul24 or saturate",
    .Needed = from<12000>,
    .Match = matchApiUses,
    .Plan = planTable,
});

const RuleRegistration ChangedSignatureRule({
    .Name = "changed-signature",
    .Summary = "a function takes other arguments now, such as cudaMemPrefetchAsync",
    .Needed = from<10010>,
    .Match = matchApiUses,
    .Plan = planTable,
    .Symptoms = {{.Pattern =
                      "(to|of type) '(cudaMemLocation|CUmemLocation|CUctxCreateParams|(const "
                      ")?(cuda|CU)[gG]raphEdgeData)",
                  .Cause = "This function takes other arguments since CUDA 13."},
                 {.Pattern = "too (few|many) arguments in function call",
                  .Cause = "If this is a function of CUDA's, it may take other arguments now; "
                           "'cuda-migrate explain NAME' tells.",
                  .Command = Symptom::Manual}},
});

const RuleRegistration OwnRowsRule({
    .Name = "project-api",
    .Summary = "a name is used that the configuration replaces",
    .Needed = [](const VersionRange &) { return true; },
    .FaultCompiles = true,
    .Match = matchApiUses,
    .Plan = planTable,
});

} // namespace
} // namespace cuda_migrate
