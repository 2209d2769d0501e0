#include "matchers/rules/symbols/PassSymbol.h"
#include "matchers/plan/Unchecked.h"

#include "matchers/ast/AbsentHeaders.h"
#include "matchers/model/Failure.h"
#include "matchers/rules/symbols/LiteralEditor.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

class Rewriter {
public:
  Rewriter(Planner &Planning, const FlowGraph &Flows, const Network &Changed)
      : Plan(Planning), P(Planning.program()), Graph(Flows), Names(Changed) {
    for (const NamedSymbol &Named : Names.Literals)
      Meanings[Named.Literal.It] = &Named;
  }

  Expected<Fix> run(Resolver &Symbols) {
    if (Error Rival = findCompanions())
      return Rival;
    for (const std::string &Id : Names.Carriers)
      if (Error Stuck = rewriteCarrier(Id))
        return Stuck;
    for (const Slot *Argument : Names.Slots)
      for (Seen<SymbolCall> Call : Argument->Calls)
        for (const Source &From : Call->Sources)
          if (From.What != Source::Literal || From.InChoice)
            if (Error Stuck = rewriteValue(From, Form::CastAddress))
              return Stuck;

    LiteralEditor Editor(Plan, Symbols, std::move(Literals));
    std::set<const Fix *> Merged;
    for (const LiteralEditor::Use &Next : Editor.uses()) {
      if (!Next.Named.Means.Problem.empty())
        continue;
      Expected<std::shared_ptr<const Fix>> Part = Editor.fixFor(Next);
      if (!Part)
        return Part.takeError();
      if (Merged.insert(Part->get()).second)
        Change.absorb(**Part);
    }
    return Change;
  }

private:
  /// Finds the carriers that must keep the name.
  Error findCompanions() {
    std::map<std::string, std::set<std::string>> FunctionsByName;
    for (const std::string &Id : Names.Carriers)
      for (const CarrierDecl *Declared : Graph.declarationsOf(Id))
        if (Declared->What == CarrierDecl::Parameter)
          FunctionsByName[Declared->FunctionName].insert(Declared->FunctionId);
    // A call with other argument types might pick an overload that stays as it is.
    for (ParseId Id : P.parseIds())
      for (const Function &Other : P.index(Id).Functions)
        if (auto Ours = FunctionsByName.find(Other.Name);
            Ours != FunctionsByName.end() && !Ours->second.contains(Other.Id) &&
            any_of(P.index(Id).Functions,
                   [&](const Function &Beside) { return Ours->second.contains(Beside.Id); }))
          Overloaded.insert(Other.Name);

    std::vector<std::string> Pending;
    for (const std::string &Id : Names.Carriers)
      if (Graph.isUsedAsText(Id) ||
          any_of(Graph.receiversOf(Id), [&](auto &To) { return !Names.Carriers.contains(To); }))
        Pending.push_back(Id);
    while (!Pending.empty()) {
      std::string Id = std::move(Pending.back());
      Pending.pop_back();
      if (Companions.contains(Id))
        continue;
      Companions[Id] = companionName(Id);
      for (Seen<Flow> Moved : Graph.flowsInto(Id))
        for (const Source &From : Moved->Sources)
          if (From.What == Source::Carrier)
            Pending.push_back(From.Value);
    }
    return Overloaded.empty() ? Error::success()
                              : failure("'{0}' has other overloads", *Overloaded.begin());
  }

  std::string companionName(const std::string &Id) {
    ArrayRef<const CarrierDecl *> Declarations = Graph.declarationsOf(Id);
    std::string Name, Owner;
    bool Taken = false;
    for (const CarrierDecl *Declared : Declarations) {
      Owner = Declared->FunctionId;
      if (!Declared->Name.empty())
        Name = Declared->Name;
      Taken |= Declared->Scope.valid() &&
               any_of(P.tokens(Declared->Scope),
                      [](const RawToken &Token) { return Token.Text == "symbol"; });
    }
    // Of several in one function, the first parameter gets the short name.
    Taken |= any_of(Names.Carriers, [&](const std::string &Other) {
      return Other < Id && !Graph.declarationsOf(Other).empty() &&
             Graph.declarationsOf(Other)[0]->FunctionId == Owner;
    });
    return Taken ? Plan.freshName("companion " + Name, Name + "_symbol") : "symbol";
  }

