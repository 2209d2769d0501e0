#include "tool/server/Workspace.h"

#include "matchers/project/IncludeGuards.h"
#include "matchers/project/Readers.h"
#include "matchers/source/Disk.h"
#include "tool/options/Configuration.h"
#include "tool/report/Summary.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace cuda_migrate {

bool Workspace::areCurrent(const Stamps &Taken) {
  return !Taken.empty() &&
         all_of(Taken, [](const auto &Entry) { return diskStampOf(Entry.first) == Entry.second; });
}

Error Workspace::setUp(const std::string &File) {
  Tools = nullptr;
  P = {};
  TreeStamps.clear();
  SettingStamps.clear();
  std::string Dir = sys::path::parent_path(File).str();
  if (Error Wrong = optionsFor(Dir, Arguments).moveInto(Given))
    return Wrong;
  Given.Command = "server";
  if (Error Wrong = Scope::create({Dir}, Given.Excluded).moveInto(Wanted))
    return Wrong;
  std::vector<std::string> Sources = {Wanted.Root + "/compile_commands.json",
                                      Wanted.Root + "/build/compile_commands.json"};
  if (!Given.DatabaseDir.empty())
    Sources.push_back(Given.DatabaseDir + "/compile_commands.json");
  for (StringRef Above = Dir; !Above.empty(); Above = sys::path::parent_path(Above))
    Sources.push_back((Above + "/" + ConfigurationName).str());
  for (const std::string &Path : Sources)
    SettingStamps[Path] = diskStampOf(Path);
  return Session::open(Given, Wanted).moveInto(Tools);
}

void Workspace::readDisk(const Buffers &Open) {
  Wanted.Paths.assign(make_first_range(Open).begin(), make_first_range(Open).end());
  // If Git fails now, its last answer stands.
  consumeError(Wanted.askGit());
  Omissions Skipped;
  std::set<std::string> Folders;
  Disk = readTree(Wanted, Skipped, &Folders);
  std::vector<std::string> Watched = {Wanted.Root + "/.gitignore"};
  // The stamp of a folder's listing shows files that come and go.
  for (const std::string &Folder : Folders)
    Watched.push_back(Folder + "/.");
  append_range(Watched, make_first_range(Disk.Files));
  append_range(Watched, make_first_range(Disk.OtherFiles));
  TreeStamps.clear();
  for (const std::string &Path : Watched)
    TreeStamps[Path] = diskStampOf(Path);
}

void Workspace::noteChange(const std::string &Path) {
  // CMake keeps the include folders of a database's commands in response files.
  if (SettingStamps.contains(Path) || Path.ends_with(".rsp"))
    SettingStamps.clear();
  if (TreeStamps.contains(Path) || Path.ends_with("/.gitignore"))
    TreeStamps.clear();
  // Any translation unit may read a header from outside the project, or from a build folder.
  bool MayBeFolder = !sys::path::has_extension(Path) && !sys::fs::is_regular_file(Path);
  if (!P.has(Path) && (isCode(Path) || MayBeFolder))
    P.Parses.clear();
}

void Workspace::takeText(const Buffers &Open) {
  Program Next = Disk;
  for (const auto &[Path, Text] : Open) {
    if (!Next.has(Path) && !isCode(Path) && !isBuildOrFortran(Path))
      continue;
    Next.Converted.erase(Path);
    // The parser takes the text of the files listed here from memory.
    Next.OnDisk.try_emplace(Path);
    (Next.OtherFiles.contains(Path) || isBuildOrFortran(Path) ? Next.OtherFiles
                                                              : Next.Files)[Path] =
        std::make_shared<SourceFile>(Path, Text);
  }
  auto IsSame = [&](const std::string &Path) {
    return P.has(Path) && Next.has(Path) && P.file(Path).text() == Next.file(Path).text();
  };
  // Any translation unit may depend on a build file, or on a header that comes or goes.
  if (P.OtherFiles.size() == Next.OtherFiles.size() &&
      all_of(make_first_range(Next.OtherFiles), IsSame) &&
      equal(make_first_range(P.Files), make_first_range(Next.Files))) {
    Next.Builds = std::move(P.Builds);
    for (Parse &Done : P.Parses)
      if (Done.Index && (!P.has(Done.Command.File) || IsSame(Done.Command.File)) &&
          all_of(make_first_range(Done.Index->Files), IsSame))
        Next.Parses.push_back(std::move(Done));
  } else {
    Next.Builds = readBuilds(Next);
  }
  tellGuardsFromSwitches(Next);
  P = std::move(Next);
}

Error Workspace::refresh(const Buffers &Open, const std::function<bool()> &IsStale) {
  Found = {};
  FixedAll.clear();
  Thorough.reset();
  if (!Tools || !areCurrent(SettingStamps))
    if (Error Stuck = setUp(Open.begin()->first))
      return Stuck;
  if (!areCurrent(TreeStamps) || !equal(Wanted.Paths, make_first_range(Open)))
    readDisk(Open);
  takeText(Open);
  SaveAndRestore Quickly(Tools->libraryDepth(), LibraryDepth::Findings);
  if (Error Stuck = Tools->analyser().analyse(P, IsStale).moveInto(Found))
    return Stuck;
  Found.Notes.merge(Tools->notesOn(P));
  addMissingHeaders(P, Found.Notes);
  return Error::success();
}

std::vector<const Finding *> Workspace::findingsIn(const std::string &File) const {
  std::vector<const Finding *> InFile;
  for (const Finding &Next : Found.Findings)
    if (Next.Where.File == File)
      InFile.push_back(&Next);
  return InFile;
}

std::vector<const Finding *> Workspace::fixableIn(const std::string &File) const {
  std::vector<const Finding *> Fixable = findingsIn(File);
  erase_if(Fixable, [&](const Finding *Next) {
    return !Next->Remedy || !(Next->Remedy->safe() || Given.UnsafeFixes);
  });
  return Fixable;
}

std::string Workspace::failureOf(const std::string &File) const {
  for (const Parse &Done : P.Parses)
    if (!Done.Failure.empty() && Done.Command.File == File)
      return Done.Failure;
  return "";
}

Expected<Changes> Workspace::settleThoroughly(const FixChoice &Choice) {
  if (!Thorough) {
    Program Again = P;
    for (Parse &Done : Again.Parses)
      if (Done.Index && !Done.Index->Facts.all<SkimmedLibrary>().empty())
        Done.Index = nullptr;
    if (Error Stuck = Tools->analyser().parse(Again))
      return Stuck;
    Thorough = std::move(Again);
  }
  Expected<Settled> Done = settle(Tools->analyser(), *Thorough, Choice);
  if (!Done)
    return Done.takeError();
  return std::move(Done->Made);
}

Expected<Changes> Workspace::fixOne(const Finding &Chosen) {
  return settleThoroughly({.AllowUnsafe = true, .Only = &Chosen});
}

Expected<Changes> Workspace::fixAll(const std::string &File) {
  if (!FixedAll.contains(File)) {
    SaveAndRestore Narrow(Wanted.Paths, {File});
    Changes Made;
    if (Error Stuck = settleThoroughly({.AllowUnsafe = Given.UnsafeFixes}).moveInto(Made))
      return Stuck;
    FixedAll[File] = std::move(Made);
  }
  return FixedAll[File];
}

} // namespace cuda_migrate
