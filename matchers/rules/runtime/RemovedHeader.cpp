#include "matchers/plan/Planner.h"
#include "matchers/source/Edits.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

constexpr StringRef Runtime = "cuda_runtime.h";

struct Removed {
  StringRef Name;
  Era Versions;
  StringRef Successor = Runtime;
};

constexpr Removed Headers[] = {
    {"cuda_texture_types.h", {13000}},
    {"cuda_surface_types.h", {13000}},
    {"texture_fetch_functions.h", {13000}},
    {"surface_functions.h", {13000}},
    {"texture_fetch_functions.hpp", {9000}},
    {"sm_11_atomic_functions.h", {7000}},
    {"sm_12_atomic_functions.h", {7000}},
    {"sm_13_double_functions.h", {7000}},
    {"math_functions_dbl_ptx1.h", {7000}},
    {"math_functions_dbl_ptx3.h", {9000}},
    {"math_functions.hpp", {9010}},
    {"device_functions.hpp", {9010}},
    {"device_functions_decls.h", {9010}},
    {"nvToolsExt.h", {12090, 10000}, "nvtx3/nvToolsExt.h"},
    {"nvToolsExtCuda.h", {12090, 10000}, "nvtx3/nvToolsExtCuda.h"},
    {"nvToolsExtCudaRt.h", {12090, 10000}, "nvtx3/nvToolsExtCudaRt.h"},
};

/// Whether the file has the runtime's declarations without this line.
bool hasRuntime(const SourceFile &File, const Inclusion &Line) {
  return StringRef(File.path()).ends_with(".cu") ||
         any_of(File.includes(), [&](const Inclusion &Earlier) {
           return Earlier.Offset < Line.Offset && File.conditionsAt(Earlier.Offset).empty() &&
                  (Earlier.Name == Runtime || any_of(
                                                  Headers,
                                                  [&](const Removed &Old) {
                                                    return Old.Name == Earlier.Name &&
                                                           Old.Successor == Runtime;
                                                  }));
         });
}

/// NVRTC has what the old headers declared built in, and lacks cuda_runtime.h.
bool isOnlyForNvrtc(Planner &Plan, const std::string &File) {
  const std::vector<ParseId> &Readers = Plan.readersOf(File);
  return !Readers.empty() &&
         all_of(Readers, [&](ParseId Id) { return Plan.program().command(Id).ForNvrtc; });
}

void plan(Planner &Plan) {
  const Program &P = Plan.program();
  for (const auto &[Path, File] : P.Files)
    for (const Inclusion &Line : File->includes()) {
      const Removed *Old = std::ranges::find(Headers, Line.Name, &Removed::Name);
      if (Old == std::end(Headers) || any_of(make_first_range(P.Files), [&](StringRef Own) {
            return Own.ends_with("/" + Line.Name);
          }))
        continue;
      Span Name = nameIn(*File, Line);
      Plan.report(
          {Name,
           formatv("{0} is not in {1} or later", Line.Name, nameOf(Old->Versions.Ended)),
           Old->Versions,
           {Old->Successor == Runtime && (hasRuntime(*File, Line) || isOnlyForNvrtc(Plan, Path))
                ? removal(*File, lineOf(*File, Line))
                : Edit{Name, Old->Successor.str()}}});
    }
}

const RuleRegistration RemovedHeaderRule({
    .Name = "removed-header",
    .Summary = "a header of an old toolkit is included",
    .Needed = from<7000>,
    .Plan = plan,
    .Symptoms = {{.Pattern = "(cuda_(texture|surface)_types|texture_fetch_functions|surface_"
                             "functions|sm_1[123]_[a-z_]+|math_functions[a-z_13]*|device_functions["
                             "a-z_]*|nvToolsExt[A-Za-z]*)\\.h(pp)?: No such file",
                  .Cause = "The toolkit no longer has this header, or has moved it."}},
});

} // namespace
} // namespace cuda_migrate
