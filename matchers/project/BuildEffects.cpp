#include "matchers/project/BuildEffects.h"

#include "matchers/model/Failure.h"
#include "matchers/project/CommandParts.h"
#include "matchers/project/Guards.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

constexpr size_t MaxTrials = 24, MaxBystanders = 8;

FileMap editedFiles(const Program &P, const Fix &Change) {
  std::map<std::string, std::string> Texts;
  for (const Edit &Next : reverse(Change.Edits))
    if (const auto &[Path, Begin, End] = Next.Where; P.OtherFiles.contains(Path)) {
      std::string &Text = Texts.try_emplace(Path, P.file(Path).text()).first->second;
      Text.replace(std::min<size_t>(Begin, Text.size()), End - Begin, Next.Text);
    }
  FileMap Edited;
  for (auto &[Path, Text] : Texts)
    Edited[Path] = std::make_shared<SourceFile>(Path, std::move(Text));
  return Edited;
}

/// Adds the variable that makes a simple condition come out as it must.
void satisfy(const BuildGuard &Condition, BuildSetting &Setting) {
  std::vector<StringRef> Terms = termsOf(Condition);
  erase_if(Terms,
           [](StringRef Term) { return is_contained({"strip", "STREQUAL", "EQUAL"}, Term); });
  bool Wanted = Condition.Holds;
  if (Terms.size() > 1 && Terms[1] == "NOT") {
    Terms.erase(Terms.begin() + 1);
    Wanted = !Wanted;
  }
  if (Terms.size() < 2 || Terms.size() > 3 || !all_of(Terms[1], isNameChar) ||
      namesToolkitVersion(Terms[1]))
    return;
  if (Terms.size() == 3 && isDigit(Terms[1][0]))
    std::swap(Terms[1], Terms[2]);
  // `ifeq ($(A),)` asks for no value.
  if (Terms[0].starts_with("ifn") != (Terms.size() == 2 && Terms[0].ends_with("eq")))
    Wanted = !Wanted;
  std::string Value = Terms.size() == 3 ? Terms[2].str() : "1";
  if (!Wanted)
    Value = Terms.size() == 3 ? "other" : Terms[0].ends_with_insensitive("if") ? "OFF" : "";
  Setting.Variables[Terms[1].str()] = Value;
}

std::string valueOf(const Statement &Assignment) {
  return join(map_range(Assignment.Words, std::mem_fn(&WrittenWord::Text)), " ");
}

StringRef nameOf(Effect Kind) {
  constexpr std::pair<Effect, StringRef> Names[] = {{Effect::Macros, "macro"},
                                                    {Effect::Sources, "input"},
                                                    {Effect::Libraries, "library"},
                                                    {Effect::Folders, "folder"}};
  for (auto [Known, Name] : Names)
    if (Known == Kind)
      return Name;
  return "option";
}

/// By folder and target. The commands that name no target count as one, as all do unless
/// `ByTarget`.
using Summary = std::map<std::pair<std::string, std::string>, std::vector<CommandParts>>;

/// The name of an object that the build makes and links is its own affair, if its stem stays.
std::string withoutObjectName(const std::string &File, const std::set<std::string> &Made) {
  return isObjectFile(File) && Made.contains(File)
             ? sys::path::filename(File).split('.').first.str() + ".o"
             : File;
}

bool compilesNothing(const CommandParts &Command) {
  return all_of(Command.Parts, [](const auto &Part) {
    return Part.first != Effect::Sources || isObjectFile(Part.second);
  });
}

