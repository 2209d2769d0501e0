#include "matchers/model/Profile.h"

#include "llvm/Support/FormatVariadic.h"

#include <ctime>
#include <map>
#include <utility>

namespace cuda_migrate {
namespace {

struct Clock {
  const bool IsOn = std::getenv("CUDA_MIGRATE_PROFILE") != nullptr;
  std::string Current = "other";
  std::clock_t Since = 0;
  std::map<std::string, std::clock_t> Spent;

  std::string switchTo(std::string Step) {
    std::clock_t Now = std::clock();
    Spent[Current] += Now - std::exchange(Since, Now);
    return std::exchange(Current, std::move(Step));
  }
} Steps;

} // namespace

TimedStep::TimedStep(llvm::StringRef Stage, llvm::StringRef Detail) {
  if (Steps.IsOn)
    Outer = Steps.switchTo((Stage + (Detail.empty() ? "" : ": ") + Detail).str());
}

TimedStep::~TimedStep() {
  if (Steps.IsOn)
    Steps.switchTo(std::move(Outer));
}

std::string takeProfile() {
  std::string Lines;
  if (Steps.IsOn)
    Steps.switchTo(Steps.Current);
  for (const auto &[Step, Ticks] : std::exchange(Steps.Spent, {}))
    Lines += llvm::formatv("{0:F4} {1}\n", double(Ticks) / CLOCKS_PER_SEC, Step);
  return Lines;
}

} // namespace cuda_migrate
