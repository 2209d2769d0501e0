#include "matchers/plan/Unchecked.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuda_migrate {

std::string absentHeaderBefore(Planner &Plan, const Span &Where) {
  for (ParseId Id : Plan.readersOf(Where.File)) {
    const UnitIndex &Index = Plan.program().index(Id);
    Place Point = Index.FirstEntered.at(Where.File);
    Point.back() = Where;
    if (StringRef Name = absentHeaderBefore(Index, Point); !Name.empty() && Index.covers(Where))
      return Name.str();
  }
  return "";
}

std::string absentHeaderBeside(Planner &Plan, const std::string &File) {
  for (ParseId Id : Plan.readersOf(File))
    if (const UnitIndex &Index = Plan.program().index(Id); !Index.AbsentHeaders.empty())
      return Index.AbsentHeaders.begin()->first;
  return "";
}

bool lacksOwnHeaderAfter(Planner &Plan, const Span &Where) {
  const Program &P = Plan.program();
  for (ParseId Id : Plan.readersOf(Where.File)) {
    Place Point = P.index(Id).FirstEntered.at(Where.File);
    Point.back() = Where;
    for (const auto &[Name, Asked] : P.index(Id).AbsentHeaders)
      if (P.command(Id).Assumed.empty() && isOwnHeader(P, Name, Asked) &&
          !hasTemplate(P.index(Id), Name) && comesBefore(Point, Asked))
        return true;
  }
  return false;
}

void reportUnchecked(Planner &Plan) {
  const Program &P = Plan.program();
  for (const Parse &Done : P.Parses)
    for (const Span &Use : Done.Index->Unchecked)
      if (Done.Command.Assumed.empty() && !Done.Command.Standalone &&
          !Done.Index->AbsentHeaders.empty() && P.has(Use.File) && Plan.isOurs(Use))
        Plan.note(Use.File,
                  llvm::formatv("{0} has a use of {1} that was not checked, since it depends on "
                                "declarations that were not found",
                                P.displayPath(Use.File), P.text(Use)));
}

} // namespace cuda_migrate
