#include "matchers/ast/Matching.h"
#include "matchers/plan/Planner.h"
#include "matchers/rules/runtime/StatusCheck.h"
#include "matchers/rules/runtime/VersionReader.h"

using namespace clang;

namespace cuda_migrate {
namespace {

/// Before that, device code could still wait, and needed the limit.
constexpr Era SyncDepthLimitVersions{12000, 12000};
constexpr StringRef Limits[] = {"cudaLimitDevRuntimeSyncDepth", "CU_LIMIT_DEV_RUNTIME_SYNC_DEPTH"};
constexpr int64_t FirstRefusingMajor = 9;

bool isOnlyForOlderDevices(VersionReader &Reader, const Stmt *Node) {
  return llvm::any_of(Reader.conditionsAt(Node).Operands, [](const VersionFormula &Known) {
    return !Known.has(VersionFormula::OtherOfMajor) && !Known.canBe(true, FirstRefusingMajor) &&
           !Known.canBe(true, FirstRefusingMajor + 1);
  });
}

/// Whether the statement does nothing once the call has succeeded.
bool isOnlyCheck(const Unit &U, const Stmt *Statement, const Expr *Call) {
  Span Whole = statementSpan(U, Statement);
  return Whole.contains(U.expansion(Call->getSourceRange())) &&
         !isa<DeclStmt, SwitchCase>(Statement) &&
         llvm::none_of(U.file(Whole.File).tokensIn(Whole.Begin, Whole.End),
                       [](const RawToken &Token) { return Token.is(tok::hash); }) &&
         isUnderstood(U, Whole, {"cudaThreadSetLimit"}) &&
         !runCheck(U, Statement, Call, 0).HasEffect &&
         // A macro may stand for several statements.
         llvm::count_if(parentOf(U, Statement)->children(), [&](const Stmt *Next) {
           return !isa<NullStmt>(Next) && Whole.contains(U.expansion(Next->getBeginLoc()));
         }) == 1;
}

/// Before: check(cudaDeviceSetLimit(cudaLimitDevRuntimeSyncDepth, 4));    After: nothing
std::set<Edit> removeCall(const Unit &U, const NameUse &Set) {
  Span Call = writtenSpan(U, Set.Call);
  if (!Call.valid() || U.file(Call.File).macroAround(Call.Begin) ||
      !isUnderstood(U, Set.Arguments[1]) || Set.Arguments[1]->HasSideEffects(U.context()))
    return {};
  if (const Stmt *Statement = statementAround(U, Set.Call);
      Statement && isOnlyCheck(U, Statement, Set.Call))
    return {removal(U.file(Call.File), statementSpan(U, Statement))};
  return {{Call, Set.Identifier.starts_with("cuda") ? "cudaSuccess" : "CUDA_SUCCESS"}};
}

void onLimit(const Match &M, VersionReader &Reader) {
  Unit &U = M.U;
  const NameUse &Limit = M.use();
  const Stmt *User = userOf(U, Limit.Node);
  const auto *Test = dyn_cast_if_present<BinaryOperator>(User);
  U.explain(Limit.Name);
  if (isa_and_present<CaseStmt>(User) || (Test && Test->isComparisonOp()) ||
      (Limit.Target && U.inProject(Limit.Target->getLocation())) ||
      isOnlyForOlderDevices(Reader, Limit.Node))
    return;
  Proposal Found{U.nameSpan(Limit.Name),
                 Limit.Identifier.str() +
                     " is rejected by GPUs of compute capability 9.0 and later",
                 SyncDepthLimitVersions};
  const NameUse *Call = User ? U.useAt(User) : nullptr;
  if (Call && Call->Arguments.size() == 2 && !Call->Object &&
      !(Call->Target && U.inProject(Call->Target->getLocation())) &&
      llvm::is_contained({"cudaDeviceSetLimit", "cudaThreadSetLimit", "cuCtxSetLimit"},
                         Call->Identifier))
    Found.Edits = removeCall(U, *Call);
  if (Found.Edits.empty())
    Found.Reason =
        "device code can no longer call cudaDeviceSynchronize, so do not set or read this limit";
  if (Call && Call->Identifier.starts_with("cuCtx"))
    Found.VersionMacro = "CUDA_VERSION";
  U.propose(std::move(Found));
}

void matchSyncDepthLimit(Finder &Find) {
  Find.on(nameUse(Limits),
          [&Reader = Find.state<VersionReader>()](const Match &M) { onLimit(M, Reader); });
}

const RuleRegistration SyncDepthLimitRule({
    .Name = "sync-depth-limit",
    .Summary = "cudaLimitDevRuntimeSyncDepth is set or read, which new GPUs reject",
    .Harm = Severity::WrongResult,
    .Needed = from<SyncDepthLimitVersions.Ended>,
    .Watched = {Limits[0], Limits[1]},
    .FaultCompiles = true,
    .Mentions = {Limits[0], Limits[1]},
    .Match = matchSyncDepthLimit,
    .Plan = reportProposals,
    .Symptoms = {{.Pattern =
                      "cudaErrorUnsupportedLimit|limit is not supported on this architecture",
                  .Cause = "GPUs of compute capability 9.0 and later have no "
                           "cudaLimitDevRuntimeSyncDepth."}},
});

} // namespace
} // namespace cuda_migrate
