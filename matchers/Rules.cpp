#include "matchers/core/Rule.h"

#include "llvm/ADT/STLExtras.h"

namespace cuda_migrate {

Rule stringSymbolRule();
Rule symbolAddressRule();
Rule namespacedEnumRule();
Rule longSignatureRule();
Rule unresolvedFunctionRule();
Rule fortranBindingRule();
Rule textureReferenceRule();
Rule removedApiRule();
Rule removedHeaderRule();
Rule devicePropertyRule();
Rule pointerAttributesRule();
Rule changedSignatureRule();
Rule changedErrorCodeRule();
Rule narrowIntegerRule();
Rule stagedLaunchRule();
Rule streamAsSizeRule();
Rule schedulingFlagsRule();
Rule assumedRegistersRule();
Rule hostOperatorRule();
Rule ptxLabelRule();
Rule removedIntrinsicRule();
Rule halfBitsRule();
Rule deviceSynchronizationRule();
Rule builtinCollisionRule();
Rule masklessCallRule();
Rule lockstepRule();
Rule sdkHelperRule();
Rule removedLibraryApiRule();
Rule windowsIncludeRule();
Rule falseBackslashRule();
Rule longAs32BitsRule();
Rule compileErrorRule();
std::vector<Rule> hostRules();
std::vector<Rule> buildRules();

llvm::ArrayRef<Rule> allRules() {
  static const std::vector<Rule> Rules = [] {
    std::vector<Rule> All = {stringSymbolRule(),
                             symbolAddressRule(),
                             namespacedEnumRule(),
                             longSignatureRule(),
                             unresolvedFunctionRule(),
                             fortranBindingRule(),
                             textureReferenceRule(),
                             removedApiRule(),
                             removedHeaderRule(),
                             devicePropertyRule(),
                             pointerAttributesRule(),
                             changedSignatureRule(),
                             changedErrorCodeRule(),
                             narrowIntegerRule(),
                             stagedLaunchRule(),
                             streamAsSizeRule(),
                             schedulingFlagsRule(),
                             assumedRegistersRule(),
                             hostOperatorRule(),
                             ptxLabelRule(),
                             removedIntrinsicRule(),
                             halfBitsRule(),
                             deviceSynchronizationRule(),
                             builtinCollisionRule(),
                             masklessCallRule(),
                             lockstepRule(),
                             sdkHelperRule(),
                             removedLibraryApiRule()};
    llvm::append_range(All, hostRules());
    llvm::append_range(All, buildRules());
    All.insert(All.end(), {windowsIncludeRule(), falseBackslashRule(), longAs32BitsRule(),
                           compileErrorRule()});
    return All;
  }();
  return Rules;
}

} // namespace cuda_migrate
