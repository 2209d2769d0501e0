#include "tool/verify/ReadOnly.h"

#include "matchers/model/Failure.h"
#include "matchers/source/Program.h"
#include "tool/verify/Landlock.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"

#include <fcntl.h>
#include <fstream>
#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace cuda_migrate {
namespace {

/// The first version of Landlock that can refuse to truncate a file, in Linux 6.2.
constexpr int LeastLandlock = 3;
/// Older headers lack these two.
constexpr uint64_t Refer = 1 << 13, Truncate = 1 << 14;
constexpr uint64_t FileWrites = LANDLOCK_ACCESS_FS_WRITE_FILE | Truncate;
constexpr uint64_t AllWrites = FileWrites | Refer | LANDLOCK_ACCESS_FS_REMOVE_DIR |
                               LANDLOCK_ACCESS_FS_REMOVE_FILE | LANDLOCK_ACCESS_FS_MAKE_CHAR |
                               LANDLOCK_ACCESS_FS_MAKE_DIR | LANDLOCK_ACCESS_FS_MAKE_REG |
                               LANDLOCK_ACCESS_FS_MAKE_SOCK | LANDLOCK_ACCESS_FS_MAKE_FIFO |
                               LANDLOCK_ACCESS_FS_MAKE_BLOCK | LANDLOCK_ACCESS_FS_MAKE_SYM;

/// The folder `Source` of a file system appears at `Point`.
struct Mount {
  std::string Device, Source, Point;
};

/// The kernel writes a space as \040.
std::string unescaped(StringRef Field) {
  std::string Text;
  while (!Field.empty()) {
    unsigned Code = 0;
    bool IsEscape = Field[0] == '\\' && to_integer(Field.substr(1, 3), Code, 8);
    Text += IsEscape ? char(Code) : Field[0];
    Field = Field.substr(IsEscape ? 4 : 1);
  }
  return Text;
}

std::vector<Mount> readMounts() {
  std::vector<Mount> Mounts;
  std::ifstream Table("/proc/self/mountinfo");
  for (std::string Line; std::getline(Table, Line);)
    if (auto Fields = to_vector(split(Line, ' ')); Fields.size() > 4)
      Mounts.push_back({Fields[2].str(), unescaped(Fields[3]), unescaped(Fields[4])});
  return Mounts;
}

std::string moved(StringRef Path, StringRef From, StringRef To) {
  std::string Result = (To.rtrim('/') + Path.drop_front(From.rtrim('/').size()).rtrim('/')).str();
  return Result.empty() ? "/" : Result;
}

/// A cluster often mounts the home folders twice.
std::set<std::string> placesOf(const std::string &Folder, ArrayRef<Mount> Mounts) {
  std::set<std::string> Places = {Folder};
  for (const Mount &Own : Mounts) {
    if (!isWithin(Folder, Own.Point))
      continue;
    std::string Source = moved(Folder, Own.Point, Own.Source);
    for (const Mount &Other : Mounts) {
      if (Other.Device != Own.Device)
        continue;
      if (isWithin(Source, Other.Source)) {
        if (std::string Place = moved(Source, Other.Source, Other.Point);
            sys::fs::equivalent(Place, Folder))
          Places.insert(Place);
      } else if (isWithin(Other.Source, Source) &&
                 sys::fs::equivalent(Other.Point, moved(Other.Source, Source, Folder))) {
        Places.insert(Other.Point);
      }
    }
  }
  return Places;
}

bool writeSetting(const char *File, const std::string &Text) {
  std::ofstream Out(File);
  return (Out << Text).flush().good();
}

/// Without privileges it takes a user namespace too, in which the user stays the same.
bool unshareMounts() {
  std::string Users = formatv("{0} {0} 1", geteuid()), Groups = formatv("{0} {0} 1", getegid());
  return unshare(CLONE_NEWNS) == 0 ||
         (unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0 &&
          writeSetting("/proc/self/setgroups", "deny") &&
          writeSetting("/proc/self/uid_map", Users) && writeSetting("/proc/self/gid_map", Groups));
}

bool remountReadOnly(const std::string &Point) {
  struct statvfs Status{};
  if (statvfs(Point.c_str(), &Status) != 0)
    return errno == EACCES || errno == ENOENT;
  // A user namespace may not clear these.
  unsigned long Kept = Status.f_flag & (ST_NOSUID | ST_NODEV | ST_NOEXEC);
  // This fails for a mount that another hides, so the result decides.
  (void)mount(nullptr, Point.c_str(), nullptr, MS_REMOUNT | MS_BIND | MS_RDONLY | Kept, nullptr);
  return statvfs(Point.c_str(), &Status) == 0 && (Status.f_flag & ST_RDONLY);
}

Error lastError() {
  return failure("the project could not be made read-only: {0}", errnoAsErrorCode().message());
}

/// A trial that fails half way would leave this process in a namespace of no use.
bool worksInChild(function_ref<Error()> Trial) {
  pid_t Child = fork();
  if (Child == 0)
    _exit(errorToBool(Trial()));
  int Status = 0;
  return Child > 0 && sys::RetryAfterSignal(-1, waitpid, Child, &Status, 0) == Child && Status == 0;
}

} // namespace

