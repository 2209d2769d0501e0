#include "tool/project/Tree.h"

#include "matchers/model/Failure.h"
#include "matchers/model/Profile.h"
#include "matchers/project/BuildText.h"
#include "matchers/project/CompilerFlags.h"
#include "matchers/project/IncludeGuards.h"
#include "matchers/project/Readers.h"
#include "matchers/source/Configured.h"
#include "tool/project/Progress.h"
#include "tool/project/Root.h"
#include "tool/project/SavedText.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

#include <fnmatch.h>

using namespace llvm;
namespace fs = sys::fs;

namespace cuda_migrate {
namespace {

constexpr uint64_t MaxFileSize = 256 << 20, MaxScriptSize = 1 << 20;

/// The hidden files and folders that say how a project is built.
bool holdsWorkflows(StringRef Name) {
  return is_contained(
      {".github", ".circleci", ".gitlab-ci.yml", ".travis.yml", ".bazelrc", ".appveyor.yml"}, Name);
}

/// What nvcc makes of a `.cu` file holds a whole toolkit's declarations.
bool isCompilerOutput(StringRef Path, StringRef Text) {
  return Path.contains(".cudafe") || Path.ends_with(".fatbin.c") ||
         ((Text.starts_with("# 1 \"") || Text.starts_with("#line 1 \"")) &&
          Text.contains("device_types.h\""));
}

/// Old text has the odd NUL or form feed. In random bytes one in ten is a control character.
bool isBinary(StringRef Bytes) {
  StringRef Start = Bytes.take_front(1 << 16);
  size_t Controls =
      count_if(Start, [](unsigned char Byte) { return Byte < ' ' && !isspace(Byte); });
  return Controls > 8 && Controls * 25 > Start.size();
}

bool isReadByUnixTool(StringRef Path) {
  return isBuildOrFortran(Path) && is_contained({BuildFileKind::Make, BuildFileKind::CMake,
                                                 BuildFileKind::Shell, BuildFileKind::Configure},
                                                buildFileKind(Path));
}

class TreeLoader {
public:
  TreeLoader(const Scope &Asked, Omissions &Unread) : Wanted(Asked), Skipped(Unread) {}

  Program run() {
    walk(Wanted.Root);
    for (const std::string &Path : Wanted.Paths)
      if (!fs::is_directory(Path))
        load(Path, isBuildOrFortran(Path) || isScript(Path));
      else if (!Walked.contains(Path))
        walk(Path);
    loadNamedByBuilds();
    // Code lives in files of any name.
    P.Builds = readBuilds(P);
    // A source that the build takes from an ignored folder or a clone may call what a fix changes.
    Unentered.insert(Wanted.Ignored.begin(), Wanted.Ignored.end());
    size_t Before = P.Files.size();
    for (const BuildCommand &Command : P.Builds.Commands)
      for (const Word &Next : Command.Words)
        if (std::string Path = pathFrom(Command.Dir, Next.Text);
            languageOf(Path) && !P.has(Path) &&
            any_of(Unentered, [&](StringRef Folder) { return isWithin(Path, Folder); }) &&
            fs::is_regular_file(Path))
          load(Path);
    if (P.Files.size() > Before)
      P.Builds = readBuilds(P);
    for (const BuildCommand &Command : P.Builds.Commands)
      if (runsCompiler(Command) && readCompilerFlags(wordsOf(Command), Command.Dir).ForcedLanguage)
        for (auto [Before, Next] : zip(Command.Words, drop_begin(Command.Words)))
          if (Before.Text != "-o" && !isObjectFile(Next.Text) &&
              sys::path::has_extension(Next.Text))
            Included.push_back(sys::path::filename(Next.Text).lower());
    while (!Included.empty()) {
      std::string Name = std::move(Included.back());
      Included.pop_back();
      for (const std::string &Path : make_second_range(make_range(Unknown.equal_range(Name))))
        load(Path);
      Unknown.erase(Name);
    }
    dropConfiguredCopies();
    tellGuardsFromSwitches(P);
    return std::move(P);
  }

