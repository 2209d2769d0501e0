#include "tool/frontend/Workers.h"

#include "matchers/model/Failure.h"
#include "matchers/model/Serialize.h"
#include "tool/frontend/Worker.h"
#include "tool/project/Progress.h"

#include "llvm/Support/Errno.h"

#include <csignal>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace cuda_migrate {
namespace {

struct Worker {
  pid_t Process;
  int Socket;
  size_t Edition = 0;
  size_t Task = 0;
  bool IsFresh = true;
  std::string Output;
};

/// Returns its status.
int awaitEnd(pid_t Process) {
  int Status = 0;
  sys::RetryAfterSignal(-1, waitpid, Process, &Status, 0);
  return Status;
}

/// The kernel takes milliseconds to free a worker, and its result can be used meanwhile.
class EndingWorkers {
public:
  EndingWorkers() = default;
  EndingWorkers(const EndingWorkers &) = delete;
  EndingWorkers &operator=(const EndingWorkers &) = delete;
  ~EndingWorkers() { awaitAll(); }

  void add(const Worker &Done) {
    // Later workers hold this socket too, so closing it would tell nothing.
    shutdown(Done.Socket, SHUT_RDWR);
    close(Done.Socket);
    Processes.push_back(Done.Process);
  }

  /// So that `Jobs` bounds the memory in use.
  void awaitAll() { for_each(std::exchange(Processes, {}), awaitEnd); }

private:
  std::vector<pid_t> Processes;
} Ending;

Error causeOf(int Status, const WorkerLimits &Limits) {
  if (WIFEXITED(Status) && WEXITSTATUS(Status) == OutOfMemoryStatus)
    return failure("the parser needed more than {0} MiB of memory",
                   lowered(RLIMIT_AS, Limits.MemoryBytes).rlim_cur >> 20);
  if (WIFEXITED(Status))
    return failure("the parser stopped with status {0}", WEXITSTATUS(Status));
  if (WTERMSIG(Status) == SIGXCPU || WTERMSIG(Status) == SIGALRM)
    return failure("the parser took more than {0} s",
                   WTERMSIG(Status) == SIGXCPU ? Limits.CpuSeconds : Limits.WallSeconds);
  if (WTERMSIG(Status) == SIGKILL)
    return failure("the parser was killed, perhaps for lack of memory; try a lower -j");
  return failure("the parser crashed ({0})", strsignal(WTERMSIG(Status)));
}

class Pool {
public:
  Pool(const Tasks &Given, const WorkerLimits &Allowed, function_ref<std::string(size_t)> Working,
       function_ref<void(size_t, Expected<std::string>)> Taking)
      : Wanted(Given), Limits(Allowed), Work(Working), Done(Taking) {}
  Pool(const Pool &) = delete;
  Pool &operator=(const Pool &) = delete;
  ~Pool() {
    for (const Worker &Next : Idle)
      Ending.add(Next);
  }

  void start(size_t Task, bool IsLast) {
    size_t Edition = Wanted.Edition ? Wanted.Edition() : 0;
    while (!Idle.empty() && Idle.back().Edition != Edition)
      Ending.add(Idle.pop_back_val());
    Expected<Worker> Chosen = Idle.empty() ? spawn(Edition) : Idle.pop_back_val();
    assign(std::move(Chosen), {Task, IsLast || !Wanted.Edition});
  }

  void awaitResults() {
    std::vector<pollfd> Sockets;
    Sockets.reserve(Busy.size());
    for (const Worker &Next : Busy)
      Sockets.push_back({Next.Socket, POLLIN, 0});
    poll(Sockets.data(), Sockets.size(), Progress::Interval.count());
    for (size_t Index = Sockets.size(); Index-- > 0;)
      if (Sockets[Index].revents)
        readFrom(Index);
  }

  std::vector<Worker> Busy;

private:
  Expected<Worker> spawn(size_t Edition) {
    Ending.awaitAll();
    int Ends[2] = {-1, -1};
    pid_t Process = socketpair(AF_UNIX, SOCK_STREAM, 0, Ends) == 0 ? fork() : -1;
    if (Process == 0) {
      close(Ends[0]);
      serveParent(Ends[1], Limits, Work);
    }
    std::string Cause = sys::StrError();
    close(Ends[1]);
    if (Process > 0)
      return Worker{Process, Ends[0], Edition};
    close(Ends[0]);
    return failure("no worker could be started ({0}); try a lower -j", Cause);
  }

  void assign(Expected<Worker> Chosen, Order Next) {
    if (!Chosen)
      return Done(Next.Task, Chosen.takeError());
    Chosen->Task = Next.Task;
    // If it has died, the next read shows that.
    send(Chosen->Socket, &Next, sizeof Next, MSG_NOSIGNAL);
    Busy.push_back(std::move(*Chosen));
  }

  Worker release(size_t Index) {
    Worker Released = std::move(Busy[Index]);
    Busy.erase(Busy.begin() + ptrdiff_t(Index));
    return Released;
  }

  void readFrom(size_t Index) {
    char Buffer[1 << 16];
    ssize_t Size = sys::RetryAfterSignal(-1, read, Busy[Index].Socket, &Buffer, sizeof Buffer);
    if (Size <= 0)
      return takeFailure(release(Index));
    StringRef Rest = Busy[Index].Output.append(Buffer, Size);
    if (Rest.size() < ReceiptSize)
      return;
    auto Head = deserialize<Receipt>(Rest);
    if (Rest.size() < Head.Size)
      return;
    Worker Ready = release(Index);
    Ready.Output.erase(0, ReceiptSize);
    if (Head.GaveUp)
      Done(Ready.Task, failure("{0}", Ready.Output));
    else
      Done(Ready.Task, std::move(Ready.Output));
    if (Head.WasLast)
      Ending.add(Ready);
    else
      Idle.push_back({Ready.Process, Ready.Socket, Ready.Edition, 0, /*IsFresh=*/false});
  }

  void takeFailure(const Worker &Ended) {
    close(Ended.Socket);
    int Status = awaitEnd(Ended.Process);
    // Earlier tasks may be to blame.
    if (Ended.IsFresh)
      Done(Ended.Task, causeOf(Status, Limits));
    else
      assign(spawn(Ended.Edition), {Ended.Task});
  }

  const Tasks &Wanted;
  const WorkerLimits &Limits;
  function_ref<std::string(size_t)> Work;
  function_ref<void(size_t, Expected<std::string>)> Done;
  SmallVector<Worker, 0> Idle;
};

} // namespace

void runInWorkers(const Tasks &Wanted, const WorkerLimits &Limits,
                  function_ref<std::string(size_t)> Work,
                  function_ref<void(size_t, Expected<std::string>)> Done,
                  const std::function<bool()> &IsStale) {
  size_t Count = Wanted.Files.size();
  Progress Shown(Wanted.Stage.str(), Count);
  Pool Workers(Wanted, Limits, Work, Done);
  for (size_t Next = 0; Next < Count || !Workers.Busy.empty();) {
    if (Next < Count && IsStale && IsStale()) {
      Next = Count;
    } else if (Next < Count && Workers.Busy.size() < Limits.Jobs) {
      if (!Wanted.IsNeedless || !Wanted.IsNeedless(Next))
        Workers.start(Next, /*IsLast=*/Count - Next <= Limits.Jobs);
      ++Next;
    } else {
      Shown.show(Next - Workers.Busy.size(), Wanted.Files[Workers.Busy[0].Task]);
      Workers.awaitResults();
    }
  }
}

} // namespace cuda_migrate