Summary summarize(ArrayRef<BuildCommand> Commands, Effect Meant) {
  bool ByTarget = (Meant & Effect::Targets) == Effect::None;
  bool AddsSteps = (Meant & Effect::Steps) != Effect::None;
  std::vector<std::pair<std::string, CommandParts>> All;
  std::set<std::string> Made;
  for (const BuildCommand &Command : Commands)
    if (std::optional<CommandParts> Parts =
            Command.What == BuildCommand::Loose || (AddsSteps && Command.IsBuiltIn)
                ? std::nullopt
                : partsOf(Command)) {
      Made.insert(Parts->Target);
      All.emplace_back(Command.Dir, std::move(*Parts));
    }
  Summary Found;
  for (auto &[Dir, Command] : All) {
    if (AddsSteps && compilesNothing(Command))
      std::erase_if(Command.Parts, [](const auto &Part) { return Part.first != Effect::Sources; });
    for (const auto &[Kind, Text] : std::exchange(Command.Parts, {}))
      Command.Parts.emplace(Kind, withoutObjectName(Text, Made));
    std::string Target = ByTarget ? withoutObjectName(Command.Target, Made) : "";
    Found[{Dir, Target}].push_back(std::move(Command));
  }
  if (!Found.empty() || AddsSteps)
    return Found;
  // The rules are in a file that is missing, and only the variables tell.
  for (const BuildCommand &Command : Commands)
    if (std::optional<CommandParts> Parts = partsOf(Command)) {
      std::erase_if(Parts->Parts, [](const auto &Part) {
        return Part.first != Effect::Macros && Part.first != Effect::Sources;
      });
      Found[{Command.Dir, ""}].push_back({.Parts = Parts->Parts});
    }
  return Found;
}

std::set<unsigned> numbersOf(const CommandParts &Command) {
  std::set<unsigned> Numbers;
  for (StringRef Code : Command.Codes)
    Numbers.insert(numberOfCode(Code));
  return Numbers;
}

class Comparison {
public:
  Comparison(const Program &Project, Effect Allowed, unsigned OldestKept)
      : P(Project), Meant(Allowed), Oldest(OldestKept) {}

  Error compare(const Summary &Before, const Summary &After) const {
    for (const auto &[Key, Old] : Before) {
      auto New = After.find(Key);
      if (New == After.end() && !allows(Effect::Targets))
        return failure("the edit would also rename or drop the target {0}", Key.second);
      if (New == After.end())
        continue;
      if (Error Differs = compareParts(Old, New->second))
        return Differs;
      if (Old.size() == New->second.size())
        for (auto [Was, Is] : zip(Old, New->second))
          if (Error Differs = compareCodes(Was, Is))
            return Differs;
    }
    for (const auto &Key : make_first_range(After))
      if (!Before.contains(Key) && !allows(Effect::Targets | Effect::Steps))
        return failure("the edit would also add the target {0}", Key.second);
    return Error::success();
  }

private:
  bool allows(Effect Kind) const { return (Meant & Kind) != Effect::None; }

  /// No code can tell the value of a macro that it never names.
  bool matters(Effect Kind, StringRef Text) const {
    return !allows(Kind) &&
           (Kind != Effect::Macros || !P.spellingsOf(Text.ltrim('-').split('=').first).empty());
  }

  Error compareParts(ArrayRef<CommandParts> Old, ArrayRef<CommandParts> New) const {
    std::map<std::pair<Effect, std::string>, int> Gains;
    for (auto [Commands, Step] : {std::pair(Old, -1), {New, 1}})
      for (const CommandParts &Command : Commands)
        for (const auto &Part : Command.Parts)
          Gains[Part] += Step;
    for (const auto &[Part, Gain] : Gains)
      if (Gain && matters(Part.first, Part.second) &&
          !(Gain > 0 && Part.first == Effect::Sources && allows(Effect::Steps)))
        return failure("the edit would also {0} the {1} {2}", Gain < 0 ? "change or drop" : "add",
                       nameOf(Part.first), Part.second);
    return Error::success();
  }

  Error compareCodes(const CommandParts &Old, const CommandParts &New) const {
    if (Old.Codes == New.Codes || (Old.Codes.empty() && allows(Effect::Steps)))
      return Error::success();
    if (!allows(Effect::Architectures))
      return failure("the edit would also change the build's GPU architectures");
    auto IsDropped = [&](StringRef Code) {
      return numberOfCode(Code) < Oldest || numberOfCode(Code) == 101;
    };
    // PTX for the highest of a list moves with the list.
    for (const std::string &Code : Old.Codes)
      if (!IsDropped(Code) && !New.Codes.contains(Code) && !Code.starts_with("compute_"))
        return failure("the edit would also drop the code for {0}", Code);
    // Another fix may still bring the PTX, and a link with -dlto makes its own.
    bool IsOpen = any_of(
        New.Codes, [&](StringRef Code) { return IsDropped(Code) || Code.starts_with("lto_"); });
    // The build had chosen PTX for just one GPU.
    IsOpen |= any_of(Old.Codes, [](StringRef Code) {
      return Code.starts_with("compute_") && !isPortablePtx(Code);
    });
    if (New.TakesOneCode && numbersOf(New).size() > std::max<size_t>(numbersOf(Old).size(), 1))
      return failure("nvcc -ptx and -cubin would get several architectures, which they reject");
    if (!New.TakesOneCode && !IsOpen && none_of(New.Codes, isPortablePtx))
      return failure("the edit would leave no PTX, so no kernel would run on a newer GPU");
    return Error::success();
  }

