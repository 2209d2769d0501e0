#include "matchers/ast/Recovery.h"
#include "matchers/plan/Planner.h"
#include "matchers/plan/Unchecked.h"
#include "matchers/plan/VersionGuard.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// NVRTC has no headers but those that its caller gives it.
bool addsIncludeForNvrtc(Planner &Plan, const Proposal &Proposed) {
  return any_of(Proposed.Helpers, [&](const Helper &Added) {
    return Added.Order == Helper::Include &&
           any_of(Plan.readersOf(Added.Where.File),
                  [&](ParseId Id) { return Plan.program().command(Id).ForNvrtc; });
  });
}

} // namespace

void Planner::report(const Proposal &Proposed) {
  const VersionRange &Versions = Options.Versions;
  const Span &Where = Proposed.Where;
  auto [Ended, Successor] = Proposed.Versions;
  if (Proposed.Message.empty() || Versions.last() < Ended || !isOurs(Where))
    return;
  const SourceFile &File = P.file(Where.File);
  if (File.isForOtherToolkits(Where.Begin, Versions.since(Ended)))
    return;
  if (!Proposed.Reason.empty())
    leave(Where, Proposed.Message, Proposed.Reason);
  else if (addsIncludeForNvrtc(*this, Proposed))
    leave(
        Where, Proposed.Message,
        "the fix needs an #include, and NVRTC, which compiles this file, may not find the header");
  else if (Versions.first() < Successor &&
           !File.isForOtherToolkits(Where.Begin, Versions.before(Successor)))
    report(Where, Proposed.Message, guardByVersion(File, Proposed));
  else
    report(Where, Proposed.Message, Fix{Proposed.Edits, Proposed.Helpers, {}, Proposed.Assumption});
}

Proposal agree(ArrayRef<Proposal> Readings) {
  Proposal Gravest = *std::ranges::max_element(Readings, {}, [](const Proposal &Next) {
    return std::tuple(!Next.Message.empty(), !Next.Reason.empty(), !Next.Assumption.empty());
  });
  for (const Proposal &Other : Readings) {
    Gravest.Helpers.insert(Other.Helpers.begin(), Other.Helpers.end());
    if (Gravest.Reason.empty() && Other.Edits != Gravest.Edits)
      Gravest.Reason =
          "this code is in a macro, a template or a header whose uses need different edits";
  }
  return Gravest;
}

std::vector<Proposal> Planner::agreedProposals() const {
  std::map<Span, std::vector<Proposal>> ByPlace;
  for (const Parse &Done : P.Parses)
    if (auto Own = Done.Index->Proposals.find(Current->Name.str());
        Own != Done.Index->Proposals.end())
      for (const Proposal &Next : Own->second)
        ByPlace[Next.Where].push_back(Next);

  std::vector<Proposal> Agreed;
  for (const auto &Readings : make_second_range(ByPlace))
    if (Proposal Gravest = agree(Readings); !Gravest.Message.empty())
      Agreed.push_back(std::move(Gravest));
  return Agreed;
}

void reportProposals(Planner &Plan) {
  for (const Proposal &Agreed : Plan.agreedProposals())
    Plan.report(Agreed);
  reportUnchecked(Plan);
}

} // namespace cuda_migrate
