#include "matchers/source/IncludeNames.h"

#include "matchers/source/Disk.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// The name with the letter case of the file that it leads to.
std::string withCaseOf(StringRef Path, std::string Name) {
  auto Real = sys::path::rbegin(Path);
  for (auto Part = sys::path::rbegin(Name);
       Part != sys::path::rend(Name) && Real != sys::path::rend(Path); ++Part) {
    if (*Part == ".")
      continue;
    if (!Part->equals_insensitive(*Real))
      break;
    copy(*Real, Name.begin() + (Part->data() - Name.data()));
    ++Real;
  }
  return Name;
}

} // namespace

IncludeNames::IncludeNames(const Program &Project) : P(Project) {
  for (const std::string &Path : make_first_range(P.Files))
    ByLowerFilename[sys::path::filename(Path).lower()].push_back(Path);
}

bool IncludeNames::isSystemHeader(StringRef Name) {
  auto [Entry, IsNew] = InSystem.try_emplace(Name);
  if (IsNew)
    Entry->second =
        any_of(P.SystemDirs, [&](StringRef Dir) { return existsOnDisk(Dir + "/" + Name); });
  return Entry->second;
}

std::optional<IncludeNames::Corrected> IncludeNames::guess(const SourceFile &File,
                                                           const Inclusion &Line) {
  // A backslash that ends the line continues it.
  if (Line.Name.empty() || Line.Name.find_first_of("\r\n") != std::string::npos)
    return std::nullopt;
  std::string Name = sys::path::convert_to_slash(Line.Name, sys::path::Style::windows);
  auto Unchanged = Name == Line.Name ? std::nullopt : std::optional(Corrected{Name});
  std::string Beside = pathFrom(sys::path::parent_path(File.path()), Name);
  if (!Line.Angled && P.Files.contains(Beside))
    return Unchanged;

  std::string Ending = pathFrom("/", Name);
  std::set<std::string> Near, Far;
  if (auto Alike = ByLowerFilename.find(sys::path::filename(Name).lower());
      Alike != ByLowerFilename.end())
    for (StringRef Path : Alike->second) {
      if (Path.ends_with(Ending))
        return Unchanged;
      if (Path != File.path() && Path.ends_with_insensitive(Ending))
        (!Line.Angled && Path.equals_insensitive(Beside) ? Near : Far)
            .insert(withCaseOf(Path, Name));
    }
  if (const auto &Best = Near.empty() ? Far : Near; Best.size() == 1 && !isSystemHeader(Name))
    return Corrected{*Best.begin(), !Line.Angled};

  std::string Lower = StringRef(Name).lower();
  if (Lower.starts_with("gl/"))
    Lower.replace(0, 2, "GL");
  if (Line.Angled && Lower != Name && !isSystemHeader(Name) && isSystemHeader(Lower))
    return Corrected{Lower, false};
  return Unchanged;
}

std::optional<IncludeNames::Corrected>
IncludeNames::corrected(const SourceFile &File, const Inclusion &Line,
                        ArrayRef<std::string> IncludeDirs,
                        function_ref<bool(const Twine &)> Exists) {
  std::optional<Corrected> Guessed = guess(File, Line);
  if (!Guessed)
    return std::nullopt;
  // The program lacks what a build generates, and what lies outside the project.
  std::string Name = sys::path::convert_to_slash(Line.Name, sys::path::Style::windows);
  auto Holds = [&](StringRef Dir) { return Exists(Dir + "/" + Name); };
  if (Holds(sys::path::parent_path(File.path())) || any_of(IncludeDirs, Holds))
    return Name == Line.Name ? std::nullopt : std::optional(Corrected{Name});
  return Guessed;
}

std::string IncludeNames::nameIn(const SourceFile &File, const Inclusion &Line) {
  return guess(File, Line).value_or(Corrected{Line.Name}).Name;
}

} // namespace cuda_migrate
