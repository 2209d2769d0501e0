#include "matchers/rules/warp/lockstep/Trials.h"

#include "llvm/ADT/SetOperations.h"

using namespace clang;

namespace cuda_migrate::lockstep {
namespace {

constexpr size_t MostLaunches = 4;
constexpr unsigned MostWarps = 8, MostForcedTrials = 4, MostSmallParameters = 4;

/// `s[8 * y + x]` in a block that is wider than 8, which shows that the width was guessed wrongly.
bool overlapsRows(const Access &Made, int64_t Width) {
  if (!Made.IsShared || Made.What != Access::Write || !Made.isExact() ||
      Made.Address.commonTo(Made.Lanes))
    return false;
  for (int64_t Lane = Width; Lane < LaneCount; ++Lane)
    for (int64_t Other = 0; Other < Width; ++Other)
      if (hasLane(Made.Lanes, Lane) && hasLane(Made.Lanes, Other) && Lane % Width != Other &&
          Made.Address[Lane] == Made.Address[Other])
        return true;
  return false;
}

bool isGuessed(const Access &Made) {
  return Made.IsShared && (Made.Address.Sources & LaneValue::Guess);
}

class Trials {
public:
  Trials(const Unit &Parsed, Traits &Summaries, const FunctionDecl *Function, TrialLog &Shared)
      : U(Parsed), Code(Summaries), Root(Function), Log(Shared) {}

  std::vector<Race> run(const std::set<Launch> &Launches, const Trial &Caller) {
    std::vector<Trial> Plain = plainTrials(Launches, Caller);
    Trial Narrow = Plain.front();
    std::erase_if(Plain, [&](const Trial &Next) { return !cover(Next); });
    if (Plain.empty()) {
      Narrow.Given.Block = {8, 8, 1};
      cover(Plain.emplace_back(Narrow));
    }
    // A size may as well be that of a row.
    if (Trial ByRow = Plain.front(); ByRow.Given.Block[1] > 1 && usesGuess()) {
      ByRow.Guess = ByRow.Given.Block[0];
      run(ByRow);
    }
    if (usesGuess())
      coverWithSmallGuesses(Plain.front());
    // Plain global memory is written and read for many reasons. An exchange hands a value on.
    auto IsPlain = [](const Race &Met) {
      return !Met.Later->IsShared && !Met.Later->IsVolatile && !Met.Earlier->IsVolatile;
    };
    if (llvm::none_of(Races, [&](const Race &Met) {
          return IsPlain(Met) && Met.Earlier->What == Access::Write;
        }))
      std::erase_if(Races, IsPlain);
    return std::move(Races);
  }

private:
  /// A size that is not known is most often that of the block.
  std::vector<Trial> plainTrials(const std::set<Launch> &Launches, const Trial &Caller) {
    using Block = std::array<int64_t, 3>;
    std::vector<Block> Usual = {{256, 1, 1}, {32, 1, 1}};
    if (Code.has(Root, Traits::OtherAxes))
      Usual = {{32, 8, 1}, {16, 16, 1}};
    std::vector<Trial> Plain;
    for (const Launch &Known : Launches.empty() ? std::set<Launch>{{}} : Launches)
      for (const Block &Size : Known.threads() ? std::vector{Known.Block} : Usual) {
        if (!Known.threads())
          GuessedBlocks.insert(Size);
        Trial &Next = Plain.emplace_back(Caller);
        Next.Given = {Size, Known.Arguments};
        Next.Guess = Next.Given.threads();
      }
    // The smallest blocks and the largest differ most.
    if (Plain.size() > MostLaunches)
      Plain.erase(Plain.begin() + MostLaunches / 2, Plain.end() - MostLaunches / 2);
    return Plain;
  }

  /// False if the block's size was guessed, and does not fit the code.
  bool run(const Trial &Next) {
    size_t First = Log.Accesses.size();
    Log.LeftRow = false;
    std::vector<Race> Found = Interpreter(U, Code, Next, Log).run(Root);
    if (GuessedBlocks.contains(Next.Given.Block) && Next.Given.Block[1] > 1) {
      if (Log.LeftRow ||
          llvm::any_of(llvm::drop_begin(Log.Accesses, First),
                       [&](const Access &Made) { return overlapsRows(Made, Next.Given.Block[0]); }))
        return false;
      // In a block that is too wide, a tile's halo lies on elements of other threads.
      std::erase_if(Found, [](const Race &Met) {
        return Met.Earlier->What == Met.Later->What &&
               (Met.Earlier->Address.Sources & LaneValue::Thread);
      });
    }
    if (Next.Guess == SmallGuess || Next.SmallParameter)
      dropRacesOfLayout(Found, First);
    keep(Found);
    return true;
  }

  bool cover(const Trial &Next) {
    Log.Tests.clear();
    if (!run(Next))
      return false;
    runOtherWarps(Next);
    runUnseenBranches(Next);
    return true;
  }

