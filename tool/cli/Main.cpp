#include "matchers/model/Profile.h"
#include "tool/cli/Commands.h"
#include "tool/doctor/Doctor.h"
#include "tool/frontend/Workers.h"
#include "tool/report/Text.h"
#include "tool/server/Server.h"
#include "tool/verify/Verify.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/WithColor.h"

#include <csignal>
#include <unistd.h>

using namespace llvm;
using namespace cuda_migrate;

namespace {

/// It must not allocate. To the project this is like a kill, which the journal outlasts.
[[noreturn]] void stopForLackOfMemory() {
  errs() << "cuda-migrate: error: out of memory; raise the limit that 'ulimit -v' or the job sets, "
            "or move large data files out of the project\n";
  _exit(Failed);
}

Expected<ExitStatus> run(ArrayRef<std::string> Arguments) {
  Expected<Options> Given = parseOptions(Arguments);
  if (!Given)
    return Given.takeError();
  if (Given->Command == "help")
    printHelp(outs());
  else if (Given->Command == "version")
    outs() << "cuda-migrate " PROJECT_VERSION "\n";
  else if (Given->Command == "rules")
    return listRules(*Given);
  else if (Given->Command == "server")
    return serve(*Given);
  else if (Given->Command == "verify")
    return verify(*Given);
  else if (Given->Command == "doctor")
    return doctor(*Given);
  else if (Given->Command == "explain")
    return explain(*Given);
  else
    return Given->Command == "undo" ? undo(*Given) : migrate(*Given);
  return Clean;
}

} // namespace

int main(int Count, char **Arguments) {
  // A write past `ulimit -f` then fails like any other.
  std::signal(SIGXFSZ, [](int) {});
  std::set_new_handler(stopForLackOfMemory);
  install_bad_alloc_error_handler([](void *, const char *, bool) { stopForLackOfMemory(); });
  Expected<ExitStatus> Status = run(std::vector<std::string>(Arguments + 1, Arguments + Count));
  outs().flush();
  saveProfile();
  Error Problems =
      joinErrors(Status.takeError(),
                 outs().has_error() ? createFileError("stdout", outs().error()) : Error::success());
  outs().clear_error();
  if (!Problems)
    return *Status;
  handleAllErrors(std::move(Problems), [](const ErrorInfoBase &Problem) {
    WithColor::error(errs(), "cuda-migrate") << printableMessage(Problem.message()) << '\n';
  });
  return Failed;
}
