#include "matchers/rules/warp/lockstep/DevicePass.h"

#include "matchers/source/Conditionals.h"

using namespace llvm;

namespace cuda_migrate::lockstep {
namespace {

void addOutcomes(const Condition &Test, const VersionRange &Versions, Assumptions &OnDevice) {
  for (const Condition &Part : Test.Operands)
    addOutcomes(Part, Versions, OnDevice);
  if (Test.Op != Condition::Test || !StringRef(Test.Text).contains("__CUDA_ARCH__"))
    return;
  for (bool Value : {false, true})
    if (!Test.canBe(!Value, Versions, Pass::Device))
      Test.assume(Value, OnDevice);
}

} // namespace

bool hasDeviceTwin(Planner &Plan, ParseId Id) {
  const Program &P = Plan.program();
  Assumptions OnDevice;
  for (const std::string &Path : make_first_range(P.index(Id).Files))
    if (P.has(Path) && !P.file(Path).spellingsOf("__CUDA_ARCH__").empty())
      for (const Conditional &Choice : conditionalsOf(P.file(Path)))
        for (const Arm &Next : Choice.Arms)
          addOutcomes(Next.Test, Plan.options().Versions, OnDevice);
  const UnitCommand &Command = P.command(Id);
  OnDevice.insert(Command.Assumed.begin(), Command.Assumed.end());
  if (OnDevice == Command.Assumed)
    return false;
  Plan.needVariation(Id, OnDevice);
  return any_of(P.Parses, [&](const Parse &Other) {
    return Other.Command.File == Command.File && Other.Command.Assumed == OnDevice &&
           Other.Failure.empty();
  });
}

} // namespace cuda_migrate::lockstep
