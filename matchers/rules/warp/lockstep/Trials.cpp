#include "matchers/rules/warp/lockstep/Trials.h"

using namespace clang;

namespace cuda_migrate::lockstep {
namespace {

constexpr size_t MostLaunches = 4;
constexpr unsigned MostWarps = 8, MostForcedTrials = 4;
/// Odd and less than a warp, so that lanes which are this far apart meet.
constexpr int64_t SmallGuess = 5;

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

class Trials {
public:
  Trials(const Unit &Parsed, Traits &Summaries, const FunctionDecl *Function, TrialLog &Shared)
      : U(Parsed), Code(Summaries), Root(Function), Log(Shared) {}

  std::vector<Race> run(const std::set<Launch> &Launches, const Trial &Caller) {
    std::vector<Trial> Plain = plainTrials(Launches, Caller);
    for (const Trial &Next : Plain)
      run(Next);
    runOtherWarps(Plain.front());
    runWithSmallGuess(Code.has(Root, Traits::OtherAxes) ? Plain.front() : Plain.back());
    runUnseenBranches(Plain.front());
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

  void run(const Trial &Next) {
    size_t First = Log.Accesses.size();
    std::vector<Race> Found = Interpreter(U, Code, Next, Log).run(Root);
    if (!GuessedBlocks.contains(Next.Given.Block) ||
        llvm::none_of(llvm::drop_begin(Log.Accesses, First),
                      [&](const Access &Made) { return overlapsRows(Made, Next.Given.Block[0]); }))
      keep(Found);
  }

  void keep(ArrayRef<Race> Found) {
    for (const Race &Met : Found)
      if (Known
              .emplace(Met.Earlier->At->Key, Met.Earlier->Node, Met.Later->At->Key, Met.Later->Node,
                       commonPoint(Met)->Depth)
              .second)
        Races.push_back(Met);
  }

  /// The outcomes that are wanted and were not seen, of the tests that rest on these sources.
  std::map<const Expr *, bool> unseenOutcomes(unsigned Sources) const {
    std::map<const Expr *, bool> Unseen;
    for (const auto &[Test, Had] : Log.Tests)
      for (bool Outcome : {false, true})
        if ((Had.Sources & Sources) && Had.Wanted[Outcome] && !Had.Seen[Outcome])
          Unseen[Test] = Outcome;
    return Unseen;
  }

  void runOtherWarps(Trial Next) {
    unsigned Warps = llvm::divideCeil(Next.Given.threads(), LaneCount);
    for (unsigned Count = 1;
         Count < std::min(Warps, MostWarps) && !unseenOutcomes(LaneValue::Thread).empty();
         ++Count) {
      Next.Warp = Count == 1 ? Warps - 1 : Count - 1;
      run(Next);
    }
  }

  /// An unknown distance may be short, unless it also places writes and so lays the array out.
  void runWithSmallGuess(Trial Next) {
    auto IsGuessed = [](const Access &Made) { return Made.Address.Sources & LaneValue::Guess; };
    if (llvm::none_of(Log.Accesses, [&](const Access &Made) {
          return Made.IsShared && Made.What == Access::Read && IsGuessed(Made);
        }))
      return;
    size_t First = Log.Accesses.size();
    Next.Guess = SmallGuess;
    std::vector<Race> Found = Interpreter(U, Code, Next, Log).run(Root);
    std::set<size_t> LaidOut;
    for (const Access &Made : llvm::drop_begin(Log.Accesses, First))
      if (Made.What != Access::Read && IsGuessed(Made))
        LaidOut.insert(regionOf(Made.Low));
    std::erase_if(Found, [&](const Race &Met) {
      return !Met.Later->IsShared || LaidOut.contains(regionOf(Met.Later->Low));
    });
    keep(Found);
  }

  void runUnseenBranches(Trial Next) {
    for (unsigned Count = 0; Count < MostForcedTrials; ++Count) {
      std::map<const Expr *, bool> Unseen = unseenOutcomes(LaneValue::Guess | LaneValue::Launch);
      if (Unseen.empty())
        return;
      // What opened the way to these tests stays forced.
      for (auto [Test, Outcome] : Unseen)
        Next.Forced[Test] = Outcome;
      run(Next);
      if (Unseen == unseenOutcomes(LaneValue::Guess | LaneValue::Launch))
        return;
    }
  }

  const Unit &U;
  Traits &Code;
  const FunctionDecl *Root;
  TrialLog &Log;
  std::set<std::array<int64_t, 3>> GuessedBlocks;
  std::vector<Race> Races;
  std::set<std::tuple<uint64_t, const Expr *, uint64_t, const Expr *, unsigned>> Known;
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
  return Trials(U, Code, Root, Log).run(Launches, Caller);
}

} // namespace cuda_migrate::lockstep
