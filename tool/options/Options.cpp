#include "tool/options/Options.h"

#include "matchers/api/Table.h"
#include "matchers/model/Failure.h"
#include "matchers/project/CompilerFlags.h"
#include "matchers/project/Readers.h"
#include "matchers/project/Shell.h"
#include "tool/options/ChosenArchitectures.h"
#include "tool/options/Configuration.h"
#include "tool/options/Usage.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Threading.h"

#include <cmath>
#include <map>
#include <set>

using namespace llvm;

namespace cuda_migrate {
namespace {

/// Below this no name would fit.
constexpr unsigned LeastSignatureLimit = 24;

struct Entry {
  StringRef Name;
};

/// Each but the first three stands for the option of its name.
constexpr Entry Keys[] = {{"version"},         {"flags"},  {"replace"}, {"to"},
                          {"oldest"},          {"select"}, {"ignore"},  {"exclude"},
                          {"signature-limit"}, {"arch"},   {"baseline"}};
constexpr Entry RowKeys[] = {{"name"}, {"with"}, {"parameters"}};
constexpr StringRef ConfigurationVersion = "1";

constexpr Entry Formats[] = {{"text"},   {"concise"},  {"json"}, {"sarif"}, {"github"},
                             {"gitlab"}, {"markdown"}, {"html"}, {"mbox"}};
constexpr Entry ColorModes[] = {{"auto"}, {"always"}, {"never"}};

/// These only say how a run reports. A command that it suggests goes without them.
constexpr StringRef ReportOptions[] = {"--format",  "--exit-zero",   "--statistics", "--color",
                                       "--verbose", "--interactive", "--no-cache"};

/// Options of other tools, and what does the same here.
constexpr std::pair<StringRef, StringRef> ForeignOptions[] = {
    {"--dry-run", "'cuda-migrate diff' prints the patch, and changes nothing"},
    {"--diff", "'cuda-migrate diff' prints the patch, and changes nothing"},
    {"-n", "'cuda-migrate diff' prints the patch, and changes nothing"},
    {"--fix", "'cuda-migrate fix' applies the fixes"},
    {"--output-format", "did you mean '--format'?"}};

/// A part of the known name, or that name with a slip of the fingers.
bool mayBeMeant(StringRef Known, StringRef Typed) {
  Known = Known.ltrim('-');
  Typed = Typed.ltrim('-');
  return (Typed.size() > 2 && Known.contains(Typed)) || std::ranges::is_permutation(Known, Typed) ||
         Known.edit_distance(Typed) <= (Typed.size() + 1) / 3;
}

template <class Named>
Expected<const Named *> findNamed(ArrayRef<Named> Known, const Written &Name, StringRef What) {
  const Named *Nearest = &*std::ranges::min_element(Known, {}, [&](const Named &Next) {
    return std::pair(!Next.Name.contains(Name.Text), Next.Name.edit_distance(Name.Text));
  });
  if (Nearest->Name == Name.Text)
    return Nearest;
  std::string Advice;
  if (mayBeMeant(Nearest->Name, Name.Text))
    Advice = formatv("did you mean '{0}'?", Nearest->Name);
  else if constexpr (std::is_same_v<Named, Entry>)
    Advice = "use one of: " + join(map_range(Known, std::mem_fn(&Entry::Name)), ", ");
  else
    Advice = formatv("'cuda-migrate {0}' lists them", What == "rule" ? "rules" : "--help");
  return failure("{0}unknown {1} '{2}'; {3}", Name.Origin, What, Name.Text, Advice);
}

Error checkKey(const Written &Key) {
  std::string Flag = "--" + Key.Text;
  if (std::ranges::find(Keys, StringRef(Key.Text), &Entry::Name) == std::end(Keys) &&
      any_of(allOptions(), [&](const OptionUsage &Next) { return Next.Name == Flag; }))
    return failure("{0}unknown key '{1}'; {2} can only be given on the command line", Key.Origin,
                   Key.Text, Flag);
  return findNamed<Entry>(Keys, Key, "key").takeError();
}

/// Links are resolved in its folder, as they are in the project's paths.
std::string baselineFrom(StringRef Dir, StringRef Written) {
  if (Written.empty() || Written == "none")
    return "";
  SmallString<256> Path(Written), Real;
  sys::path::make_absolute(Dir, Path);
  if (sys::fs::real_path(sys::path::parent_path(Path), Real))
    return Path.str().str();
  return pathFrom(Real, sys::path::filename(Path));
}

std::string workingDirectory() {
  SmallString<256> Real;
  (void)sys::fs::real_path(".", Real);
  return Real.str().str();
}

/// A glob with a folder in it starts from the configuration's.
std::string globFrom(StringRef Dir, StringRef Glob) {
  if (!Glob.rtrim('/').contains('/') || Glob.starts_with("**/"))
    return Glob.str();
  std::string Escaped;
  for (char Next : Dir)
    Escaped += StringRef("*?[\\").contains(Next) ? std::string{'\\', Next} : std::string{Next};
  Glob.consume_front("./");
  return Escaped + "/" + Glob.ltrim('/').str();
}

Error readReplacements(const Setting &List, std::vector<ApiChange> &Rows) {
  if (!List.Values.empty() || any_of(List.Rows, [](const auto &Keys) { return Keys.empty(); }))
    return failure("{0}'replace' takes a list of rows, such as {1}", List.Key.Origin,
                   "- {name: wait, with: finish}");
  for (const std::vector<Setting> &Keys : List.Rows) {
    ApiChange Row{.Rule = ProjectApiRule.str()};
    for (const Setting &Next : Keys) {
      if (Error Unknown = findNamed<Entry>(RowKeys, Next.Key, "key").takeError())
        return Unknown;
      if (Next.Key.Text == "parameters") {
        Row.HasParameters = true;
        append_range(Row.Parameters, map_range(Next.Values, std::mem_fn(&Written::Text)));
      } else if (Next.Values.size() != 1) {
        return failure("{0}'{1}' takes one value", Next.Key.Origin, Next.Key.Text);
      } else {
        StringRef Text = StringRef(Next.Values[0].Text).trim();
        Text.consume_front("::");
        (Next.Key.Text == "name" ? Row.Name : Row.With) = Text;
      }
    }
    if (Error Wrong = checkRow(Row, Rows))
      return failure("{0}{1}", Keys[0].Key.Origin, toString(std::move(Wrong)));
    Rows.push_back(std::move(Row));
  }
  return Error::success();
}

/// The values of each flag, in order.
class GivenFlags {
public:
  Error read(StringRef Argument, ArrayRef<std::string> &Rest) {
    size_t Length = Argument.starts_with("--") ? Argument.find('=') : 2;
    StringRef Name = Argument == "-h" ? "--help" : Argument.take_front(Length),
              Value = Argument.substr(Length);
    for (auto [Foreign, Advice] : ForeignOptions)
      if (Name == Foreign)
        return failure("unknown option '{0}'; {1}", Name, Advice);
    Expected<const OptionUsage *> Flag = findNamed(allOptions(), {Name.str()}, "option");
    if (!Flag)
      return Flag.takeError();
    if ((*Flag)->Value.empty() && !Value.empty())
      return failure("{0} takes no value", Name);
    if (!(*Flag)->Value.empty() && !Value.consume_front("=") && Value.empty() && !Rest.empty())
      Value = Rest.consume_front();
    if (!(*Flag)->Value.empty() && Value.empty())
      return failure("{0} needs a value: {0} {1}", Name, (*Flag)->Value);
    Values[Name].push_back({Value.str()});
    return Error::success();
  }

