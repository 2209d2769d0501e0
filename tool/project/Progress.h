#pragma once

#include "llvm/ADT/StringRef.h"

#include <chrono>
#include <string>

namespace cuda_migrate {

/// One line on a terminal, which each new state overwrites and the end clears:
/// `parsing 3 of 20, about 12 s left: src/solver.cu`. Elsewhere it prints nothing.
class Progress {
public:
  /// How often a loop that waits should call `show`.
  static constexpr std::chrono::milliseconds Interval{200};

  /// `Steps` is 0 if their number is not known.
  explicit Progress(std::string Activity, size_t Steps = 0);
  Progress(const Progress &) = delete;
  Progress &operator=(const Progress &) = delete;
  ~Progress();

  bool isShown() const { return OnTerminal; }
  void show(size_t Done, llvm::StringRef File);

private:
  using Clock = std::chrono::steady_clock;

  std::string Stage;
  size_t All, LastDone = 0;
  bool OnTerminal;
  Clock::time_point Started = Clock::now(), Advanced = Started, Drawn;
};

} // namespace cuda_migrate
