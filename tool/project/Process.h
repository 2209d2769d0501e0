#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <functional>

namespace cuda_migrate {

/// A command of the project or the toolkit. Its words reach it as they are, and stdin is empty.
struct Job {
  std::string Dir;
  std::vector<std::string> Words;
  /// Whether stderr is kept apart from stdout.
  bool SplitsOutput = false;
  /// In seconds; none if 0.
  unsigned Limit = 0;
  /// Runs in the new process, ahead of the command. If it fails, the command is not started.
  std::function<llvm::Error()> Prepare;
  /// For the progress line. Where there are several sources, its output tells how far it has got.
  std::string Stage = "running";
  std::vector<std::string> Sources;
};

struct Ending {
  /// As in "make exited with status 2". Empty for success.
  std::string Failure;
  bool TimedOut = false;
  /// The disk was full, so some output may be lost.
  bool LackedRoom = false;
  std::string Output, Errors;
};

/// Runs jobs, each in a process group that ends with it. While it lives, a signal that would end
/// this program ends the jobs and comes back as an error, so that the caller can clean up.
class Runner {
public:
  Runner();
  ~Runner();
  Runner(const Runner &) = delete;
  Runner &operator=(const Runner &) = delete;

  /// `Scratch` takes the jobs' output.
  llvm::Expected<std::vector<Ending>> runAll(llvm::ArrayRef<Job> Jobs, unsigned AtOnce) const;
  llvm::Expected<Ending> run(const Job &One) const;
  static llvm::Error interruption();

  std::string Scratch;
};

} // namespace cuda_migrate
