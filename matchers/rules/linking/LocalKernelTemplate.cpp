#include "matchers/project/BuildEdits.h"
#include "matchers/rules/linking/Linkage.h"
#include "matchers/rules/linking/SeparateCompilation.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

constexpr StringRef LocalKernelTemplateOption = "-static-global-template-stub=false";

void planLocalKernelTemplate(Planner &Plan) {
  const Program &P = Plan.program();
  // One finding stands for all the instances of a template.
  std::set<std::tuple<Span, std::string, std::string>> Done;
  for (const SymbolImport &Used : importsOf(Plan))
    if (Used.IsInstance && !isCompiledSeparately(P, Used.Definer) &&
        !isBuiltWith(P, Used.Definer, LocalKernelTemplateOption) &&
        Done.emplace(Used.Where, Used.User, Used.Definer).second &&
        Plan.links().mayLinkTogether(Used.User, Used.Definer))
      Plan.report(Used.Where,
                  formatv("kernel '{0}' is instantiated in {1}, and now stays local to that file",
                          Used.Name, P.displayPath(Used.Definer)),
                  buildWith(Plan, Used, LocalKernelTemplateOption));
}

const RuleRegistration LocalKernelTemplateRule({
    .Name = "local-kernel-template",
    .Summary = "a kernel template is launched in one file and instantiated in another",
    .Needed = from<13000>,
    .FaultCompiles = true,
    .Collect = collectLinkage,
    .Plan = planLocalKernelTemplate,
    .Symptoms = {{.Pattern = "undefined reference to 'void [A-Za-z0-9_:]+<",
                  .Cause = "No file instantiates this template for others to use. Since CUDA 13 "
                           "each instantiation of a kernel template is local to its file."}},
});

} // namespace
} // namespace cuda_migrate
