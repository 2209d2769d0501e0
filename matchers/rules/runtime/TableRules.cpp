// The rules that are little but rows of matchers/api/tables.

#include "matchers/api/Rewrite.h"
#include "matchers/api/TablePlan.h"
#include "matchers/project/Readers.h"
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
  Found.Assumption = "synchronising is enough, and nothing relies on the call to free memory or to "
                     "reset device variables";
}

constexpr llvm::StringRef Groups = "cooperative_groups",
                          Experimental = "cooperative_groups::experimental";

/// Before: cg::experimental::tiled_partition    After: cg::tiled_partition
void keepAlias(const Program &P, const ApiUse &Use, Proposal &Found) {
  Tokens Written = Use.Qualified.valid() ? P.tokens(Use.Qualified) : Tokens();
  if (Written.size() != 5 || Written[2].Text != "experimental")
    return;
  for (Edit Change : std::exchange(Found.Edits, {})) {
    if (Change.Text.starts_with(Groups))
      Change.Text.replace(0, Groups.size(), Written[0].Text);
    Found.Edits.insert(Change);
  }
}

/// An alias or a using-directive comes to name the outer namespace. The block_tile_memory there
/// would take the old first argument for the number of threads, so that goes in the same fix.
void amendNamespace(Planner &Plan, const ApiUse &Use, Proposal &Found) {
  const Program &P = Plan.program();
  const SourceFile &File = P.file(Found.Where.File);
  if (tokenAfter(File, Found.Where).is(clang::tok::coloncolon)) {
    Found = {Found.Where};
    return;
  }
  if (!Found.Reason.empty())
    return;
  if (Use.Qualified != Found.Where)
    Found.Edits = {{{File.path(), tokenBefore(File, Found.Where).Begin, Found.Where.End}, ""}};
  RawToken Before = tokenBefore(File, Use.Qualified);
  llvm::StringRef Alias =
      Before.is(clang::tok::equal) ? tokenBefore(File, spanOf(File, Before)).Text : "";
  for (const Span &Name : Plan.ownSpellings("block_tile_memory")) {
    const SourceFile &User = P.file(Name.File);
    RawToken Colons = tokenBefore(User, Name);
    llvm::StringRef Qualifier =
        Colons.is(clang::tok::coloncolon) ? tokenBefore(User, spanOf(User, Colons)).Text : "";
    std::optional<WrittenCall> List = templateArgumentsAt(User, Name);
    if (Qualifier == "experimental" && Alias != Qualifier)
      continue;
    if (!List || Qualifier != Alias)
      Found.Reason = "write cooperative_groups instead, and remove the first template argument "
                     "from each experimental block_tile_memory; there may be one at " +
                     P.displayPlace(Name);
    else if (llvm::ArrayRef<Span> Given = List->Arguments; !Given.empty())
      Found.Edits.insert(
          {{Name.File, Given[0].Begin, Given.size() > 1 ? Given[1].Begin : Given[0].End}, ""});
  }
}

void planRemovedApi(Planner &Plan) {
  planTableWith(Plan, [&](const ApiChange &Row, const ApiUse &Use, Proposal &Found) {
    typeByFunction(Plan.program(), Row, Use, Found);
    spareOtherThreads(Plan, Row, Use, Found);
    if (Row.Name == Experimental)
      amendNamespace(Plan, Use, Found);
    else if (Row.scope() == Experimental)
      keepAlias(Plan.program(), Use, Found);
  });
}

/// `{0}` is its name.
constexpr const char *RuntimeLocation = R"(static inline struct cudaMemLocation {0}(int device) {{
  struct cudaMemLocation location = {{cudaMemLocationTypeDevice, device};
  if (device == cudaCpuDeviceId)
    location.type = cudaMemLocationTypeHost;
  return location;
})";
constexpr const char *DriverLocation = R"(static inline CUmemLocation {0}(CUdevice device) {{
  CUmemLocation location = {{CU_MEM_LOCATION_TYPE_DEVICE, device};
  if (device == CU_DEVICE_CPU)
    location.type = CU_MEM_LOCATION_TYPE_HOST;
  return location;
})";

