#include "matchers/rules/textures/Objects.h"

#include "matchers/rules/textures/Passing.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// Before: texture<float> t;                   After: static BoundTexture<float> t;
///         __global__ void k() { ... }                __global__ void k(cudaTextureObject_t t) {...
///         k<<<1, 1>>>();                             k<<<1, 1>>>(t.object());
class ObjectPlanner {
public:
  ObjectPlanner(Planner &Planning, const Group &Together)
      : Plan(Planning), P(Planning.program()), Files(Together), Parses(usesOfUnits()),
        Seen(Plan, {make_first_range(Parses).begin(), make_first_range(Parses).end()}),
        Parameters(Plan, Parses, Seen) {}

  Objects run(const ObjectHeader &Header, const std::map<std::string, std::string> &Obstacles) {
    tieTypes();
    for (const auto &[Name, Why] : Obstacles)
      if (TypeOf.contains(Name))
        block(TypeOf[Name], Why);
    checkDeclarations();
    checkConsequences();
    for (const std::string &Name : passedNames())
      checkUses(Name);
    // The header's <map> may make these ambiguous, which only a parse of their branch shows.
    if (!passedNames().empty())
      for (StringRef Name : {"map", "multimap", "mutex"})
        Seen.unseenSpelling(Name);
    while (std::optional<std::string> Name = Parameters.clashAmong(passedNames()))
      block(TypeOf[*Name],
            "with the texture as a parameter, a function would clash with its overload");
    if (std::string Why = Header.obstacleTo(parts()); !Why.empty())
      for (const Span &Type : Types)
        block(Type, Why);
    if (!Seen.askForLacking())
      for (const Span &Type : Types)
        Blocked[Same.leader(Type)] = "too many #if branches have a part in its uses";

    Objects Result;
    for (const std::string &Name : Order)
      if (auto Why = Blocked.find(Same.leader(TypeOf[Name]));
          Why != Blocked.end() && Result.Reason.empty()) {
        Result.Reason = formatv("'{0}' cannot become a kernel parameter: {1}", Name, Why->second);
        Result.ReasonFile = TypeOf[Name].File;
      }
    if (!passedNames().empty())
      write(Result);
    return Result;
  }

private:
  Passing::UsesByParse usesOfUnits() const {
    Passing::UsesByParse Found;
    for (ParseId Id : P.parseIds())
      if (P.command(Id).Lang == Language::Cuda && Files.Units.contains(P.command(Id).File)) {
        std::vector<TextureUses> Recorded = P.index(Id).Facts.all<TextureUses>();
        Found[Id] = Recorded.empty() ? TextureUses() : std::move(Recorded[0]);
      }
    return Found;
  }

  void block(const Span &Type, const std::string &Why) {
    if (!Why.empty())
      Blocked.try_emplace(Same.leader(Type), Why);
  }

  bool isPassed(const Span &Type) {
    return Types.contains(Type) && !Blocked.contains(Same.leader(Type));
  }

  std::vector<std::string> passedNames() {
    std::vector<std::string> Names;
    copy_if(Order, back_inserter(Names), [&](const auto &Name) { return isPassed(TypeOf[Name]); });
    return Names;
  }

  void tieTypes() {
    for (const TextureUses &Uses : make_second_range(Parses)) {
      std::vector<PassedVariable> Sorted(Uses.Variables.begin(), Uses.Variables.end());
      sort(Sorted, [](const PassedVariable &Left, const PassedVariable &Right) {
        return comesBefore(Left.Declared, Right.Declared);
      });
      for (const PassedVariable &Variable : Sorted) {
        auto [First, IsNew] = TypeOf.try_emplace(Variable.Name, Variable.Type);
        if (IsNew)
          Order.push_back(Variable.Name);
        Types.insert(Variable.Type);
        Same.tie(Variable.Type, First->second);
      }
      for (const Consequence &Next : Uses.Consequences) {
        Consequences.insert(Next);
        Types.insert(Next.Type);
        if (Next.Tied.valid())
          Same.tie(Next.Type, Next.Tied);
      }
    }
  }

