#include "matchers/api/Table.h"
#include "matchers/rules/libraries/Cccl.h"
#include "matchers/rules/libraries/CudnnAndNpp.h"
#include "matchers/rules/libraries/Cusparse.h"
#include "matchers/rules/libraries/HelperHeaders.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

constexpr char CcclHelpers[] = {
#embed "helpers/cccl_helpers.h"
    , 0};
constexpr char CusparseHelpers[] = {
#embed "helpers/cusparse_helpers.h"
    , 0};
constexpr char CusolverHelpers[] = {
#embed "helpers/cusolver_helpers.h"
    , 0};
constexpr char CudnnHelpers[] = {
#embed "helpers/cudnn_helpers.h"
    , 0};
constexpr char NppHelpers[] = {
#embed "helpers/npp_helpers.h"
    , 0};

constexpr HelperHeader HelperHeaders[] = {
    {"cccl_helpers", CcclHelpers},         {"cusparse_helpers", CusparseHelpers},
    {"cusolver_helpers", CusolverHelpers}, {"cudnn_helpers", CudnnHelpers},
    {"npp_helpers", NppHelpers},
};

void plan(Planner &Plan) {
  auto Amend = [&](const ApiChange &Row, const ApiUse &Use, Proposal &Found) {
    amendCccl(Plan, Row, Use, Found);
    amendCusparse(Plan, Row, Use, Found);
    amendCudnn(Plan, Row, Found);
    amendNpp(Plan, Row, Use, Found);
  };
  planTableWithHelpers(Plan, HelperHeaders, Amend);
  planCccl(Plan);
}

const RuleRegistration RemovedLibraryApiRule({
    .Name = "removed-library-api",
    .Summary = "a removed name of Thrust, CUB, cuSPARSE, cuDNN, NPP or another library is used",
    .Needed = from<9010>,
    .Match =
        [](Finder &Find) {
          matchApiUses(Find);
          matchCccl(Find);
        },
    .Plan = plan,
    .Symptoms =
        {{.Pattern = "namespace 'thrust[A-Za-z0-9_:]*' has no "
                     "member.*'([A-Za-z0-9_]+)'|'([A-Za-z0-9_]+)' is not a member of 'thrust'",
          .Cause = "The header that declares this name is not included. Other Thrust headers used "
                   "to include it indirectly.",
          .IsFixed = [](StringRef Name) { return !thrustHeaderFor(Name).empty(); }},
         {.Pattern = "namespace 'cub[A-Za-z0-9_:]*' has no member|is not a member of "
                     "'cub'|'(cusparse|cusolver|cublas|cudnn)[A-Z][A-Za-z0-9_]*'" UNDECLARED,
          .Cause = "The library no longer has this name, or its header is not included.",
          .Command = Symptom::Manual}},
});

} // namespace
} // namespace cuda_migrate
