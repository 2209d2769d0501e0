#include "tool/project/Process.h"

#include "matchers/model/Failure.h"
#include "tool/project/Tree.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Program.h"

#include <csignal>
#include <list>
#include <sys/wait.h>
#include <thread>

using namespace llvm;
using Clock = std::chrono::steady_clock;

namespace cuda_migrate {
namespace {

constexpr int Signals[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
constexpr std::chrono::milliseconds PollInterval(10);

volatile std::sig_atomic_t Caught = 0;

class Child {
public:
  Child(const Job &Work, size_t Number, const std::string &Scratch)
      : Index(Number), Limit(Work.Limit), Output(formatv("{0}/{1}.out", Scratch, Number)),
        Errors(Work.SplitsOutput ? Output + ".err" : Output) {
    // The second cd keeps the project's folder out of $OLDPWD.
    std::vector<StringRef> Words = {"sh", "-c", R"(cd "$0" && cd . && exec "$@")", Work.Dir};
    append_range(Words, Work.Words);
    Id = sys::ExecuteNoWait("/bin/sh", Words, std::nullopt, {"", Output, Errors}, 0, &Problem,
                            nullptr, nullptr, /*DetachProcess=*/true)
             .Pid;
  }
  Child(const Child &) = delete;
  Child &operator=(const Child &) = delete;

  ~Child() {
    stop();
    (void)sys::fs::remove(Output);
    (void)sys::fs::remove(Errors);
  }

  std::optional<Ending> poll() {
    if (Id <= 0)
      return Ending{"could not be started: " + Problem};
    // Until the child is reaped, no other process can have the number of its group.
    siginfo_t State{};
    (void)waitid(P_PID, Id, &State, WEXITED | WNOHANG | WNOWAIT);
    Ending Result{.TimedOut = State.si_pid == 0};
    if (Result.TimedOut && (Limit == 0 || Clock::now() < Start + std::chrono::seconds(Limit)))
      return std::nullopt;
    stop();
    if (Result.TimedOut)
      Result.Failure = formatv("was stopped after {0} s", Limit);
    else if (State.si_code != CLD_EXITED)
      Result.Failure = formatv("died of signal {0}", int(State.si_status));
    else if (State.si_status != 0)
      Result.Failure = formatv("exited with status {0}", int(State.si_status));
    Result.Output = expectedToOptional(readBytes(Output)).value_or("");
    if (Errors != Output)
      Result.Errors = expectedToOptional(readBytes(Errors)).value_or("");
    return Result;
  }

  const size_t Index;

private:
  void stop() {
    if (Id <= 0)
      return;
    // It may not have made its group yet.
    kill(Id, SIGKILL);
    kill(-Id, SIGKILL);
    waitpid(std::exchange(Id, 0), nullptr, 0);
  }

  unsigned Limit;
  std::string Output, Errors, Problem;
  Clock::time_point Start = Clock::now();
  pid_t Id = 0;
};

} // namespace

Runner::Runner() {
  for (int Signal : Signals)
    if (std::signal(Signal, [](int Number) { Caught = Number; }) == SIG_IGN)
      std::signal(Signal, SIG_IGN);
}

Runner::~Runner() {
  for (int Signal : Signals)
    if (std::signal(Signal, SIG_DFL) == SIG_IGN)
      std::signal(Signal, SIG_IGN);
}

Error Runner::interruption() { return Caught ? failure("interrupted") : Error::success(); }

Expected<std::vector<Ending>> Runner::runAll(ArrayRef<Job> Jobs, unsigned AtOnce,
                                             function_ref<void(size_t)> Progress) const {
  std::vector<Ending> Endings(Jobs.size());
  std::list<Child> Running;
  for (size_t Next = 0; Next < Jobs.size() || !Running.empty();) {
    if (Error Stopped = interruption())
      return Stopped;
    for (; Next < Jobs.size() && Running.size() < AtOnce; ++Next)
      Running.emplace_back(Jobs[Next], Next, Scratch);
    std::this_thread::sleep_for(PollInterval);
    size_t Ended = Running.remove_if([&](Child &Started) {
      std::optional<Ending> Result = Started.poll();
      if (Result)
        Endings[Started.Index] = *Result;
      return Result.has_value();
    });
    if (Ended && Progress)
      Progress(Next - Running.size());
  }
  return Endings;
}

Expected<Ending> Runner::run(const Job &One) const {
  Expected<std::vector<Ending>> Endings = runAll(One, 1);
  if (!Endings)
    return Endings.takeError();
  return std::move(Endings->front());
}

} // namespace cuda_migrate
