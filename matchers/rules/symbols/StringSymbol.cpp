#include "matchers/model/Failure.h"
#include "matchers/rules/symbols/Collect.h"
#include "matchers/rules/symbols/Leftovers.h"
#include "matchers/rules/symbols/LiteralEditor.h"
#include "matchers/rules/symbols/Lookup.h"
#include "matchers/rules/symbols/PassSymbol.h"
#include "matchers/rules/symbols/SymbolApi.h"

#include "llvm/ADT/EquivalenceClasses.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

bool isResolved(const NamedSymbol &Named) { return Named.Means.Problem.empty(); }

/// Before: cudaGetSymbolSize(&n, "gain")    After: cudaGetSymbolSize(&n, gain)
///
/// In order of preference: replace the literal; pass the symbol where the name was passed; look the
/// name up at run time.
class StringSymbolPlanner {
public:
  explicit StringSymbolPlanner(Planner &Planning)
      : Plan(Planning), P(Planning.program()), Graph(Planning), Symbols(Planning) {}

  void run() {
    EquivalenceClasses<const Slot *> Networks;
    std::map<std::string, const Slot *> SlotByCarrier;
    for (const Slot &Argument : Graph.slots()) {
      Trace &Reaching = Traces[&Argument] = Graph.trace(Argument);
      bool HasUnseenUse = hasUnseenUse(Plan, Graph, Reaching.Carriers);
      if (HasUnseenUse || Reaching.Uncalled)
        Incomplete.insert(&Argument);
      // The parser dropped the wrapper's calls. With the C++ overload, only a name can be meant.
      if (HasUnseenUse && Reaching.Uncalled && !Reaching.HasAddress && !Reaching.HasSymbol &&
          Argument.first().IsSurelyText && Argument.first().TakesByReference)
        Reaching.Patterns.insert("*");
      if (!Reaching.hasText()) {
        planWithoutText(Argument, Reaching);
        continue;
      }
      if (Reaching.Carriers.empty() && Reaching.Patterns.empty() &&
          none_of(Reaching.Literals, [](Seen<Source> Literal) { return Literal->InChoice; }))
        continue;
      Networks.insert(&Argument);
      for (const std::string &Id : Reaching.Carriers)
        Networks.unionSets(SlotByCarrier.try_emplace(Id, &Argument).first->second, &Argument);
    }
    for (const Slot &Argument : Graph.slots())
      if (Networks.contains(&Argument) && Networks.getLeaderValue(&Argument) == &Argument)
        planNetwork({Networks.members(&Argument).begin(), Networks.members(&Argument).end()});
    planLiteralsAtCalls();
    reportLeftovers(Plan, Symbols, Graph, Traces);
  }

private:
  static bool isAtCall(const Slot &Argument, const Source *Literal) {
    return !Literal->InChoice && any_of(Argument.Calls, [&](Seen<SymbolCall> Call) {
      return Literal == Call->Sources.data();
    });
  }

  void report(const NamedSymbol &Named, SymbolKind Kind, std::shared_ptr<const Fix> Remedy,
              const std::string &Reason) {
    Span Where = placeOf(P, *Named.Literal.It);
    std::string Message =
        formatv("{0} '{1}' is named by a string", noun(Kind), Named.Literal->Value);
    if (!Where.valid() || !Reported.emplace(Where, Message).second)
      return;
    if (Remedy && isResolved(Named))
      Plan.report(Where, Message, std::move(Remedy));
    else
      Plan.leave(Where, Message, Named.Means.Problem.empty() ? Reason : Named.Means.Problem);
  }

  /// Reports a slot and the literals that reach it. Those with a problem go first, since the same
  /// text may have none in another parse.
  void report(const Slot &Argument, ArrayRef<NamedSymbol> Literals,
              const std::shared_ptr<const Fix> &Remedy, const std::string &Reason) {
    const Trace &Reaching = Traces.at(&Argument);
    SymbolKind Kind = Argument.first().Takes;
    if (!Reaching.Carriers.empty() || !Reaching.Patterns.empty()) {
      std::string Message =
          formatv("{0} is given a string that names a {1}", Argument.first().Api, noun(Kind));
      if (Remedy)
        Plan.report(Argument.Where, Message, Remedy);
      else
        Plan.leave(Argument.Where, Message, Reason);
    }
    for (bool WithProblem : {true, false})
      for (const NamedSymbol &Named : Literals)
        if (Named.Means.Problem.empty() != WithProblem)
          report(Named, Kind, Remedy, Reason);
  }