  const std::set<std::string> &walked() const { return Walked; }

private:
  static bool isScript(const std::string &Path) {
    uint64_t Size = 0;
    return maySetFlags(Path) && !fs::file_size(Path, Size) && Size <= MaxScriptSize &&
           setsFlags(Path, expectedToOptional(readText(Path)).value_or(""));
  }

  /// What a build file includes or runs is a build file too, whatever its name.
  void loadNamedByBuilds() {
    std::set<std::string> Tried;
    while (!Unsearched.empty()) {
      std::shared_ptr<const SourceFile> File = P.OtherFiles.at(Unsearched.back());
      Unsearched.pop_back();
      const FileStatements &Own = statementsOf(File);
      for (const Statement &Next : Own.All)
        for (StringRef Name : filesReadBy(Next))
          for (const std::string &Pattern : patternsOf(Name, Next, Own))
            if (Tried.insert(Pattern).second)
              loadMatches(Pattern);
    }
  }

  void loadMatches(const std::string &Pattern) {
    // A wildcard would also match prose, and the dependency files of an earlier build.
    bool IsExact = !StringRef(sys::path::filename(Pattern)).contains('*');
    auto Matches = [&](const std::string &Path) {
      return fnmatch(Pattern.c_str(), Path.c_str(), Pattern[0] == '*' ? 0 : FNM_PATHNAME) == 0 &&
             (IsExact || !(sys::path::filename(Path).starts_with_insensitive("readme") ||
                           is_contained({".d", ".dep", ".P", ".Po", ".md", ".txt", ".html"},
                                        sys::path::extension(Path))));
    };
    std::vector<std::string> Found;
    copy_if(make_second_range(Unknown), std::back_inserter(Found), Matches);
    for (const std::string &Path : make_first_range(P.Files))
      if ((Path.ends_with(".inc") || Path.ends_with(".def")) && Matches(Path) &&
          !is_contained(Included, sys::path::filename(Path).lower()))
        Found.push_back(Path);
    for (const std::string &Path : Found) {
      P.Files.erase(Path);
      load(Path, /*IsBuild=*/true);
    }
  }

  /// The parser reads the template in the place of such a copy, since the next build overwrites it.
  void dropConfiguredCopies() {
    std::multimap<std::string, std::shared_ptr<const SourceFile>> Templates;
    for (const auto &[Path, File] : P.Files)
      if (std::string Made = configuredPath(Path); !Made.empty() && holdsCode(*File))
        Templates.emplace(sys::path::filename(Made), File);
    std::erase_if(P.Files, [&](const auto &Entry) {
      const auto &[Path, File] = Entry;
      if (!Wanted.Ignored.contains(Path) || languageOf(Path))
        return false;
      auto Named = make_range(Templates.equal_range(sys::path::filename(Path).str()));
      return any_of(make_second_range(Named), [&](const auto &Template) {
        return configuredPath(Template->path()) == Path ||
               isConfiguredFrom(File->text(), Template->text());
      });
    });
  }

  void walk(const std::string &Dir) {
    Walked.insert(Dir);
    std::error_code Problem;
    for (fs::directory_iterator Entry(Dir, Problem, /*follow_symlinks=*/false), End;
         !Problem && Entry != End; Entry.increment(Problem))
      visit(Entry->path());
    if (Problem)
      complain(Dir, Problem.message());
  }

  void visit(const std::string &Path) {
    StringRef Name = sys::path::filename(Path);
    fs::file_type Type = fs::get_file_type(Path, /*Follow=*/false);
    if (Name == ConfigurationName && Wanted.covers(Path))
      Skipped.Configurations.insert(Path);
    if ((Name.starts_with(".") && !holdsWorkflows(Name)) || Name == "CMakeFiles")
      return;
    if (Type == fs::file_type::directory_file) {
      visitFolder(Path);
    } else if (Type == fs::file_type::regular_file) {
      if (isCode(Path) || isBuildOrFortran(Path))
        load(Path);
      else if (isScript(Path))
        load(Path, /*IsBuild=*/true);
      else
        Unknown.emplace(Name.lower(), Path);
    } else if (Wanted.covers(Path)) {
      visitLink(Path);
    }
  }

