#include "matchers/api/TablePlan.h"
#include "matchers/ast/Matching.h"
#include "matchers/model/Failure.h"
#include "matchers/rules/textures/Bindings.h"
#include "matchers/rules/textures/Handles.h"
#include "matchers/rules/textures/Members.h"
#include "matchers/rules/textures/Objects.h"
#include "matchers/rules/textures/Uses.h"
#include "matchers/rules/textures/WaitingLoops.h"

#include "llvm/ADT/EquivalenceClasses.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

std::map<StringRef, Group> groupByUnits(Planner &Plan, ArrayRef<TypeSpelling> Spellings) {
  const Program &P = Plan.program();
  EquivalenceClasses<StringRef> Together;
  for (const TypeSpelling &Type : Spellings) {
    Together.insert(Type.Where.File);
    for (ParseId Id : Plan.readersOf(Type.Where.File))
      Together.unionSets(Type.Where.File, P.command(Id).File);
  }
  std::map<StringRef, Group> Groups;
  for (const TypeSpelling &Type : Spellings)
    Groups[Together.getLeaderValue(Type.Where.File)].Spellings.push_back(Type);
  for (ParseId Id : P.parseIds()) {
    if (!Together.contains(P.command(Id).File))
      continue;
    Group &Files = Groups[Together.getLeaderValue(P.command(Id).File)];
    for (const ReferenceVariable &Variable : P.index(Id).Facts.all<ReferenceVariable>())
      if (isForNewToolkits(Plan, Variable.Where))
        Files.Variables.emplace_back(Id, Variable);
    for (const MemberUse &Use : P.index(Id).Facts.all<MemberUse>())
      if (isForNewToolkits(Plan, Use.Where))
        Files.Members.emplace_back(Id, Use);
    Files.Units.insert(P.command(Id).File);
    append_range(Files.Named, P.index(Id).Facts.all<NamedReference>());
  }
  return Groups;
}

void reportDriverLookups(Planner &Plan) {
  for (StringRef Lookup : DriverLookups)
    for (const Span &Call : Plan.spellingsOf(Lookup)) {
      Plan.needParsed(Call);
      if (isForNewToolkits(Plan, Call) && !Plan.isExplained(Call) &&
          !StringRef(Call.File).ends_with("/cuda.h"))
        Plan.leave(
            Call,
            formatv("{0} needs a texture or surface reference in the module, which nvcc no longer "
                    "generates",
                    Lookup),
            "replace the cuTexRef or cuSurfRef calls with cuTexObjectCreate or cuSurfObjectCreate, "
            "and pass the object to the kernel");
    }
}

void match(Finder &Find) {
  matchApiUses(Find);
  matchConstantVariables(Find);
  matchWaitingLoops(Find);
  if (Find.unit().mentionsAny({"texture", "surface"})) {
    matchReferences(Find);
    matchMembers(Find);
  }
  if (!Find.unit().mentionsAny(DriverLookups))
    return;
  // A project that loads the driver itself has a pointer for each function, called or not.
  Find.on(declRefExpr(to(varDecl(hasAnyName(DriverLookups)))), [](const Match &M) {
    if (M.use().Call)
      return;
    M.U.explain(M.use().Name);
    for (const clang::Decl *Declared : M.use().Target->redecls())
      M.U.explain(Declared->getLocation());
  });
}

void reportTypes(Planner &Plan, ArrayRef<TypeSpelling> Spellings, Expected<Fix> Change) {
  auto Shared = Change ? std::make_shared<const Fix>(std::move(*Change)) : nullptr;
  std::string Reason = toString(Change.takeError());
  for (const TypeSpelling &Type : Spellings) {
    std::string Message = formatv("{0} references were removed in CUDA 12",
                                  Type.Successor.starts_with("Texture") ? "texture" : "surface");
    if (Shared)
      Plan.report(Type.Where, Message, Shared);
    else
      Plan.leave(Type.Where, Message, Reason);
  }
}

