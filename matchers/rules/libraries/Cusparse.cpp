#include "matchers/rules/libraries/Cusparse.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// The descriptor that a `cusparseSetMatType` gives this type. Empty if that is not plain.
StringRef descriptorGiven(const Program &P, const Span &Type) {
  const SourceFile &File = P.file(Type.File);
  for (const Span &Setter : File.spellingsOf("cusparseSetMatType"))
    if (auto Call = callAt(File, Setter);
        Call && Call->Arguments.size() == 2 && Call->Arguments[1] == Type)
      return P.text(Call->Arguments[0]);
  return "";
}

/// The helpers refuse these types at run time, and the user should hear of it before.
std::string assumedOfMatrix(Planner &Plan, const ApiChange &Row, const ApiUse &Use) {
  const Program &P = Plan.program();
  if (Row.Include.empty() ||
      none_of(std::array{"csrm", "csrge", "sv", "dense"}, [&](StringRef Part) {
        return StringRef(Row.Name).contains(Part) && !StringRef(Row.Name).contains("gtsv");
      }))
    return "";
  for (StringRef Type : {"SYMMETRIC", "HERMITIAN", "TRIANGULAR"})
    for (const Span &Set : Plan.ownSpellings(("CUSPARSE_MATRIX_TYPE_" + Type).str())) {
      if (isGeneratedHeader(P.file(Set.File), "cusparse_helpers"))
        continue;
      // The factors of a preconditioner are triangular, beside a general matrix.
      StringRef Descriptor = descriptorGiven(P, Set);
      bool IsThisOne = any_of(Use.Call.Arguments,
                              [&](const Span &Given) { return P.text(Given) == Descriptor; });
      if (Type != "TRIANGULAR" || (IsThisOne && !StringRef(Row.Name).contains("sv")))
        return formatv("the matrix does not have the {0} type that is set at {1}; the generic API "
                       "does not support it, so the call would fail",
                       Type.lower(), P.displayPlace(Set));
    }
  return "";
}

} // namespace

void amendCusparse(Planner &Plan, const ApiChange &Row, const ApiUse &Use, Proposal &Found) {
  if (Row.Library != "cusparse")
    return;
  if (Use.OnDeviceOnly)
    Found.Reason = "cuSPARSE can no longer be called in device code; call it from the host";
  else if (Found.Assumption.empty())
    Found.Assumption = assumedOfMatrix(Plan, Row, Use);
}

} // namespace cuda_migrate
