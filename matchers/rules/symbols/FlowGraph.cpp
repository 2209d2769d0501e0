#include "matchers/rules/symbols/FlowGraph.h"

#include "matchers/project/Readers.h"
#include "matchers/rules/symbols/Names.h"
#include "matchers/rules/symbols/Namesakes.h"
#include "matchers/rules/symbols/SymbolApi.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

template <class Value>
ArrayRef<Value> valuesAt(const std::map<std::string, std::vector<Value>> &Map,
                         const std::string &Key) {
  auto Found = Map.find(Key);
  return Found == Map.end() ? ArrayRef<Value>() : ArrayRef<Value>(Found->second);
}

/// What is known of text once all but its first characters may have changed.
std::string afterWrite(StringRef Pattern, size_t Keeps) {
  return (Pattern.take_front(std::min(Keeps, Pattern.find_first_of("*?[]{}\\"))) + "*").str();
}

} // namespace

struct FlowGraph::Search {
  Trace Found;
  std::set<std::pair<std::string, std::optional<size_t>>> Visited;
  std::vector<std::pair<std::string, std::optional<size_t>>> Pending;
};

FlowGraph::FlowGraph(Planner &Plan) : P(Plan.program()) {
  std::map<Span, std::vector<Seen<SymbolCall>>> CallsByArgument;
  bool Travels = false;
  for (ParseId Id : P.parseIds())
    for (SymbolCall &Found : P.index(Id).Facts.all<SymbolCall>()) {
      const SymbolCall &Call = Calls.emplace_back(std::move(Found));
      ParseOfCall.push_back(Id);
      if (!isInTarget(Call.Takes, Plan.options().Versions))
        continue;
      CallsByArgument[Call.Argument.valid() ? Call.Argument : Call.Where.Expansion].push_back(
          {Id, &Call});
      Travels |=
          any_of(Call.Sources, [](const Source &From) { return From.What == Source::Carrier; });
    }
  for (auto &[Where, Group] : CallsByArgument) {
    // Tokens say less than an AST, and a macro that is used says more than one that is not.
    std::set<std::string> ParsedUnits;
    bool Used = false;
    // A branch that was forced on in a file's version for the CPU is meant for its other version.
    std::erase_if(Group, [&, All = Group](Seen<SymbolCall> Call) {
      const UnitCommand &Own = P.command(Call.Parse);
      return Own.Lang != Language::Cuda && !Own.Assumed.empty() &&
             any_of(All, [&](Seen<SymbolCall> Other) {
               const UnitCommand &Theirs = P.command(Other.Parse);
               return Theirs.File == Own.File && Theirs.Lang == Language::Cuda;
             });
    });
    for (Seen<SymbolCall> Call : Group) {
      Used |= !Call->InUnusedMacro;
      if (!Call->FromTokens)
        ParsedUnits.insert(P.command(Call.Parse).File);
    }
    std::erase_if(Group, [&](Seen<SymbolCall> Call) {
      return (Call->InUnusedMacro && Used) ||
             (Call->FromTokens && ParsedUnits.contains(P.command(Call.Parse).File));
    });
    Slots.push_back({Where, std::move(Group)});
  }
  if (Travels)
    addFlows(Plan);

  auto NoteInstances = [&](ArrayRef<Source> Sources) {
    for (const Source &From : Sources)
      if (From.What != Source::Dependent && From.Whole.valid())
        Instantiated.insert(From.Whole);
  };
  for (const SymbolCall &Call : Calls)
    NoteInstances(Call.Sources);
  for (const Flow &Moved : Flows)
    NoteInstances(Moved.Sources);
  for (ParseId Id : P.parseIds()) {
    for (const AddressAsText &Cast : P.index(Id).Facts.all<AddressAsText>())
      HasStrayAddress |= !Instantiated.contains(Cast.Where);
    HasMain |=
        any_of(P.index(Id).Functions, [](const Function &Next) { return Next.Name == "main"; });
  }
  for (const BuildCommand &Command : P.Builds.Commands)
    BuildsSharedLibrary |= any_of(Command.Words, [](const Word &Next) {
      return StringRef(Next.Text).ltrim('-').equals_insensitive("shared");
    });
}