  /// For all unknown numbers at once, and for each parameter alone, as a small count hides the
  /// rest.
  void coverWithSmallGuesses(const Trial &Plain) {
    Trial Small = Plain;
    Small.Guess = SmallGuess;
    cover(Small);
    Small = Plain;
    unsigned Count = 0;
    for (auto [Index, Parameter] : llvm::enumerate(Root->parameters()))
      if (Parameter->getType()->isIntegerType() && Parameter != Plain.ThreadNumber &&
          (Index >= Plain.Given.Arguments.size() || !Plain.Given.Arguments[Index]) &&
          ++Count <= MostSmallParameters && isRead(Parameter)) {
        Small.SmallParameter = Parameter;
        cover(Small);
      }
  }

  bool isRead(const ParmVarDecl *Parameter) const {
    return isa<CXXConstructorDecl>(Root) || llvm::any_of(nodesOf(U, Root), [&](const Stmt *Node) {
             return isa<DeclRefExpr>(Node) && cast<DeclRefExpr>(Node)->getDecl() == Parameter;
           });
  }

  bool usesGuess() const { return llvm::any_of(Log.Accesses, isGuessed); }

  void keep(ArrayRef<Race> Found) {
    for (const Race &Met : Found)
      if (Known
              .insert({Met.Earlier->At->Key, Met.Earlier->Node, Met.Later->At->Key, Met.Later->Node,
                       commonPoint(Met)->Depth})
              .second)
        Races.push_back(Met);
  }

  /// The outcomes that are wanted and were not seen, of the tests that rest on these sources.
  std::map<const Stmt *, bool> unseenOutcomes(unsigned Sources) const {
    std::map<const Stmt *, bool> Unseen;
    for (const auto &[Test, Had] : Log.Tests)
      for (bool Outcome : {false, true})
        if ((Had.Sources & Sources) && Had.Wanted[Outcome] && !Had.Seen[Outcome])
          Unseen[Test] = Outcome;
    return Unseen;
  }

  void runOtherWarps(Trial Next) {
    unsigned Warps = llvm::divideCeil(Next.Given.threads(), LaneCount);
    std::set<std::pair<const Stmt *const, bool>> &Missed = InNoWarp[Next.Given.Block];
    // Each guess and each forced branch would send all warps after the same outcomes again.
    if (U.program().EarlierMemos && llvm::set_is_subset(unseenOutcomes(LaneValue::Thread), Missed))
      return;
    for (unsigned Count = 1;
         Count < std::min(Warps, MostWarps) && !unseenOutcomes(LaneValue::Thread).empty();
         ++Count) {
      Next.Warp = Count == 1 ? Warps - 1 : Count - 1;
      run(Next);
    }
    for (const auto &Outcome : unseenOutcomes(LaneValue::Thread))
      Missed.insert(Outcome);
  }

  /// An unknown distance may be short, unless it also places writes and so lays the array out.
  void dropRacesOfLayout(std::vector<Race> &Found, size_t First) const {
    std::set<size_t> WrittenAtGuess, WrittenPlainly;
    for (const Access &Made : llvm::drop_begin(Log.Accesses, First))
      if (Made.What != Access::Read)
        (isGuessed(Made) ? WrittenAtGuess : WrittenPlainly).insert(regionOf(Made.Low));
    std::erase_if(Found, [&](const Race &Met) {
      size_t Array = regionOf(Met.Later->Low);
      return !Met.Later->IsShared ||
             (WrittenAtGuess.contains(Array) &&
              (WrittenPlainly.contains(Array) || isGuessed(*Met.Earlier) == isGuessed(*Met.Later)));
    });
  }

  void runUnseenBranches(Trial Next) {
    for (unsigned Count = 0; Count < MostForcedTrials; ++Count) {
      std::map<const Stmt *, bool> Unseen = unseenOutcomes(LaneValue::Guess | LaneValue::Launch);
      if (Unseen.empty())
        return;
      // What opened the way to these tests stays forced.
      for (auto [Test, Outcome] : Unseen)
        Next.Forced[Test] = Outcome;
      run(Next);
      runOtherWarps(Next);
      if (Unseen == unseenOutcomes(LaneValue::Guess | LaneValue::Launch))
        return;
    }
  }

  const Unit &U;
  Traits &Code;
  const FunctionDecl *Root;
  TrialLog &Log;
  std::set<std::array<int64_t, 3>> GuessedBlocks;
  /// By the size of the block: the outcomes that none of its warps had.
  std::map<std::array<int64_t, 3>, std::set<std::pair<const Stmt *const, bool>>> InNoWarp;
  std::vector<Race> Races;
  llvm::DenseSet<std::tuple<uint64_t, const Expr *, uint64_t, const Expr *, unsigned>> Known;
};

} // namespace

const Point *commonPoint(const Race &Met) {
  const Point *One = Met.Earlier->At, *Other = Met.Later->At;
  while (One != Other)
    if (One->Depth > Other->Depth)
      One = One->Parent;
    else
      Other = Other->Parent;
  return One;
}

std::vector<Race> findRaces(const Unit &U, Traits &Code, const FunctionDecl *Root,
                            const std::set<Launch> &Launches, const Trial &Caller, TrialLog &Log) {
  std::vector<Race> Races = Trials(U, Code, Root, Log).run(Launches, Caller);
  Log.AllWriteOneElement = llvm::any_of(Log.Accesses, [](const Access &Made) {
    return Made.What == Access::Write && Made.Lanes == WholeWarp &&
           Made.Address.commonTo(WholeWarp);
  });
  return Races;
}

} // namespace cuda_migrate::lockstep
