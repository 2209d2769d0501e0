#include "matchers/rules/warp/Exchanges.h"
#include "matchers/rules/warp/Masks.h"

using namespace clang;

namespace cuda_migrate {
namespace {

constexpr Era Versions{9000, 9000};

/// A statement that gets a barrier after it, or between its read and its write.
struct Step {
  Span Statement;
  /// For the second: the `a[t] +=` and the `a[t + 1]` of `a[t] += a[t + 1];`.
  Span Target, Value;
  bool IsFenced = false, NeedsBraces = false;
};

struct LockstepCode {
  Span Read;
  std::vector<Step> Steps;
  bool CanBeMended = true;
};

Step &stepFor(Unit &U, const FunctionDecl *Function, const Stmt *Statement, const Exchanges &Found,
              LockstepCode &Code) {
  const Stmt *Parent = parentOf(U, Statement);
  const Stmt *Marked =
      isa<AttributedStmt>(Statement) ? cast<AttributedStmt>(Statement)->getSubStmt() : Statement;
  Span Where = statementSpan(U, Marked);
  Code.CanBeMended &= Where.valid() && Found.Around.contains(Statement) && Parent &&
                      Parent->getBeginLoc().isFileID() &&
                      llvm::none_of(descendants(Statement),
                                    llvm::IsaPred<BreakStmt, ContinueStmt, ReturnStmt, GotoStmt>);
  if (auto Known = std::ranges::find(Code.Steps, Where, &Step::Statement);
      Known != Code.Steps.end())
    return *Known;
  WarpSite Barrier =
      siteAt(U, WarpSite::Barrier, U.sources().getExpansionLoc(Marked->getBeginLoc()), Function,
             Found.Around.lookup(Statement));
  Barrier.Where = Where;
  U.record(Barrier);
  return Code.Steps.emplace_back(
      Step{.Statement = Where, .NeedsBraces = !isa_and_present<CompoundStmt>(Parent)});
}

/// Before: s[t] += s[t + 1];
/// After: { const auto value = s[t + 1]; __syncwarp(); s[t] += value; } __syncwarp();
void mend(Planner &Plan, const Step &Old, StringRef Lanes, Fix &Change) {
  const Program &P = Plan.program();
  std::string Barrier = "__syncwarp(" + (Lanes == AllLanes ? "" : Lanes.str()) + ");",
              After = Old.IsFenced ? " " + Barrier : "";
  if (!Old.Target.valid()) {
    Change.Edits.insert({Old.Statement.finish(), After + (Old.NeedsBraces ? " }" : "")});
    if (Old.NeedsBraces)
      Change.Edits.insert({Old.Statement.start(), "{ "});
    return;
  }
  std::string Name = Votes(P).freshName(Old.Statement.File, "exchanged");
  Change.Edits.insert(
      {Old.Statement, llvm::formatv("{{ const auto {0} = {1}; {2} {3} {0};{4} }", Name,
                                    P.text(Old.Value), Barrier, P.text(Old.Target), After)});
}

void plan(Planner &Plan) {
  std::map<Span, LockstepCode> Found;
  for (const Parse &Done : Plan.program().Parses)
    for (const LockstepCode &Code : Done.Index->Facts.all<LockstepCode>())
      if (Code.Read.valid() && Plan.isOurs(Code.Read, Pass::Device) &&
          !forcesConstant(Done.Command.Assumed))
        if (LockstepCode &Known = Found[Code.Read]; Known.Steps.size() <= Code.Steps.size())
          Known = Code;
  std::map<Span, Mask> Masks =
      Found.empty() ? std::map<Span, Mask>() : planMasks(Plan, {WarpSite::Barrier});
  std::map<const Fix *, std::shared_ptr<Fix>> Owners;
  for (const auto &[Read, Code] : Found) {
    const char *Message = "another lane writes this element with no barrier between, and since "
                          "Volta a warp need not run in lockstep";
    if (!Code.CanBeMended || Plan.options().Versions.first() < Versions.Successor ||
        llvm::any_of(Code.Steps,
                     [&](const Step &Next) { return !Masks.contains(Next.Statement); })) {
      Plan.leave(Read, Message,
                 "put __syncwarp(), of CUDA 9, between each write and the next read, and each read "
                 "and the next write");
      continue;
    }
    // Functions that share a caller's votes must be mended together.
    std::shared_ptr<Fix> Change;
    for (const Step &Next : Code.Steps)
      if (auto Owner = Owners.find(Masks[Next.Statement].Change.get()); Owner != Owners.end())
        Change = Owner->second;
    if (!Change)
      Change = std::make_shared<Fix>();
    Change->Assumption = "the threads that exchange these values are in one warp";
    for (const Step &Next : Code.Steps) {
      const Mask &Lanes = Masks[Next.Statement];
      Owners[Lanes.Change.get()] = Change;
      Change->absorb(*Lanes.Change);
      mend(Plan, Next, Lanes.Text, *Change);
    }
    Plan.report(Read, Message, Change);
  }
}

const RuleRegistration LockstepRule({
    .Name = "lockstep-warp",
    .Summary = "lanes exchange values through shared memory with no barrier",
    .Needed = from<Versions.Ended>,
    .FaultCompiles = true,
    .Collect = collectWarpCode,
    .Plan = plan,
});

} // namespace

void collectLockstepCode(Unit &U, Divergence &Lanes) {
  ExchangeFinder Finder(U, Lanes);
  for (const FunctionDecl *Function : Lanes.functions()) {
    Exchanges Found = Finder.findIn(Function);
    if (!Found.FirstRead)
      continue;
    LockstepCode Code{U.expansion(Found.FirstRead->getSourceRange())};
    for (const Stmt *Statement : Found.Unfenced)
      stepFor(U, Function, Statement, Found, Code).IsFenced = true;
    for (const Stmt *Statement : Found.Racing) {
      Step &Split = stepFor(U, Function, Statement, Found, Code);
      Split.IsFenced |= llvm::none_of(Found.Unfenced, [&](const Stmt *Outer) {
        return llvm::is_contained(descendants(Outer), Statement);
      });
      const auto *Assignment = dyn_cast_if_present<BinaryOperator>(bare(dyn_cast<Expr>(Statement)));
      Code.CanBeMended &= Assignment && Assignment->isAssignmentOp() &&
                          Assignment->getOperatorLoc().isFileID() &&
                          !variableOf(Assignment->getLHS());
      if (Code.CanBeMended) {
        Split.Target = U.expansion({Assignment->getBeginLoc(), Assignment->getOperatorLoc()});
        Split.Value = U.expansion(Assignment->getRHS()->getSourceRange());
      }
    }
    U.record(Code);
  }
}

} // namespace cuda_migrate
