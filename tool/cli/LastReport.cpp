#include "tool/cli/LastReport.h"

#include "matchers/source/Disk.h"
#include "tool/frontend/Toolchain.h"
#include "tool/write/Journal.h"

#include "llvm/Support/Path.h"

#include <unistd.h>

using namespace llvm;
namespace fs = sys::fs;

namespace cuda_migrate {
namespace {

/// Looking at more would take as long as it saves.
constexpr size_t MostFilesStamped = 100'000;

struct KeptReport {
  std::map<std::string, uint64_t> Consulted;
  std::string Out, Err;
  ExitStatus Status = Clean;
};

/// Where times are whole seconds, a second change may follow a first unseen.
bool changedJustNow(const fs::basic_file_status &Status) {
  sys::TimePoint<> Changed = Status.getLastModificationTime();
  return Changed == std::chrono::floor<std::chrono::seconds>(Changed) &&
         std::chrono::abs(std::chrono::system_clock::now() - Changed) < std::chrono::seconds(3);
}

/// Of all that lies in the folder, code or not. Nothing if that cannot be told.
std::optional<uint64_t> stampOfTree(const std::string &Root) {
  std::string CacheFolder = Cache::usualFolder();
  std::vector<std::pair<std::string, uint64_t>> Stamps;
  std::error_code Problem;
  for (fs::recursive_directory_iterator Entry(Root, Problem, /*follow_symlinks=*/false), End;
       !Problem && Entry != End; Entry.increment(Problem)) {
    std::string Path = Entry->path();
    if (sys::path::filename(Path) == ".git") {
      Entry.no_push();
      Path += "/index";
    } else if (isWithin(CacheFolder, Path)) {
      if (Path == CacheFolder)
        Entry.no_push();
      continue;
    }
    ErrorOr<fs::basic_file_status> Status = Entry->status();
    if (!Status || changedJustNow(*Status) || Stamps.size() == MostFilesStamped)
      return std::nullopt;
    Stamps.emplace_back(Path, diskStampOf(Path));
  }
  sort(Stamps);
  return Problem ? std::nullopt : std::optional(hashOf(Stamps));
}

std::set<std::string> environment() {
  std::set<std::string> Settings;
  for (char **Entry = environ; *Entry; ++Entry)
    if (!is_contained({"_", "OLDPWD", "SHLVL"}, StringRef(*Entry).split('=').first))
      Settings.insert(*Entry);
  return Settings;
}

} // namespace

Recording::Recording(raw_ostream &Real) : raw_ostream(/*unbuffered=*/true), Target(Real) {
  enable_colors(Real.colors_enabled());
}

void Recording::write_impl(const char *Bytes, size_t Size) {
  Text.append(Bytes, Size);
  Target.write(Bytes, Size);
}

LastReport::LastReport(const Options &Given, const Scope &Wanted) {
  // --verbose tells of this run's parses, and no stamp shows Git's history or settings.
  bool AsksGit = !Given.Since.empty() || Given.Format == "html" || Given.Format == "mbox";
  if (Given.Command == "fix" || Given.NoCache || Given.Verbose || AsksGit || wasInterrupted(Wanted))
    return;
  std::optional<Toolchain> Tools = expectedToOptional(Toolchain::find(Given.CudaPath));
  std::optional<uint64_t> Tree = Tools ? stampOfTree(Wanted.Root) : std::nullopt;
  if (!Tree)
    return;
  Store.emplace(Cache::usualFolder(), Tools->identity());
  Key =
      bytesOf(std::string("report"), *Tree, environment(), getuid(), Given.Command, Given.Arguments,
              Given.Selection, Given.ForRules.Architectures, Given.ConfigurationFile,
              diskStampOf(Given.ConfigurationFile), Wanted.Root, Wanted.WorkingDir, Wanted.Paths,
              Wanted.Ignored, Wanted.Opened, outs().is_displayed(), errs().is_displayed(),
              outs().colors_enabled(), errs().colors_enabled());
}

std::optional<ExitStatus> LastReport::repeat() const {
  std::optional<KeptReport> Kept = Store ? Store->load<KeptReport>(Key) : std::nullopt;
  if (!Kept || any_of(Kept->Consulted,
                      [](const auto &Path) { return diskStampOf(Path.first) != Path.second; }))
    return std::nullopt;
  (outs() << Kept->Out).flush();
  errs() << Kept->Err;
  return Kept->Status;
}

void LastReport::keep(const Recording &Out, const Recording &Err, ExitStatus Status) {
  // A failure may be the machine's, such as a lack of memory.
  if (!Store || Status == Failed)
    return;
  Store->putPacked(Key, bytesOf(KeptReport{consultedPaths(), Out.Text, Err.Text, Status}));
  Store->trim(Out.Text.size());
}

} // namespace cuda_migrate
