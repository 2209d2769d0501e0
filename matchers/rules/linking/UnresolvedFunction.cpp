#include "matchers/model/Failure.h"
#include "matchers/plan/Planner.h"
#include "matchers/project/BuildEdits.h"
#include "matchers/rules/linking/DeviceCalls.h"
#include "matchers/rules/linking/Fortran.h"
#include "matchers/rules/linking/SeparateCompilation.h"

#include <deque>

using namespace llvm;

namespace cuda_migrate {
namespace {

struct Defined {
  ParseId Parse;
  FunctionBody Body;
};

/// ptxas needs a body for each device function that is called from code which the compiler keeps.
class LinkPlanner {
public:
  explicit LinkPlanner(Planner &Planning) : Plan(Planning), P(Planning.program()) {
    for (ParseId Id : P.parseIds()) {
      if (forcesConstant(P.command(Id).Assumed) || P.command(Id).ForNvrtc)
        continue;
      for (FunctionBody &Body : P.index(Id).Facts.all<FunctionBody>()) {
        const Defined &Entry = Bodies.emplace_back(Id, std::move(Body));
        ById[Entry.Body.Id].push_back(&Entry);
        for (const DeviceCall &Call : Entry.Body.Calls)
          Callers[Call.Id].push_back(&Entry);
      }
      for (const HostCall &Call : P.index(Id).Facts.all<HostCall>())
        CalledByHost.insert(Call.Id);
    }
    for (const FortranProcedure &Procedure : readFortran(P))
      if (Procedure.OnDevice && Procedure.Bound.valid())
        (Procedure.InInterface ? CalledFromFortran : DefinedInFortran)[Procedure.BoundName] =
            Procedure.Where.File;
  }

  void run() {
    // Host parses skip what is only for the device.
    for (const auto &[Path, File] : P.Files)
      if (File->text().contains("__CUDA_ARCH__"))
        for (auto [Token, Next] :
             zip(File->tokens(),
                 drop_begin(File->tokens(), std::min<size_t>(1, File->tokens().size()))))
          if (Token.isIdentifier() && Next.is(clang::tok::l_paren) &&
              !File->inDirective(Token.Begin) && isDeviceBranch({Path, Token.Begin}) &&
              !Plan.readersOf(Path).empty() &&
              !File->isForOtherToolkits(Token.Begin, Plan.options().Versions, Pass::Device))
            Plan.needParsedAsCuda({Path, Token.Begin, Token.end()});
    for (const Defined &Caller : Bodies)
      for (const DeviceCall &Call : Caller.Body.Calls)
        if (!Call.Resolved && Call.Where.valid() && isCompiled(Caller, Call) &&
            Done.emplace(unitOf(Caller), Call.Where, Call.Id).second)
          planCall(Caller, Call);
  }

private:
  const std::string &unitOf(const Defined &Function) const {
    return P.command(Function.Parse).File;
  }

  bool isDeviceBranch(const Span &Where) const {
    std::vector<std::string> Conditions = P.file(Where.File).conditionsAt(Where.Begin);
    return !Conditions.empty() && all_of(Conditions, [](StringRef Test) {
      return Test.contains("__CUDA_ARCH__") || Test.contains("__CUDACC__");
    });
  }

  /// Whether the build, as it is configured, gives this call to ptxas.
  bool isCompiled(const Defined &Caller, const DeviceCall &Call) const {
    const UnitCommand &Command = P.command(Caller.Parse);
    return !Command.Standalone &&
           !P.file(Call.Where.File)
                .isForOtherToolkits(Call.Where.Begin, Plan.options().Versions, Pass::Device) &&
           (Command.Assumed.empty() || isDeviceBranch(Call.Where));
  }

  /// The function and all in its unit that lead to it, each with the one that it calls on the way.
  std::vector<std::pair<const Defined *, size_t>> callersOf(const Defined &Function,
                                                            bool AcrossUnits) {
    std::vector<std::pair<const Defined *, size_t>> Found = {{&Function, 0}};
    std::set<const Defined *> Visited = {&Function};
    for (size_t Next = 0; Next < Found.size(); ++Next)
      for (const Defined *Caller : Callers[Found[Next].first->Body.Id])
        if ((unitOf(*Caller) == unitOf(*Found[Next].first) ||
             (AcrossUnits && Found[Next].first->Body.IsExported &&
              Plan.links().mayLinkTogether(unitOf(*Caller), unitOf(Function)))) &&
            Visited.insert(Caller).second)
          Found.emplace_back(Caller, Next);
    return Found;
  }

