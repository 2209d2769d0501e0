#include "matchers/project/Readers.h"

#include "matchers/project/Statement.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Path.h"

#include <fnmatch.h>

using namespace llvm;

namespace cuda_migrate {
namespace {

/// `kernel` for `obj/kernel.cu.o`, `kernel.cu_o` and `kernel.cu`.
StringRef firstStem(StringRef Path) { return sys::path::filename(Path).split('.').first; }

auto filesBelow(const FileMap &Files, const std::string &Dir) {
  return make_first_range(
      make_range(Files.lower_bound(Dir + '/'), Files.lower_bound(Dir + char('/' + 1))));
}

} // namespace

std::optional<Language> languageOf(StringRef Path) {
  // This is the one extension in which case tells languages apart.
  if (Path.ends_with(".C"))
    return Language::Cxx;
  return StringSwitch<std::optional<Language>>(sys::path::extension(Path))
      .CaseLower(".cu", Language::Cuda)
      .Case(".c", Language::C)
      .CasesLower({".cc", ".cpp", ".cxx", ".c++"}, Language::Cxx)
      .Default(std::nullopt);
}

bool isFortran(StringRef Path) {
  return is_contained({".cuf", ".f90", ".f95", ".f03", ".f08"}, sys::path::extension(Path).lower());
}

bool isQmakeFile(StringRef Path) { return Path.ends_with(".pro") || Path.ends_with(".pri"); }

bool isObjectFile(StringRef Name) {
  StringRef Extension = sys::path::extension(Name);
  return is_contained({".o", ".obj", ".lo", ".cuo"}, Extension) || Extension.ends_with("_o");
}

std::vector<std::string> matchFiles(const Program &P, StringRef Dir, StringRef Pattern) {
  StringRef Fixed =
      Pattern.take_front(Pattern.take_front(Pattern.find_first_of("*?[")).rfind('/') + 1);
  std::string Base = pathFrom(Dir, Fixed.empty() ? "." : Fixed);
  std::string Rest = Pattern.drop_front(Fixed.size()).str();
  std::vector<std::string> Matches;
  for (const FileMap *Files : {&P.Files, &P.OtherFiles})
    for (const std::string &Path : filesBelow(*Files, Base))
      if (const char *Tail = Path.c_str() + Base.size() + 1;
          fnmatch(Rest.c_str(), Tail, FNM_PATHNAME) == 0)
        Matches.push_back(Fixed.str() + Tail);
  return Matches;
}

std::string sourceBehind(const Program &P, StringRef Dir, StringRef Name) {
  std::string Path = pathFrom(Dir, Name);
  if (languageOf(Path))
    return P.Files.contains(Path) ? Path : "";
  if (!isObjectFile(Name))
    return "";
  // Objects lie beside their sources, or in a folder of their own.
  for (const std::string &Folder : {sys::path::parent_path(Path).str(), Dir.str()}) {
    std::vector<std::string> Beside, Below;
    for (const std::string &Source : filesBelow(P.Files, Folder))
      if (firstStem(Source) == firstStem(Name) && languageOf(Source))
        (sys::path::parent_path(Source) == Folder ? Beside : Below).push_back(Source);
    for (const std::string &Source : Beside.empty() ? Below : Beside)
      if (sys::path::filename(Name).starts_with(sys::path::filename(Source).str() + '.') ||
          (Beside.empty() ? Below : Beside).size() == 1)
        return Source;
  }
  return "";
}

bool isCudaSwitch(StringRef Name) {
  return any_of(std::array{"cuda", "gpu", "nvcc", "nvidia"},
                [&](StringRef Word) { return Name.contains_insensitive(Word); });
}

Build readBuilds(const Program &P, const BuildSetting *Setting) {
  Build Found;
  std::vector<const SourceFile *> Lists;
  for (const auto &[Path, File] : P.OtherFiles) {
    BuildFileKind Kind = buildFileKind(*File);
    // A file of another name and without rules only serves those that include it.
    if (Kind == BuildFileKind::Make && buildFileKind(Path) == BuildFileKind::None &&
        !is_contained(map_range(statementsOf(File).All, std::mem_fn(&Statement::What)),
                      Statement::Prerequisites))
      continue;
    if (Kind == BuildFileKind::Make)
      readMakefile(P, *File, Setting, Found);
    else if (Kind == BuildFileKind::Shell)
      readShellScript(P, *File, Found);
    else if (Kind == BuildFileKind::VisualStudio)
      readVisualStudioProject(P, *File, Found);
    else if (sys::path::filename(Path) == "CMakeLists.txt")
      Lists.push_back(File.get());
  }
  // Outer lists go first, since inner ones inherit from them.
  std::ranges::sort(Lists, {}, [](const SourceFile *File) {
    return std::pair(File->path().size(), File->path());
  });
  std::set<std::string> Read;
  for (const SourceFile *File : Lists)
    readCMakeLists(P, *File, Setting, Found, Read);

  for (const BuildCommand &Command : Found.Commands) {
    std::set<std::string> Group;
    if (Command.What != BuildCommand::Loose && !Command.Words.empty() &&
        Command.Words[0].Text != "rm")
      for (const Word &Next : Command.Words)
        Group.insert(sourceBehind(P, Command.Dir, Next.Text));
    Found.Groups.push_back(std::move(Group));
  }
  for (std::set<std::string> &Group : Found.Groups)
    Group.erase("");
  std::erase_if(Found.Groups, [](const auto &Group) { return Group.size() < 2; });
  return Found;
}

} // namespace cuda_migrate
