#include "tool/doctor/Doctor.h"

#include "matchers/model/Failure.h"
#include "tool/doctor/Parts.h"
#include "tool/project/Printable.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

void print(const Check &Done) {
  constexpr StringRef States[] = {"ok", "note", "problem"};
  outs() << formatv("{0,-9}{1,-15}{2}\n", States[Done.Result], Done.Subject, printable(Done.Text));
  if (!Done.Advice.empty())
    outs() << formatv("{0,-24}{1}\n", "", printable(Done.Advice));
}

} // namespace

Expected<ExitStatus> doctor(const Options &Given) {
  if (Given.Operands.size() > 1)
    return failure("doctor takes one path at most: the folder whose build is to be checked");
  BuildNeeds Needs;
  if (Error Unread = readBuildNeeds(Given).moveInto(Needs))
    return Unread;
  Workbench Bench;
  if (Error Stuck = Bench.make())
    return Stuck;

  Checks Report;
  std::optional<Nvcc> Chosen = checkToolkit(Bench, Given, Report);
  if (Chosen)
    checkOtherToolkits(Bench, *Chosen, Given, Needs, Report);
  bool HasProbe = Chosen && checkHostCompiler(Bench, *Chosen, Given, Needs, Report);
  Devices Found = checkDevices(Bench, Chosen, HasProbe, Report);
  if (Chosen)
    checkArchitectures(*Chosen, Found, Given, Needs, Report);
  if (Error Stopped = Runner::interruption())
    return Stopped;

  for_each(Report, print);
  outs().flush();
  ptrdiff_t Problems = std::ranges::count(Report, Check::Problem, &Check::Result);
  if (Problems)
    errs() << Problems << (Problems == 1 ? " problem\n" : " problems\n");
  else
    errs() << (Found.Gpus.empty() ? "no problem for building; running was not checked\n"
                                  : "no problem\n");
  return Problems ? Attention : Clean;
}

} // namespace cuda_migrate