  /// `kernel -> helper`, or nothing if no kernel leads to the function.
  std::string chainTo(const Defined &Function) {
    auto Found = callersOf(Function, /*AcrossUnits=*/true);
    auto Root = find_if(Found, [&](const auto &Step) {
      return Step.first->Body.IsKernel || CalledFromFortran.contains(Step.first->Body.Name);
    });
    if (Root == Found.end())
      return "";
    std::string Chain = Root->first->Body.Name;
    for (size_t Step = Root - Found.begin(); Step != 0; Step = Found[Step].second)
      Chain += " -> " + Found[Found[Step].second].first->Body.Name;
    return Chain;
  }

  void planCall(const Defined &Caller, const DeviceCall &Call) {
    // The body may be behind an #if, or in a unit that is not parsed yet.
    std::optional<Span> Unreached = Plan.unreachedSpelling(
        Call.Identifier.starts_with("operator") ? "operator"
                                                : StringRef(Call.Identifier).ltrim('~'));
    auto Report = [&](StringRef Cause, Expected<Fix> Remedy) {
      Plan.report(Call.Where, formatv("device function '{0}' {1}", Call.Signature, Cause),
                  std::move(Remedy));
    };
    const Defined *Own = nullptr;
    for (const Defined *Body : ById[Call.Id])
      if (unitOf(*Body) == unitOf(Caller) && (!Own || Body->Body.OnDevice))
        Own = Body;
    // nvcc takes a definition's execution space from a `__host__ __device__` declaration.
    if (Own && (Own->Body.OnDevice || Call.DeviceOnlyDeclarations.empty()))
      return;
    if (none_of(callersOf(Caller, /*AcrossUnits=*/false), [](const auto &Step) {
          return Step.first->Body.IsKernel || Step.first->Body.IsAlwaysKept;
        }))
      return;

    Expected<const Defined *> Body = Own ? Own : definitionElsewhere(Caller, Call);
    if (Body && mayRestOnUnknown(Caller, Call, *Body))
      return Plan.note(Call.Where.File,
                       formatv("whether {0} has a definition of device function '{1}' was not "
                               "checked, since that depends on declarations that were not found",
                               P.displayPath(unitOf(Caller)), Call.Name));
    if (!Body)
      return Report("is not defined in this file", Body.takeError());
    if (*Body && !(*Body)->Body.OnDevice)
      return Report("is defined without __device__", markAsDevice(**Body, Call));
    if (*Body || (Call.HasCLinkage && DefinedInFortran.contains(Call.Identifier))) {
      std::set<std::string> Units = {unitOf(Caller)};
      if (*Body)
        Units.insert(unitOf(**Body));
      if (*Body && !(*Body)->Body.IsExported)
        return Report("is defined in another file",
                      failure("its definition at {0} is static or inline; move it to a header",
                              P.displayPlace((*Body)->Body.Where)));
      if (*Body && (*Body)->Body.IsTemplate && none_of(ById[Call.Id], [&](const Defined *Other) {
            return Other->Body.IsAlwaysKept && Other->Body.Signature == Call.Signature;
          }))
        return Report(
            "is defined in another file",
            failure(
                "its template at {0} is not instantiated there for this call; move it to a header",
                P.displayPlace((*Body)->Body.Where)));
      if (any_of(Units, [&](const std::string &Unit) {
            return !isCompiledSeparately(P, Unit) || lacksDeviceLink(P, Unit);
          }))
        Report(formatv("is defined in {0}, which needs separate compilation",
                       P.displayPath(*Body ? unitOf(**Body) : DefinedInFortran[Call.Identifier]))
                   .str(),
               compileSeparately(Plan, Units));
      return;
    }
    std::string Chain = chainTo(Caller);
    if (const Defined *Namesake = namesakeOf(Caller, Call, /*Any=*/!Chain.empty()))
      return Report("is declared and defined with different signatures",
                    failure("it is called as '{0}' and defined at {1} as '{2}'; make them agree",
                            Call.Signature, P.displayPlace(Namesake->Body.Where),
                            Namesake->Body.Signature));
    if (Chain.empty())
      return Report("is not defined anywhere, and only dead code calls it", dropCallers(Caller));
    Report("is not defined anywhere",
           failure("a kernel needs it: {0} -> {1}{2}", Chain, Call.Name, doubts(Unreached)));
  }

