#include "tool/engine/verdict/Judge.h"

#include "matchers/project/Readers.h"
#include "matchers/source/Disk.h"
#include "tool/engine/Culprits.h"
#include "tool/engine/verdict/Causes.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Process.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// A changed build file may change how any source is compiled.
bool isAffected(const BuiltUnit &Unit, const Settled &Done) {
  return any_of(make_first_range(Done.Made), [&](const std::string &File) {
    return Unit.Reaches.contains(File) ||
           (!Done.Result.Files.contains(File) && Unit.Command.Lang == Language::Cuda);
  });
}

bool hasFinding(const BuiltUnit &Unit, const Analysis &Left) {
  return any_of(Left.Unfiltered, [&](const Finding &Found) {
    return Unit.Reaches.contains(Found.Where.File) && mayExplainErrors(Found);
  });
}

/// Where the build does not say which of several folders has a header, one that works is meant.
void dropWrongGuesses(std::vector<Examined> &Units) {
  auto KeyOf = [](const Examined &Next) {
    const UnitCommand &Command = Next.Unit.Command;
    return std::tuple(Command.File, Command.Flags.Defines, Command.Flags.IncludeDirs,
                      Next.Unit.Options.Architectures);
  };
  std::set<decltype(KeyOf(Units[0]))> Working;
  for (const Examined &Next : Units)
    if (Next.compiles())
      Working.insert(KeyOf(Next));
  std::erase_if(Units, [&](const Examined &Next) {
    return !Next.compiles() && Working.contains(KeyOf(Next));
  });
}

/// The code is compiled for another architecture, so that its own errors show.
void addRefusedArchitecture(Examined &Done, const Compilers &Real) {
  const std::vector<std::string> &Named = Done.Unit.Options.Architectures;
  if (Done.NotChecked.empty() && Done.Unit.HasRecipe && Done.Unit.Command.Lang == Language::Cuda &&
      !Named.empty() && Named[0] != Real.architectureFor(Done.Unit))
    Done.Errors.push_back({"nvcc: Unsupported gpu architecture 'sm_" + Named[0] + "'"});
}

/// The flags that the real build may have instead, for a unit that failed with a guess.
std::optional<BuiltUnit> withOtherFlags(const Examined &Done) {
  BuiltUnit Unit = Done.Unit;
  if (Done.Errors.empty() || !Done.Errors[0].missingHeader().empty())
    return std::nullopt;
  if (Unit.HasCommand) {
    auto IsUncertain = [&](const std::string &Define) {
      return Unit.UncertainMacros.contains(Define);
    };
    return std::erase_if(Unit.Command.Flags.Defines, IsUncertain) ? std::optional(Unit)
                                                                  : std::nullopt;
  }
  bool HasExtern =
      any_of(Done.Index->Symbols, [](const DeviceSymbol &Symbol) { return Symbol.IsExternal; }) &&
      any_of(Done.Errors,
             [](const Diagnostic &Error) { return Error.Message.starts_with("redefinition"); });
  bool HasLambda = any_of(Done.Errors, [](const Diagnostic &Error) {
    return StringRef(Error.Message).contains("extended-lambda");
  });
  if (!HasExtern && !HasLambda)
    return std::nullopt;
  Unit.Command.Relocatable |= HasExtern;
  Unit.Options.ForNvcc.emplace_back("-extended-lambda");
  return Unit;
}

/// A value with a variable, a substitution or a relative folder may be anything.
bool isMissingProgram(StringRef Name) {
  if (Name.empty() || Name.starts_with("-") || Name.find_first_of("$`@ ") != StringRef::npos)
    return false;
  if (Name.contains('/'))
    return Name.starts_with("/") && !existsOnDisk(Name);
  std::string Path = sys::Process::GetEnv("PATH").value_or("");
  return none_of(split(Path, ':'), [&](StringRef Dir) { return existsOnDisk(Dir + "/" + Name); });
}

void record(const std::string &File, const FileVerdict &Way, Verdict &Result) {
  auto [Entry, IsNew] = Result.Files.try_emplace(File, Way);
  if (!IsNew && Way.State > Entry->second.State)
    Entry->second = Way;
}

void addInOrder(std::vector<Finding> &Findings, ArrayRef<Finding> More) {
  append_range(Findings, More);
  auto Key = [](const Finding &Found) { return std::tie(Found.Where, Found.Rule, Found.Message); };
  std::ranges::sort(Findings, {}, Key);
  Findings.erase(std::ranges::unique(Findings, {}, Key).begin(), Findings.end());
}

} // namespace

