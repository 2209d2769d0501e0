#include "matchers/model/Rule.h"

namespace cuda_migrate {
namespace {

std::vector<Rule> &registry() {
  static std::vector<Rule> Rules;
  return Rules;
}

} // namespace

RuleRegistration::RuleRegistration(Rule Added) {
  auto Place = std::ranges::upper_bound(registry(), Added.Name, std::less(), &Rule::Name);
  registry().insert(Place, std::move(Added));
}

llvm::ArrayRef<Rule> allRules() { return registry(); }

} // namespace cuda_migrate
