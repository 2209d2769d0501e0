#include "tool/project/Git.h"

#include "matchers/model/Failure.h"
#include "tool/project/Root.h"
#include "tool/project/SavedText.h"
#include "tool/project/Tree.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

#include <unistd.h>

using namespace llvm;

namespace cuda_migrate {
namespace {

/// A path is asked about again for each file beside it.
thread_local std::map<std::string, bool> TrackedPaths;

SmallVector<StringRef> fieldsOf(StringRef Text) {
  SmallVector<StringRef> Fields;
  Text.split(Fields, '\0', -1, /*KeepEmpty=*/false);
  return Fields;
}

/// Git sets these for a hook. They would lead it away from the repository in another folder.
bool locatesRepository(StringRef Variable) {
  return is_contained({"GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_COMMON_DIR",
                       "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES",
                       "GIT_SHALLOW_FILE", "GIT_GRAFT_FILE", "GIT_PREFIX"},
                      Variable.split('=').first);
}

Expected<std::string> git(StringRef Dir, ArrayRef<StringRef> Arguments) {
  ErrorOr<std::string> Git = sys::findProgramByName("git");
  if (!Git)
    return failure("git was not found");
  SmallString<128> Output, Errors;
  std::error_code Problem = sys::fs::createTemporaryFile("cuda-migrate", "git", Output);
  FileRemover RemoveOutput(Output, !Problem);
  if (Problem || (Problem = sys::fs::createTemporaryFile("cuda-migrate", "git", Errors)))
    return failure("no temporary file could be made for git: {0}", Problem.message());
  FileRemover RemoveErrors(Errors);
  // A repository's settings could name a monitor, a hook or a filter for git to run.
  std::vector<std::string> Settings = {"core.fsmonitor=false", "core.hooksPath=/dev/null",
                                       "diff.autoRefreshIndex=false"};
  if (Arguments[0] == "diff") {
    std::string Filters =
        expectedToOptional(git(Dir, {"config", "-z", "--name-only", "--get-regexp", "^filter\\."}))
            .value_or("");
    if (Filters.find('=') != std::string::npos)
      return failure("a filter in the Git settings of {0} has '=' in its name; remove it", Dir);
    for (StringRef Key : fieldsOf(Filters))
      Settings.push_back(Key.str() + "=");
  }
  std::vector<StringRef> Words = {"git", "-C", Dir, "--no-optional-locks"};
  // That command takes no patterns, and refuses the option.
  if (Arguments[0] != "check-ignore")
    Words.emplace_back("--literal-pathspecs");
  for (const std::string &Setting : Settings)
    Words.insert(Words.end(), {"-c", Setting});
  append_range(Words, Arguments);
  // To fetch what a partial clone lacks, git would run a command that the settings name.
  std::vector<StringRef> Environment = {"GIT_ALLOW_PROTOCOL=", "LC_ALL=C"};
  bool IsRepository = sys::fs::exists(Dir + "/.git");
  for (char **Entry = environ; *Entry; ++Entry)
    if (!StringRef(*Entry).starts_with(Environment[0]) &&
        !StringRef(*Entry).starts_with("LC_ALL=") && !(IsRepository && locatesRepository(*Entry)))
      Environment.emplace_back(*Entry);
  bool Failed =
      sys::ExecuteAndWait(*Git, Words, Environment, {"", Output.str(), Errors.str()}) != 0;
  std::string Said = expectedToOptional(readBytes(Errors)).value_or("");
  StringRef Cause = StringRef(Said).split('\n').first;
  // Git goes on without the rules that this user may not read.
  for (StringRef Line : split(Said, '\n'))
    if (!Failed && !Line.contains("access '/") &&
        (Line.ends_with(".gitignore': Permission denied") ||
         Line.ends_with("info/exclude': Permission denied"))) {
      Failed = true;
      Cause = Line;
    }
  if (Failed)
    return failure("git {0} failed in {1}{2}", Arguments[0], Dir,
                   Cause.empty() ? "" : " (" + Cause.str() + ")");
  return readBytes(Output);
}

/// Whether Git's failure in a folder leaves the rules of some repository unknown.
bool hidesRules(StringRef Dir, StringRef Cause) {
  if (hasGitEntry(Dir))
    return true;
  while (!Dir.empty() && !hasGitEntry(Dir))
    Dir = sys::path::parent_path(Dir);
  return !Dir.empty() && !Cause.contains("not a git repository (or any");
}

/// Git lists nothing deep in a folder that it ignores, and fails.
bool isIgnoredWhole(StringRef Dir) {
  return !hasGitEntry(Dir) && expectedToOptional(git(Dir, {"check-ignore", "--quiet", "."}));
}

/// Git would ask each submodule itself, under that one's settings.
bool isEdited(const std::string &Submodule) {
  return expectedToOptional(git(Submodule, {"diff", "--numstat", "--no-ext-diff", "--no-textconv",
                                            "--ignore-submodules=dirty", "HEAD", "--"})) != "" ||
         any_of(submodulesOf(Submodule), isEdited);
}

/// The new side of each `@@ -3,1 +4,2 @@`.
std::vector<Span> addedLines(const SourceFile &File, StringRef Patch) {
  std::vector<Span> Added;
  for (StringRef Line : split(Patch, '\n')) {
    auto [Start, Length] = Line.split(" +").second.split(' ').first.split(',');
    unsigned First = 0, Count = 1;
    if (Line.starts_with("@@ ") && to_integer(Start, First) &&
        (Length.empty() || to_integer(Length, Count)) && Count > 0)
      Added.push_back({File.path(), File.lineStart(First), File.lineStart(First + Count)});
  }
  return Added;
}

} // namespace

Expected<std::set<std::string>> ignoredByGit(const std::string &Dir) {
  std::string Listed;
  if (Error Stuck =
          git(Dir, {"ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"})
              .moveInto(Listed)) {
    // The rules may be in any folder, in the repository or in the user's settings.
    if (std::string Cause = toString(std::move(Stuck));
        hidesRules(Dir, Cause) && !isIgnoredWhole(Dir))
      return failure("{0}, so the files that it ignores are not known; make 'git status' work in "
                     "{1}, or move its .git away",
                     Cause, Dir);
  }
  std::set<std::string> Ignored;
  for (StringRef Name : fieldsOf(Listed))
    Ignored.insert(Dir + "/" + Name.rtrim('/').str());
  for (const std::string &Submodule : submodulesOf(Dir)) {
    Expected<std::set<std::string>> Inner = ignoredByGit(Submodule);
    if (!Inner)
      return Inner;
    Ignored.merge(*Inner);
  }
  return Ignored;
}

bool isTrackedByGit(const std::string &Path) {
  auto [Answer, IsNew] = TrackedPaths.try_emplace(Path);
  if (IsNew)
    Answer->second =
        expectedToOptional(git(sys::path::parent_path(Path),
                               {"ls-files", "--error-unmatch", "--", sys::path::filename(Path)}))
            .has_value();
  return Answer->second;
}

void forgetWhatGitTracks() { TrackedPaths.clear(); }

Expected<Difference> changedSince(const Program &P, const std::string &Revision) {
  std::string Commit, Statuses, Untracked;
  if (Error Unknown =
          git(P.Root, {"rev-parse", "--verify", "--end-of-options", Revision + "^{commit}"})
              .moveInto(Commit))
    return failure("--since {0}: {1}; name a revision of this repository, which a shallow clone "
                   "may have to fetch",
                   Revision, toString(std::move(Unknown)));
  Commit = StringRef(Commit).trim().str();
  if (Error Stuck = joinErrors(git(P.Root, {"diff", "--name-status", "-z", "-M", "--relative",
                                            "--ignore-submodules=dirty", Commit, "--"})
                                   .moveInto(Statuses),
                               git(P.Root, {"ls-files", "-z", "--others"}).moveInto(Untracked)))
    return Stuck;

  Difference Changed;
  auto AddWhole = [&](StringRef Name) {
    for (const auto &[Path, File] : concat<const FileMap::value_type>(P.Files, P.OtherFiles))
      if (isWithin(Path, P.Root + "/" + Name.rtrim('/').str()))
        Changed.Lines[Path] = {{Path, 0, unsigned(File->text().size())}};
  };
  for (StringRef Name : fieldsOf(Untracked)) {
    std::string Path = P.Root + "/" + Name.str();
    if (P.has(Path))
      Changed.Added.insert(Path);
    if (Name.ends_with("/") || P.has(Path))
      AddWhole(Name);
  }
  for (const std::string &Submodule : submodulesOf(P.Root))
    if (isEdited(Submodule))
      AddWhole(StringRef(Submodule).drop_front(P.Root.size() + 1));
  SmallVector<StringRef> Fields = fieldsOf(Statuses);
  for (ArrayRef<StringRef> Rest = Fields; Rest.size() > 1;) {
    StringRef Status = Rest.consume_front();
    bool Renamed = Status.starts_with("R");
    StringRef Old = Rest.consume_front(), New = Renamed ? Rest.consume_front() : Old;
    std::string Path = P.Root + "/" + New.str(), OldPath = P.Root + "/" + Old.str(), Patch;
    if (Renamed)
      Changed.Renamed[OldPath] = Path;
    if (Renamed || Status == "A")
      Changed.Added.insert(Path);
    // A submodule has no text, and then stays as it is now.
    if (Status != "A" && (P.has(Path) || isCode(OldPath) || isBuildOrFortran(OldPath)))
      if (auto Text =
              expectedToOptional(git(P.Root, {"cat-file", "blob", Commit + ":./" + Old.str()})))
        Changed.OldTexts[OldPath] = std::move(*Text);
    if (!P.has(Path)) {
      // A submodule is listed as one name.
      if (sys::fs::is_directory(Path))
        AddWhole(New);
      continue;
    }
    if (Error Stuck =
            git(P.Root, {"diff", "-U0", "--inter-hunk-context=0", "-M", "--text", "--no-color",
                         "--no-ext-diff", "--no-textconv", Commit, "--", Old, New})
                .moveInto(Patch))
      return Stuck;
    // To Git a lone CR ends no line.
    StringRef Saved = textOnDisk(P, Path);
    Changed.Lines[Path] = hasLoneCr(Saved) ? addedLines(SourceFile(Path, Saved.str()), Patch)
                                           : addedLines(P.file(Path), Patch);
  }
  return Changed;
}

std::optional<Checkout> checkoutAt(const std::string &Dir) {
  if (!hasGitEntry(Dir))
    return std::nullopt;
  std::optional<std::string> Commit =
      expectedToOptional(git(Dir, {"rev-parse", "--verify", "HEAD"}));
  if (!Commit)
    return std::nullopt;
  return Checkout{StringRef(*Commit).trim().str(), isEdited(Dir)};
}

std::optional<std::string> gitAuthor(const std::string &Dir) {
  std::optional<std::string> Identity = expectedToOptional(git(Dir, {"var", "GIT_AUTHOR_IDENT"}));
  if (!Identity)
    return std::nullopt;
  // The time follows the address.
  return Identity->substr(0, Identity->rfind('>') + 1);
}

} // namespace cuda_migrate
