#include "matchers/ast/Syntax.h"
#include "matchers/plan/Planner.h"

using namespace clang;

namespace cuda_migrate {
namespace {

enum class Change { AddNull, AddCaptureMode, Location, LocationAndFlags, DropLog, ResultInfo };

struct Signature {
  StringRef Name;
  /// How many arguments an old call has, and the first that changes.
  unsigned Fewest, Most, Position;
  Change What = Change::AddNull;
  Era Versions{13000, 13000};
};

constexpr Signature Signatures[] = {
    {"cudaMemAdvise", 4, 4, 3, Change::Location},
    {"cuMemAdvise", 4, 4, 3, Change::Location},
    {"cudaMemPrefetchAsync", 3, 4, 2, Change::LocationAndFlags},
    {"cuMemPrefetchAsync", 4, 4, 2, Change::LocationAndFlags},
    {"cuCtxCreate", 3, 3, 1},
    {"cudaGraphAddDependencies", 4, 4, 3},
    {"cuGraphAddDependencies", 4, 4, 3},
    {"cudaGraphRemoveDependencies", 4, 4, 3},
    {"cuGraphRemoveDependencies", 4, 4, 3},
    {"cudaGraphGetEdges", 4, 4, 3},
    {"cuGraphGetEdges", 4, 4, 3},
    {"cudaGraphNodeGetDependencies", 3, 3, 2},
    {"cuGraphNodeGetDependencies", 3, 3, 2},
    {"cudaGraphNodeGetDependentNodes", 3, 3, 2},
    {"cuGraphNodeGetDependentNodes", 3, 3, 2},
    {"cudaGraphAddNode", 5, 5, 3},
    {"cuGraphAddNode", 5, 5, 3},
    {"cudaStreamUpdateCaptureDependencies", 3, 4, 2},
    {"cuStreamUpdateCaptureDependencies", 4, 4, 2},
    {"cudaStreamGetCaptureInfo", 6, 6, 5},
    {"cuStreamGetCaptureInfo", 6, 6, 5},
    {"cudaStreamBeginCapture", 1, 1, 1, Change::AddCaptureMode, {10010, 10010}},
    {"cuStreamBeginCapture", 1, 1, 1, Change::AddCaptureMode, {10010, 10010}},
    {"cudaGraphInstantiate", 5, 5, 2, Change::DropLog, {12000, 12000}},
    {"cuGraphInstantiate", 5, 5, 2, Change::DropLog, {12000, 12000}},
    {"cudaGraphExecUpdate", 4, 4, 2, Change::ResultInfo, {12000, 12000}},
    {"cuGraphExecUpdate", 4, 4, 2, Change::ResultInfo, {12000, 12000}},
};

bool isDriver(const Signature &Old) { return !Old.Name.starts_with("cuda"); }

/// A call with as many arguments as an old one may be a new one that leaves out the last.
bool isNew(const Unit &U, const Signature &Old, const NameUse &Use) {
  // The runtime keeps overloads of these for C++.
  if (Old.What == Change::DropLog || Old.What == Change::ResultInfo)
    return !isDriver(Old) && U.context().getLangOpts().CPlusPlus;
  if (Old.Position == Use.Arguments.size())
    return false;
  const Expr *Given = Use.Arguments[Old.Position]->IgnoreImpCasts();
  QualType Type = Given->getType();
  if (Old.What != Change::AddNull)
    return Type->isRecordType();
  bool IsNull =
      isKnown(Type) && Given->isNullPointerConstant(U.context(), Expr::NPC_ValueDependentIsNotNull);
  if (Old.Name.ends_with("GetCaptureInfo"))
    return IsNull || (Type->isPointerType() && Type->getPointeeType()->isPointerType());
  return Old.Fewest < Use.Arguments.size() && (IsNull || Type->isPointerType());
}

std::string locationOf(const Unit &U, const Signature &Old, const Expr *Device, StringRef Text) {
  StringRef Type = isDriver(Old) ? "CUmemLocation" : "cudaMemLocation",
            Cpu = isDriver(Old) ? "CU_DEVICE_CPU" : "cudaCpuDeviceId";
  std::string OnHost = isDriver(Old) ? "CU_MEM_LOCATION_TYPE_HOST" : "cudaMemLocationTypeHost";
  std::string OnDevice =
      isDriver(Old) ? "CU_MEM_LOCATION_TYPE_DEVICE" : "cudaMemLocationTypeDevice";
  std::optional<int64_t> Number = constantOf(U, Device);
  std::string Id =
      Number || Device->IgnoreImpCasts()->getType()->isSpecificBuiltinType(BuiltinType::Int)
          ? Text.str()
          : "(int)" + asOperand(Text);
  std::string Kind = OnDevice;
  if (Number == -1)
    Kind = OnHost, Id = "0";
  else if (!Number && !U.program().spellingsOf(Cpu).empty())
    Kind = llvm::formatv("{0} == {1} ? {2} : {3}", asOperand(Text), Cpu, OnHost, OnDevice);
  std::string Head = U.context().getLangOpts().CPlusPlus
                         ? Type.str()
                         : ((isDriver(Old) ? "(" : "(struct ") + Type + ")").str();
  return Head + "{" + Kind + ", " + Id + "}";
}

void rewrite(const Unit &U, const Signature &Old, const NameUse &Use, const WrittenCall &Call,
             Proposal &Found) {
  if (Old.What == Change::AddCaptureMode) {
    Found.Edits = {{Call.Arguments[0].finish(), isDriver(Old) ? ", CU_STREAM_CAPTURE_MODE_GLOBAL"
                                                              : ", cudaStreamCaptureModeGlobal"}};
    return;
  }
  const Span &Changed = Call.Arguments[Old.Position];
  const Expr *Given = Use.Arguments[Old.Position];
  if (Old.What == Change::AddNull)
    Found.Edits = {{Changed.start(), "NULL, "}};
  else if (Old.What == Change::ResultInfo)
    Found.Reason =
        "pass one result-info struct in place of the last two arguments, and read its fields";
  else if (Old.What == Change::DropLog &&
           (addressed(Given) || constantOf(U, Use.Arguments.back()) != 0))
    Found.Reason =
        "the error node and the log are gone; pass flags of 0, or use the ...WithParams form";
  else if (Old.What == Change::DropLog)
    Found.Edits = {{{Changed.File, Changed.Begin, Call.Arguments.back().End}, "0"}};
  else if (isKnown(Given->getType()) && Given->HasSideEffects(U.context()) &&
           !U.program().spellingsOf(isDriver(Old) ? "CU_DEVICE_CPU" : "cudaCpuDeviceId").empty())
    Found.Reason = "the device may be the CPU, and cannot be evaluated twice; put it in a variable";
  else
    Found.Edits = {{Changed, locationOf(U, Old, Given, U.text(Changed)) +
                                 (Old.What == Change::LocationAndFlags ? ", 0" : "")}};
}

/// Whether the type of an argument, and not only their number, tells an old call from a new one.
bool goesByType(const Signature &Old, size_t Count) {
  if (Old.What == Change::AddNull)
    return Old.Fewest < Count || Old.Name.ends_with("GetCaptureInfo");
  return Old.What == Change::Location || Old.What == Change::LocationAndFlags;
}

/// What is not explained here is reported, since the names are watched.
void collectCall(Unit &U, const Signature &Old, const NameUse &Use) {
  Proposal Found{
      U.spelling(Use.Name),
      llvm::formatv("the parameters of {0} changed in {1}", Old.Name, nameOf(Old.Versions.Ended)),
      Old.Versions};
  bool IsOwn = Use.Target && U.inProject(Use.Target->getLocation());
  if (IsOwn)
    for (const Decl *Declared : Use.Target->redecls())
      U.explain(Declared->getLocation());
  if (!Use.Call || IsOwn)
    return U.explain(Use.Name);
  bool HasLost = hasLostArgument(U, Use);
  size_t Count = HasLost ? callAt(U.file(Found.Where.File), Found.Where)->Arguments.size()
                         : Use.Arguments.size();
  if (Count < Old.Fewest || Count > Old.Most)
    return U.explain(Use.Name);
  if (HasLost || (goesByType(Old, Count) && !isUnderstood(U, Use.Arguments[Old.Position])))
    return;
  if (isNew(U, Old, Use))
    return U.explain(Use.Name);
  if (Old.Position < Use.Arguments.size() && !isKnown(Use.Arguments[Old.Position]->getType()) &&
      Old.What != Change::AddNull)
    return;
  if (std::optional<WrittenCall> Call = writtenCall(U, Use))
    rewrite(U, Old, Use, *Call, Found);
  else
    Found.Reason = "a macro puts this call together";
  U.propose(Found);
}

void collect(Unit &U) {
  for (const Signature &Old : Signatures)
    for (const NameUse &Use : toolkitCalls(U, Old.Name))
      collectCall(U, Old, Use);
}

const RuleRegistration ChangedSignatureRule({
    .Name = "changed-signature",
    .Summary = "a function takes other arguments now, such as cudaMemPrefetchAsync",
    .Needed = from<10010>,

    .Collect = collect,
    .Plan = reportProposals,
    .Symptoms = {{.Pattern = "to '(cudaMemLocation|CUmemLocation|CUctxCreateParams|(const "
                             ")?(cuda|CU)[gG]raphEdgeData)|too few arguments to function "
                             "'.*(cudaMemPrefetchAsync|cuCtxCreate|cudaGraph)",
                  .Cause = "This function takes other arguments since CUDA 13."}},
});

} // namespace
} // namespace cuda_migrate
