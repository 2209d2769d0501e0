#include "tool/project/Includes.h"

#include "matchers/project/Statement.h"
#include "matchers/source/Configured.h"
#include "matchers/source/Disk.h"
#include "matchers/source/Edits.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

constexpr size_t MaxChoices = 8;

/// A copy of the old SDK that a unit's build does not point to belongs to another program.
bool isSdkOfAnother(const UnitCommand &Command, StringRef Header) {
  StringRef Name = sys::path::filename(Header);
  return Command.Origin != NoBuildFile &&
         any_of(std::array{"cutil", "helper_", "shr", "sdkHelper"},
                [&](StringRef Start) { return Name.starts_with(Start); });
}

} // namespace

std::map<std::string, std::string> configuredByCMake(const Program &P) {
  std::map<std::string, std::string> Results;
  for (const auto &[List, File] : P.OtherFiles) {
    if (buildFileKind(List) != BuildFileKind::CMake ||
        !File->text().contains_insensitive("configure_file"))
      continue;
    for (const Statement &Next : statementsOf(File).All) {
      if (Next.Name != "configure_file" || Next.Words.size() < 2 ||
          configuredPath(Next.Words[0].Text).empty())
        continue;
      // Of `${PROJECT_SOURCE_DIR}/cmake/config.h.in`, only the end is known.
      StringRef Input = Next.Words[0].Text;
      std::string Ending = pathFrom("/", Input.substr(Input.rfind('}') + 1));
      std::map<ptrdiff_t, StringRef> ByNearness;
      for (StringRef Path : make_first_range(P.Files))
        if (Path.ends_with(Ending))
          ByNearness.try_emplace(sharedFolders(List, Path), Path);
      if (!ByNearness.empty())
        Results.try_emplace(ByNearness.rbegin()->second.str(), "/" + Next.Words[1].Text.str());
    }
  }
  return Results;
}

IncludeFinder::IncludeFinder(const Program &Project)
    : P(Project), Names(P), Results(configuredByCMake(P)) {
  for (const std::string &Path : make_first_range(P.Files)) {
    ByFilename[sys::path::filename(Path)].push_back(Path);
    if (std::string Made = configuredPath(Path); !Made.empty() && !P.Files.contains(Made) &&
                                                 !Names.isSystemHeader(sys::path::filename(Made)))
      Templates.try_emplace(Made, Path);
  }
  for (const std::string &Made : make_first_range(Templates))
    ByFilename[sys::path::filename(Made)].push_back(Made);
}

std::string IncludeFinder::fileAt(const std::string &Path) const {
  if (P.Files.contains(Path))
    return Path;
  auto Template = Templates.find(Path);
  return Template == Templates.end() ? "" : Template->second;
}

std::vector<PlannedUnit> IncludeFinder::follow(const UnitCommand &Command) {
  std::vector<PlannedUnit> Units;
  for (std::vector<UnitCommand> Pending = {Command}; !Pending.empty();) {
    UnitCommand Next = std::move(Pending.back());
    Pending.pop_back();
    PlannedUnit Unit{Next};
    std::vector<std::string> Folders = tryFollow(Unit, Units.size() + Pending.size() < MaxChoices);
    if (Folders.empty())
      Units.push_back(std::move(Unit));
    for (const std::string &Folder : reverse(ArrayRef(Folders).take_front(MaxChoices))) {
      Next.Choices[join(Folders, ":")] = Folder;
      Pending.push_back(Next);
    }
  }
  return Units;
}