  void checkDeclarations() {
    std::set<Span> Reported;
    for (const TypeSpelling &Type : Files.Spellings) {
      Reported.insert(Type.Where);
      if (std::optional<Span> Unseen = Seen.unseenAt(Type.Where))
        block(Type.Where, "cannot parse the code at " + P.displayPlace(*Unseen));
      if (Plan.wasWithdrawn(Type.Where))
        block(Type.Where, P.Withdrawn.at({Plan.rule().str(), Type.Where.start()}).Reason);
      for (ParseId Id : Plan.readersOf(Type.Where.File))
        if (P.command(Id).Lang != Language::Cuda && P.command(Id).Assumed.empty() &&
            P.index(Id).covers(Type.Where))
          block(Type.Where,
                "the host compiler compiles it in " + P.displayPath(P.command(Id).File));
    }
    for (const Span &Type : Types)
      if (!Reported.contains(Type))
        block(Type, "it is only for older toolkits");
    for (const ReferenceVariable &Variable : make_second_range(Files.Variables))
      if (TypeOf.contains(Variable.Name))
        block(TypeOf[Variable.Name], !Variable.Start.valid()     ? "a library's macro declares it"
                                     : Variable.Obstacle.empty() ? ""
                                                                 : "it " + Variable.Obstacle);
    // A fetch that some parses skip must suit the declarations that they see.
    std::map<std::pair<std::string, std::string>, std::string> Results;
    for (const auto &[Id, Uses] : Parses)
      for (const PassedVariable &Variable : Uses.Variables)
        if (Results.try_emplace({P.command(Id).File, Variable.Name}, Variable.Result)
                .first->second != Variable.Result)
          block(Variable.Type, "its type depends on an #if");
  }

  void checkConsequences() {
    std::map<Span, std::string> Texts;
    for (const Consequence &Next : Consequences) {
      if (!Next.Obstacle.empty())
        block(Next.Type, formatv("at {0}, {1}", P.displayPlace(Next.Where), Next.Obstacle));
      const Span &Where = Next.Change.Where;
      if (!Where.valid())
        continue;
      if (Texts.try_emplace(Where, Next.Change.Text).first->second != Next.Change.Text)
        block(Next.Type,
              "the fetch at " + P.displayPlace(Where) + " is used for several texture types");
      if (std::optional<Span> Unseen = Seen.unseenAt(Where))
        block(Next.Type, "cannot parse the code at " + P.displayPlace(*Unseen));
    }
    for (const TextureUses &Uses : make_second_range(Parses))
      for (const Signature &Function : Uses.Signatures)
        for (const Span &Type : Function.Takes)
          block(Type, Parameters.obstacleTo(Function));
  }

  void checkUses(const std::string &Name) {
    std::optional<Span> Unseen = Seen.unseenSpelling(Name);
    for (const TextureUses &Uses : make_second_range(Parses))
      for (const auto &[Lost, Where] : Uses.Lost)
        if (Lost == Name)
          Unseen = Where;
    if (Unseen)
      block(TypeOf[Name], "cannot analyse its use at " + P.displayPlace(*Unseen));
    block(TypeOf[Name], Parameters.obstacleTo(Name));
  }

  ObjectHeader::Parts parts() {
    ObjectHeader::Parts Parts;
    for (const Consequence &Next : Consequences)
      if (isPassed(Next.Type) && !Next.Part.empty())
        Parts.insert(Next.Part);
    for (const ReferenceVariable &Variable : make_second_range(Files.Variables))
      if (isPassed(Variable.Type) && (Variable.Arguments.valid() || Variable.IdleArguments.valid()))
        Parts.insert("constructor");
    for (const TypeSpelling &Type : Files.Spellings)
      if (isPassed(Type.Where) && any_of(Plan.readersOf(Type.Owner), [&](ParseId Id) {
            return P.command(Id).Lang != Language::Cuda;
          }))
        Parts.insert("__CUDACC__");
    for (const Span &Type : Types)
      if (isPassed(Type) && P.text(Type) == "surface")
        Parts.insert("BoundSurface");
    return Parts;
  }

  void write(Objects &Result) {
    std::set<Edit> &Edits = Result.Change.Edits;
    Result.Parts = parts();
    Parameters.write(passedNames(), Result.Change);
    for (const Consequence &Next : Consequences)
      if (isPassed(Next.Type) && Next.Change.Where.valid())
        Edits.insert(Next.Change);
    for (const Span &Type : Types) {
      if (!isPassed(Type))
        continue;
      Result.Types.insert(Type);
      if (none_of(Edits, [&](const Edit &Whole) { return Whole.Where.contains(Type); }))
        Edits.insert({Type, P.text(Type) == "surface" ? "BoundSurface" : "BoundTexture"});
    }
    // A reference belonged to its file.
    for (const ReferenceVariable &Variable : make_second_range(Files.Variables))
      if (!Variable.IsStatic && Result.Types.contains(Variable.Type))
        Edits.insert({Variable.Start, "static "});
  }

  Planner &Plan;
  const Program &P;
  const Group &Files;
  Passing::UsesByParse Parses;
  ParseCoverage Seen;
  Passing Parameters;
  std::set<Consequence> Consequences;
  std::set<Span> Types;
  Ties Same;
  /// The variables as they are declared, and a type of each.
  std::vector<std::string> Order;
  std::map<std::string, Span> TypeOf;
  /// By the leader of the types.
  std::map<Span, std::string> Blocked;
};

} // namespace

Objects planObjects(Planner &Plan, const Group &Files, const ObjectHeader &Header,
                    const std::map<std::string, std::string> &Obstacles) {
  return ObjectPlanner(Plan, Files).run(Header, Obstacles);
}

} // namespace cuda_migrate