  /// Takes what the command line does not override. Returns the compiler's flags.
  Expected<std::vector<std::string>> configure(const std::string &Path, RuleOptions &ForRules) {
    std::vector<Setting> Settings;
    if (Error Unread = readConfiguration(Path, checkKey).moveInto(Settings))
      return Unread;
    std::vector<std::string> CompilerFlags;
    std::set<std::string> Seen;
    StringMap<std::vector<Written>> CommandLine = Values;
    for (const Setting &Next : Settings) {
      const auto &[Key, Given, Rows] = Next;
      if (!Seen.insert(Key.Text).second)
        return failure("{0}'{1}' is given twice", Key.Origin, Key.Text);
      if (Key.Text == "replace")
        if (Error Wrong = readReplacements(Next, ForRules.Replacements))
          return Wrong;
      if (Given.size() > 1 &&
          !is_contained({"flags", "select", "ignore", "exclude", "arch"}, Key.Text))
        return failure("{0}'{1}' takes one value", Key.Origin, Key.Text);
      std::string Flag = "--" + Key.Text;
      for (const Written &Value : Given)
        if (Key.Text == "version" && Value.Text != ConfigurationVersion)
          return failure("{0}this release reads version {1}; use a later one", Value.Origin,
                         ConfigurationVersion);
        else if (Key.Text == "flags")
          append_range(CompilerFlags, shellWords(Value.Text));
        else if (Key.Text == "exclude")
          Values[Flag].push_back({globFrom(sys::path::parent_path(Path), Value.Text)});
        else if (Key.Text == "baseline" && !CommandLine.contains(Flag))
          Values[Flag].push_back({baselineFrom(sys::path::parent_path(Path), Value.Text)});
        else if (!CommandLine.contains(Flag) &&
                 !(Key.Text == "ignore" && CommandLine.contains("--select")))
          Values[Flag].push_back(Value);
    }
    return CompilerFlags;
  }

