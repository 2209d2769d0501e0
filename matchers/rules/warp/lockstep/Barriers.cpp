#include "matchers/rules/warp/lockstep/Barriers.h"

#include "matchers/rules/warp/Sites.h"

#include "clang/AST/StmtCXX.h"

using namespace clang;

namespace cuda_migrate::lockstep {
namespace {

using Path = std::vector<const Point *>;

/// Where a barrier would end one race.
struct Need {
  /// Has no statement if there is no such place.
  BarrierPlace Place;
  const FunctionDecl *Function = nullptr;
  /// In a block, one after any of these would do, and the first is the place. In a loop they go
  /// round the block's end.
  std::vector<const Stmt *> Choices;
  size_t Position = 0;
  Race Met;
};

/// The points below one that lead to an access.
Path pathFrom(const Point *Top, const Access &Made) {
  Path Down;
  for (const Point *Next = Made.At; Next != Top; Next = Next->Parent)
    Down.insert(Down.begin(), Next);
  return Down;
}

const Stmt *bodyOf(const Stmt *Loop) {
  if (const auto *For = dyn_cast<ForStmt>(Loop))
    return For->getBody();
  if (const auto *Range = dyn_cast<CXXForRangeStmt>(Loop))
    return Range->getBody();
  if (const auto *While = dyn_cast<WhileStmt>(Loop))
    return While->getBody();
  return isa<DoStmt>(Loop) ? cast<DoStmt>(Loop)->getBody() : nullptr;
}

bool leadsTo(const Path &Down, const Stmt *Statement) {
  return !Down.empty() && !Down[0]->IsCall && Down[0]->Statement == Statement;
}

/// After `First`, and before `Last` is next reached; with no `Last`, before the block ends.
Need between(const Point *Block, const Stmt *First, const Stmt *Last, bool GoesRound) {
  const auto *Body = cast<CompoundStmt>(Block->Statement);
  size_t From = llvm::find(Body->body(), First) - Body->body_begin();
  Need Found{{Barrier::After, First}, Block->Function, {}, From};
  for (size_t Index = From; Index < Body->size(); ++Index) {
    const Stmt *Next = Body->body_begin()[Index];
    // Lanes that jump would miss a later barrier.
    if (Index > From && ((Next == Last && !GoesRound) || mayJumpOut(Next)))
      break;
    Found.Choices.push_back(Next);
  }
  if (GoesRound && Last)
    for (const Stmt *Next : Body->body()) {
      if (Next == Last)
        break;
      Found.Choices.push_back(Next);
    }
  return Found;
}

Need inLoop(const Point *Loop, const Path &Earlier, const Path &Later) {
  const Stmt *Body = bodyOf(Loop->Statement);
  if (!leadsTo(Earlier, Body))
    return leadsTo(Later, Body) ? Need{{Barrier::Before, Body}, Loop->Function} : Need();
  const Stmt *First = isa<CompoundStmt>(Body) ? Earlier[1]->Statement : Body;
  // Lanes that skip the rest of a turn meet the others at the start of the next.
  if (mayJumpOut(First) || mayContinue(Body))
    return {{Barrier::Before, Body}, Loop->Function};
  if (!isa<CompoundStmt>(Body))
    return {{Barrier::After, Body}, Loop->Function};
  return between(Earlier[0], First, leadsTo(Later, Body) ? Later[1]->Statement : nullptr, true);
}

/// For a race within one statement, whose accesses may be in functions that it calls.
Need inStatement(const Point *Statement, const Race &Met, const Path &Earlier, const Path &Later) {
  if (const Expr *Store = storeIn(Statement->Statement)) {
    auto [Target, Value] = sidesOf(Store);
    const Stmt *First = Earlier.empty() ? Met.Earlier->Node : Earlier[0]->Statement;
    const Stmt *Second = Later.empty() ? Met.Later->Node : Later[0]->Statement;
    if (llvm::is_contained(descendants(Value), First) &&
        !llvm::is_contained(descendants(Value), Second))
      return {{Barrier::Split, Statement->Statement}, Statement->Function};
  }
  // A path through a call goes on with the body, and then with one of its statements.
  if (Earlier.size() > 2 && Earlier[0]->IsCall && isa<CompoundStmt>(Earlier[1]->Statement) &&
      !mayJumpOut(Earlier[2]->Statement))
    return between(Earlier[1], Earlier[2]->Statement, nullptr, false);
  if (Later.size() > 2 && Later[0]->IsCall && isa<CompoundStmt>(Later[1]->Statement))
    return {{Barrier::Before, Later[1]->Statement}, Later[1]->Function};
  return {};
}

/// In `s[t] += s[t + 1]` on a struct, the operator reads and writes, and the statement is split.
const Point *operatorAssignmentAround(const Point *Common) {
  for (; Common->Parent; Common = Common->Parent)
    if (Common->IsCall && Common->Statement == storeIn(Common->Parent->Statement) &&
        sidesOf(cast<Expr>(Common->Statement)).second->isGLValue())
      return Common->Parent;
  return nullptr;
}

Need needOf(const Race &Met) {
  const Point *Common = commonPoint(Met);
  if (const Point *Assignment = operatorAssignmentAround(Common))
    return {{Barrier::Split, Assignment->Statement}, Assignment->Function};
  Path Earlier = pathFrom(Common, *Met.Earlier), Later = pathFrom(Common, *Met.Later);
  if (Common->IsCall)
    return {};
  if (isa<CompoundStmt>(Common->Statement))
    return between(Common, Earlier[0]->Statement, Later[0]->Statement, false);
  if (bodyOf(Common->Statement))
    return inLoop(Common, Earlier, Later);
  if (const auto *Branch = dyn_cast<IfStmt>(Common->Statement);
      Branch && (leadsTo(Later, Branch->getThen()) || leadsTo(Later, Branch->getElse())))
    return {{Barrier::AfterCondition, Branch}, Common->Function};
  return inStatement(Common, Met, Earlier, Later);
}

bool isWarpBarrier(const Stmt *Statement) {
  return isa_and_present<Expr>(Statement) &&
         calleeName(bare(cast<Expr>(Statement))) == "__syncwarp";
}

/// A barrier that is there and does not end the race will not do so twice.
bool isTaken(const Unit &U, const BarrierPlace &Place) {
  const auto *Block = dyn_cast_if_present<CompoundStmt>(
      Place.What == Barrier::Before ? Place.Statement : parentOf(U, Place.Statement));
  if (!Block || Block->body_empty())
    return false;
  if (Place.What == Barrier::Before)
    return isWarpBarrier(Block->body_front());
  ArrayRef<Stmt *> All(Block->body_begin(), Block->body_end());
  size_t Index = llvm::find(All, Place.Statement) - All.begin();
  if (Place.What == Barrier::Split)
    return Index > 0 && isWarpBarrier(All[Index - 1]) &&
           variableOf(sidesOf(storeIn(Place.Statement)).second);
  ArrayRef<Stmt *> Rest = All.drop_front(Index + 1).drop_while(llvm::IsaPred<NullStmt>);
  return Place.What == Barrier::After && !Rest.empty() && isWarpBarrier(Rest[0]);
}

/// The read of the two if there is one, or else the call that leads to it from the function.
Span placeOf(const Unit &U, const Need &Wanted) {
  const Access *Made =
      Wanted.Met.Earlier->What == Access::Read ? Wanted.Met.Earlier : Wanted.Met.Later;
  const Stmt *Node = Made->Node;
  for (const Point *Next = Made->At;
       Wanted.Function && Next->Parent && Next->Function != Wanted.Function; Next = Next->Parent)
    Node = Next->Statement;
  return U.expansion(Node->getSourceRange());
}

bool canHoldBarrier(const FunctionDecl *Function) {
  const auto *Host = Function->getAttr<CUDAHostAttr>();
  return runsOnDevice(Function) && (!Host || Host->isImplicit());
}

} // namespace

void BarrierPlacer::add(ArrayRef<Race> Races, const LockstepCode &Origin) {
  std::vector<Need> Needs;
  for (const Race &Met : Races) {
    Needs.push_back(needOf(Met));
    Needs.back().Met = Met;
  }
  // From the inside, and from the end of each block, so that a barrier serves as many as it can.
  std::vector<size_t> Order(Needs.size());
  std::iota(Order.begin(), Order.end(), 0);
  std::ranges::sort(Order, {}, [&](size_t Index) {
    return std::tuple(~commonPoint(Races[Index])->Depth, ~Needs[Index].Position, Index);
  });

  std::map<std::pair<const Stmt *, Barrier::Kind>, Barrier> Chosen;
  llvm::MapVector<const FunctionDecl *, LockstepCode> ByFunction;
  for (size_t Index : Order) {
    Need &Wanted = Needs[Index];
    auto IsChosen = [&](const Stmt *Other) {
      auto Found = Chosen.find({Other, Barrier::After});
      return Found != Chosen.end() && Found->second.Site.valid();
    };
    Barrier Added;
    bool IsServed = llvm::any_of(Wanted.Choices, IsChosen);
    // The barrier that ends a loop's turn may do for what follows the loop. The next analysis
    // tells.
    for (const Point *Inner : pathFrom(commonPoint(Wanted.Met), *Wanted.Met.Earlier))
      IsServed |= Inner->Statement != Wanted.Place.Statement && IsChosen(Inner->Statement) &&
                  !Wanted.Choices.empty() && Inner->Function == Wanted.Function;
    if (!IsServed && Wanted.Place.Statement) {
      auto [Entry, IsNew] = Chosen.try_emplace({Wanted.Place.Statement, Wanted.Place.What});
      if (IsNew && !isTaken(U, Wanted.Place) && canHoldBarrier(Wanted.Function))
        Added = Entry->second = writtenBarrier(U, Wanted.Place).Text;
      IsServed = Entry->second.Site.valid();
    }
    if (!IsServed)
      Wanted.Function = nullptr;
    LockstepCode &Code = ByFunction.try_emplace(Wanted.Function, Origin).first->second;
    if (Added.Site.valid()) {
      Code.Barriers.push_back(Added);
      Sites.emplace(Added.Site, Added.What);
      if (U.file(Added.Site.File).macroAround(Added.Site.Begin))
        InMacros.insert(Added.Site);
    }
    bool IsRead =
        Wanted.Met.Earlier->What == Access::Read || Wanted.Met.Later->What == Access::Read;
    if (Span Where = placeOf(U, Wanted);
        Where.valid() &&
        (!Code.Where.valid() || std::pair(!IsRead, Where) < std::pair(!Code.IsRead, Code.Where))) {
      Code.Where = Where;
      Code.IsRead = IsRead;
    }
  }
  for (auto &[Function, Code] : ByFunction) {
    Code.Function = Function ? functionId(U, Function) : "";
    U.recordOnce(Code);
  }
}

/// Each instance of a template and each use of a macro will run the barrier, with lanes of its own.
void BarrierPlacer::recordSitesIn(const FunctionDecl *Function) {
  llvm::MapVector<const Stmt *, std::vector<Fork>> Statements;

  Lanes.walk(Function, [&](const Stmt *Node, ArrayRef<Fork> Around) {
    const Stmt *Parent = parentOf(U, Node);
    if (!isa<Expr>(Node) || !isa_and_present<Expr, DeclStmt, ReturnStmt>(Parent))
      Statements[Node] = Around;
  });
  Span Definition = U.expansion(Function->getSourceRange());
  for (const Stmt *Statement : llvm::make_first_range(Statements)) {
    Span Text = U.expansion(Statement->getSourceRange());
    bool MayBeInMacro = !InMacros.empty() && (Statement->getBeginLoc().isMacroID() ||
                                              Statement->getEndLoc().isMacroID());
    for (Barrier::Kind What :
         {Barrier::After, Barrier::Before, Barrier::AfterCondition, Barrier::Split}) {
      if (!MayBeInMacro && llvm::none_of(Sites, [&](const auto &Site) {
            return Definition.contains(Site.first) && Site.first.Begin <= Text.End &&
                   Text.Begin <= Site.first.End;
          }))
        continue;
      WrittenBarrier Written = writtenBarrier(U, {What, Statement});
      // The opening of a block is written as what follows its brace.
      if (!Sites.contains({Written.Text.Site, Written.Text.What}))
        continue;
      WarpSite Site =
          siteAt(U, WarpSite::Barrier, Written.Token, Function, Statements.lookup(Written.Beside));
      Site.Where = Written.Text.Site;

      if (!Written.Beside || !canHoldBarrier(Function))
        Site.Guards.push_back({Text});
      U.recordOnce(Site);
      U.record(Written.Text);
    }
  }
}

void BarrierPlacer::record() {
  for (const FunctionDecl *Function : Lanes.functions()) {
    Span Definition = U.expansion(Function->getSourceRange());
    if (!InMacros.empty() ||
        llvm::any_of(Sites, [&](const auto &Site) { return Definition.contains(Site.first); }))
      recordSitesIn(Function);
  }
}

} // namespace cuda_migrate::lockstep
