#include "tool/report/Series.h"

#include "tool/project/SavedText.h"
#include "tool/report/Diff.h"

#include <list>

using namespace llvm;
namespace tooling = clang::tooling;

namespace cuda_migrate {
namespace {

/// Every text that a file has held, in order, with the steps that add and remove each piece. Steps
/// count from 1.
class FileHistory {
public:
  FileHistory(const Program &Project, std::string File)
      : P(Project), Path(std::move(File)), Pieces{{textOnDisk(P, Path)}},
        EndsLinesInCr(endsLinesInCr(textOnDisk(P, Path))) {}

  /// `Replaced` must outlive this.
  void addRound(const tooling::Replacements &Replaced, function_ref<size_t(const Span &)> StepOf) {
    Next = Pieces.begin();
    Offset = 0;
    for (const tooling::Replacement &Change : Replaced) {
      Span Where{Path, Change.getOffset(), Change.getOffset() + Change.getLength()};
      advanceTo(Where.Begin);
      auto First = Next;
      advanceTo(Where.End);
      // No step can edit text that a later one adds.
      size_t Step = StepOf(Where);
      if (First != Pieces.begin() && Next != Pieces.end())
        Step = std::max(Step, std::min(std::prev(First)->Added, Next->Added));
      for (const Piece &Old : make_range(First, Next))
        Step = std::max(Step, Old.Added);
      for (Piece &Old : make_range(First, Next))
        Old.Removed = std::min(Old.Removed, Step);
      Pieces.insert(Next, {Change.getReplacementText(), Step});
    }
  }

  FileStep step(size_t Step) const {
    std::string Before, Inserted;
    tooling::Replacements Replaced;
    size_t Begin = 0;
    auto EndReplacement = [&] {
      if (Begin < Before.size() || !Inserted.empty())
        cantFail(Replaced.add({Path, unsigned(Begin), unsigned(Before.size() - Begin), Inserted}));
      Inserted.clear();
    };
    for (const Piece &Part : Pieces) {
      bool Was = Part.isThereAfter(Step - 1), Is = Part.isThereAfter(Step);
      if (Was && Is) {
        EndReplacement();
        Before += saved(Part);
        Begin = Before.size();
      } else if (Was || Is) {
        (Was ? Before : Inserted) += saved(Part);
      }
    }
    EndReplacement();
    bool IsNew = Before.empty() && !P.OnDisk.at(Path);
    return {Path, IsNew ? std::nullopt : std::optional(Before), Replaced};
  }

private:
  static constexpr size_t Never = SIZE_MAX;

  struct Piece {
    StringRef Text;
    size_t Added = 0, Removed = Never;

    bool isThereAfter(size_t Step) const {
      return !Text.empty() && Added <= Step && Step < Removed;
    }
  };

  /// Parts the piece that holds this offset of the latest text.
  void advanceTo(size_t Target) {
    for (; Offset < Target; ++Next) {
      if (Next->Removed != Never)
        continue;
      size_t Length = Target - Offset;
      if (Length < Next->Text.size())
        Pieces.insert(std::next(Next), {Next->Text.drop_front(Length), Next->Added});
      Next->Text = Next->Text.take_front(Length);
      Offset += Next->Text.size();
    }
  }

  std::string saved(const Piece &Part) const {
    if (!EndsLinesInCr || Part.Added == 0)
      return Part.Text.str();
    tooling::Replacements Insertion({Path, 0, 0, Part.Text});
    return asSaved(P, Path, Insertion).begin()->getReplacementText().str();
  }

  const Program &P;
  std::string Path;
  std::list<Piece> Pieces;
  bool EndsLinesInCr;
  std::list<Piece>::iterator Next;
  size_t Offset = 0;
};

/// A rule that had to wait for another's fixes comes after it.
std::vector<std::string> rulesInOrder(ArrayRef<FixRound> Rounds) {
  std::map<std::string, size_t> LastRound;
  for (auto [Index, Round] : enumerate(Rounds))
    for (const std::string &Rule : make_second_range(Round.Rules))
      LastRound[Rule] = Index;
  std::vector<std::string> Rules;
  append_range(Rules, make_first_range(LastRound));
  std::ranges::sort(Rules, {},
                    [&](const std::string &Rule) { return std::pair(LastRound[Rule], Rule); });
  return Rules;
}

/// The first step among the fixes that ask for this replacement. One that clears litter is wider
/// than its fix's edit, or beside it.
size_t stepFor(const Span &Replaced, const FixRound &Round, ArrayRef<std::string> Order) {
  auto Candidates = make_range(Round.Rules.equal_range(Replaced));
  if (Candidates.empty())
    Candidates = {Round.Rules.lower_bound({Replaced.File}),
                  Round.Rules.upper_bound({Replaced.File, UINT_MAX})};
  std::pair<size_t, size_t> Best(SIZE_MAX, Order.size());
  for (const auto &[Place, Rule] : Candidates) {
    int64_t Gap =
        int64_t(std::max(Place.Begin, Replaced.Begin)) - std::min(Place.End, Replaced.End);
    size_t Distance = Gap < 0 ? 0 : Gap + 1, Step = find(Order, Rule) - Order.begin() + 1;
    Best = std::min(Best, std::pair(Distance, Step));
  }
  return Best.second;
}

} // namespace

std::vector<RuleStep> stepsByRule(const Settled &Done) {
  std::vector<std::string> Order = rulesInOrder(Done.Rounds);
  std::map<std::string, FileHistory> Histories;
  for (const FixRound &Round : Done.Rounds)
    for (const auto &[Path, Replaced] : Round.Made) {
      FileHistory &History = Histories.try_emplace(Path, Done.Result, Path).first->second;
      History.addRound(Replaced, [&](const Span &Where) { return stepFor(Where, Round, Order); });
    }

  std::vector<RuleStep> Steps;
  for (auto [Index, Rule] : enumerate(Order)) {
    RuleStep Step{Rule};
    for (const FileHistory &History : make_second_range(Histories))
      if (FileStep File = History.step(Index + 1);
          !changedLines(File.Before.value_or(""), File.Replaced).empty())
        Step.Files.push_back(std::move(File));
    if (!Step.Files.empty())
      Steps.push_back(std::move(Step));
  }
  return Steps;
}

} // namespace cuda_migrate