  bool has(StringRef Name) const { return Values.contains(Name); }
  std::vector<Written> all(StringRef Name) const { return Values.lookup(Name); }
  std::string last(StringRef Name) const { return has(Name) ? all(Name).back().Text : ""; }
  /// For errors: `--to 3`, or `FILE:LINE: to 3`.
  std::string shown(StringRef Name) const {
    std::string Origin = has(Name) ? all(Name).back().Origin : "";
    return Origin + (Origin.empty() ? Name : Name.ltrim('-')).str() + " " + last(Name);
  }

  Error version(StringRef Name, Version &Into) const {
    if (has(Name) && (Into.tryParse(last(Name)) || Into < Version(1, 1) || Into >= Version(14)))
      return failure("{0}: give a CUDA version from 1.1 to 13, such as 4.2", shown(Name));
    return Error::success();
  }

  Error number(StringRef Name, unsigned Least, unsigned &Into) const {
    if (has(Name) && (!to_integer(last(Name), Into, 10) || Into < Least))
      return failure("{0}: give a whole number, {1} or more", shown(Name), Least);
    return Error::success();
  }

  Error rules(StringRef Name, std::set<const Rule *> &Into) const {
    for (const Written &List : all(Name))
      for (StringRef Item : split(List.Text, ',')) {
        Expected<const Rule *> Found =
            findNamed(allRules(), {Item.trim().str(), List.Origin}, "rule");
        if (!Found)
          return Found.takeError();
        Into.insert(*Found);
      }
    return Error::success();
  }

private:
  StringMap<std::vector<Written>> Values;
};

Error chooseRules(const GivenFlags &Given, Options &Result) {
  VersionRange &Versions = Result.ForRules.Versions;
  if (Error Wrong = Given.version("--to", Versions.Target))
    return Wrong;
  Versions.Oldest = Versions.Target;
  std::set<const Rule *> Selected, Ignored;
  if (Error Wrong = joinErrors(
          joinErrors(Given.version("--oldest", Versions.Oldest),
                     Given.number("--signature-limit", LeastSignatureLimit,
                                  Result.ForRules.SignatureLimit)),
          joinErrors(Given.rules("--select", Selected), Given.rules("--ignore", Ignored))))
    return Wrong;
  if ((Versions.Target.getMinor() ? Versions.Oldest : Version(Versions.Oldest.getMajor())) >
      Versions.Target)
    return failure("{0} is later than the target, {1}; raise --to", Given.shown("--oldest"),
                   Versions.Target);

  std::vector<Written> Architectures = Given.all("--arch");
  // doctor must also answer where there is no GPU, or one that is too old.
  if (Result.Command == "doctor")
    std::erase_if(Architectures, [](const Written &List) { return List.Text == "native"; });
  if (Error Wrong =
          chooseArchitectures(Architectures, Versions).moveInto(Result.ForRules.Architectures))
    return Wrong;

  for (const Rule &Next : allRules()) {
    bool On = Selected.empty() ? Next.Needed(Versions) : Selected.contains(&Next);
    if (Next.Needed(Versions) && (!On || Ignored.contains(&Next)))
      Result.RulesOff.push_back(&Next);
    if (Ignored.contains(&Next) || !(On || (Next.Hint && Selected.empty())))
      continue;
    Result.Rules.push_back(&Next);
    if (!On)
      Result.ForRules.HintsOnly.insert(Next.Name);
  }
  return Error::success();
}

void addCompilerFlags(ArrayRef<std::string> Words, StringRef Dir, Options &Result) {
  CompileFlags Added = readCompilerFlags(Words, Dir);
  append_range(Result.Extra.Defines, Added.Defines);
  // The first folder wins, and the last macro.
  Result.Extra.IncludeDirs.insert(Result.Extra.IncludeDirs.begin(), Added.IncludeDirs.begin(),
                                  Added.IncludeDirs.end());
  append_range(Result.Extra.ForcedIncludes, Added.ForcedIncludes);
  if (Added.ForcedLanguage)
    Result.Extra.ForcedLanguage = Added.ForcedLanguage;
  append_range(Result.ExtraWords, Words);
  Result.Relocatable |= isRelocatable(Words);
}

Error configure(GivenFlags &Given, Options &Result) {
  // The server finds the configuration of each file as it is opened.
  if (is_contained({"server", "undo", "explain"}, Result.Command))
    return Error::success();
  const std::string &Path = Result.ConfigurationFile = findConfiguration(Result.Operands);
  if (Path.empty())
    return Error::success();
  Expected<std::vector<std::string>> Flags = Given.configure(Path, Result.ForRules);
  if (Flags)
    addCompilerFlags(*Flags, sys::path::parent_path(Path), Result);
  return Flags.takeError();
}

Error readVerifyOptions(const GivenFlags &Given, Options &Result) {
  for (StringRef Name : {"--build", "--run", "--expect", "--timeout", "--races", "--compare-with",
                         "--old-build", "--tolerance", "--allow-writes"})
    if (Given.has(Name) && Result.Command != "verify")
      return failure("{0} is an option of verify", Name);
  for (StringRef Name : {"--expect", "--timeout", "--races", "--compare-with"})
    if (Given.has(Name) && !Given.has("--run"))
      return failure("{0} needs --run COMMAND", Name);
  if (Given.has("--old-build") && !Given.has("--compare-with"))
    return failure("--old-build needs --compare-with DIR");
  if (Given.has("--tolerance") && !Given.has("--compare-with") && !Given.has("--expect"))
    return failure("--tolerance needs --compare-with DIR or --expect FILE");
  for (StringRef Name : {"--format", "--since", "--statistics", "--unsafe-fixes"})
    if (Given.has(Name) && (Result.Command == "verify" || Result.Command == "doctor"))
      return failure("{0} does not take {1}", Result.Command, Name);
  Result.Verify = {.Build = Given.last("--build"),
                   .OldBuild = Given.last(Given.has("--old-build") ? "--old-build" : "--build"),
                   .Run = Given.last("--run"),
                   .Expect = Given.last("--expect"),
                   .CompareWith = Given.last("--compare-with"),
                   .MakeJobs = Given.has("-j") ? Result.Jobs : 1,
                   .Races = Given.has("--races"),
                   .AllowWrites = Given.has("--allow-writes")};
  if (Given.has("--tolerance")) {
    double &Tolerance = Result.Verify.Tolerance.emplace();
    if (!to_float(Given.last("--tolerance"), Tolerance) || !std::isfinite(Tolerance) ||
        Tolerance < 0)
      return failure("{0}: give a number, 0 or more, such as 1e-5", Given.shown("--tolerance"));
  }
  return Given.number("--timeout", 1, Result.Verify.Timeout);
}

Error readReviewOptions(const GivenFlags &Given, Options &Result) {
  for (const OptionUsage &Next : allOptions())
    if (is_contained({"--interactive", "--write-baseline", "--exit-zero"}, Next.Name) &&
        Given.has(Next.Name) && !Next.isFor(Result.Command))
      return failure("{0} is an option of {1}", Next.Name, join(split(Next.Commands, ' '), ", "));
  if (Result.Format == "mbox" && Result.Command != "diff")
    return failure("--format mbox is a format of diff");
  for (StringRef Name : {"--since", "--format", "--statistics"})
    if (Given.has(Name) && Given.has("--write-baseline"))
      return failure("--write-baseline does not take {0}: it records all findings, and prints none",
                     Name);
  Result.Interactive = Given.has("--interactive");
  Result.ExitZero = Given.has("--exit-zero");
  Result.NewBaseline = baselineFrom(workingDirectory(), Given.last("--write-baseline"));
  if (Given.has("--write-baseline") && Result.NewBaseline.empty())
    return failure("--write-baseline none: give the file another name");
  if (Result.NewBaseline.empty())
    Result.Baseline = baselineFrom(workingDirectory(), Given.last("--baseline"));
  if (Given.has("--color"))
    Result.Color = Given.last("--color");
  return findNamed<Entry>(ColorModes, {Result.Color}, "value of --color").takeError();
}

/// `help check` and `check --help` ask for the same.
Expected<Options> helpOptions(const Options &Given) {
  std::string Topic = Given.Command;
  if (Topic == "help")
    Topic = Given.Operands.empty() ? "" : Given.Operands[0];
  if (Topic.empty())
    return Options{"help"};
  if (Error Unknown = findNamed(allCommands(), {Topic}, "command").takeError())
    return Unknown;
  return Options{"help", {Topic}};
}

Error interpret(GivenFlags &Given, Options &Result) {
  if (Error Wrong = configure(Given, Result))
    return Wrong;
  Result.Jobs = hardware_concurrency().compute_thread_count();
  Result.Format = Given.has("--format") ? Given.last("--format") : "text";
  if (Error Wrong =
          joinErrors(joinErrors(chooseRules(Given, Result), Given.number("-j", 1, Result.Jobs)),
                     findNamed<Entry>(Formats, {Result.Format}, "format").takeError()))
    return Wrong;
  for (const Written &Glob : Given.all("--exclude"))
    Result.Excluded.push_back(Glob.Text);
  Result.DatabaseDir = Given.last("-p");
  Result.CudaPath = Given.last("--cuda-path");
  Result.Since = Given.last("--since");
  Result.UnsafeFixes = Given.has("--unsafe-fixes");
  Result.Statistics = Given.has("--statistics");
  Result.NoCache = Given.has("--no-cache");
  Result.Verbose = Given.has("--verbose");
  if (Result.Command == "server" && (!Result.Operands.empty() || Given.has("--since")))
    return failure("server takes neither paths nor --since; it checks the files that are open");
  return joinErrors(readReviewOptions(Given, Result), readVerifyOptions(Given, Result));
}

} // namespace

bool Options::runs(StringRef RuleName) const {
  return any_of(Rules, [&](const Rule *Next) { return Next->Name == RuleName; });
}

Expected<const Rule *> findRule(StringRef Name) {
  return findNamed(allRules(), {Name.str()}, "rule");
}

Expected<Options> optionsFor(const std::string &Path, ArrayRef<std::string> Arguments) {
  std::vector<std::string> Words = {"check", Path};
  append_range(Words, Arguments);
  return parseOptions(Words);
}

Expected<Options> parseOptions(ArrayRef<std::string> Arguments) {
  Options Result;
  GivenFlags Given;
  ArrayRef<std::string> CompilerFlags;
  while (!Arguments.empty()) {
    const std::string &Next = Arguments.consume_front();
    if (Next.size() < 2 || !Next.starts_with("-")) {
      if (!Result.Command.empty())
        Result.Selection.push_back(Next);
      (Result.Command.empty() ? Result.Command : Result.Operands.emplace_back()) = Next;
      continue;
    }
    if (Next == "--")
      CompilerFlags = std::exchange(Arguments, Arguments.take_back(0));
    else if (Error Wrong = Given.read(Next, Arguments))
      return Wrong;
    Result.Arguments.insert(Result.Arguments.end(), &Next, Arguments.begin());
    if (!is_contained(ReportOptions, StringRef(Next).split('=').first))
      Result.Selection.insert(Result.Selection.end(), &Next, Arguments.begin());
  }
  for (const std::string &Flag : CompilerFlags)
    if (!Flag.starts_with('-') && (&Flag == CompilerFlags.data() || languageOf(Flag)))
      return failure("{0}: what follows -- are compiler flags; put paths before it", Flag);
  if (Given.has("--help") || Result.Command == "help")
    return helpOptions(Result);
  if (Given.has("--version"))
    return Options{"version"};
  if (Result.Command.empty())
    return failure("no command was given; try 'cuda-migrate check .' or 'cuda-migrate --help'");
  if (Error Wrong = findNamed(allCommands(), {Result.Command}, "command").takeError())
    return Wrong;
  if (Error Wrong = interpret(Given, Result))
    return Wrong;
  addCompilerFlags(CompilerFlags, workingDirectory(), Result);
  return Result;
}

} // namespace cuda_migrate