/// By the names of the variables that something outside the AST reaches.
std::map<std::string, std::string> obstaclesIn(const Group &Files, const IndirectUses &Indirect) {
  std::map<std::string, std::string> Obstacles;
  for (const auto &[Id, Variable] : Files.Variables)
    if (Indirect.areBoundElsewhere())
      Obstacles[Variable.Name] = "the project binds no texture";
    else if (!Indirect.soughtNames(Variable).empty() || Indirect.assemblyWith(Id, Variable) ||
             any_of(Files.Named, [&](const NamedReference &Use) {
               return StringRef(Use.Address).ends_with("::" + Variable.Name);
             }))
      Obstacles[Variable.Name] = "it is named by a string";
    else if (Indirect.isShared(Id, Variable))
      Obstacles[Variable.Name] = "another file declares it";
  return Obstacles;
}

/// Reports the references that can become parameters, and leaves the others in their groups.
void passObjects(Planner &Plan, MutableArrayRef<Group> Groups) {
  // Only a handle can stand for a reference under an older toolkit.
  if (Plan.options().Versions.Oldest < Version(12))
    return;
  std::set<std::string> Owners;
  for (const Group &Files : Groups)
    for (const TypeSpelling &Type : Files.Spellings)
      Owners.insert(Type.Owner);
  ObjectHeader Header(Plan.program(), Owners);
  IndirectUses Indirect(Plan);
  std::vector<Objects> Planned;
  ObjectHeader::Parts Parts;
  for (const Group &Files : Groups) {
    Planned.push_back(planObjects(Plan, Files, Header, obstaclesIn(Files, Indirect)));
    Parts.merge(Planned.back().Parts);
  }
  for (auto [Files, Passed] : zip(Groups, Planned)) {
    if (!Passed.Reason.empty())
      Plan.note(Passed.ReasonFile, Passed.Reason);
    std::vector<TypeSpelling> Own, Others;
    for (const TypeSpelling &Type : Files.Spellings)
      (Passed.Types.contains(Type.Where) ? Own : Others).push_back(Type);
    if (Own.empty())
      continue;
    for (const auto &[Owner, Points] : pointsByOwner(Own))
      Header.include(Points, Passed.Change);
    Header.write(Parts, Passed.Change);
    reportTypes(Plan, Own, std::move(Passed.Change));
    Files.Spellings = std::move(Others);
    std::erase_if(Files.Variables,
                  [&](const auto &Entry) { return Passed.Types.contains(Entry.second.Type); });
  }
}

void plan(Planner &Plan) {
  reportDriverLookups(Plan);
  reportUnknownLookups(Plan);
  // References wait for the next round, in which they find the header.
  if (HandleHeader::refillLost(Plan) || ObjectHeader::refillLost(Plan))
    return;
  std::vector<TypeSpelling> Spellings = findTypeSpellings(Plan);
  // Our headers declare the old functions. Without any reference, none will come.
  auto Files = make_second_range(Plan.program().Files);
  if (Spellings.empty() && none_of(Files, [](const auto &File) { return isForeign(*File); }))
    planTable(Plan);
  if (Spellings.empty())
    return;
  std::vector<Group> Groups;
  for (auto &[Leader, Files] : groupByUnits(Plan, Spellings))
    Groups.push_back(std::move(Files));
  if (!Plan.options().HasToolkit)
    return reportTypes(Plan, Spellings, failure("{0}", NoToolkit));
  passObjects(Plan, Groups);
  std::erase_if(Groups, [](const Group &Files) { return Files.Spellings.empty(); });
  for (auto &&[Files, Change] : zip(Groups, planHandles(Plan, Groups)))
    reportTypes(Plan, Files.Spellings, std::move(Change));
}

const RuleRegistration TextureReferenceRule({
    .Name = "texture-reference",
    .Summary = "a texture or surface reference is used, which CUDA 12 removed",
    .Needed = from<12000>,
    .Match = match,
    .Collect = collectUses,
    .Plan = plan,
    .Symptoms =
        {{.Pattern = "(texture|surface) is not a template|'(texture|surface)' does not name a "
                     "type|(cuda(Bind|Unbind|Get)(Texture|Surface)[A-Za-z0-9]*|(texture|surface)"
                     "Reference)'" UNDECLARED,
          .Cause =
              "CUDA 12 removed texture and surface references, and the functions that bind them."}},
});

} // namespace
} // namespace cuda_migrate
