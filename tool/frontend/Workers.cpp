#include "tool/frontend/Workers.h"

#include "matchers/model/Failure.h"
#include "matchers/model/Profile.h"
#include "tool/project/Progress.h"

#include "llvm/Support/Errno.h"
#include "llvm/Support/raw_ostream.h"

#include <csignal>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace cuda_migrate {
namespace {

constexpr int OutOfMemoryStatus = 3, GaveUpStatus = 4;

/// Set in a worker only.
int PipeToParent = -1;
rlimit UsersCpuLimit;

struct Worker {
  size_t Task;
  pid_t Process;
  int Pipe;
  std::string Output;
};

/// The user's own limit holds if it is lower.
rlimit lowered(int Resource, rlim_t Value) {
  rlimit Limit{};
  getrlimit(Resource, &Limit);
  Limit.rlim_cur = std::min(Value, Limit.rlim_cur);
  return Limit;
}

void lowerLimit(int Resource, rlim_t Value) {
  rlimit Limit = lowered(Resource, Value);
  setrlimit(Resource, &Limit);
}

[[noreturn]] void serve(int Pipe, const WorkerLimits &Limits, function_ref<std::string()> Work) {
  PipeToParent = Pipe;
  takeProfile();
  // A run that is killed leaves no worker behind.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  getrlimit(RLIMIT_CPU, &UsersCpuLimit);
  lowerLimit(RLIMIT_CPU, Limits.CpuSeconds);
  lowerLimit(RLIMIT_AS, Limits.MemoryBytes);
  lowerLimit(RLIMIT_CORE, 0);
  alarm(Limits.WallSeconds);
  // Clang's debugging pragmas would print the project's text as it is.
  int Nothing = open("/dev/null", O_RDWR);
  for (int Stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    dup2(Nothing, Stream);
  std::set_new_handler([] { _exit(OutOfMemoryStatus); });
  remove_bad_alloc_error_handler();
  install_bad_alloc_error_handler([](void *, const char *, bool) { _exit(OutOfMemoryStatus); });
  finishWith(Work());
}

Expected<std::string> collect(Worker &Ended, const WorkerLimits &Limits) {
  close(Ended.Pipe);
  int Status = 0;
  sys::RetryAfterSignal(-1, waitpid, Ended.Process, &Status, 0);
  if (Status == 0)
    return std::move(Ended.Output);
  if (WIFEXITED(Status) && WEXITSTATUS(Status) == OutOfMemoryStatus)
    return failure("the parser needed more than {0} MiB of memory",
                   lowered(RLIMIT_AS, Limits.MemoryBytes).rlim_cur >> 20);
  if (WIFEXITED(Status) && WEXITSTATUS(Status) == GaveUpStatus)
    return failure("{0}", Ended.Output);
  if (WIFEXITED(Status))
    return failure("the parser stopped with status {0}", WEXITSTATUS(Status));
  if (WTERMSIG(Status) == SIGXCPU || WTERMSIG(Status) == SIGALRM)
    return failure("the parser took more than {0} s",
                   WTERMSIG(Status) == SIGXCPU ? Limits.CpuSeconds : Limits.WallSeconds);
  if (WTERMSIG(Status) == SIGKILL)
    return failure("the parser was killed, perhaps for lack of memory; try a lower -j");
  return failure("the parser crashed ({0})", strsignal(WTERMSIG(Status)));
}

Expected<Worker> start(size_t Task, const WorkerLimits &Limits,
                       function_ref<std::string(size_t)> Work) {
  int Ends[2] = {-1, -1};
  pid_t Process = pipe(Ends) == 0 ? fork() : -1;
  if (Process == 0) {
    close(Ends[0]);
    serve(Ends[1], Limits, [&] { return Work(Task); });
  }
  std::string Cause = sys::StrError();
  close(Ends[1]);
  if (Process > 0)
    return Worker{Task, Process, Ends[0]};
  close(Ends[0]);
  return failure("no worker could be started ({0}); try a lower -j", Cause);
}

} // namespace

void saveProfile() {
  std::error_code Ignored;
  if (const char *Path = std::getenv("CUDA_MIGRATE_PROFILE")) {
    raw_fd_ostream Out(Path, Ignored, sys::fs::OF_Append);
    // One write keeps the lines of concurrent workers apart.
    Out.SetUnbuffered();
    Out << takeProfile();
  }
}

void liftCpuLimit() { setrlimit(RLIMIT_CPU, &UsersCpuLimit); }

void finishWith(StringRef Result) {
  saveProfile();
  raw_fd_ostream(PipeToParent, /*shouldClose=*/true) << Result;
  _exit(0);
}

void giveUp(const Twine &Reason) {
  raw_fd_ostream(PipeToParent, /*shouldClose=*/true) << Reason;
  _exit(GaveUpStatus);
}

void runInWorkers(const Tasks &Wanted, const WorkerLimits &Limits,
                  function_ref<std::string(size_t)> Work,
                  function_ref<void(size_t, Expected<std::string>)> Done,
                  const std::function<bool()> &IsStale) {
  size_t Count = Wanted.Files.size();
  Progress Shown(Wanted.Stage.str(), Count);
  std::vector<Worker> Running;
  for (size_t Next = 0; Next < Count || !Running.empty();) {
    if (Next < Count && IsStale && IsStale()) {
      Next = Count;
      continue;
    }
    if (Next < Count && Running.size() < Limits.Jobs) {
      if (Wanted.IsNeedless && Wanted.IsNeedless(Next)) {
        ++Next;
        continue;
      }
      if (Expected<Worker> Started = start(Next, Limits, Work))
        Running.push_back(std::move(*Started));
      else
        Done(Next, Started.takeError());
      ++Next;
      continue;
    }
    std::vector<pollfd> Pipes;
    Pipes.reserve(Running.size());
    for (const Worker &Busy : Running)
      Pipes.push_back({Busy.Pipe, POLLIN, 0});
    Shown.show(Next - Running.size(), Wanted.Files[Running[0].Task]);
    poll(Pipes.data(), Pipes.size(), Progress::Interval.count());
    for (size_t Index = Running.size(); Index-- > 0;) {
      if (!Pipes[Index].revents)
        continue;
      char Buffer[1 << 16];
      Worker &Ready = Running[Index];
      if (ssize_t Size = sys::RetryAfterSignal(-1, read, Ready.Pipe, &Buffer, sizeof Buffer);
          Size > 0) {
        Ready.Output.append(Buffer, Size);
        continue;
      }
      Done(Ready.Task, collect(Ready, Limits));
      Running.erase(Running.begin() + ptrdiff_t(Index));
    }
  }
}

} // namespace cuda_migrate
