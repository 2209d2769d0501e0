#include "matchers/model/Profile.h"
#include "tool/cli/Commands.h"
#include "tool/doctor/Doctor.h"
#include "tool/frontend/Workers.h"
#include "tool/options/Usage.h"
#include "tool/report/Text.h"
#include "tool/server/Server.h"
#include "tool/verify/Verify.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Process.h"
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

/// `When` is a value of `--color`.
void chooseColors(StringRef When) {
  auto Setting = [](StringRef Name) { return sys::Process::GetEnv(Name).value_or(""); };
  if (When == "auto" && !Setting("NO_COLOR").empty())
    When = "never";
  for (raw_ostream *Stream : {&outs(), &errs()}) {
    bool IsTerminal = Stream->is_displayed() && Setting("TERM") != "dumb";
    Stream->enable_colors(When == "always" || (When == "auto" && IsTerminal));
  }
  WithColor::setAutoDetectFunction(
      [](const raw_ostream &Stream) { return Stream.colors_enabled(); });
}

Expected<ExitStatus> run(ArrayRef<std::string> Arguments) {
  Expected<Options> Given = parseOptions(Arguments);
  chooseColors(Given ? Given->Color : "auto");
  if (!Given)
    return Given.takeError();
  if (Given->Command == "help" && Given->Operands.empty())
    printHelp(outs());
  else if (Given->Command == "help")
    printHelp(outs(), Given->Operands[0]);
  else if (!Given->NewBaseline.empty())
    return writeBaseline(*Given);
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