void FlowGraph::addFlows(Planner &Plan) {
  Namesakes Ids(Plan);
  auto Qualify = [&](ParseId Id, MutableArrayRef<Source> Sources) {
    for (Source &From : Sources)
      if (From.What == Source::Carrier)
        From.Value = Ids.qualify(Id, From.Value);
  };
  for (auto [Call, Id] : zip_equal(Calls, ParseOfCall)) {
    Qualify(Id, Call.Sources);
    // A call that is no slot goes on taking a name.
    for (const Source &From : Call.Sources)
      if (From.What == Source::Carrier && !isInTarget(Call.Takes, Plan.options().Versions))
        Read.insert(From.Value);
  }
  for (ParseId Id : P.parseIds()) {
    const FactStore &Facts = P.index(Id).Facts;
    for (Flow &Found : Facts.all<Flow>()) {
      Found.Into = Ids.qualify(Id, Found.Into);
      Qualify(Id, Found.Sources);
      const Flow &Moved = Flows.emplace_back(std::move(Found));
      Into[Moved.Into].push_back({Id, &Moved});
      for (const Source &From : Moved.Sources)
        if (From.What == Source::Carrier)
          Receivers[From.Value].push_back(Moved.Into);
    }
    for (CarrierDecl &Found : Facts.all<CarrierDecl>()) {
      Found.Id = Ids.qualify(Id, Found.Id);
      const CarrierDecl &Declared = Decls.emplace_back(std::move(Found));
      Declarations[Declared.Id].push_back(&Declared);
    }
    for (NameTable &Table : Facts.all<NameTable>()) {
      Table.Parameter = Ids.qualify(Id, Table.Parameter);
      Table.Result = Ids.qualify(Id, Table.Result);
      Tables.emplace_back(Id, std::move(Table));
    }
    for (const CarrierRead &Use : Facts.all<CarrierRead>())
      Read.insert(Ids.qualify(Id, Use.Id));
    for (const CarrierWrite &Write : Facts.all<CarrierWrite>()) {
      size_t &Keeps = Kept.try_emplace(Ids.qualify(Id, Write.Id), Write.Keeps).first->second;
      Keeps = std::min(Keeps, Write.Keeps);
    }
  }
}

bool FlowGraph::hasOutsideCallers(const CarrierDecl &Parameter) const {
  // Fortran compilers append an underscore.
  StringRef Name = StringRef(Parameter.FunctionName).rtrim('_');
  auto CallsIt = [&](const auto &File) {
    return isFortran(File.first) && File.second->text().contains_insensitive(Name);
  };
  return Parameter.IsExternal &&
         (!HasMain ||
          (Parameter.HasCLinkage && (BuildsSharedLibrary || any_of(P.OtherFiles, CallsIt))));
}

ArrayRef<Seen<Flow>> FlowGraph::flowsInto(const std::string &Id) const {
  return valuesAt(Into, Id);
}

ArrayRef<const CarrierDecl *> FlowGraph::declarationsOf(const std::string &Id) const {
  return valuesAt(Declarations, Id);
}

ArrayRef<std::string> FlowGraph::receiversOf(const std::string &Id) const {
  return valuesAt(Receivers, Id);
}

Trace FlowGraph::trace(const Slot &Argument) const {
  Search State;
  for (Seen<SymbolCall> Call : Argument.Calls)
    for (const Source &From : Call->Sources)
      follow({Call.Parse, &From}, std::nullopt, State);
  complete(State);
  Trace &Found = State.Found;
  // What a caller hands over as a `void *` may be an address, whatever it is cast to.
  bool IsGivenPointer = any_of(Found.Carriers, [&](const std::string &Id) {
    ArrayRef<const CarrierDecl *> Declared = declarationsOf(Id);
    return !Declared.empty() && Declared[0]->IsVoidPointer &&
           Declared[0]->What == CarrierDecl::Parameter;
  });
  if (Found.HasOpaque && !Found.hasText() && !Found.HasAddress && !Found.HasSymbol &&
      !Found.HasOtherText && !IsGivenPointer &&
      any_of(Argument.Calls, [](Seen<SymbolCall> Call) { return Call->IsSurelyText; }))
    Found.Patterns.insert("*");
  Found.HasAddress |= HasStrayAddress && Found.Patterns.contains("*");
  return std::move(Found);
}