  /// Whether a definition of a parameter's function hands the name on towards a slot.
  bool passesOn(const CarrierDecl &Parameter) const {
    for (const Slot *Argument : Names.Slots)
      for (Seen<SymbolCall> Call : Argument->Calls)
        if (Parameter.Scope.contains(Call->Where.Expansion))
          return true;
    for (const std::string &To : Graph.receiversOf(Parameter.Id))
      for (Seen<Flow> Moved : Graph.flowsInto(To))
        for (const Source &From : Moved->Sources)
          if (From.Value == Parameter.Id && Parameter.Scope.contains(From.Whole))
            return true;
    return false;
  }

  /// A build that links a version for machines without a GPU has no symbols to pass.
  Error checkStubs(const std::string &Id) const {
    std::set<std::string> Files;
    const CarrierDecl *Stub = nullptr;
    for (const CarrierDecl *Declared : Graph.declarationsOf(Id))
      if (Declared->What == CarrierDecl::Parameter && Declared->InDefinition) {
        Files.insert(Declared->Where.File);
        if (!Stub && !passesOn(*Declared))
          Stub = Declared;
      }
    if (Stub && Files.size() > 1)
      return failure("the '{0}' at {1} does not use the symbols", Stub->FunctionName,
                     P.displayPlace(Stub->Where));
    if (Files.empty())
      return Error::success();
    // A version that shares no declaration is another carrier.
    const CarrierDecl &Ours = *Graph.declarationsOf(Id)[0];
    for (const Parse &Done : P.Parses)
      for (const Function &Other : Done.Index->Functions)
        if (Other.Strong && Other.Id == Ours.FunctionId && !Done.Command.Standalone &&
            none_of(Files,
                    [&](const std::string &File) { return Done.Index->Files.contains(File); }) &&
            !Plan.links().isCalled(Done.Command.File))
          return failure("{0} has another version of '{1}'", P.displayPath(Done.Command.File),
                         Ours.FunctionName);
    return Error::success();
  }

  Error rewriteCarrier(const std::string &Id) {
    if (Error Stub = checkStubs(Id))
      return Stub;
    auto Companion = Companions.find(Id);
    bool Generic = false;
    if (Graph.declarationsOf(Id).empty())
      return failure("the name passes through something whose type is not known");
    for (const CarrierDecl *Declared : Graph.declarationsOf(Id)) {
      Generic |= Declared->IsGeneric;
      if (Companion == Companions.end() ? !Declared->Retypable
                                        : !Declared->CompanionAt.valid() || Declared->IsGeneric)
        return failure("'{0}' at {1} has to stay a string", Declared->Name,
                       P.displayPlace(Declared->Where));
      if (Companion != Companions.end())
        Change.Edits.insert(
            {Declared->CompanionAt,
             "const void *" + (Declared->Name.empty() ? "" : Companion->second) + ", "});
      else if (Declared->Retype.Where.valid())
        Change.Edits.insert(Declared->Retype);
    }
    for (Seen<Flow> Moved : Graph.flowsInto(Id))
      for (const Source &From : Moved->Sources)
        if (Error Stuck = Companion != Companions.end()
                              ? addCompanionArgument(*Moved.It, From)
                              : rewriteValue(From, Generic || From.InChoice ? Form::CastAddress
                                                                            : Form::Address))
          return Stuck;
    return Error::success();
  }

  /// Edits text outside macro bodies only: there it may serve values that are not ours.
  Error editPlainText(const Span &Where, std::string Text) {
    if (!Where.valid() || P.file(Where.File).macroAround(Where.Begin))
      return failure("the name is passed on inside a macro");
    Change.Edits.insert({Where, std::move(Text)});
    return Error::success();
  }

  void useLiteral(const Source &Literal, Form Needed, bool AsCompanion) {
    if (auto Found = Meanings.find(&Literal); Found != Meanings.end())
      Literals.push_back({*Found->second, Needed, AsCompanion});
  }

