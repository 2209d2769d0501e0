#include "tool/engine/Culprits.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// Past this many trials a group that fails is no longer split.
constexpr unsigned MaxTrials = 128;

class Bisection {
public:
  explicit Bisection(Trial Given) : Try(Given) {}

  /// Keeps what it can of the group. `Problem` is empty unless the group is known to fail.
  Error sift(ArrayRef<size_t> Group, std::string Problem) {
    if (Group.empty())
      return Error::success();
    std::set<size_t> Applied = Kept;
    Applied.insert(Group.begin(), Group.end());
    if (Problem.empty()) {
      ++Trials;
      if (Error Stuck = Try(Applied).moveInto(Problem))
        return Stuck;
    }
    if (Problem.empty()) {
      Kept = std::move(Applied);
      return Error::success();
    }
    if (Group.size() == 1 || Trials >= MaxTrials) {
      for (size_t Next : Group)
        Culprits[Next] = Problem;
      return Error::success();
    }
    return siftBoth(Group.take_front(Group.size() / 2), Group.drop_front(Group.size() / 2),
                    Problem);
  }

  Error siftBoth(ArrayRef<size_t> First, ArrayRef<size_t> Second, const std::string &Problem) {
    size_t Before = Culprits.size();
    if (Error Stuck = sift(First, Second.empty() ? Problem : ""))
      return Stuck;
    return sift(Second, Culprits.size() == Before ? Problem : "");
  }

  /// A candidate may have failed only for want of one that was tried later.
  Error acquit() {
    for (size_t Only : to_vector(make_first_range(Culprits))) {
      if (Culprits.size() == 1 || ++Trials >= MaxTrials)
        break;
      std::set<size_t> Applied = Kept;
      for (size_t Other : make_first_range(Culprits))
        if (Other != Only)
          Applied.insert(Other);
      Expected<std::string> Problem = Try(Applied);
      if (!Problem)
        return Problem.takeError();
      if (Problem->empty()) {
        std::erase_if(Culprits, [&](const auto &Entry) { return Entry.first != Only; });
        break;
      }
    }
    return Error::success();
  }

  std::map<size_t, std::string> Culprits;

private:
  Trial Try;
  std::set<size_t> Kept;
  unsigned Trials = 0;
};

} // namespace

Expected<std::map<size_t, std::string>> findCulprits(size_t Count, const std::set<size_t> &Likely,
                                                     const std::string &Problem, Trial Try) {
  std::vector<size_t> First, Last;
  for (size_t Next : seq(Count))
    (Likely.contains(Next) ? Last : First).push_back(Next);
  Bisection Search(Try);
  if (Error Stuck = Search.siftBoth(First, Last, Problem))
    return Stuck;
  if (Error Stuck = Search.acquit())
    return Stuck;
  return std::move(Search.Culprits);
}

} // namespace cuda_migrate
