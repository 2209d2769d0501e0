#include "tool/frontend/Results.h"

#include "matchers/source/Disk.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// One unit is parsed with several states of its headers, as in the rounds of a fix.
constexpr unsigned Slots = 8;

std::set<std::string> namesIn(const std::string &Dir) {
  noteListed(Dir);
  std::set<std::string> Names;
  std::error_code Problem;
  for (sys::fs::directory_iterator Entry(Dir, Problem), End; !Problem && Entry != End;
       Entry.increment(Problem))
    Names.emplace(sys::path::filename(Entry->path()));
  return Names;
}

} // namespace

struct Results::Inputs {
  Lookups Tried;
  std::map<std::string, uint64_t> Preludes, Files, Identifiers, Prototypes;
  /// Empty if the index does not depend on it.
  std::string WorkingDir;
};

Results::Results(const Program &Project, FileView &Disk, const Cache &Kept, Preludes &Compiled,
                 ArrayRef<const Rule *> Rules, LibraryDepth Depth)
    : P(Project), View(Disk), Store(Kept), Precompiled(Compiled) {
  std::vector<std::string> Collectors;
  for (const Rule *Next : Rules)
    if (Next->Match || Next->Collect)
      Collectors.push_back(Next->Name.str());
  std::vector<StringRef> Switched;
  for (const auto &[Path, File] : P.Files)
    if (File->hasSwitch())
      Switched.emplace_back(Path);
  Shared = hashOf(P.Root, Rules.empty(), Collectors, Depth, P.Replacements, Switched,
                  to_vector_of<StringRef>(make_first_range(P.OtherFiles)));
}

std::vector<std::string> Results::shadowsIn(const std::string &Dir) {
  std::vector<std::string> Shadows;
  if (any_of(P.SystemDirs,
             [&](StringRef Top) { return View.look(Top).Real == View.look(Dir).Real; }))
    return Shadows;
  if (SystemNames.empty())
    for (const std::string &Top : P.SystemDirs)
      SystemNames.insert_range(namesIn(Top));
  auto IsInSystem = [&](const std::string &Name) {
    return any_of(P.SystemDirs,
                  [&](StringRef Top) { return sys::fs::is_regular_file(Top + "/" + Name); });
  };
  for (const std::string &Name : namesIn(Dir)) {
    if (!SystemNames.contains(Name))
      continue;
    std::error_code Problem;
    sys::fs::recursive_directory_iterator Below(Dir + "/" + Name, Problem,
                                                /*follow_symlinks=*/false),
        End;
    noteListed(Dir + "/" + Name);
    for (; !Problem && Below != End && !IsInSystem(Below->path().substr(Dir.size() + 1));
         Below.increment(Problem))
      if (Below->type() == sys::fs::file_type::directory_file)
        noteListed(Below->path());
    if (IsInSystem(Name) || (!Problem && Below != End))
      Shadows.push_back(Name);
  }
  return Shadows;
}

std::vector<std::string> Results::shadowedBy(const UnitCommand &Command) {
  std::vector<std::string> Shadowed;
  for (const std::string &Dir : Command.Flags.IncludeDirs) {
    auto [Found, IsNew] = ShadowsByDir.try_emplace(Dir);
    if (IsNew)
      Found->second = shadowsIn(Dir);
    append_range(Shadowed, Found->second);
  }
  return Shadowed;
}

std::string Results::keyOf(const UnitCommand &Command) {
  const CompileFlags &Flags = Command.Flags;
  return bytesOf(Shared, Command.File, View.look(Command.File).Stamp, Command.Lang, Flags.Defines,
                 Flags.IncludeDirs, Flags.ForcedIncludes, Command.FoundDirs, Command.Assumed,
                 shadowedBy(Command));
}

uint64_t Results::answerOnFile(const std::string &Path) const {
  return P.has(Path) ? P.file(Path).digest() : 0;
}

uint64_t Results::answerOnIdentifier(const std::string &Identifier) {
  auto [Answer, IsNew] = Spellings.try_emplace(Identifier);
  if (IsNew)
    Answer->second = hashOf(P.spellingsOf(Identifier));
  return Answer->second;
}

uint64_t Results::answerOnPrototypes(const std::string &Name) {
  auto [Answer, IsNew] = Prototypes.try_emplace(Name);
  if (IsNew)
    Answer->second = hashOf(P.filesWithPrototypeOf(Name));
  return Answer->second;
}

bool Results::holds(const Inputs &Past) {
  return (Past.WorkingDir.empty() || Past.WorkingDir == P.WorkingDir) &&
         all_of(Past.Files, [&](auto &Old) { return answerOnFile(Old.first) == Old.second; }) &&
         all_of(Past.Identifiers,
                [&](auto &Old) { return answerOnIdentifier(Old.first) == Old.second; }) &&
         all_of(Past.Prototypes,
                [&](auto &Old) { return answerOnPrototypes(Old.first) == Old.second; }) &&
         all_of(Past.Preludes,
                [&](auto &Old) { return Precompiled.isCurrent(Old.first, Old.second); }) &&
         View.confirms(Past.Tried);
}

std::optional<UnitIndex> Results::find(const UnitCommand &Command) {
  if (!Store.isOn())
    return std::nullopt;
  std::string Key = keyOf(Command);
  for (unsigned Slot = 0; Slot < Slots; ++Slot)
    if (std::optional<std::string> Past = Store.getPacked(bytesOf(Key, Slot)))
      if (StringRef Rest = *Past; holds(deserialize<Inputs>(Rest)))
        return valueOf<UnitIndex>(Rest);
  return std::nullopt;
}

void Results::keep(const UnitCommand &Command, const Prelude *Start, const Lookups &Tried,
                   const Questions &Asked, StringRef Index) {
  if (!Store.isOn())
    return;
  Inputs Now{.Tried = Tried, .WorkingDir = Asked.WorkingDir ? P.WorkingDir : ""};
  for (; Start; Start = Start->Parent.get())
    Now.Preludes[Start->Key] = Start->Stamp;
  for (const std::string &Path : Asked.Files)
    Now.Files[Path] = answerOnFile(Path);
  for (const std::string &Identifier : Asked.Identifiers)
    Now.Identifiers[Identifier] = answerOnIdentifier(Identifier);
  for (const std::string &Name : Asked.Prototypes)
    Now.Prototypes[Name] = answerOnPrototypes(Name);
  std::string Key = keyOf(Command);
  unsigned Slot = 0;
  while (Slot < Slots && Store.get(bytesOf(Key, Slot)))
    ++Slot;
  Store.putPacked(bytesOf(Key, Slot < Slots ? Slot : unsigned(hashOf(Now) % Slots)),
                  bytesOf(Now).append(Index));
}

} // namespace cuda_migrate