  const Program &P;
  Effect Meant;
  unsigned Oldest;
};

} // namespace

/// The statements on the edited lines, and all that their values flow into.
Statements EffectChecker::affectedBy(const Fix &Change, bool PassesValues) {
  const Program &P = Text.program();
  SetVector<const Statement *> Reached;
  for (const Edit &Next : Change.Edits) {
    auto File = P.OtherFiles.find(Next.Where.File);
    if (File == P.OtherFiles.end())
      continue;
    for (const Statement &In : statementsOf(File->second).All) {
      if (In.Words.empty())
        continue;
      Span Own = In.span(between(In.Words[0].Outer.begin(), In.Words.back().Outer.end()));
      if (Own.Begin <= Next.Where.End && Next.Where.Begin <= Own.End)
        Reached.insert(&In);
    }
    // A new line touches no statement.
    if (const std::vector<Statement> &All = statementsOf(File->second).All;
        Reached.empty() && !All.empty())
      Reached.insert(&All.front());
  }
  for (size_t Done = 0; Done < Reached.size(); ++Done)
    for (const Statement *User : Text.usesOf(*Reached[Done]))
      if (PassesValues || Text.relativesOf(*Reached[Done]).contains(User->File->path()))
        Reached.insert(User);
  return {Reached.begin(), Reached.end()};
}

EffectChecker::Trial EffectChecker::plainTrial(const FileMap &Edited) const {
  // A value that is passed may serve anything there, unless it is options already.
  Trial Plain;
  for (const auto &[Path, File] : Edited) {
    const FileStatements &Old = statementsOf(Text.program().OtherFiles.at(Path));
    for (const auto &[Name, Settings] : Old.Assignments)
      for (auto [Was, Is] : zip(Settings, statementsOf(File).Assignments.lookup(Name)))
        if (Was->IsPassed && Was->Keyword.empty() && valueOf(*Was) != valueOf(*Is) &&
            !StringRef(valueOf(*Was)).contains('$') && !valueOf(*Was).starts_with('-')) {
          Plain.Before.Variables[Name.str()] = valueOf(*Was);
          Plain.After.Variables[Name.str()] = valueOf(*Is);
        }
  }
  return Plain;
}

std::vector<EffectChecker::Trial> EffectChecker::trialsFor(const Statements &Affected,
                                                           const Trial &Plain) {
  std::vector<Trial> Trials = {Plain};
  std::set<std::map<std::string, std::string>> Known = {{}};
  for (const Statement *Next : Affected) {
    BuildSetting Asked;
    // A use is reached only together with the edited statement.
    for (const Statement *Guarded : {Affected[0], Next})
      for (const BuildGuard &Condition : Guarded->Guards)
        // All arms of a shell's and of automake's conditions are taken anyway.
        if (Guarded->Language == BuildFileKind::CMake ||
            (Guarded->Language == BuildFileKind::Make && getToken(Condition.Test).first != "if"))
          satisfy(Condition, Asked);
    // The fix may edit the variable, and the test with it.
    std::erase_if(Asked.Variables, [&](const auto &Entry) {
      return is_contained(map_range(Affected, std::mem_fn(&Statement::Name)), Entry.first);
    });
    if (Trials.size() == MaxTrials || !Known.insert(Asked.Variables).second)
      continue;
    Trial &Added = Trials.emplace_back(Plain);
    Added.Before.Variables.insert(Asked.Variables.begin(), Asked.Variables.end());
    Added.After.Variables.insert(Asked.Variables.begin(), Asked.Variables.end());
  }
  return Trials;
}