  void planWithoutText(const Slot &Argument, const Trace &Reaching) {
    const SymbolCall &Call = Argument.first();
    if (!Call.Sources.empty() && Call.Sources[0].What == Source::Stringified) {
      Plan.report(Argument.Where, formatv("this macro names a {0} by a string", noun(Call.Takes)),
                  Fix{.Edits = {{Argument.Where, "::" + Call.Sources[0].Value}}});
    } else if (Reaching.Uncalled && !Reaching.HasAddress && !Reaching.HasSymbol &&
               Call.ArgumentType == SymbolCall::Text) {
      Plan.leave(Argument.Where,
                 formatv("{0} is given a string that names a {1}", Call.Api, noun(Call.Takes)),
                 formatv("no call to this '{0}' was found, so the names are not known; make '{1}' "
                         "a 'const void *' and pass it '&symbol'",
                         Reaching.Uncalled->FunctionName, Reaching.Uncalled->Name));
    }
  }

  std::vector<NamedSymbol> resolve(const Slot &Argument,
                                   function_ref<bool(const Source *)> Wanted) {
    std::vector<Seen<Source>> Literals;
    for (Seen<Source> Literal : Traces.at(&Argument).Literals)
      if (Wanted(Literal.It) && (!Literal->Value.empty() || isAtCall(Argument, Literal.It)))
        Literals.push_back(Literal);
    std::vector<NamedSymbol> Named = Symbols.resolveAll(Literals, Argument.first().Takes);
    // A macro that nothing uses need only suit the units that have the symbol.
    auto IsOwn = [](const NamedSymbol &Use) {
      return Use.Means.Problem.empty() && Use.Means.IsOwn;
    };
    if (Argument.first().InUnusedMacro && any_of(Named, IsOwn))
      std::erase_if(Named, std::not_fn(IsOwn));
    return Named;
  }

  void planNetwork(const std::vector<const Slot *> &Slots) {
    Network Names{.Slots = Slots};
    bool AllKnown = true;
    std::set<const Source *> Added;
    for (const Slot *Argument : Slots) {
      const Trace &Reaching = Traces.at(Argument);
      Names.Carriers.insert(Reaching.Carriers.begin(), Reaching.Carriers.end());
      append_range(Names.Literals, resolve(*Argument, [&](const Source *Literal) {
                     return !isAtCall(*Argument, Literal) && Added.insert(Literal).second;
                   }));
      AllKnown &= Reaching.Patterns.empty() && !Reaching.HasOtherText && !Reaching.HasSymbol &&
                  !Reaching.HasOpaque && !Incomplete.contains(Argument) &&
                  !Plan.wasWithdrawn(Argument->Where);
    }
    AllKnown &= none_of(Names.Literals, [&](const NamedSymbol &Named) {
      return Plan.wasWithdrawn(placeOf(P, *Named.Literal.It));
    });

    std::string Obstacle;
    if (AllKnown && (Names.Literals.empty() || any_of(Names.Literals, isResolved))) {
      Expected<Fix> Passed = passSymbol(Plan, Symbols, Graph, Names);
      if (Passed) {
        auto Shared = std::make_shared<const Fix>(std::move(*Passed));
        for (const Slot *Argument : Slots)
          report(*Argument, Names.Literals, Shared, "");
        return;
      }
      Obstacle = toString(Passed.takeError());
    }
    for (const Slot *Argument : Slots)
      planAtSlot(*Argument, Obstacle);
  }

  /// False for a literal of a program that has its own version of the slot's function.
  bool mayReach(Seen<Source> Literal, const Slot &Argument) {
    const std::string &Unit = P.command(Literal.Parse).File;
    std::set<std::string> Callers;
    for (Seen<SymbolCall> Call : Argument.Calls)
      Callers.insert(P.command(Call.Parse).File);
    return Callers.contains(Unit) || any_of(Callers, [&](const std::string &Caller) {
             return Plan.links().mayCallInto(Unit, Caller);
           });
  }

  Arrivals arrivalsAt(const Slot &Argument) {
    const Trace &Reaching = Traces.at(&Argument);
    Arrivals Names{.Patterns = Reaching.Patterns};
    for (NamedSymbol &Named : resolve(Argument, [](const Source *) { return true; })) {
      if (openMacroBehind(Plan, Named.Literal))
        Names.Patterns = {"*"};
      // A name made at run time may be meant to fail, and so may the default that it starts as.
      if (Named.Means.IsUnknown && !Reaching.Patterns.empty())
        continue;
      if (mayReach(Named.Literal, Argument))
        Names.Literals.push_back(std::move(Named));
      else
        Names.OtherNames.insert(Named.Literal->Value);
    }
    // A setter that only other programs' names lead to has its callers elsewhere, or none yet.
    bool IsIdle = Names.Literals.empty() && !Names.OtherNames.empty() && Names.Patterns.empty();
    if (Reaching.HasOpaque || Incomplete.contains(&Argument) || IsIdle)
      Names.Patterns = {"*"};
    Names.MayBeNull = Reaching.HasNull || Names.Patterns.contains("*");
    return Names;
  }

