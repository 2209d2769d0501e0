#include "tool/frontend/Worker.h"

#include "matchers/model/Profile.h"
#include "matchers/model/Serialize.h"

#include "llvm/Support/Errno.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/raw_ostream.h"
#include "llvm/Support/thread.h"

#include <csignal>
#include <fcntl.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

using namespace llvm;

namespace cuda_migrate {
namespace {

/// What Clang expects.
constexpr unsigned StackBytes = 8 << 20;

/// Set in a worker only.
int SocketToParent = -1;
Order Current;
rlimit UsersCpuLimit;

void lowerLimit(int Resource, rlim_t Value) {
  rlimit Limit = lowered(Resource, Value);
  setrlimit(Resource, &Limit);
}

void sendToParent(StringRef Result, bool GaveUp = false) {
  saveProfile();
  std::string Head;
  serialize(Receipt{Result.size(), Current.IsLast, GaveUp}, Head);
  raw_fd_ostream(SocketToParent, /*shouldClose=*/false) << Head << Result;
}

/// Page faults are a fifth of a short parse. So the heap gets huge pages, and keeps what is freed.
void prepareHeap() {
  constexpr int BlockBytes = 30 << 20;
  mallopt(M_TRIM_THRESHOLD, INT_MAX);
  mallopt(M_MMAP_THRESHOLD, BlockBytes + (2 << 20));
  mallopt(M_TOP_PAD, 64 << 20);
  std::array<void *, 8> Blocks{};
  for (void *&Block : Blocks)
    if ((Block = std::aligned_alloc(sys::Process::getPageSizeEstimate(), BlockBytes)))
      madvise(Block, BlockBytes, MADV_HUGEPAGE);
  for_each(Blocks, std::free);
}

void takeOrders(const WorkerLimits &Limits, function_ref<std::string(size_t)> Work) {
  while (sys::RetryAfterSignal(-1, recv, SocketToParent, &Current, sizeof Current, MSG_WAITALL) >
         0) {
    liftCpuLimit();
    lowerLimit(RLIMIT_CPU, divideNearest(std::clock(), CLOCKS_PER_SEC) + Limits.CpuSeconds);
    alarm(Limits.WallSeconds);
    sendToParent(Work(Current.Task));
    alarm(0);
    if (Current.IsLast)
      return;
  }
}

} // namespace

rlimit lowered(int Resource, rlim_t Value) {
  rlimit Limit{};
  getrlimit(Resource, &Limit);
  Limit.rlim_cur = std::min(Value, Limit.rlim_cur);
  return Limit;
}

void serveParent(int Socket, const WorkerLimits &Limits, function_ref<std::string(size_t)> Work) {
  SocketToParent = Socket;
  takeProfile();
  // A run that is killed leaves no worker behind.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  getrlimit(RLIMIT_CPU, &UsersCpuLimit);
  lowerLimit(RLIMIT_AS, Limits.MemoryBytes);
  lowerLimit(RLIMIT_CORE, 0);
  // Clang's debugging pragmas would print the project's text as it is.
  int Nothing = open("/dev/null", O_RDWR);
  for (int Stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    dup2(Nothing, Stream);
  std::set_new_handler([] { _exit(OutOfMemoryStatus); });
  remove_bad_alloc_error_handler();
  install_bad_alloc_error_handler([](void *, const char *, bool) { _exit(OutOfMemoryStatus); });
  // A new thread gets a heap of its own. Each page of the parent's would be copied when it is used.
  llvm::thread(std::optional<unsigned>(StackBytes), [&] {
    prepareHeap();
    takeOrders(Limits, Work);
  }).join();
  _exit(0);
}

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

bool isLastTask() { return Current.IsLast; }

void takeNoMoreTasks() { Current.IsLast = true; }

void finishWith(StringRef Result) {
  takeNoMoreTasks();
  sendToParent(Result);
  _exit(0);
}

void giveUp(const Twine &Reason) {
  takeNoMoreTasks();
  sendToParent(Reason.str(), /*GaveUp=*/true);
  _exit(0);
}

} // namespace cuda_migrate
