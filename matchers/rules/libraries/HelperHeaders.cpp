#include "matchers/rules/libraries/HelperHeaders.h"

#include "matchers/api/Table.h"
#include "matchers/model/Failure.h"
#include "matchers/plan/GeneratedHeader.h"
#include "matchers/plan/VersionGuard.h"
#include "matchers/rules/libraries/Precisions.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// Gives one header to the fixes that use it.
class Supplier {
public:
  Supplier(Planner &Planning, const HelperHeader &Supplied)
      : Plan(Planning), P(Planning.program()), Header(Supplied),
        FileName(Header.Stem.str() + ".h") {}

  bool serves(const ApiChange &Row) const { return Row.Include == FileName; }

  bool mayBeWanted() const {
    return any_of(apiChanges(), [&](const ApiChange &Row) {
      return serves(Row) && !Plan.spellingsOf(Row.identifier()).empty();
    });
  }

  void want(const ApiChange &Row, const Proposal &Found) {
    for (const RawToken &Token : lex(Found.Needs.empty() ? Row.With : Found.Needs))
      if (Token.isIdentifier())
        Wanted[Found.Where].insert(Token.Text.str());
  }

  /// Decides where the header is and what it holds, given the findings that get a fix.
  void prepare(const std::set<Span> &Fixed) {
    std::set<std::string> Users;
    std::map<std::string, std::vector<Span>> Points;
    for (const auto &[Where, Names] : Wanted)
      if (Fixed.contains(Where)) {
        Users.insert(Where.File);
        Points[Where.File].push_back(Where);
        Needed.insert(Names.begin(), Names.end());
      }
    std::optional<GeneratedHeader> Target = refillLost();
    if (Users.empty())
      return;
    if (!Target)
      Target.emplace(P, Header.Stem, Users);
    Obstacle = toString(write(*Target, Written));
    for (const auto &[File, Its] : Points)
      Target->include(Its, Includes[File]);
  }

  void supply(Proposal &Found) {
    // The engine has taken the header for one of the toolkit's.
    std::erase_if(Found.Helpers, [&](const Helper &Added) {
      return StringRef(Added.Code).contains("<" + FileName + ">");
    });
    const Fix &Included = Includes[Found.Where.File];
    Found.Helpers.insert(Included.Helpers.begin(), Included.Helpers.end());
    if (Found.Assumption.empty())
      Found.Assumption = Included.Assumption;
    Found.Reason = Obstacle;
    if (Found.Reason.empty())
      Found.Reason = toString(guard(Found));
    Found.Edits.insert(Written.Edits.begin(), Written.Edits.end());
  }

private:
  StringRef text() const {
    // libFormat takes longer than an editor can wait after each key.
    static StringMap<std::string> Expanded;
    auto [Known, IsNew] = Expanded.try_emplace(Header.Stem);
    return IsNew ? Known->second = expandPrecisions(Header.Text) : Known->second;
  }

  bool hasPart(StringRef Name) const {
    return any_of(split(text(), '\n'), [&](StringRef Line) {
      return Line.consume_front("//:") && is_contained(split(Line, ' '), Name);
    });
  }

  Error write(const GeneratedHeader &Target, Fix &Change) const {
    for (const std::string &Name : Needed)
      for (const Span &Own : Plan.definitionsOf(Name))
        if (hasPart(Name) && !isGeneratedHeader(P.file(Own.File), Header.Stem))
          return failure("the fix would add {0}, which {1} defines too; rename that", Name,
                         P.displayPlace(Own));
    auto IsUsed = [&](StringRef Name) { return Needed.contains(Name.str()) || isUsed(Name); };
    return Target.write(text(), IsUsed, Change);
  }

  /// Whether the project has a part's name from an earlier fix.
  bool isUsed(StringRef Name) const {
    auto IsOutside = [&](const Span &Where) {
      return !isGeneratedHeader(P.file(Where.File), Header.Stem);
    };
    return any_of(Plan.spellingsOf(Name), IsOutside) &&
           none_of(Plan.definitionsOf(Name), IsOutside);
  }