  Expected<Fix> editSlot(const Slot &Argument, Arrivals &Names) {
    const Trace &Reaching = Traces.at(&Argument);
    if (Reaching.HasAddress || Reaching.HasSymbol)
      return failure("the argument can be a name, and can also be a symbol or its address");
    bool IsVoidPointer = any_of(Argument.Calls, [](Seen<SymbolCall> Call) {
      return Call->ArgumentType == SymbolCall::ConstVoidPointer;
    });
    if (IsVoidPointer &&
        (Reaching.HasOpaque || Reaching.HasOutsideAddress || Incomplete.contains(&Argument)))
      return failure("the argument can be a name, and can also be a pointer of unknown origin");
    if (Names.Patterns.empty() && all_of(Names.Literals, isResolved) &&
        isConstant(Argument, Names.Literals))
      return replaceConstant(Argument, Names.Literals[0].Literal->Value);
    return lookUpAtRunTime(Plan, Symbols, Argument, Names);
  }

  /// Edits the slot alone. Strings upstream stay as they are.
  void planAtSlot(const Slot &Argument, const std::string &Obstacle) {
    Done.insert(&Argument);
    const Trace &Reaching = Traces.at(&Argument);
    Arrivals Names = arrivalsAt(Argument);
    // If all that is wrong is some names, the slot needs no finding of its own.
    bool TakesAddresses = Reaching.HasAddress && Reaching.Patterns.empty();
    if (!(Names.Literals.empty() && Names.OtherNames.empty()) &&
        none_of(Names.Literals, isResolved) && (Names.Patterns.empty() || TakesAddresses)) {
      for (const NamedSymbol &Named : Names.Literals)
        report(Named, Argument.first().Takes, nullptr, "");
      return;
    }
    if (Expected<Fix> Change = editSlot(Argument, Names))
      report(Argument, Names.Literals, std::make_shared<const Fix>(std::move(*Change)), "");
    else
      report(Argument, Names.Literals, nullptr,
             toString(Change.takeError()) + (Obstacle.empty() ? "" : ", and " + Obstacle));
  }

  /// Whether the slot is a plain variable that only ever holds one name.
  bool isConstant(const Slot &Argument, ArrayRef<NamedSymbol> Literals) const {
    const Trace &Reaching = Traces.at(&Argument);
    if (Literals.empty() || Reaching.HasNull || Reaching.Carriers.size() != 1 ||
        Literals.size() != Reaching.Literals.size() || Plan.wasWithdrawn(Argument.Where) ||
        P.file(Argument.Where.File).macroAround(Argument.Where.Begin))
      return false;
    const std::string &Id = *Reaching.Carriers.begin();
    return all_of(Graph.declarationsOf(Id),
                  [](const CarrierDecl *Declared) {
                    return Declared->What == CarrierDecl::Variable;
                  }) &&
           all_of(Argument.Calls,
                  [&](Seen<SymbolCall> Call) {
                    return Call->Sources.size() == 1 && Call->Sources[0].Core.valid() &&
                           P.tokens(Call->Sources[0].Core).size() == 1;
                  }) &&
           all_of(Literals, [&](const NamedSymbol &Named) {
             return Named.Literal->Value == Literals[0].Literal->Value &&
                    P.command(Named.Literal.Parse).File == P.command(Argument.Calls[0].Parse).File;
           });
  }

  Expected<Fix> replaceConstant(const Slot &Argument, const std::string &Name) {
    Fix Change;
    for (Seen<SymbolCall> Call : Argument.Calls) {
      Resolution Means = Symbols.resolve(Call.Parse, Call->Where, Name, Call->Takes);
      if (!Means.Problem.empty() || !Means.Absence.empty())
        return failure("{0}", Means.Problem.empty() ? Means.Absence : Means.Problem);
      Expected<std::string> Reference =
          References(Plan).spell(Call.Parse, Call->Where, Means,
                                 References::routeTo(Means, Call->Where), Form::Object, Change);
      if (!Reference)
        return Reference.takeError();
      Change.Edits.insert({Argument.Where, *Reference});
    }
    if (Change.Edits.size() > 1)
      return failure("the builds that compile this call need different symbols");
    return Change;
  }