  /// Other projects are entered only if they were asked about.
  void visitFolder(const std::string &Path) {
    if (Wanted.Ignored.contains(Path) || (HoldsOtherProjects && !Wanted.covers(Path)))
      return;
    if (isBuildFolder(Path) && !Wanted.Opened.contains(Path))
      return passOverBuildFolder(Path);
    if (!isOtherProject(Path, Wanted))
      return walk(Path);
    Unentered.insert(Path);
    if (Wanted.covers(Path))
      Skipped.Notes.insert(
          P.displayPath(Path) +
          " was not checked: it is a separate repository; pass its path to check it");
  }

  /// Running CMake in a folder of sources makes it look like one.
  void passOverBuildFolder(const std::string &Path) {
    std::error_code Problem;
    for (fs::directory_iterator Entry(Path, Problem), End; !Problem && Entry != End;
         Entry.increment(Problem))
      if (languageOf(Entry->path()) && Wanted.covers(sys::path::parent_path(Path)) &&
          !Wanted.isExcluded(Path))
        Skipped.Notes.insert(P.displayPath(Path) + " was not checked: it has sources, but is a "
                                                   "CMake build folder; pass its path to check it");
  }

  void visitLink(const std::string &Path) {
    SmallString<256> Real;
    if (!fs::real_path(Path, Real) && Wanted.covers(Real))
      return followLink(Path, Real.str().str());
    if (sys::path::extension(Path).starts_with_insensitive(".cu") && isCode(Path))
      complain(Path, "it is a link whose target is not a file under the given paths; pass the "
                     "target's path, or --exclude it");
    else if (isCode(Path) || isBuildOrFortran(Path) || fs::is_directory(Path))
      Skipped.Notes.insert(P.displayPath(Path) +
                           " was not checked: it is a link that points outside the given paths");
  }

  /// The link's name tells what a file of an unknown name is.
  void followLink(const std::string &Link, const std::string &Real) {
    if (isCode(Real) || isBuildOrFortran(Real) || !fs::is_regular_file(Real))
      return;
    if (isCode(Link) || isBuildOrFortran(Link))
      load(Real, /*IsBuild=*/!isCode(Link));
    if (languageOf(Link))
      Skipped.Notes.insert(formatv("{0} was not compiled: it is a link to {1}, which is treated as "
                                   "a header because of its name",
                                   P.displayPath(Link), P.displayPath(Real)));
  }

  void load(const std::string &Path) { load(Path, isBuildOrFortran(Path)); }

  void load(const std::string &Path, bool IsBuild) {
    if (P.has(Path))
      return;
    if (Shown.isShown())
      Shown.show(0, P.displayPath(Path));
    Expected<std::string> Bytes = readBytes(Path);
    if (!Bytes)
      return complain(Path, toString(Bytes.takeError()));
    if (std::optional<std::string> Text = decodeUtf16(*Bytes); Text && !isBinary(*Text)) {
      // Its facts count all the same. Visual Studio saves its resource headers so.
      if (languageOf(Path) || isFortran(Path) || isReadByUnixTool(Path) ||
          (isCode(Path) && StringRef(*Text).contains("cuda")))
        complain(Path, "it is UTF-16; convert it with 'iconv -f UTF-16 -t UTF-8 FILE > NEW', and "
                       "put NEW in its place");
      P.Converted.insert(Path);
      P.OnDisk[Path] = std::exchange(*Bytes, *Text);
    }
    if (isBinary(*Bytes))
      return skipBinary(Path);
    if (isCompilerOutput(Path, *Bytes))
      return;
    // In a build file a stray CR is data, as in a pattern for sed.
    bool HasCrLines = !IsBuild || endsLinesInCr(*Bytes);
    if (IsBuild && HasCrLines && isReadByUnixTool(Path) && Wanted.covers(Path))
      Skipped.Notes.insert(P.displayPath(Path) +
                           " ends its lines in CR, so make, CMake and shells read it as one line; "
                           "convert it with \"tr '\\r' '\\n'\"");
    auto File = HasCrLines ? withLineFeeds(P, Path, std::move(*Bytes))
                           : std::make_shared<const SourceFile>(Path, std::move(*Bytes));
    (IsBuild ? P.OtherFiles : P.Files)[Path] = File;
    if (IsBuild)
      Unsearched.push_back(Path);
    else
      for (const Inclusion &Header : File->includes())
        Included.push_back(sys::path::filename(Header.Name, sys::path::Style::windows).lower());
  }