/// A device that can be evaluated only once goes through a function.
/// Before: cudaMemAdvise(p, n, advice, *it)    After: cudaMemAdvise(p, n, advice, locationOf(*it))
void locateByFunction(Planner &Plan, const ApiChange &Row, const ApiUse &Use, Proposal &Found) {
  const Program &P = Plan.program();
  const SourceFile &File = P.file(Found.Where.File);
  size_t Location = Row.With.find("$location");
  size_t Device = llvm::find(Row.Parameters, "device") - Row.Parameters.begin();
  if (Location == std::string::npos || !Use.Call.Close.valid() || fitOf(P, Row, Use) != Fit::Yes ||
      !mayHaveSideEffects(P, Use, Device) || Plan.wasWithdrawn(Found.Where))
    return;
  // The function goes to the top of the file, which a build without CUDA may read too.
  if (languageOf(File.path()) != Language::Cuda &&
      (File.macroAround(Found.Where.Begin) || !File.conditionsAt(Found.Where.Begin).empty()))
    return;
  ApiChange Unconverted = Row;
  Unconverted.With.replace(Location, strlen("$location"), "$device");
  Found.Edits.clear();
  Found.Reason = toString(rewrite(Plan, Unconverted, Use, Found));

  bool IsDriver = Row.Library == "driver";
  std::string Key = Row.Library + (languageOf(File.path()) ? "" : File.path());
  const char *Code = IsDriver ? DriverLocation : RuntimeLocation;
  std::string Heading = llvm::formatv(Code, "locationOf").str();
  bool HasOne =
      File.text().take_front(Found.Where.Begin).contains(Heading.substr(0, Heading.find('{') - 1));
  std::string Name = HasOne ? "locationOf" : Plan.freshName("location of " + Key, "locationOf");
  const Span &Given = Use.Call.Arguments[Device];
  Found.Edits.insert({Given, Name + "(" + P.text(Given).str() + ")"});
  Helper Function = inclusionFor(File, Found.Where.Begin, "");
  Function.Order = Helper::Definition;
  Function.Code = llvm::formatv(Code, Name);
  if (!HasOne)
    Found.Helpers.insert(Function);
}

/// Where only the type of a size is wrong, narrow-integer has the finding.
void leaveSizesToRetyping(Planner &Plan, const ApiChange &Row, const ApiUse &Use, Proposal &Found) {
  if (Row.Library != "npp")
    return;
  for (ParseId Id : Plan.readersOf(Found.Where.File)) {
    const auto &ByRule = Plan.program().index(Id).Proposals;
    if (auto Sizes = ByRule.find("narrow-integer"); Sizes != ByRule.end())
      for (const Proposal &Size : Sizes->second)
        if (llvm::any_of(Use.Call.Arguments,
                         [&](const Span &Given) { return Given.contains(Size.Where); }))
          Found = {Found.Where};
  }
}

void planChangedSignature(Planner &Plan) {
  planTableWith(Plan, [&](const ApiChange &Row, const ApiUse &Use, Proposal &Found) {
    locateByFunction(Plan, Row, Use, Found);
    leaveSizesToRetyping(Plan, Row, Use, Found);
  });
}

const RuleRegistration RemovedApiRule({
    .Name = "removed-api",
    .Summary = "a removed name of the runtime or driver API is used, such as cudaThreadSynchronize",
    .Needed = from<9000>,
    .Match = matchApiUses,
    .Collect = collectThreadUses,
    .Plan = planRemovedApi,
    .Symptoms = {{.Pattern = "__CUDACC_VER__ is no longer",
                  .Cause = "The compiler's version now has separate macros for its major, minor "
                           "and build numbers."}},
});

const RuleRegistration RemovedHeaderRule({
    .Name = "removed-header",
    .Summary = "a header that only old toolkits had is included",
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
    .Summary = "a removed device function is called, such as mul24 or saturate",
    .Needed = from<12000>,
    .Match = matchApiUses,
    .Plan = planTable,
});

const RuleRegistration ChangedSignatureRule({
    .Name = "changed-signature",
    .Summary = "a function's parameters have changed, such as those of cudaMemPrefetchAsync",
    .Needed = from<10010>,
    .Match = matchApiUses,
    .Plan = planChangedSignature,
    .Symptoms = {{.Pattern =
                      "(to|of type) '(cudaMemLocation|CUmemLocation|CUctxCreateParams|(const "
                      ")?(cuda|CU)[gG]raphEdgeData)",
                  .Cause = "This function takes different arguments since CUDA 13."},
                 {.Pattern = "too (few|many) arguments in function call",
                  .Cause = "If this is a CUDA function, its parameters may have changed; see "
                           "'cuda-migrate explain NAME'.",
                  .Command = Symptom::Manual}},
});

const RuleRegistration OwnRowsRule({
    .Name = "project-api",
    .Summary = "a name is used that the configuration replaces",
    .Harm = Severity::Advice,
    .Needed = [](const VersionRange &) { return true; },
    .FaultCompiles = true,
    .Match = matchApiUses,
    .Plan = planTable,
});

} // namespace
} // namespace cuda_migrate
