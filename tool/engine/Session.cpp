#include "tool/engine/Session.h"

#include "matchers/api/Table.h"
#include "matchers/model/Failure.h"
#include "matchers/project/CompilerFlags.h"
#include "tool/engine/verdict/Judge.h"
#include "tool/project/Database.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

RuleOptions withToolkit(RuleOptions Chosen, const Toolchain &Tools) {
  Chosen.HasToolkit = !Tools.toolkit().empty();
  return Chosen;
}

/// An error stays the matter of its own rule when that rule is off.
Expected<std::vector<Finding>> findingsOfRulesOff(Options Given, Scope Wanted, Program P,
                                                  const std::vector<std::string> &Files) {
  if (Given.RulesOff.empty())
    return std::vector<Finding>();
  Given.Rules = Given.RulesOff;
  Given.ForRules.HintsOnly.clear();
  Wanted.Paths = Files;
  P.Parses.clear();
  std::unique_ptr<Session> Other;
  Analysis Found;
  if (Error Stuck = Session::open(Given, Wanted).moveInto(Other))
    return Stuck;
  if (Error Stuck = Other->analyser().analyse(P).moveInto(Found))
    return Stuck;
  return std::move(Found.Unfiltered);
}

} // namespace

Expected<std::unique_ptr<Session>> Session::open(const Options &Given, const Scope &Wanted) {
  Expected<Toolchain> Tools = Toolchain::find(Given.CudaPath);
  if (!Tools)
    return Tools.takeError();
  // Each worker would read the tables for itself.
  (void)apiChangesFor("");
  UnitSettings Settings{.Extra = Given.Extra,
                        .ExtraWords = Given.ExtraWords,
                        .Relocatable = Given.Relocatable,
                        .SystemDirs = Tools->systemDirs()};
  if (Error Unread = readDatabase(Wanted, Given.DatabaseDir).moveInto(Settings.Database))
    return Unread;
  auto Opened = std::make_unique<Session>(Given, Wanted, std::move(*Tools), std::move(Settings));
  if (!Given.Baseline.empty())
    if (Error Unread =
            Baseline::read(Given.Baseline, Wanted.Root).moveInto(Opened->Analysing.Known))
      return failure("the baseline {0} cannot be used: {1}; 'cuda-migrate check --write-baseline "
                     "FILE' writes one, and '--baseline none' goes without",
                     Given.Baseline, toString(std::move(Unread)));
  return Opened;
}

Session::Session(const Options &Given, const Scope &Wanted, Toolchain Found, UnitSettings ForUnits)
    : Tools(std::move(Found)), Settings(std::move(ForUnits)),
      Frontend(Tools, Given.Rules, {.Jobs = Given.Jobs}, !Given.NoCache,
               /*ParsesOften=*/Given.Command == "server"),
      Analysing(Wanted, Settings, Frontend, withToolkit(Given.ForRules, Tools)),
      AnyRuleIsOn(Given.Rules.size() > Given.ForRules.HintsOnly.size()), Verbose(Given.Verbose) {}

Expected<Verdict> Session::judge(const Options &Given, const Scope &Wanted, Settled &Done,
                                 const FixChoice *Choice) {
  Examiner Compiling(Tools, Frontend, Given.ForRules, {.Jobs = Given.Jobs}, !Given.NoCache);
  auto AskRulesOff = [&](const Program &P, const std::vector<std::string> &Files) {
    return findingsOfRulesOff(Given, Wanted, P, Files);
  };
  return Judge(Wanted, Settings, Analysing, Compiling, AskRulesOff).judge(Done, Choice);
}

std::set<std::string> Session::notesOn(const Program &P) const {
  std::set<std::string> Notes;
  if (Tools.toolkit().empty())
    Notes.insert(
        "no CUDA Toolkit was used, so Thrust, cuRAND and most of the runtime were unknown, and "
        "code that needs them was only partly checked; --cuda-path names one");
  if (!Settings.Database.empty() && all_of(Settings.Database, [&](const BuildCommand &Entry) {
        return compiledBy(P, Entry).empty();
      }))
    Notes.insert(P.displayPath(Settings.Database[0].File) +
                 " names no file of this project, and was not used");
  if (auto [Parsed, Spared] = Frontend.counts(); Verbose)
    Notes.insert(formatv("parses: {0} run, {1} from the cache", Parsed, Spared));
  if (!AnyRuleIsOn)
    Notes.insert("these options leave no rule on");
  return Notes;
}

void addFailedParses(const Program &P, const Scope &Wanted, Omissions &Skipped) {
  for (const Parse &Ended : P.Parses)
    if (!Ended.Failure.empty() && Wanted.mayEdit(Ended.Command.File))
      (Wanted.covers(Ended.Command.File) ? Skipped.Errors : Skipped.Notes)
          .insert(formatv("{0} was not checked: {1}; --exclude leaves it out",
                          P.displayPath(Ended.Command.File), Ended.Failure));
}

} // namespace cuda_migrate