  void planLiteralsAtCalls() {
    std::vector<LiteralEditor::Use> Uses;
    std::vector<std::pair<const Slot *, size_t>> Counts;
    for (const Slot &Argument : Graph.slots()) {
      if (Done.contains(&Argument))
        continue;
      std::set<const Source *> AtCall;
      for (Seen<SymbolCall> Call : Argument.Calls)
        if (Call->Sources.size() == 1)
          AtCall.insert(Call->Sources.data());
      std::vector<NamedSymbol> Named =
          resolve(Argument, [&](const Source *Literal) { return AtCall.contains(Literal); });
      Counts.emplace_back(&Argument, Named.size());
      for (NamedSymbol &Use : Named)
        Uses.push_back({std::move(Use)});
    }
    LiteralEditor Editor(Plan, Symbols, std::move(Uses));
    ArrayRef<LiteralEditor::Use> Rest = Editor.uses();
    for (auto [Argument, Count] : Counts) {
      planLiterals(*Argument, Rest.take_front(Count), Editor);
      Rest = Rest.drop_front(Count);
    }
  }

  void planLiterals(const Slot &Argument, ArrayRef<LiteralEditor::Use> Uses,
                    LiteralEditor &Editor) {
    // One finding stands for a literal in all its parses, whose fixes may lie in different
    // branches.
    std::map<Span, std::set<std::shared_ptr<const Fix>>> Fixes;
    std::map<Span, std::string> Problems;
    bool AllResolved = true;
    for (const LiteralEditor::Use &Next : Uses) {
      Span Where = placeOf(P, *Next.Named.Literal.It);
      if (!Next.Named.Means.Problem.empty()) {
        AllResolved = false;
        Problems[Where] = Next.Named.Means.Problem;
      } else if (Expected<std::shared_ptr<const Fix>> Made = Editor.fixFor(Next)) {
        Fixes[Where].insert(*Made);
      } else {
        Problems.try_emplace(Where, toString(Made.takeError()));
      }
    }
    if (AllResolved && !Problems.empty() && Traces.at(&Argument).Carriers.empty()) {
      // Expansions that the parser dropped may bring other names.
      for (const LiteralEditor::Use &Next : Uses)
        if (!P.index(Next.Named.Literal.Parse).Errors.empty() &&
            P.file(Argument.Where.File).macroAround(Argument.Where.Begin))
          Incomplete.insert(&Argument);
      return planAtSlot(Argument, "");
    }

    std::map<Span, std::shared_ptr<const Fix>> Merged;
    for (const auto &[Where, Parts] : Fixes)
      if (!Problems.contains(Where))
        Merged[Where] = merge(Parts);
    for (const LiteralEditor::Use &Next : Uses) {
      Span Where = placeOf(P, *Next.Named.Literal.It);
      report(Next.Named, Argument.first().Takes, Merged[Where], Problems[Where]);
    }
  }

  static std::shared_ptr<const Fix> merge(const std::set<std::shared_ptr<const Fix>> &Parts) {
    if (Parts.size() == 1)
      return *Parts.begin();
    auto Whole = std::make_shared<Fix>();
    for (const auto &Part : Parts)
      Whole->absorb(*Part);
    return Whole;
  }

  Planner &Plan;
  const Program &P;
  FlowGraph Graph;
  Resolver Symbols;
  std::map<const Slot *, Trace> Traces;
  /// Slots that names may reach from code that is in no AST.
  std::set<const Slot *> Incomplete;
  std::set<const Slot *> Done;
  std::set<std::pair<Span, std::string>> Reported;
};

const RuleRegistration StringSymbolRule({
    .Name = "string-symbol",
    .Summary = "a device variable or kernel is named by a string, which fails since CUDA 5.0",
    .Harm = Severity::WrongResult,
    .Needed = [](const VersionRange &Versions) { return Versions.Target >= Version(5); },
    .Watched = symbolApiNames(),
    .FaultCompiles = true,
    .Match = matchSymbolCalls,
    .Collect = collectUnparsedCalls,
    .Plan = [](Planner &Plan) { StringSymbolPlanner(Plan).run(); },
    .Symptoms = {{.Pattern = "[Ii]nvalid device symbol|cudaErrorInvalidSymbol",
                  .Cause = "Since CUDA 5.0 the runtime expects the symbol itself, and it was given "
                           "a string or an address. If check finds no such call, the program was "
                           "built for another GPU: see nvcc's -arch."}},
});

} // namespace
} // namespace cuda_migrate
