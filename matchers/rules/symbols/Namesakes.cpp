#include "matchers/rules/symbols/Namesakes.h"

#include "matchers/rules/symbols/Facts.h"

using namespace llvm;

namespace cuda_migrate {

Namesakes::Namesakes(Planner &Plan) : P(Plan.program()) {
  std::map<std::string, LinkGraph::Units> Definers;
  for (const Parse &Done : P.Parses)
    for (const Function &Declared : Done.Index->Functions)
      if (Declared.Strong && Declared.Name != "main")
        Definers[Declared.Id].insert(Done.Command.File);
  std::erase_if(Definers, [](const auto &Entry) { return Entry.second.size() < 2; });
  auto Join = [&](const std::string &Function, const std::string &Left, const std::string &Right) {
    Sharing.unionSets(Members.insert(Function + Left).first->getKey(),
                      Members.insert(Function + Right).first->getKey());
  };

  std::map<std::string, LinkGraph::Units> Users;
  for (const Parse &Done : P.Parses)
    for (const CarrierDecl &Declared : Done.Index->Facts.all<CarrierDecl>())
      if (Definers.contains(Declared.FunctionId)) {
        FunctionOfCarrier[Declared.Id] = Declared.FunctionId;
        Join(Declared.FunctionId, Done.Command.File,
             Declared.Where.File.str() + ':' + std::to_string(Declared.Where.Begin));
        Users[Declared.FunctionId].insert(Done.Command.File);
      }
  for (auto &[Function, Units] : Users) {
    const LinkGraph::Units &All = Definers.at(Function);
    for (const Parse &Done : P.Parses)
      if (Done.Index->CalledFunctions.contains(Function))
        Units.insert(Done.Command.File);
    for (const std::string &Unit : Units) {
      if (All.contains(Unit))
        continue;
      LinkGraph::Units Linked =
          expectedToOptional(Plan.links().providersFor(Unit, All)).value_or(All);
      for (const std::string &Definer : Linked.empty() ? All : Linked)
        Join(Function, Unit, Definer);
    }
  }
  joinTwins();
  joinRepeatedFields(Plan);
}

void Namesakes::joinRepeatedFields(Planner &Plan) {
  using UnitsById = std::map<std::string, LinkGraph::Units>;
  std::map<std::pair<std::string, std::string>, UnitsById> Fields;
  for (const Parse &Done : P.Parses)
    for (const CarrierDecl &Declared : Done.Index->Facts.all<CarrierDecl>())
      if (!Declared.Layout.empty())
        Fields[{Declared.Layout, Declared.Name}][Declared.Id].insert(Done.Command.File);
  auto MayMeet = [&](const LinkGraph::Units &Left, const LinkGraph::Units &Right) {
    return any_of(Left, [&](const std::string &One) {
      return any_of(Right, [&](const std::string &Other) {
        return One != Other && Plan.links().mayLinkTogether(One, Other);
      });
    });
  };
  for (const UnitsById &Definitions : make_second_range(Fields)) {
    EquivalenceClasses<StringRef> Same;
    for (const auto &[One, Left] : Definitions)
      for (const auto &[Other, Right] : make_range(Definitions.upper_bound(One), Definitions.end()))
        if (MayMeet(Left, Right))
          Same.unionSets(One, Other);
    for (const std::string &Id : make_first_range(Definitions))
      if (Same.contains(Id))
        Twins[Id] = Same.getLeaderValue(Id);
  }
}

void Namesakes::joinTwins() {
  std::map<std::tuple<Span, std::string, std::string>, StringRef> FirstIds;
  StringSet<> Ids;
  EquivalenceClasses<StringRef> Same;
  for (ParseId From : P.parseIds())
    for (const CarrierDecl &Declared : P.index(From).Facts.all<CarrierDecl>()) {
      if (Declared.What != CarrierDecl::Parameter || !Declared.Where.valid())
        continue;
      // All that one macro declares has one place. A parameter's id ends with its position.
      std::string Position = StringRef(Declared.Id).rsplit(':').second.str();
      StringRef Id = Ids.insert(qualify(From, Declared.Id)).first->getKey();
      StringRef First =
          FirstIds.try_emplace({Declared.Where, Declared.FunctionName, Position}, Id).first->second;
      if (First != Id)
        Same.unionSets(First, Id);
    }
  for (StringRef Id : Ids.keys())
    if (Same.contains(Id))
      Twins[Id.str()] = Same.getLeaderValue(Id);
}

std::string Namesakes::qualify(ParseId From, const std::string &Carrier) const {
  std::string Id = Carrier;
  if (auto Function = FunctionOfCarrier.find(Carrier); Function != FunctionOfCarrier.end())
    if (auto Leader = Sharing.findLeader(Function->second + P.command(From).File);
        Leader != Sharing.member_end())
      Id += *Leader;
  auto Twin = Twins.find(Id);
  return Twin == Twins.end() ? Id : Twin->second;
}

} // namespace cuda_migrate
