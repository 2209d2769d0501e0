#include "matchers/ast/Matching.h"
#include "matchers/plan/Planner.h"

using namespace clang;

namespace cuda_migrate {
namespace {

/// The same in the runtime and in the driver.
constexpr int64_t Spin = 1, Yield = 2, Blocking = 4;

bool isOtherWay(StringRef Name) {
  return llvm::is_contained({"cudaDeviceScheduleSpin", "cudaDeviceScheduleYield",
                             "CU_CTX_SCHED_SPIN", "CU_CTX_SCHED_YIELD"},
                            Name);
}

bool isKeptFlag(StringRef Name) {
  return llvm::is_contained(
      {"cudaDeviceScheduleBlockingSync", "cudaDeviceBlockingSync", "cudaDeviceScheduleAuto",
       "cudaDeviceMapHost", "cudaDeviceLmemResizeToMax", "CU_CTX_SCHED_BLOCKING_SYNC",
       "CU_CTX_BLOCKING_SYNC", "CU_CTX_SCHED_AUTO", "CU_CTX_MAP_HOST", "CU_CTX_LMEM_RESIZE_TO_MAX"},
      Name);
}

/// Empty unless the text is only the toolkit's names and `|`, which mean the same in every build.
std::set<Edit> removeOtherWays(const Unit &U, const Span &Flags) {
  std::vector<RawToken> Names;
  for (const RawToken &Token : U.file(Flags.File).tokensIn(Flags.Begin, Flags.End))
    if (isOtherWay(Token.Text) || isKeptFlag(Token.Text))
      Names.push_back(Token);
  SmallVector<StringRef> Parts;
  U.text(Flags).split(Parts, '|');
  if (!llvm::all_of_zip(Parts, Names, [](StringRef Part, const RawToken &Name) {
        return Part.trim() == Name.Text;
      }))
    return {};
  std::set<Edit> Edits;
  bool FollowsKept = false;
  for (auto [Index, Name] : llvm::enumerate(Names))
    if (!isOtherWay(Name.Text))
      FollowsKept = true;
    else if (FollowsKept)
      Edits.insert({{Flags.File, Names[Index - 1].end(), Name.end()}, ""});
    else if (Index + 1 < Names.size())
      Edits.insert({{Flags.File, Name.Begin, Names[Index + 1].Begin}, ""});
  return Edits;
}

void checkFlags(const Match &M, size_t Position) {
  Unit &U = M.U;
  const NameUse &Use = M.use();
  if (hasLostArgument(U, Use))
    return;
  const Expr *Flags = Use.Arguments[Position];
  int64_t Modes = constantOf(U, Flags).value_or(0) & (Spin | Yield | Blocking);
  Span Where = U.expansion(Flags->getSourceRange());
  if (!(Modes & Blocking) || Modes == Blocking || !Where.valid())
    return;
  Proposal Found{
      Where, "the flag for blocking can no longer be combined with one for spinning or yielding"};
  if (std::optional<WrittenCall> Call = writtenCall(U, Use))
    Found.Edits = removeOtherWays(U, Call->Arguments[Position]);
  if (Found.Edits.empty())
    Found.Reason = "keep only one of the flags for spinning, yielding and blocking";
  U.propose(std::move(Found));
}

void match(Finder &Find) {
  Find.on(stmt(callOf({"cudaSetDeviceFlags"}), writtenArgumentCountIs(1)),
          [](const Match &M) { checkFlags(M, 0); });
  // CUDA 13 put a parameter before the flags.
  Find.on(stmt(callOf({"cuCtxCreate"}), hasWrittenArgument(2, anything())),
          [](const Match &M) { checkFlags(M, M.use().Arguments.size() - 2); });
}

const RuleRegistration SchedulingFlagsRule({
    .Name = "scheduling-flags",
    .Summary = "a device is asked both to block and to spin or yield while it waits",
    .Needed = from<7000>,
    .ReadsHostUnits = true,
    .FaultCompiles = true,
    .Mentions = {"cudaSetDeviceFlags", "cuCtxCreate"},
    .Match = match,
    .Plan = reportProposals,
});

} // namespace
} // namespace cuda_migrate