std::set<std::string> EffectChecker::readersOf(const Statements &Affected) {
  std::set<std::string> Files;
  std::set<const SourceFile *> Asked;
  for (const Statement *Next : Affected) {
    // A file that many Makefiles include leads from each of them to all the others.
    bool IsShared = Next->File != Affected[0]->File && Next->Language == BuildFileKind::Make &&
                    Text.relativesOf(*Affected[0]).contains(Next->File->path());
    if (!IsShared && Asked.insert(Next->File).second)
      Files.insert(Text.relativesOf(*Next).begin(), Text.relativesOf(*Next).end());
  }
  // Of the Makefiles that only include what is affected, a few stand for all.
  std::vector<std::string> Bystanders;
  for (const std::string &Path : Files)
    if (sys::path::filename(Path).contains_insensitive("makefile") &&
        none_of(Affected, [&](const Statement *Next) { return Next->File->path() == Path; }))
      Bystanders.push_back(Path);
  for (auto [Index, Path] : enumerate(Bystanders))
    if (Index % (Bystanders.size() / MaxBystanders + 1))
      Files.erase(Path);
  return Files;
}

std::vector<BuildCommand> EffectChecker::evaluate(const std::set<std::string> &Files,
                                                  const BuildSetting &Setting) const {
  const Program &P = *Scratch;
  Build Found;
  std::multimap<size_t, const SourceFile *> Lists;
  std::set<std::string> Read;
  for (const auto &[Path, File] : P.OtherFiles) {
    bool IsList = Path.ends_with("/CMakeLists.txt");
    if (IsList && Files.contains(Path))
      Lists.emplace(Path.size(), File.get());
    else if (IsList)
      Read.insert(Path);
    else if (Files.contains(Path) && buildFileKind(*File) == BuildFileKind::Make)
      readMakefile(P, *File, &Setting, Found);
    else if (Files.contains(Path) && buildFileKind(*File) == BuildFileKind::Shell)
      readShellScript(P, *File, Found);
  }
  for (const SourceFile *File : make_second_range(Lists))
    readCMakeLists(P, *File, &Setting, Found, Read);
  return std::move(Found.Commands);
}

const std::string &EffectChecker::sideEffectOf(const Fix &Change, Effect Meant, unsigned Oldest) {
  // Each turn of planning asks the same about the same files.
  static std::map<std::tuple<std::set<Edit>, Effect, unsigned>, std::string> Known;
  static hash_code KnownFor;
  if (!Digest) {
    Digest = hash_value(Text.program().Root);
    for (const auto &[Path, File] :
         concat<const FileMap::value_type>(Text.program().Files, Text.program().OtherFiles))
      Digest = hash_combine(*Digest, Path, File->digest());
  }
  if (std::exchange(KnownFor, *Digest) != *Digest)
    Known.clear();
  auto [Entry, IsNew] = Known.try_emplace({Change.Edits, Meant, Oldest});
  if (IsNew)
    Entry->second = toString(check(Change, Meant, Oldest));
  return Entry->second;
}

Error EffectChecker::check(const Fix &Change, Effect Meant, unsigned Oldest) {
  const Program &P = Text.program();
  FileMap Edited = editedFiles(P, Change);
  Trial Plain = plainTrial(Edited);
  bool PassesValues = !Plain.Before.Variables.empty();
  Statements Affected = affectedBy(Change, PassesValues);
  bool IsEvaluated = any_of(make_second_range(Edited), [](const auto &File) {
    return is_contained({BuildFileKind::Make, BuildFileKind::Shell, BuildFileKind::CMake},
                        buildFileKind(*File));
  });
  if (Affected.empty() || !(IsEvaluated || PassesValues))
    return Error::success();
  if (!Scratch)
    Scratch = Program{.Root = P.Root, .Files = P.Files, .OtherFiles = P.OtherFiles};
  std::set<std::string> Files = readersOf(Affected);
  auto Swap = [&] {
    for (auto &[Path, File] : Edited)
      std::swap(Scratch->OtherFiles[Path], File);
  };
  for (const Trial &Next : trialsFor(Affected, Plain)) {
    Summary Before = summarize(evaluate(Files, Next.Before), Meant);
    Swap();
    Summary After = summarize(evaluate(Files, Next.After), Meant);
    Swap();
    if (Error Differs = Comparison(P, Meant, Oldest).compare(Before, After))
      return Differs;
  }
  return Error::success();
}

Expected<Fix> checkedByEffect(const Program &P, Expected<Fix> Change, Effect Meant) {
  if (!Change)
    return Change;
  BuildText Text(P);
  std::string Other = EffectChecker(Text).sideEffectOf(*Change, Meant, /*Oldest=*/0);
  return Other.empty() ? std::move(Change) : failure("{0}", Other);
}

} // namespace cuda_migrate
