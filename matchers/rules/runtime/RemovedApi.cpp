#include "matchers/ast/Syntax.h"
#include "matchers/plan/Spellings.h"

using namespace llvm;
namespace tok = clang::tok;

namespace cuda_migrate {
namespace {

struct Removed {
  StringRef Name;
  Release Ended;
  /// The new name, or the way forward.
  StringRef Instead;
  Release Successor = 0;
};

constexpr Removed Renamed[] = {
    {"cudaThreadSynchronize", 13000, "cudaDeviceSynchronize", 4000},
    {"cudaThreadExit", 13000, "cudaDeviceReset", 4000},
    {"cudaThreadSetLimit", 13000, "cudaDeviceSetLimit", 4000},
    {"cudaThreadGetLimit", 13000, "cudaDeviceGetLimit", 4000},
    {"cudaThreadSetCacheConfig", 13000, "cudaDeviceSetCacheConfig", 4000},
    {"cudaThreadGetCacheConfig", 13000, "cudaDeviceGetCacheConfig", 4000},
    {"cudaGetDeviceProperties_v2", 13000, "cudaGetDeviceProperties"},
    {"cudaMemAdvise_v2", 13000, "cudaMemAdvise", 13000},
    {"cudaMemPrefetchAsync_v2", 13000, "cudaMemPrefetchAsync", 13000},
    {"cudaStreamGetCaptureInfo_v2", 13000, "cudaStreamGetCaptureInfo", 12000},
    {"cudaStreamGetCaptureInfo_v3", 13000, "cudaStreamGetCaptureInfo", 13000},
    {"cudaStreamUpdateCaptureDependencies_v2", 13000, "cudaStreamUpdateCaptureDependencies", 13000},
    {"cudaGraphAddDependencies_v2", 13000, "cudaGraphAddDependencies", 13000},
    {"cudaGraphRemoveDependencies_v2", 13000, "cudaGraphRemoveDependencies", 13000},
    {"cudaGraphGetEdges_v2", 13000, "cudaGraphGetEdges", 13000},
    {"cudaGraphNodeGetDependencies_v2", 13000, "cudaGraphNodeGetDependencies", 13000},
    {"cudaGraphNodeGetDependentNodes_v2", 13000, "cudaGraphNodeGetDependentNodes", 13000},
    {"cudaGraphAddNode_v2", 13000, "cudaGraphAddNode", 13000},
};

/// These have had no effect since the toolkit in their last column.
constexpr Removed Idle[] = {{"cudaSetDoubleForDevice", 13000, "", 7000},
                            {"cudaSetDoubleForHost", 13000, "", 7000},
                            {"cudaProfilerInitialize", 12000, "", 9000}};

constexpr StringRef LaunchEach =
    "launch on each device with cudaLaunchCooperativeKernel, and join the devices with events";
constexpr Removed Gone[] = {
    {"cudaLaunchCooperativeKernelMultiDevice", 13000, LaunchEach},
    {"cudaCGGetIntrinsicHandle", 13000, LaunchEach},
    {"this_multi_grid", 13000, LaunchEach},
    {"cudaDevicePropDontCare", 12000,
     "zero the struct with memset, and set the fields that matter"},
};

constexpr StringRef CompilerVersion = "__CUDACC_VER__";

std::string messageFor(const Removed &Old) {
  return formatv("{0} was removed in {1}", Old.Name, nameOf(Old.Ended));
}

/// The new name is no more allowed there than the old one.
void collect(Unit &U) {
  for (const NameUse &Use : U.usesOf(Renamed[0].Name))
    if (runsOnDevice(Use.In) && !Use.In->hasAttr<clang::CUDAHostAttr>())
      U.propose({.Where = U.spelling(Use.Name),
                 .Message = messageFor(Renamed[0]),
                 .Versions = {Renamed[0].Ended},
                 .Reason = "device code cannot wait for the device; see 'cuda-migrate explain "
                           "device-synchronization'"});
}

Proposal deletion(const SourceFile &File, const Span &Name, Proposal Found) {
  std::optional<WrittenCall> Call = callAt(File, Name);
  if (!Call ||
      any_of(File.tokensIn(Name.End, Call->Close.Begin).drop_front(), [](const RawToken &Token) {
        return is_contained({tok::l_paren, tok::plusplus, tok::minusminus, tok::equal}, Token.Kind);
      }))
    Found.Reason = "it has no effect; delete it, and keep what its arguments do";
  else if (isWholeStatement(File, Call->whole()))
    Found.Edits = {removal(File, {Name.File, Name.Begin, tokenAfter(File, Call->Close).end()})};
  else
    Found.Edits = {{Call->whole(), "cudaSuccess"}};
  return Found;
}

/// The macro is still defined, as a sentence.
void planCompilerVersion(Planner &Plan) {
  for (const Span &Use : Plan.program().spellingsOf(CompilerVersion)) {
    Tokens Before = Plan.program().file(Use.File).tokensIn(0, Use.Begin);
    if (!Before.empty() && Before.back().is(tok::l_paren))
      Before = Before.drop_back();
    if (Before.empty() ||
        !is_contained({"defined", "ifdef", "ifndef", "define", "undef"}, Before.back().Text))
      Plan.report({Use,
                   messageFor({CompilerVersion, 9000}),
                   {9000},
                   {{Use, "(__CUDACC_VER_MAJOR__ * 10000 + __CUDACC_VER_MINOR__ * 100)"}}});
  }
}

void plan(Planner &Plan) {
  const Program &P = Plan.program();
  auto Each = [&](ArrayRef<Removed> Table, auto Handle) {
    for (const Removed &Old : Table)
      if (Old.Ended <= Plan.options().Versions.last())
        for (const Span &Use : toolkitUses(Plan, Old.Name, messageFor(Old)))
          Handle(Old, Proposal{Use, messageFor(Old), {Old.Ended, Old.Successor}});
  };
  DeviceBodies OnDevice(P);
  reportProposals(Plan);
  Each(Renamed, [&](const Removed &Old, Proposal Found) {
    if (OnDevice.contain(Found.Where))
      Plan.needParsedAsCuda(Found.Where);
    Found.Edits = {{Found.Where, Old.Instead.str()}};
    if (!Plan.isExplained(Found.Where))
      Plan.report(Found);
  });
  Each(Idle, [&](const Removed &, const Proposal &Found) {
    Plan.report(deletion(P.file(Found.Where.File), Found.Where, Found));
  });
  Each(Gone, [&](const Removed &Old, const Proposal &Found) {
    Plan.leave(Found.Where, Found.Message, Old.Instead.str());
  });
  planCompilerVersion(Plan);
}

const RuleRegistration RemovedApiRule({
    .Name = "removed-api",
    .Summary = "a runtime function is gone, such as cudaThreadSynchronize",
    .Needed = from<9000>,
    .Collect = collect,
    .Plan = plan,
    .Symptoms = {{.Pattern = "cudaThread(Synchronize|Exit|[GS]et[A-Za-z]+)'" UNDECLARED
                             "|(undeclared identifier|reference to) "
                             "'cudaThread|'(cudaSetDoubleFor[A-Za-z]+|cudaProfilerInitialize|"
                             "cudaLaunchCooperativeKernelMultiDevice|cudaDevicePropDontCare|cuda[A-"
                             "Za-z]+_v[23])'" UNDECLARED "|__CUDACC_VER__ is no longer",
                  .Cause = "The runtime no longer has this name. Most have a successor, as "
                           "cudaThreadSynchronize has in cudaDeviceSynchronize."}},
});

} // namespace
} // namespace cuda_migrate