  std::string doubts(const std::optional<Span> &Unreached) const {
    return Unreached
               ? "; " + P.displayPlace(*Unreached) + " refers to it too, and could not be analysed"
               : "";
  }

  /// A definition that was not seen may be in a header that was not found, or have unknown types.
  bool mayRestOnUnknown(const Defined &Caller, const DeviceCall &Call, const Defined *Body) const {
    if (!Call.IsUnderstood)
      return true;
    if (Body)
      return !Body->Body.IsUnderstood;
    if (Call.HasCLinkage && DefinedInFortran.contains(Call.Identifier))
      return false;
    return !P.index(Caller.Parse).AbsentHeaders.empty() ||
           any_of(Bodies, [&](const Defined &Other) {
             return !Other.Body.IsUnderstood && Other.Body.Name == Call.Name;
           });
  }

  /// Null if this program has none.
  Expected<const Defined *> definitionElsewhere(const Defined &Caller, const DeviceCall &Call) {
    std::map<std::string, const Defined *> ByUnit;
    for (const Defined *Body : ById[Call.Id])
      if (!P.command(Body->Parse).Standalone &&
          (!ByUnit.contains(unitOf(*Body)) || Body->Body.OnDevice))
        ByUnit[unitOf(*Body)] = Body;
    if (ByUnit.empty())
      return nullptr;
    Expected<LinkGraph::Units> Chosen = Plan.links().providersFor(
        unitOf(Caller), {make_first_range(ByUnit).begin(), make_first_range(ByUnit).end()});
    if (!Chosen)
      return Chosen.takeError();
    return Chosen->empty() ? nullptr : ByUnit.at(*Chosen->begin());
  }

  /// A definition that was probably meant for the call: one without a declaration of its own.
  const Defined *namesakeOf(const Defined &Caller, const DeviceCall &Call, bool Any) {
    const Defined *Found = nullptr;
    for (const Defined &Other : Bodies) {
      bool SameName = Other.Body.Name == Call.Name ||
                      (!Other.Body.HasPrototype &&
                       (StringRef(Other.Body.Name).ends_with("::" + Call.Identifier) ||
                        Other.Body.Name == Call.Identifier));
      if (SameName && Other.Body.Id != Call.Id && Other.Body.OnDevice &&
          (Any || (!Other.Body.HasPrototype && Callers[Other.Body.Id].empty())) &&
          (!Found || (Found->Body.HasPrototype && !Other.Body.HasPrototype)) &&
          (unitOf(Other) == unitOf(Caller) ||
           Plan.links().mayLinkTogether(unitOf(Other), unitOf(Caller))))
        Found = &Other;
    }
    return Found;
  }

  Expected<Fix> markAsDevice(const Defined &Function, const DeviceCall &Call) {
    const FunctionBody &Body = Function.Body;
    std::string Where = P.displayPlace(Body.Where);
    if (P.command(Function.Parse).Lang != Language::Cuda)
      return failure("its definition at {0} is not compiled by nvcc; move it to a .cu file", Where);
    if (!Body.HostOnlyUse.empty())
      return failure("its definition at {0} uses {1}, which device code cannot use", Where,
                     Body.HostOnlyUse);
    if (!Body.Start.valid())
      return failure("its definition comes from a macro, at {0}", Where);
    if (!CalledByHost.contains(Body.Id) && !Call.DeviceOnlyDeclarations.empty() &&
        !Plan.unseenSpelling(Call.Identifier))
      return Fix{.Edits = {{Body.Start, "__device__ "}}};
    Fix Change{.Edits = {{Body.Start, "__host__ __device__ "}}};
    for (const Span &Declaration : Call.DeviceOnlyDeclarations)
      Change.Edits.insert({Declaration, "__host__ "});
    return Change;
  }