Error Judge::retryWithOtherFlags(const Program &P, std::vector<Examined> &Units) {
  std::vector<Examined *> Failed;
  std::vector<BuiltUnit> Plainer;
  for (Examined &Next : Units)
    if (std::optional<BuiltUnit> Other = withOtherFlags(Next)) {
      Failed.push_back(&Next);
      Plainer.push_back(std::move(*Other));
    }
  auto Again = Examining.examine(P, std::move(Plainer), [](const BuiltUnit &) { return true; });
  if (!Again)
    return Again.takeError();
  for (auto [First, Second] : zip_equal(Failed, *Again)) {
    std::erase_if(First->Errors, [&](const Diagnostic &Error) {
      return none_of(Second.Errors,
                     [&](const Diagnostic &Other) { return Other.Message == Error.Message; });
    });
    if (First->Errors.empty())
      First->NotChecked = First->Unit.HasCommand
                              ? "whether it compiles depends on a test that only CMake can run"
                              : "it needs -rdc=true or --extended-lambda, which no build file "
                                "shows; give that after --";
  }
  return Error::success();
}

Expected<std::vector<Examined>> Judge::examine(const Settled &Done, bool CompileAll) {
  BuiltSources Built =
      findBuiltSources(Done.Result, Settings, Examining.compilers().chosenArchitectures());
  Setting = Built.Setting;
  HasBuild = Built.HasBuild;
  std::erase_if(Built.Units, [&](const BuiltUnit &Unit) {
    return none_of(Unit.Reaches, [&](const std::string &File) {
      return Wanted.covers(File) || (CompileAll && Done.Made.contains(File));
    });
  });
  auto Units = Examining.examine(Done.Result, std::move(Built.Units), [&](const BuiltUnit &Unit) {
    return hasFinding(Unit, Done.Left) ||
           (CompileAll && (Unit.Command.Lang == Language::Cuda || isAffected(Unit, Done)));
  });
  if (!Units)
    return Units;
  dropWrongGuesses(*Units);
  if (Error Stuck = retryWithOtherFlags(Done.Result, *Units))
    return Stuck;
  return Units;
}

Expected<std::string> Judge::problemWith(const Program &P, const std::string &File) {
  std::vector<BuiltUnit> Ways =
      findBuiltSources(P, Settings, Examining.compilers().chosenArchitectures()).Units;
  std::erase_if(Ways, [&](const BuiltUnit &Unit) { return Unit.Command.File != File; });
  if (Ways.empty())
    return "it is not compiled";
  auto Units = Examining.examine(P, std::move(Ways), [](const BuiltUnit &) { return true; });
  if (!Units)
    return Units.takeError();
  dropWrongGuesses(*Units);
  for (const Examined &Next : *Units)
    if (!Next.compiles())
      return Next.Errors.empty() ? Next.NotChecked : Next.Errors[0].Message;
  return "";
}

Expected<size_t> Judge::refuseCulpritsOf(const Settled &Done, const Examined &Broken,
                                         FixChoice &Choice) {
  const Program &Start = Done.Tried.P;
  const std::string &File = Broken.Unit.Command.File;
  std::vector<const AppliedFix *> Suspects;
  std::set<size_t> Likely;
  for (const AppliedFix &Next : Done.Applied) {
    if (none_of(Next.Places, [&](const Span &Place) {
          return Broken.Unit.Reaches.contains(Place.File) ||
                 !Done.Result.Files.contains(Place.File);
        }))
      continue;
    // An earlier file has had it refused, and the next turn shows whether that was all.
    if (any_of(Next.Findings, [&](const FindingKey &Key) { return Choice.Refused.contains(Key); }))
      return 0;
    for (const Span &Place : Next.Places)
      for (const Location &Error : Broken.Errors[0].Places)
        if (Error.File == Place.File &&
            Done.Result.file(Place.File).lineOf(shifted(Done.Made, Place).Begin) == Error.Line)
          Likely.insert(Suspects.size());
    Suspects.push_back(&Next);
  }
  auto Try = [&](const std::set<size_t> &Chosen) -> Expected<std::string> {
    FixChoice Some = Choice;
    for (const AppliedFix &Next : Done.Applied)
      if (none_of(Chosen, [&](size_t Index) { return Suspects[Index] == &Next; }))
        for (const FindingKey &Key : Next.Findings)
          Some.Refused[Key];
    Expected<Settled> Trial = settle(Analysing, Start, Some);
    return Trial ? problemWith(Trial->Result, File) : Trial.takeError();
  };
  auto Culprits = findCulprits(Suspects.size(), Likely, Broken.Errors[0].Message, Try);
  if (!Culprits)
    return Culprits.takeError();
  for (const auto &[Index, Problem] : *Culprits)
    for (const FindingKey &Key : Suspects[Index]->Findings)
      Choice.Refused[Key] =
          formatv("the fix was taken back, since with it {0} no longer compiles: {1}",
                  Start.displayPath(File), Problem);
  return Culprits->size();
}