std::vector<std::string> IncludeFinder::tryFollow(PlannedUnit &Unit, bool MayAsk) {
  UnitCommand &Command = Unit.Command;
  std::vector<std::string> Pending = {Command.File};
  for (size_t Next = 0; Next < Pending.size(); ++Next) {
    const SourceFile &File = P.file(Pending[Next]);
    for (Inclusion Header : File.includes()) {
      if (auto Corrected = Names.corrected(File, Header, Command.Flags.IncludeDirs, existsOnDisk))
        Header.Name = Corrected->Name;
      std::string Path = findOnPath(Command, File.path(), Header);
      if (Path.empty() && !Names.isSystemHeader(Header.Name) &&
          !isSdkOfAnother(Command, Header.Name)) {
        std::vector<std::string> Folders = nearestFolders(Command.File, Header.Name);
        auto Chosen = Command.Choices.find(join(Folders, ":"));
        if (Folders.size() > 1 && Chosen == Command.Choices.end() && MayAsk)
          return Folders;
        if (Folders.empty()) {
          Path = templateOf(Command.File, Header.Name);
          if (!Path.empty())
            Command.FoundDirs.push_back(Path + ResultFolderSuffix.str());
        } else {
          Command.FoundDirs.push_back(Chosen == Command.Choices.end() ? Folders[0]
                                                                      : Chosen->second);
          Path = fileAt(pathFrom(Command.FoundDirs.back(), Header.Name));
        }
      }
      if (!P.Files.contains(Path))
        continue;
      if (!Unit.reaches(Path))
        Pending.push_back(Path);
      Unit.IncludedAt.emplace(Path, Span{File.path(), Header.Offset, Header.Offset});
    }
  }
  return {};
}

std::string IncludeFinder::findOnPath(const UnitCommand &Command, StringRef From,
                                      const Inclusion &Header) const {
  if (!ByFilename.contains(sys::path::filename(Header.Name, sys::path::Style::windows)))
    return "";
  if (std::string Path = fileAt(pathFrom(sys::path::parent_path(From), Header.Name));
      !Header.Angled && !Path.empty())
    return Path;
  for (const std::string &Dir :
       concat<const std::string>(Command.Flags.IncludeDirs, Command.FoundDirs))
    if (std::string Path = fileAt(pathFrom(Dir, Header.Name)); !Path.empty())
      return Path;
  return "";
}

std::string IncludeFinder::templateOf(StringRef Unit, StringRef Name) const {
  std::string Nearest;
  for (const auto &[Template, Result] : Results)
    if (StringRef(Result).ends_with("/" + Name.str()) &&
        (Nearest.empty() || sharedFolders(Unit, Template) > sharedFolders(Unit, Nearest)))
      Nearest = Template;
  return Nearest;
}

std::vector<std::string> IncludeFinder::nearestFolders(StringRef Unit, StringRef Name) const {
  auto Named = ByFilename.find(sys::path::filename(Name, sys::path::Style::windows));
  if (Named == ByFilename.end())
    return {};
  std::string Ending = pathFrom("/", Name);
  // A header that a fix wrote is included by its relative path, and never searched for.
  auto MayBeMeant = [&](const std::string &Path) {
    return !Path.empty() && !isGeneratedHeader(P.file(Path), sys::path::stem(Path));
  };
  std::map<ptrdiff_t, std::vector<std::string>> ByNearness;
  for (StringRef Folder : Named->second)
    if (Folder.consume_back(Ending) && MayBeMeant(fileAt(pathFrom(Folder, Name))))
      ByNearness[sharedFolders(Unit, Folder)].push_back(Folder.str());
  if (ByNearness.empty())
    return {};
  std::vector<std::string> Folders = ByNearness.rbegin()->second;
  // A header that the build makes is not another library's of the same name.
  auto IsMade = [&](StringRef Folder) {
    std::string Path = pathFrom(Folder, Name);
    return Templates.contains(Path) || P.Builds.Generated.contains(Path);
  };
  auto IsAsNear = [&](StringRef Made) {
    return sharedFolders(Unit, Made) >= ByNearness.rbegin()->first;
  };
  std::string Template = templateOf(Unit, Name);
  if (any_of(Folders, IsMade) || (!Template.empty() && IsAsNear(Template)) ||
      any_of(P.Builds.Generated,
             [&](StringRef Made) { return Made.ends_with(Ending) && IsAsNear(Made); }))
    std::erase_if(Folders, std::not_fn(IsMade));
  if (Folders.empty())
    return {};
  auto TextIn = [&](StringRef Folder) { return P.file(fileAt(pathFrom(Folder, Name))).text(); };
  if (all_equal(map_range(Folders, TextIn)))
    Folders.resize(1);
  return Folders;
}

} // namespace cuda_migrate