  /// Returns one of the lost headers, which new uses then share.
  std::optional<GeneratedHeader> refillLost() {
    std::optional<GeneratedHeader> Last;
    auto Lost = GeneratedHeader::findLost(Plan, Header.Stem);
    // A missing header of the project's own may have the same name.
    if (Lost.empty() || none_of(apiChanges(), [&](const ApiChange &Row) {
          return serves(Row) && isUsed(successorOf(Row)) && hasPart(successorOf(Row));
        }))
      return Last;
    for (const auto &[Path, Lines] : Lost) {
      Fix Refill;
      if (Error Stuck = write(Last.emplace(P, Path), Refill))
        reportLost(Plan, Lines, std::move(Stuck));
      else
        reportLost(Plan, Lines, std::move(Refill));
    }
    return Last;
  }

  /// The planner writes both forms only for a fix whose edits are all in one place.
  Error guard(Proposal &Found) const {
    const VersionRange &Versions = Plan.options().Versions;
    const SourceFile &File = P.file(Found.Where.File);
    Release Successor = Found.Versions.Successor;
    if (Versions.first() >= Successor ||
        File.isForOtherToolkits(Found.Where.Begin, Versions.before(Successor)))
      return Error::success();
    Expected<Fix> Guarded = guardByVersion(File, Found);
    if (!Guarded)
      return Guarded.takeError();
    Found.Edits = Guarded->Edits;
    Found.Helpers = Guarded->Helpers;
    Found.Versions.Successor = 0;
    return Error::success();
  }

  Planner &Plan;
  const Program &P;
  const HelperHeader &Header;
  std::string FileName;
  std::map<Span, std::set<std::string>> Wanted;
  std::set<std::string> Needed;
  /// The edit to the header, or why there is none.
  Fix Written;
  std::string Obstacle;
  std::map<std::string, Fix> Includes;
};

} // namespace

bool lacksLibrary(Planner &Plan, const ApiChange &Row, const Span &Where) {
  return !Plan.options().HasToolkit || any_of(Plan.readersOf(Where.File), [&](ParseId Id) {
    return any_of(Plan.program().index(Id).MissingHeaders, [&](StringRef Name) {
      return Name.starts_with(Row.Library) && !Name.contains("helpers");
    });
  });
}

void planTableWithHelpers(Planner &Plan, ArrayRef<HelperHeader> Headers, Amendment Amend) {
  std::vector<Supplier> Suppliers;
  for (const HelperHeader &Header : Headers)
    Suppliers.emplace_back(Plan, Header);
  auto PlanTable = [&](Planner &Planning, auto Serve) {
    planTableWith(Planning, [&](const ApiChange &Row, const ApiUse &Use, Proposal &Found) {
      Amend(Row, Use, Found);
      auto Next = find_if(Suppliers, [&](const Supplier &One) { return One.serves(Row); });
      if (Next == Suppliers.end() || Found.Message.empty())
        return;
      if (lacksLibrary(Planning, Row, Found.Where))
        Found.Reason = "it takes the library's headers to check the fix; install them, or name a "
                       "toolkit that has them with --cuda-path";
      else if (Found.Reason.empty())
        Serve(*Next, Row, Found);
    });
  };

  // All fixes share one edit to a header, so a trial run first shows what they need.
  std::set<Span> Fixed;
  if (any_of(Suppliers, std::mem_fn(&Supplier::mayBeWanted))) {
    Planner Trial = Plan;
    Trial.takeFindings();
    PlanTable(Trial,
              [](Supplier &Next, const ApiChange &Row, Proposal &Found) { Next.want(Row, Found); });
    for (const Finding &Found : Trial.takeFindings())
      if (Found.Remedy)
        Fixed.insert(Found.Where);
  }
  for (Supplier &Next : Suppliers)
    Next.prepare(Fixed);
  PlanTable(Plan, [](Supplier &Next, const ApiChange &, Proposal &Found) { Next.supply(Found); });
}

} // namespace cuda_migrate