Expected<size_t> Judge::refuseCulprits(const Settled &Done, ArrayRef<Examined> Units,
                                       FixChoice &Choice) {
  std::map<std::string, const Examined *> Failing;
  for (const Examined &Next : Units)
    if (!Next.Errors.empty() && !Done.Made.empty())
      Failing.try_emplace(Next.Unit.Command.File, &Next);
  if (Failing.empty())
    return 0;
  std::vector<BuiltUnit> Ways =
      findBuiltSources(Done.Tried.P, Settings, Examining.compilers().chosenArchitectures()).Units;
  std::erase_if(Ways, [&](const BuiltUnit &Unit) { return !Failing.contains(Unit.Command.File); });
  auto Before =
      Examining.examine(Done.Tried.P, std::move(Ways), [](const BuiltUnit &) { return true; });
  if (!Before)
    return Before.takeError();
  dropWrongGuesses(*Before);

  size_t Refused = 0;
  for (const auto &[File, Broken] : Failing) {
    auto Earlier = make_filter_range(
        *Before, [&](const Examined &Next) { return Next.Unit.Command.File == File; });
    if (Earlier.empty() || !all_of(Earlier, std::mem_fn(&Examined::compiles)))
      continue;
    Expected<size_t> More = refuseCulpritsOf(Done, *Broken, Choice);
    if (!More)
      return More;
    Refused += *More;
  }
  return Refused;
}

Error Judge::conclude(Settled &Done, std::vector<Examined> Units, Verdict &Result) {
  const Program &P = Done.Result;
  std::vector<std::string> Failing;
  for (Examined &Next : Units) {
    addRefusedArchitecture(Next, Examining.compilers());
    if (!Next.Errors.empty())
      Failing.push_back(Next.Unit.Command.File);
  }
  std::vector<Finding> Known;
  if (Error Stuck = Failing.empty() ? Error::success() : AskOtherRules(P, Failing).moveInto(Known))
    return Stuck;
  append_range(Known, Done.Left.Unfiltered);

  Causes Explaining(P, Wanted, Known);
  Analysis Errors;
  std::map<std::string, Language> FirstToReport;
  std::map<std::string, FileVerdict> Unused;
  for (const Examined &Next : Units) {
    FileVerdict Way{.Cause = Next.NotChecked, .Compiled = Next.Compiled};
    if (Way.Cause.empty())
      Way.Cause = Explaining.whatIsLacking(Next, HasBuild);
    if (!Way.Cause.empty()) {
      Way.State = FileVerdict::NotChecked;
    } else if (!Next.Errors.empty()) {
      Way.State = FileVerdict::HasErrors;
      // Two compilers word one error of a header in two ways.
      for (Finding &Found : Explaining.findingsFor(Next))
        if (Language Lang = Next.Unit.Command.Lang;
            FirstToReport.try_emplace(P.displayPlace(Found.Where), Lang).first->second == Lang)
          Errors.Findings.push_back(std::move(Found));
    }
    if (Next.Unit.Unused.empty() && isMissingProgram(Next.Unit.HostCompiler))
      Done.Left.Notes.insert(formatv("the build gives nvcc '-ccbin {0}', which is not installed "
                                     "here; the files were compiled with nvcc's default",
                                     Next.Unit.HostCompiler));
    if (Next.Broke && Wanted.covers(Next.Unit.Command.File))
      Result.Breakdowns[Next.Unit.Command.File] = Next.NotChecked;
    if (Next.Unit.HasUnparsedWays && Wanted.covers(Next.Unit.Command.File))
      Done.Left.PartlyParsed.insert(Next.Unit.Command.File);
    // A source that is only included shares the fate of the files that include it.
    for (const std::string &File : Next.Unit.Reaches) {
      if (!languageOf(File) || !Wanted.covers(File))
        continue;
      if (Next.Unit.Unused.empty() &&
          (!Next.Index || Next.Broke || Next.Index->Files.contains(File)))
        record(File, Way, Result);
      else
        Unused[File] = {FileVerdict::NotChecked, Next.Unit.Unused.empty()
                                                     ? "its #include is under an #if that is off"
                                                     : Way.Cause};
    }
  }
  Result.Files.merge(Unused);

  // An error in a header comes from each file that includes it, and is one entry of a baseline.
  addInOrder(Errors.Findings, {});
  Analysing.keepWanted(P, Errors);
  Done.Left.Notes.merge(Errors.Notes);
  Done.Left.InBaseline += Errors.InBaseline;
  addInOrder(Done.Left.Findings, Errors.Findings);
  for (Finding &Found : Errors.Findings)
    Found.Where = unshifted(Done.Made, Found.Where);
  addInOrder(Done.Tried.Findings, Errors.Findings);
  return Error::success();
}

Expected<Verdict> Judge::judge(Settled &Done, const FixChoice *Choice) {
  Verdict Result;
  std::vector<Examined> Units;
  for (FixChoice Narrowed = Choice ? *Choice : FixChoice();;) {
    size_t Refused = 0;
    if (Error Stuck = examine(Done, /*CompileAll=*/Choice != nullptr).moveInto(Units))
      return Stuck;
    if (Error Stuck =
            Choice ? refuseCulprits(Done, Units, Narrowed).moveInto(Refused) : Error::success())
      return Stuck;
    if (Refused == 0)
      break;
    Result.TakenBack += Refused;
    if (Error Stuck = settle(Analysing, Done.Tried.P, Narrowed).moveInto(Done))
      return Stuck;
  }
  Result.Setting = Setting;
  if (Error Stuck = conclude(Done, std::move(Units), Result))
    return Stuck;
  return Result;
}

} // namespace cuda_migrate
