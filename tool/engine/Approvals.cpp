#include "tool/engine/Approvals.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

std::set<Edit> unshiftedEdits(const Fix &Remedy, const Changes &Made) {
  std::set<Edit> Edits;
  for (const Edit &Change : Remedy.Edits)
    Edits.insert({unshifted(Made, Change.Where), Change.Text});
  return Edits;
}

std::set<Edit> contentOf(const Fix &Remedy, const Changes &Made) {
  std::set<Edit> Written = unshiftedEdits(Remedy, Made);
  for (const Helper &Added : Remedy.Helpers)
    Written.insert({unshifted(Made, Added.Where), Added.Code});
  return Written;
}

} // namespace

FindingKey keyOf(const Finding &Found, const Changes &Made) {
  return {Found.Rule, unshifted(Made, Found.Where.start())};
}

std::set<const Fix *> Approvals::declinedIn(ArrayRef<Finding> Findings, const Changes &Made) const {
  std::set<const Fix *> Fixes, Seen;
  for (const Finding &Found : Findings) {
    const Fix *Remedy = Found.Remedy.get();
    if (!Remedy)
      continue;
    bool IsTooLate =
        Closed && Seen.insert(Remedy).second && !Approved.contains(contentOf(*Remedy, Made));
    if (IsTooLate || Declined.contains(keyOf(Found, Made)))
      Fixes.insert(Remedy);
  }
  return Fixes;
}

bool Approvals::isApprovedByRule(const std::string &Rule, const Fix &Remedy,
                                 const Changes &Made) const {
  auto Assumptions = WholeRules.find(Rule);
  if (Assumptions == WholeRules.end())
    return false;
  if (!Remedy.safe() && !AllowUnsafe && !Assumptions->second.contains(Remedy.Assumption))
    return false;
  return none_of(unshiftedEdits(Remedy, Made),
                 [&](const Edit &Change) { return DeclinedEdits.contains(Change); });
}

bool Approvals::approve(const Program &P, ArrayRef<Finding> Findings, const Changes &Made,
                        ArrayRef<const Fix *> Chosen) {
  std::vector<const Fix *> Open;
  copy_if(Chosen, std::back_inserter(Open),
          [&](const Fix *Next) { return !Approved.contains(contentOf(*Next, Made)); });
  std::map<const Fix *, std::vector<Finding>> ByFix;
  for (const Finding &Found : Findings)
    ByFix[Found.Remedy.get()].push_back(Found);

  bool AllApproved = true;
  size_t Count = Answered + Open.size();
  for (const Fix *Next : Open) {
    const std::vector<Finding> &Fixed = ByFix[Next];
    const std::string &Rule = Fixed[0].Rule;
    ++Answered;
    Answer Said =
        isApprovedByRule(Rule, *Next, Made) ? Answer::Yes : Ask({P, *Next, Fixed, Answered, Count});
    if (Said == Answer::Quit) {
      close();
      return false;
    }
    if (Said == Answer::No) {
      for (const Finding &Found : Fixed)
        Declined.insert(keyOf(Found, Made));
      DeclinedEdits.merge(unshiftedEdits(*Next, Made));
      AllApproved = false;
      continue;
    }
    Approved.insert(contentOf(*Next, Made));
    if (Said == Answer::AllOfRule)
      WholeRules[Rule].insert(Next->Assumption);
  }
  // These fixes may move a declined finding, which would then pass for a new one of its rule.
  if (AllApproved)
    for (const std::string &Rule : make_first_range(Declined))
      WholeRules.erase(Rule);
  return AllApproved;
}

} // namespace cuda_migrate
