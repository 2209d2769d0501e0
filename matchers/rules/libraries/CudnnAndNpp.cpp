#include "matchers/rules/libraries/CudnnAndNpp.h"

#include "matchers/rules/libraries/HelperHeaders.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

constexpr StringRef Context = "nppCurrentContext";

} // namespace

void amendCudnn(Planner &Plan, const ApiChange &Row, Proposal &Found) {
  if (Row.Library != "cudnn" || !StringRef(Row.With).contains("CUDNN_DATA_FLOAT"))
    return;
  if (!Plan.ownSpellings("CUDNN_DATA_DOUBLE").empty())
    Found.Reason = "add the compute type as the last argument: CUDNN_DATA_DOUBLE for tensors of "
                   "doubles, else CUDNN_DATA_FLOAT";
  else if (Plan.ownSpellings("CUDNN_DATA_FLOAT").empty())
    Found.Assumption = "the tensors hold floats or halves, not doubles";
}

void amendNpp(Planner &Plan, const ApiChange &Row, const ApiUse &Use, Proposal &Found) {
  if (Row.Library != "npp" || Row.Include.empty())
    return;
  if (Row.hasFix() || lacksLibrary(Plan, Row, Found.Where))
    return;
  const Program &P = Plan.program();
  const WrittenName &Name = Use.Written;
  std::optional<WrittenCall> Call;
  Edit Suffix{Name.Where.finish(), "_Ctx"};
  // A macro that pastes the name and calls it gets one edit for all its uses.
  if (Name.Paste.valid() && (Call = callAt(P.file(Name.Paste.File), Name.Paste))) {
    const MacroDefinition *Macro = P.file(Name.Paste.File).macroAround(Name.Paste.Begin);
    bool EndsInParameter = is_contained(Macro->Parameters, P.tokens(Name.Paste).back().Text);
    Suffix = {Name.Paste.finish(), EndsInParameter ? "##_Ctx" : "_Ctx"};
  } else if (Name.Suffix.empty() && !Name.IsShared && Use.Call.Close.valid()) {
    Call = Use.Call;
  }
  if (!Call || Call->Arguments.empty())
    return;
  Found.Edits = {Suffix, {Call->Arguments.back().finish(), ", " + Context.str() + "()"}};
  Found.Needs = Context;
  Found.Reason.clear();
  // With the older toolkits, all calls keep to the stream that NPP itself holds.
  Found.Versions.Successor = Found.Versions.Ended;
}

} // namespace cuda_migrate
