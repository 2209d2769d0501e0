#include "tool/project/Progress.h"

#include "tool/project/Printable.h"

#include "llvm/Support/Process.h"
#include "llvm/Support/raw_ostream.h"

#include <sys/ioctl.h>
#include <unistd.h>

using namespace llvm;

namespace cuda_migrate {
namespace {

constexpr StringRef EraseLine = "\r\033[K";

std::string roughly(std::chrono::duration<double> Time) {
  auto Seconds = long(std::ceil(Time.count()));
  return Seconds < 100 ? formatv("{0} s", Seconds).str() : formatv("{0} min", (Seconds + 30) / 60);
}

/// A line that wraps cannot be overwritten.
size_t terminalWidth() {
  winsize Size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &Size) == 0 && Size.ws_col ? Size.ws_col - 1 : 79;
}

} // namespace

Progress::Progress(std::string Activity, size_t Steps)
    : Stage(std::move(Activity)), All(Steps),
      OnTerminal(errs().is_displayed() && sys::Process::GetEnv("TERM") != "dumb") {}

Progress::~Progress() {
  if (Drawn != Clock::time_point())
    errs() << EraseLine;
}

void Progress::show(size_t Done, StringRef File) {
  if (!OnTerminal)
    return;
  Clock::time_point Now = Clock::now();
  if (std::exchange(LastDone, Done) != Done)
    Advanced = Now;
  if (Now - Drawn < Interval / 2)
    return;
  Drawn = Now;
  std::string Line = Stage;
  if (All > 1)
    Line += formatv(" {0} of {1}", std::min(Done + 1, All), All);
  if (Done > 0 && Done < All)
    Line += ", about " + roughly((Advanced - Started) / Done * (All - Done)) + " left";
  else if (Now - Started >= std::chrono::seconds(1))
    Line += ", " + roughly(Now - Started) + " so far";
  size_t Width = terminalWidth();
  std::string Name = printable(File);
  std::ranges::replace(Name, '\t', ' ');
  if (size_t Room = Width - std::min(Width, Line.size() + 5); Name.size() > Room + 3)
    Name = "..." + StringRef(Name)
                       .take_back(Room)
                       .drop_while([](char Byte) { return (Byte & 0xC0) == 0x80; })
                       .str();
  if (!Name.empty())
    Line += ": " + Name;
  errs() << (EraseLine + StringRef(Line).take_front(Width)).str();
}

} // namespace cuda_migrate
