#include "tool/project/Process.h"

#include "matchers/model/Failure.h"
#include "tool/project/Progress.h"
#include "tool/project/Tree.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

#include <csignal>
#include <fcntl.h>
#include <list>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

using namespace llvm;
using Clock = std::chrono::steady_clock;

namespace cuda_migrate {
namespace {

constexpr int Signals[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
constexpr std::chrono::milliseconds PollInterval(10);

volatile std::sig_atomic_t Caught = 0;

[[noreturn]] void become(const Job &Work, std::array<int, 3> Streams) {
  constexpr int NotStarted = 126;
  setsid();
  for (auto [Number, Stream] : enumerate(Streams))
    if (dup2(Stream, Number) < 0 || fcntl(Number, F_SETFD, 0) < 0)
      _exit(NotStarted);
  if (Error Stuck = Work.Prepare ? Work.Prepare() : Error::success()) {
    errs() << toString(std::move(Stuck)) << '\n';
    _exit(NotStarted);
  }
  // The second cd keeps the project's folder out of $OLDPWD.
  std::vector<const char *> Words = {"sh", "-c", R"(cd "$0" && cd . && exec "$@")",
                                     Work.Dir.c_str()};
  for (const std::string &Word : Work.Words)
    Words.push_back(Word.c_str());
  Words.push_back(nullptr);
  execv("/bin/sh", const_cast<char **>(Words.data()));
  errs() << "/bin/sh: " << errnoAsErrorCode().message() << '\n';
  _exit(NotStarted);
}

class Child {
public:
  Child(const Job &Work, size_t Number, const std::string &Scratch)
      : Index(Number), Limit(Work.Limit), Output(formatv("{0}/{1}.out", Scratch, Number)),
        Errors(Work.SplitsOutput ? Output + ".err" : Output) {
    constexpr int Writing = O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC;
    int Input = open("/dev/null", O_RDONLY | O_CLOEXEC), Out = open(Output.c_str(), Writing, 0600);
    int Err = Work.SplitsOutput ? open(Errors.c_str(), Writing, 0600) : Out;
    Logs = {Out, Err};
    keepRoom();
    if (Input < 0 || Out < 0 || Err < 0 || (Id = fork()) < 0)
      Problem = errnoAsErrorCode().message();
    else if (Id == 0)
      become(Work, {Input, Out, Err});
    close(Input);
  }
  Child(const Child &) = delete;
  Child &operator=(const Child &) = delete;

  ~Child() {
    stop();
    for (int Log : Logs)
      close(Log);
    (void)sys::fs::remove(Output);
    (void)sys::fs::remove(Errors);
  }

  std::optional<Ending> poll() {
    if (Id <= 0)
      return Ending{"could not be started: " + Problem};
    // Until the child is reaped, no other process can have the number of its group.
    siginfo_t State{};
    (void)waitid(P_PID, Id, &State, WEXITED | WNOHANG | WNOWAIT);
    keepRoom();
    Ending Result{.TimedOut = State.si_pid == 0, .LackedRoom = LackedRoom};
    if (Result.TimedOut && (Limit == 0 || Clock::now() < Start + std::chrono::seconds(Limit)))
      return std::nullopt;
    stop();
    if (Result.TimedOut)
      Result.Failure = formatv("was stopped after {0} s", Limit);
    else if (State.si_code != CLD_EXITED)
      Result.Failure = formatv("was killed by signal {0}", int(State.si_status));
    else if (State.si_status != 0)
      Result.Failure = formatv("exited with status {0}", int(State.si_status));
    read(Output, Result.Output, Result.Failure);
    if (Errors != Output)
      read(Errors, Result.Errors, Result.Failure);
    return Result;
  }

  const std::string &output() const { return Output; }

  const size_t Index;

private:
  /// Output that was lost must not pass for none.
  static void read(const std::string &File, std::string &Text, std::string &Failure) {
    if (Error Unread = readBytes(File).moveInto(Text)) {
      std::string Cause = toString(std::move(Unread));
      if (Failure.empty())
        Failure = "gave output that cannot be read (" + Cause + ")";
    }
  }

  /// A program that fills the disk must still be able to say so.
  void keepRoom() {
    constexpr off_t Room = 65536;
    for (int Log : Logs)
      if (fallocate(Log, FALLOC_FL_KEEP_SIZE, lseek(Log, 0, SEEK_CUR), Room) != 0)
        LackedRoom |= errno == ENOSPC || errno == EDQUOT;
  }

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
  std::set<int> Logs;
  bool LackedRoom = false;
  Clock::time_point Start = Clock::now();
  pid_t Id = 0;
};

/// A build names each source as it starts to compile it, unless it is told to be quiet.
class BuildWatcher {
public:
  explicit BuildWatcher(ArrayRef<std::string> Sources) : Unnamed(Sources) {}

  void follow(const std::string &Log, Progress &Shown) {
    if (Clock::now() - LastRead >= Progress::Interval) {
      LastRead = Clock::now();
      readNewLines(Log);
    }
    Shown.show(Named ? Named - 1 : 0, Current);
  }

private:
  void readNewLines(const std::string &Log) {
    auto Whole = MemoryBuffer::getFile(Log, /*IsText=*/false, /*RequiresNullTerminator=*/false);
    StringRef Lines = Whole ? (*Whole)->getBuffer().substr(Read) : "";
    Lines = Lines.take_front(Lines.rfind('\n') + 1);
    Read += Lines.size();
    size_t Latest = 0;
    Named += std::erase_if(Unnamed, [&](const std::string &Source) {
      size_t Found = Lines.find(sys::path::filename(Source));
      if (Found != StringRef::npos && Found >= Latest)
        std::tie(Latest, Current) = std::tie(Found, Source);
      return Found != StringRef::npos;
    });
  }

  std::vector<std::string> Unnamed;
  std::string Current;
  size_t Read = 0, Named = 0;
  Clock::time_point LastRead;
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

Expected<std::vector<Ending>> Runner::runAll(ArrayRef<Job> Jobs, unsigned AtOnce) const {
  std::vector<Ending> Endings(Jobs.size());
  if (Jobs.empty())
    return Endings;
  bool IsBuild = Jobs[0].Sources.size() > 1;
  Progress Shown(Jobs[0].Stage, IsBuild ? Jobs[0].Sources.size() : Jobs.size());
  BuildWatcher Build(Jobs[0].Sources);
  std::list<Child> Running;
  for (size_t Next = 0; Next < Jobs.size() || !Running.empty();) {
    if (Error Stopped = interruption())
      return Stopped;
    for (; Next < Jobs.size() && Running.size() < AtOnce; ++Next)
      Running.emplace_back(Jobs[Next], Next, Scratch);
    std::this_thread::sleep_for(PollInterval);
    if (const Job &Oldest = Jobs[Running.front().Index]; !IsBuild)
      Shown.show(Next - Running.size(), Oldest.Sources.empty() ? "" : Oldest.Sources[0]);
    else if (Shown.isShown())
      Build.follow(Running.front().output(), Shown);
    Running.remove_if([&](Child &Started) {
      std::optional<Ending> Result = Started.poll();
      if (Result)
        Endings[Started.Index] = *Result;
      return Result.has_value();
    });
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