  bool isLeft(const Source &Literal) const {
    auto Found = Meanings.find(&Literal);
    return Found != Meanings.end() && !Found->second->Means.Problem.empty();
  }

  Error rewriteValue(const Source &From, Form Needed) {
    if (From.What == Source::Literal && From.Value.empty())
      return editPlainText(From.Whole, "NULL");
    if (From.What == Source::Literal)
      useLiteral(From, Needed, /*AsCompanion=*/false);
    if (isLeft(From) && From.Converted)
      return dropConversions(From);
    if (From.What != Source::Carrier)
      return Error::success();
    if (auto Companion = Companions.find(From.Value); Companion != Companions.end())
      return editPlainText(From.Whole, Companion->second);
    ArrayRef<const CarrierDecl *> Declared = Graph.declarationsOf(From.Value);
    if (!From.Converted && !Declared.empty() && Declared[0]->IsVoidPointer)
      return Error::success();
    return dropConversions(From);
  }

  Error dropConversions(const Source &From) {
    if (!From.Whole.valid() || !From.Whole.contains(From.Core))
      return failure("the name is converted in a way that cannot be edited");
    if (!From.Converted)
      return Error::success();
    // Only the conversions go, since the rest may hold edits of its own.
    for (const Span &Side : {Span{From.Whole.File, From.Whole.Begin, From.Core.Begin},
                             Span{From.Whole.File, From.Core.End, From.Whole.End}})
      if (Side.Begin != Side.End)
        if (Error Stuck = editPlainText(Side, ""))
          return Stuck;
    return Error::success();
  }

  Error addCompanionArgument(const Flow &Moved, const Source &From) {
    if (From.What == Source::Dependent)
      return Error::success();
    if (!Moved.Argument.valid() || From.InChoice || From.Whole.Begin != Moved.Argument.Begin ||
        From.What == Source::Address)
      return failure("a parameter that is also used as a string is given an expression that is not "
                     "a plain name");
    if (From.What == Source::Literal && !From.Value.empty()) {
      useLiteral(From, Form::Address, /*AsCompanion=*/true);
      if (isLeft(From) && !From.Core.valid())
        return failure("the string is not written in one place that can be edited");
      if (isLeft(From))
        return editPlainText(Moved.Argument.start(), P.text(From.Core).str() + ", ");
      return Error::success();
    }
    return editPlainText(Moved.Argument.start(),
                         (From.What == Source::Carrier ? Companions.at(From.Value) : "NULL") +
                             ", ");
  }

  Planner &Plan;
  const Program &P;
  const FlowGraph &Graph;
  const Network &Names;
  std::map<const Source *, const NamedSymbol *> Meanings;
  std::map<std::string, std::string> Companions;
  std::set<std::string> Overloaded;
  std::vector<LiteralEditor::Use> Literals;
  Fix Change;
};

} // namespace

Expected<Fix> passSymbol(Planner &Plan, Resolver &Symbols, const FlowGraph &Graph,
                         const Network &Names) {
  return Rewriter(Plan, Graph, Names).run(Symbols);
}

bool hasUnseenUse(Planner &Plan, const FlowGraph &Graph, const std::set<std::string> &Carriers) {
  std::set<std::pair<std::string, Span>> Searches;
  bool Unseen = false;
  for (const std::string &Id : Carriers)
    for (const CarrierDecl *Declared : Graph.declarationsOf(Id)) {
      if (!Declared->Name.empty())
        Searches.emplace(Declared->Name, Declared->Scope);
      // A generated file may call the function, or fill the table.
      bool IsLocal = Declared->What == CarrierDecl::Variable && Declared->Scope.valid();
      Unseen |= !IsLocal && Declared->Where.valid() && lacksOwnHeaderAfter(Plan, Declared->Where);
      StringRef Function = Declared->FunctionName;
      if (!Function.empty() && Function != "main")
        Searches.emplace(Function.substr(Function.rfind(':') + 1), Span());
    }
  for (const auto &[Name, Scope] : Searches)
    Unseen |= Plan.unseenSpelling(Name, Scope).has_value();
  return Unseen;
}

} // namespace cuda_migrate