  /// The compiler drops a static or inline function that nothing calls.
  Expected<Fix> dropCallers(const Defined &Caller) {
    Fix Change;
    for (auto [Dead, Callee] : callersOf(Caller, /*AcrossUnits=*/false)) {
      const FunctionBody &Body = Dead->Body;
      if (!Body.IsAlwaysKept)
        continue;
      if (std::optional<Span> Unseen =
              Plan.unseenSpelling(StringRef(Body.Name).substr(Body.Name.rfind(':') + 1)))
        return failure("its caller '{0}' is referred to at {1}, which could not be analysed",
                       Body.Name, P.displayPlace(*Unseen));
      for (const Parse &Other : P.Parses)
        if (Other.Index->CalledFunctions.contains(Body.Id) &&
            !Other.Index->Files.contains(Body.Where.File) &&
            Plan.links().mayLinkTogether(Other.Command.File, unitOf(*Dead)))
          return failure("its caller '{0}' is used by {1}; delete the dead code", Body.Name,
                         P.displayPath(Other.Command.File));
      if (!Body.Start.valid() || !Body.CanBeInline || !Body.IsUnderstood)
        return failure("its caller '{0}' can be neither static nor inline; delete the dead code",
                       Body.Name);
      // The host compiler keeps a static function that is not optimised.
      Change.Edits.insert(
          {Body.Start, Body.CanBeStatic && !Body.OnHost && Body.Where.File == unitOf(*Dead)
                           ? "static "
                           : "inline "});
      if (Body.HasPrototype && (Body.OnHost || isCompiledSeparately(P, unitOf(*Dead))))
        Change.Assumption = "no code outside the project calls '" + Body.Name + "'";
    }
    return Change;
  }

  Planner &Plan;
  const Program &P;
  std::deque<Defined> Bodies;
  std::map<std::string, std::vector<const Defined *>> ById, Callers;
  std::set<std::string> CalledByHost;
  std::map<std::string, std::string> DefinedInFortran, CalledFromFortran;
  std::set<std::tuple<std::string, Span, std::string>> Done;
};

const RuleRegistration UnresolvedFunctionRule({
    .Name = "unresolved-device-function",
    .Summary = "device code calls a function that its file does not define, so ptxas fails",
    .Needed = [](const VersionRange &Versions) { return Versions.Target >= Version(5); },
    .Collect = collectDeviceCalls,
    .Plan = [](Planner &Plan) { LinkPlanner(Plan).run(); },
    .Symptoms =
        {{.Pattern = "(Undefined reference to|Unresolved extern function) '(cuda[A-Za-z0-9_]+)'",
          .Cause = "Device code launches a kernel or calls the runtime. Compile with -rdc=true and "
                   "link with -lcudadevrt.",
          .Command = Symptom::Manual},
         {.Pattern = "Unresolved extern function '([^']+)'",
          .Cause =
              "Device code calls a function that its own file does not define. The function is in "
              "another file, lacks __device__, has a different signature, or does not exist.",
          .ShowsName = true},
         {.Pattern = "non-inlined call to ([A-Za-z0-9_]+)",
          .Cause = "Device code calls a function that its own file does not define, which needs "
                   "separate compilation.",
          .ShowsName = true},
         {.Pattern = "nvlink.*Undefined reference to '([^']+)'",
          .Cause = "No object in the device link defines this function or variable. Its file is "
                   "not compiled with -dc, it lacks __device__, has a different signature, or does "
                   "not exist. A Fortran interface may also be bound to a C++ function, whose name "
                   "is mangled.",
          .ShowsName = true,
          .IsFallback = true},
         {.Pattern = "nvlink.*Multiple definition of '([^']+)'",
          .Cause =
              "Under separate compilation a device variable or function may be defined in only one "
              "file. Declare it extern in the header and define it once, or make it static.",
          .Command = Symptom::Manual,
          .ShowsName = true},
         {.Pattern = "undefined reference to .__cudaRegisterLinkedBinary",
          .Cause = "Objects made with -dc were linked without a device link. Link with nvcc, or "
                   "add a step with nvcc -dlink; the rule's page shows it.",
          .Command = Symptom::Manual}},
});

} // namespace
} // namespace cuda_migrate