Trace FlowGraph::trace(const NameTable &Table) const {
  Search State{.Pending = {{Table.Parameter, std::nullopt}}};
  complete(State);
  return std::move(State.Found);
}

void FlowGraph::complete(Search &State) const {
  while (!State.Pending.empty()) {
    auto [Id, Keeps] = std::move(State.Pending.back());
    State.Pending.pop_back();
    visitCarrier(Id, Keeps, State);
  }
  Trace &Found = State.Found;
  if (any_of(Found.Carriers, [&](const std::string &Id) {
        return !declarationsOf(Id).empty() && declarationsOf(Id)[0]->What == CarrierDecl::Field;
      }))
    Found.HasOtherText = std::erase_if(Found.Literals, [](Seen<Source> Literal) {
                           return !Literal->Value.empty() && !looksLikeSymbolName(Literal->Value);
                         }) > 0;
}

void FlowGraph::follow(Seen<Source> From, std::optional<size_t> Keeps, Search &State) const {
  Trace &Found = State.Found;
  switch (From->What) {
  case Source::Literal:
  case Source::Pattern:
    if (Keeps)
      Found.Patterns.insert(afterWrite(From->Value, *Keeps));
    else if (From->What == Source::Pattern)
      Found.Patterns.insert(From->Value);
    else
      Found.Literals.push_back(From);
    return;
  case Source::Carrier:
    if (State.Visited.emplace(From->Value, Keeps).second)
      State.Pending.emplace_back(From->Value, Keeps);
    return;
  case Source::Null:
    Found.HasNull = true;
    if (Keeps)
      Found.Patterns.insert("*");
    return;
  case Source::Address:
    Found.HasAddress = true;
    return;
  case Source::Symbol:
    Found.HasSymbol = true;
    return;
  case Source::Dependent:
    Found.HasOpaque |= !Instantiated.contains(From->Whole);
    return;
  case Source::PartOfSymbol:
  case Source::Stringified:
  case Source::Opaque:
    Found.HasOpaque = true;
    return;
  }
}

void FlowGraph::visitCarrier(const std::string &Id, std::optional<size_t> Keeps,
                             Search &State) const {
  State.Found.Carriers.insert(Id);
  if (auto Written = Kept.find(Id); Written != Kept.end())
    Keeps = std::min(Keeps.value_or(Written->second), Written->second);
  for (Seen<Flow> Moved : flowsInto(Id))
    for (const Source &From : Moved->Sources)
      follow({Moved.Parse, &From}, Keeps, State);
  const CarrierDecl *Declared = declarationsOf(Id).empty() ? nullptr : declarationsOf(Id)[0];
  if (!flowsInto(Id).empty()) {
    if (Declared && Declared->What == CarrierDecl::Parameter && hasOutsideCallers(*Declared))
      (Declared->IsVoidPointer ? State.Found.HasOutsideAddress : State.Found.HasOpaque) = true;
    return;
  }
  if (!Declared || Declared->IsVoidPointer) {
    State.Found.HasOpaque = true;
    return;
  }
  if (Keeps || Declared->What == CarrierDecl::Result ||
      (Declared->What == CarrierDecl::Parameter && Declared->HasCLinkage))
    State.Found.Patterns.insert("*"); // Another library or language supplies the text.
  else if (Declared->What == CarrierDecl::Parameter)
    State.Found.Uncalled = Declared;
  else
    State.Found.HasOpaque = true;
}

} // namespace cuda_migrate