ReadOnly::~ReadOnly() {
  if (Ruleset >= 0)
    close(Ruleset);
}

Error ReadOnly::prepare(const std::string &Folder, const std::string &Writable) {
  std::vector<Mount> Mounts = readMounts();
  Folders = MountPoints = placesOf(Folder, Mounts);
  for (const Mount &Next : Mounts)
    if (any_of(Folders, [&](StringRef Place) { return isWithin(Next.Point, Place); }))
      MountPoints.insert(Next.Point);
  // A namespace comes first, since it also guards modes and times, and hinders nothing else.
  if (worksInChild([&] { return enterNamespace(); }))
    return Error::success();
  return makeRuleset(Writable);
}

Error ReadOnly::enter() const {
  if (Ruleset < 0)
    return enterNamespace();
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
      syscall(SYS_landlock_restrict_self, Ruleset, 0) != 0)
    return lastError();
  return Error::success();
}

StringRef ReadOnly::refusal() const {
  return Ruleset < 0 ? "Read-only file system" : "Permission denied";
}

Error ReadOnly::enterNamespace() const {
  // The new mounts must not spread to the rest of the system.
  if (!unshareMounts() || mount(nullptr, "/", nullptr, MS_REC | MS_SLAVE, nullptr) != 0)
    return lastError();
  for (const std::string &Place : Folders)
    if (mount(Place.c_str(), Place.c_str(), nullptr, MS_BIND | MS_REC, nullptr) != 0)
      return lastError();
  return all_of(MountPoints, remountReadOnly) ? Error::success() : lastError();
}

Error ReadOnly::makeRuleset(const std::string &Writable) {
  landlock_ruleset_attr Handled{.handled_access_fs = AllWrites};
  if (syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION) >=
      LeastLandlock)
    Ruleset = syscall(SYS_landlock_create_ruleset, &Handled, sizeof Handled, 0);
  if (Ruleset >= 0) {
    allowAround("/");
    allow(Writable);
    if (worksInChild([&] { return enter(); }))
      return Error::success();
  }
  return failure("this system offers neither a mount namespace nor the Landlock of Linux 6.2");
}

/// Landlock can only allow, and a right to a folder holds for all below it.
void ReadOnly::allowAround(const std::string &Dir) const {
  std::error_code Problem;
  for (sys::fs::directory_iterator Entry(Dir, Problem, /*follow_symlinks=*/false), End;
       !Problem && Entry != End; Entry.increment(Problem)) {
    const std::string &Path = Entry->path();
    if (none_of(Folders, [&](StringRef Place) { return isWithin(Place, Path); }))
      allow(Path);
    else if (!Folders.contains(Path))
      allowAround(Path);
  }
}

/// What cannot be allowed stays read-only. A link gives no right to its target.
void ReadOnly::allow(const std::string &Path) const {
  int File = open(Path.c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC);
  if (File < 0)
    return;
  if (sys::fs::file_status Status; !sys::fs::status(File, Status)) {
    landlock_path_beneath_attr Rule{sys::fs::is_directory(Status) ? AllWrites : FileWrites, File};
    (void)syscall(SYS_landlock_add_rule, Ruleset, LANDLOCK_RULE_PATH_BENEATH, &Rule, 0);
  }
  close(File);
}

} // namespace cuda_migrate