  void skipBinary(const std::string &Path) {
    constexpr const char *Cause = "it is not text, or is in UTF-16 or UTF-32; convert it to UTF-8, "
                                  "or --exclude it";
    // Data files borrow these extensions.
    bool MayBeData = Path.ends_with(".def") || Path.ends_with(".inc");
    if (languageOf(Path))
      complain(Path, Cause);
    else if (!MayBeData && (isCode(Path) || isBuildOrFortran(Path)) && Wanted.covers(Path))
      Skipped.Notes.insert(P.displayPath(Path) + " was not checked: " + Cause);
  }

  void complain(const std::string &Path, StringRef Cause) {
    if (Wanted.covers(Path))
      Skipped.Errors.insert(formatv("{0} cannot be migrated: {1}", P.displayPath(Path), Cause));
  }

  const Scope &Wanted;
  Omissions &Skipped;
  Program P{.Root = Wanted.Root, .WorkingDir = Wanted.WorkingDir};
  const bool HoldsOtherProjects = holdsUnrelatedFiles(Wanted.Root);
  Progress Shown{"reading"};
  std::set<std::string> Walked, Unentered;
  /// Files of no known kind, by their last component in lower case.
  std::multimap<std::string, std::string> Unknown;
  std::vector<std::string> Included;
  /// The build files in which no other file's name was searched for yet.
  std::vector<std::string> Unsearched;
};

} // namespace

bool isCode(StringRef Path) {
  return languageOf(Path) || !configuredPath(Path).empty() ||
         is_contained({".h", ".hh", ".hpp", ".hxx", ".h++", ".cuh", ".hcu", ".inl", ".inc", ".def",
                       ".ipp", ".tcc", ".txx", ".tpp", ".cuinc"},
                      sys::path::extension(Path).lower());
}

bool isBuildOrFortran(StringRef Path) {
  // `make.inc` and `Makefile.def` are no headers.
  bool MayBeBuild = !isCode(Path) || Path.ends_with(".inc") || Path.ends_with(".def");
  return isFortran(Path) || (MayBeBuild && buildFileKind(Path) != BuildFileKind::None);
}

Expected<std::string> readBytes(const Twine &Path) {
  fs::file_status Status;
  if (std::error_code Problem = fs::status(Path, Status))
    return errorCodeToError(Problem);
  if (!fs::is_regular_file(Status) || Status.getSize() > MaxFileSize)
    return failure("it is not a regular file of at most {0} MiB", MaxFileSize >> 20);
  ErrorOr<std::unique_ptr<MemoryBuffer>> Buffer = MemoryBuffer::getFile(Path);
  if (!Buffer)
    return errorCodeToError(Buffer.getError());
  return (*Buffer)->getBuffer().str();
}

Program readTree(const Scope &Wanted, Omissions &Skipped, std::set<std::string> *Folders) {
  TimedStep Timing("read");
  TreeLoader Loader(Wanted, Skipped);
  Program P = Loader.run();
  if (Folders)
    *Folders = Loader.walked();
  return P;
}

Expected<Program> loadTree(const Scope &Wanted, Omissions &Skipped) {
  Program P = readTree(Wanted, Skipped);
  auto IsNamed = [&](StringRef File) {
    return any_of(Wanted.Paths, [&](StringRef Path) { return isWithin(File, Path); });
  };
  if (Skipped.Errors.empty() && none_of(make_first_range(P.Files), IsNamed) &&
      none_of(make_first_range(P.OtherFiles), IsNamed))
    return failure("{0}: no source files were found; {1}", P.displayPath(Wanted.Paths[0]),
                   Skipped.Notes.empty() ? "name a folder with CUDA code" : *Skipped.Notes.begin());
  return P;
}

} // namespace cuda_migrate
