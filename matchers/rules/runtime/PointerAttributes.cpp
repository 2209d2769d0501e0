#include "matchers/ast/MacroText.h"
#include "matchers/ast/Matching.h"
#include "matchers/plan/Spellings.h"
#include "matchers/rules/runtime/StatusCheck.h"
#include "matchers/rules/runtime/Writes.h"

using namespace clang;

namespace cuda_migrate {
namespace {

constexpr Era PointerAttributesVersions{11000, 10000};
constexpr StringRef Query = "cudaPointerGetAttributes", Unregistered = "cudaMemoryTypeUnregistered";
constexpr int64_t Success = 0, InvalidValue = 1;
constexpr StringRef Fields[] = {"memoryType", "isManaged"};
constexpr StringRef ManagedMemory[] = {"cudaMallocManaged", "cuMemAllocManaged", "__managed__",
                                       "isManaged"};

bool isOfAttributes(const NameUse &Use) {
  QualType Type = Use.Object ? Use.Object->getType() : QualType();
  return isKnown(Type) &&
         isNamed(Type->isPointerType() ? Type->getPointeeType() : Type, "cudaPointerAttributes");
}

std::string messageFor(StringRef Field) {
  return ("cudaPointerAttributes::" + Field + " was removed in CUDA 11").str();
}

/// Once a function reads `type` it looks like new code. So its fields wait for the fix of its call.
struct Proposals {
  Unit &U;
  std::vector<std::pair<const FunctionDecl *, Proposal>> OfFields;
  std::set<const FunctionDecl *> WithCallLeft;

  void addCall(const FunctionDecl *In, Proposal Found) {
    if (!Found.Reason.empty() || !Found.Assumption.empty())
      WithCallLeft.insert(In);
    U.propose(std::move(Found));
  }

  void finish() {
    for (auto &[In, Found] : OfFields) {
      if (WithCallLeft.contains(In) && Found.Reason.empty())
        Found.Reason = ("use the field 'type' when you change the call to " + Query).str();
      U.propose(Found);
    }
  }
};

void onAttributesField(const Match &M, Proposals &All) {
  Unit &U = M.U;
  const NameUse &Use = M.use();
  StringRef Field = Use.Identifier;
  Span Name = U.spelling(Use.Name), Whole = writtenSpan(U, Use.Node);
  if (!isOfAttributes(Use) || !Name.valid()) {
    if (Use.Object && isKnown(Use.Object->getType()))
      U.dismiss(Use.Name);
    return;
  }
  Proposal Found{Name, messageFor(Field), PointerAttributesVersions};
  std::string Type =
      Whole.contains(Name) ? U.text({Name.File, Whole.Begin, Name.Begin}).str() + "type" : "";
  bool HasManaged = llvm::any_of(
      ManagedMemory, [&](StringRef Sign) { return !U.program().spellingsOf(Sign).empty(); });
  if (Field == "memoryType" && !HasManaged)
    Found.Edits = {{Name, "type"}};
  else if (Type.empty() || mayWrite(U, Use.Node))
    Found.Reason = "use the field 'type', for which managed memory is cudaMemoryTypeManaged";
  else
    Found.Edits = {
        {Whole,
         Field == "isManaged"
             ? "(" + Type + " == cudaMemoryTypeManaged)"
             : "(" + Type + " == cudaMemoryTypeManaged ? cudaMemoryTypeDevice : " + Type + ")"}};
  All.OfFields.emplace_back(Use.In, std::move(Found));
}

bool namesIn(const Unit &U, const FunctionDecl *Function, StringRef Name) {
  return llvm::any_of(U.usesOf(Name), [&](const NameUse &Use) { return Use.In == Function; });
}

bool readsType(const Unit &U, const FunctionDecl *Function) {
  return llvm::any_of(U.usesOf("type"), [&](const NameUse &Use) {
    return Use.In == Function && isOfAttributes(Use);
  });
}

/// CUDA 10 had both the field and the failure. Code that asks only whether memory is the host's
/// then takes unregistered memory for the device's.
bool takesAllButHostForDevice(const Unit &U, const FunctionDecl *Function) {
  return namesIn(U, Function, "cudaMemoryTypeHost") && !namesIn(U, Function, Unregistered) &&
         !namesIn(U, Function, "cudaMemoryTypeDevice") &&
         !namesIn(U, Function, "cudaMemoryTypeManaged");
}

/// Whether it may read that field where the parse does not show it.
bool mayKnowType(const Unit &U, const FunctionDecl *Function) {
  return hasLostUse(U, Function, "type") || llvm::any_of(U.usesOf("type"), [&](const NameUse &Use) {
           return Use.In == Function && Use.Object && !isUnderstood(U, Use.Object);
         });
}

/// For a test of the status: whether it held for ordinary host memory.
std::optional<bool> heldForHostMemory(const Unit &U, const Stmt *User, const Expr *Call) {
  if (const auto *Negation = dyn_cast_if_present<UnaryOperator>(User);
      Negation && Negation->getOpcode() == UO_LNot)
    return false;
  const auto *Test = dyn_cast_if_present<BinaryOperator>(User);
  if (!Test || !Test->isEqualityOp())
    return std::nullopt;
  std::optional<int64_t> Code =
      constantOf(U, bare(Test->getLHS()) == Call ? Test->getRHS() : Test->getLHS());
  if (!Code || *Code > InvalidValue)
    return std::nullopt;
  return (*Code == InvalidValue) == (Test->getOpcode() == BO_EQ);
}

/// Whether the program never got past such a pointer, or went on as if nothing had failed.
bool stopsAtFailure(const Unit &U, const Stmt *Check, const Expr *Call) {
  CheckOutcome Failed = runCheck(U, Check, Call, InvalidValue);
  for (const Stmt *Around = Check; Failed.Throws && Around; Around = parentOf(U, Around))
    if (isa<CXXTryStmt>(Around))
      return false;
  const auto *Value = dyn_cast<Expr>(Check);
  bool HasResult =
      Value && !Value->getType()->isVoidType() && !isa_and_present<CompoundStmt>(userOf(U, Value));
  return !Failed.Jumps && (!Failed.GoesOn || (Failed.MayEndElsewhere && !HasResult));
}

/// The same for a function that makes true or false of the status.
std::optional<bool> helperHeldForHostMemory(const Unit &U, const CallExpr *Helper,
                                            const Expr *Call) {
  CheckOutcome Failed = runCheck(U, Helper, Call, InvalidValue);
  CheckOutcome Passed = runCheck(U, Helper, Call, Success);
  const Stmt *User = userOf(U, Helper);
  bool IsTruth = Helper->getType()->isBooleanType() ||
                 Helper->getType()->isSpecificBuiltinType(BuiltinType::Int);
  if (!IsTruth || isa_and_present<CompoundStmt>(User) || Failed.Throws || !Failed.Value ||
      !Passed.Value ||
      std::minmax(*Failed.Value, *Passed.Value) != std::minmax(Success, InvalidValue))
    return std::nullopt;
  return *Failed.Value != 0;
}

/// Whether `||` beside the test would take in more than the test.
bool needsParentheses(const Unit &U, const Stmt *Test) {
  const Stmt *User = userOf(U, Test);
  for (const Stmt *Next = parentOf(U, Test); Next != User; Next = parentOf(U, Next))
    if (isa<ParenExpr>(Next) && Next->getBeginLoc().isFileID())
      return false;
  return isa_and_present<BinaryOperator, UnaryOperator, ExplicitCastExpr, CXXOperatorCallExpr>(
      User);
}

/// Whether other functions can see what the call stores.
bool sharesAttributes(const Unit &U, const NameUse &Use) {
  const Expr *Struct = addressed(Use.Arguments[0]);
  const VarDecl *Local = Struct ? variableOf(Struct) : nullptr;
  if (!Local || !Local->isLocalVarDecl() || Local->getType()->isReferenceType())
    return true;
  return llvm::any_of(U.usesOf(Local->getName()), [&](const NameUse &Other) {
    return Other.Target == Local && Other.Node != bare(Struct) &&
           !isa_and_present<MemberExpr>(userOf(U, Other.Node));
  });
}

/// Whether a function without the call names this. No fix writes it there.
bool namesApart(const Unit &U, StringRef Name) {
  return llvm::any_of(U.usesOf(Name), [&](const NameUse &Use) {
    return (!Use.Object || isOfAttributes(Use)) && !namesIn(U, Use.In, Query);
  });
}

/// Whether the failure only ends the program, in code that has no removed field to show its age.
bool isFatalCheck(const Unit &U, const NameUse &Use, const Stmt *Statement) {
  const Expr *Status = Use.Call;
  if (const ValueDecl *Kept = receiverOf(U, Use.Call); Kept && Statement == userOf(U, Use.Call)) {
    Statement = statementAfter(U, Statement);
    const auto *Branch = dyn_cast_if_present<IfStmt>(Statement);
    if (!Branch || usesIn(Branch->getCond(), Kept).size() != 1)
      return false;
    Status = usesIn(Branch->getCond(), Kept)[0];
  }
  if (!isa_and_present<IfStmt>(Statement) || namesIn(U, Use.In, Fields[0]) ||
      namesIn(U, Use.In, Fields[1]))
    return false;
  CheckOutcome Failed = runCheck(U, Statement, Status, InvalidValue);
  return !Failed.GoesOn && !Failed.Jumps && !Failed.Throws;
}

/// The failure also left an error behind, which no added test does.
bool usesLastError(const Unit &U, const Stmt *Statement) {
  for (const Stmt *Near : {Statement, statementAfter(U, Statement)})
    for (const Stmt *Node : Near ? descendants(Near) : std::vector<const Stmt *>())
      if (isa<CallExpr>(Node) &&
          llvm::is_contained({"cudaGetLastError", "cudaPeekAtLastError"}, calleeName(Node)))
        if (const Stmt *User = userOf(U, Node);
            isa_and_present<BinaryOperator, ReturnStmt, DeclStmt>(User))
          return true;
  return false;
}

void onQuery(const Match &M, Proposals &All) {
  Unit &U = M.U;
  const NameUse &Use = M.use();
  Proposal Found{U.nameSpan(Use.Name),
                 "cudaPointerGetAttributes no longer fails for ordinary host memory, since CUDA 11",
                 PointerAttributesVersions};
  const Stmt *User = Use.Call ? userOf(U, Use.Call) : nullptr;
  U.explain(Use.Name);
  if (!User)
    return;
  if (readsType(U, Use.In)) {
    // After a failure that nothing tests, the field held no answer.
    if (!takesAllButHostForDevice(U, Use.In) ||
        (isa<CompoundStmt>(User) && !usesLastError(U, Use.Call)))
      return;
    Found.Assumption = "the code was written for CUDA 10, and expects the failure";
  }
  if (mayKnowType(U, Use.In) ||
      !isStatementUnderstood(U, U.expansion(Use.Name), {Fields[0], Fields[1]}))
    return noteUnchecked(U, Use.Name);
  if (Use.Arguments.size() != 2)
    return;
  const Stmt *Statement = statementAround(U, Use.Call);
  if (isFatalCheck(U, Use, Statement))
    return;
  if (sharesAttributes(U, Use)) {
    if (namesApart(U, Unregistered))
      return;
    if (namesApart(U, "type"))
      Found.Assumption = "the code that reads the field 'type' expects the failure";
  }
  if (Statement && usesLastError(U, Statement))
    Found.Assumption = "nothing relies on the last error, which the call no longer sets";
  bool InMacro = U.sources().isMacroArgExpansion(Use.Name) && Statement &&
                 Statement->getBeginLoc().isMacroID();
  const auto *Helper = InMacro ? nullptr : dyn_cast<CallExpr>(User);
  std::optional<bool> Held =
      Helper ? helperHeldForHostMemory(U, Helper, Use.Call) : heldForHostMemory(U, User, Use.Call);
  if (InMacro || (Helper && !Held)) {
    Found.Reason = ("where the check expects the failure, test for the type " + Unregistered).str();
    if (!stopsAtFailure(U, InMacro ? Statement : User, Use.Call))
      All.addCall(Use.In, Found);
    return;
  }
  const Expr *Struct = addressed(Use.Arguments[0]);
  Span Named = MacroText(U).written((Struct ? Struct : Use.Arguments[0])->getSourceRange());
  std::string Type = Named.valid() ? asOperand(U.text(Named)) + (Struct ? ".type" : "->type") : "";
  const ValueDecl *Status = receiverOf(U, Use.Call);
  const Stmt *Test = User;
  if (const auto *Branch = dyn_cast<IfStmt>(User); Branch && bare(Branch->getCond()) == Use.Call) {
    Test = Use.Call;
    Held = true;
  }

  // The text of a pasted call does not hold the whole expression.
  if (!U.spelling(Use.Name).valid() || Use.Arguments[0]->HasSideEffects(U.context()))
    Type.clear();
  if (!Type.empty() && Held) {
    Span Whole = writtenSpan(U, Test);
    bool Nested = needsParentheses(U, Test);
    Found.Edits = {
        {Whole.finish(), llvm::formatv(" {0} {1} {2} {3}{4}", *Held ? "||" : "&&", Type,
                                       *Held ? "==" : "!=", Unregistered, Nested ? ")" : "")}};
    if (Nested)
      Found.Edits.insert({Whole.start(), "("});
  } else if (!Type.empty() && isa_and_present<VarDecl>(Status) && Statement == User &&
             !Status->getType().isConstQualified()) {
    Span Whole = statementSpan(U, Statement);
    const SourceFile &File = U.file(Whole.File);
    Found.Edits = {
        {Whole.finish(),
         llvm::formatv("{0}{1}if ({2} == cudaSuccess && {3} == {4}) {2} = cudaErrorInvalidValue;",
                       File.lineEnding(), File.indentAt(Whole.Begin), Status->getName(), Type,
                       Unregistered)}};
  } else {
    Found.Reason = ("where the code expects the failure, test for the type " + Unregistered).str();
  }
  All.addCall(Use.In, Found);
}

void matchPointerAttributes(Finder &Find) {
  auto &All = Find.state<Proposals>();
  Find.on(memberUse(Fields), [&All](const Match &M) { onAttributesField(M, All); });
  Find.on(nameUse({Query}), [&All](const Match &M) { onQuery(M, All); });
}

void planPointerAttributes(Planner &Plan) {
  if (Plan.ownSpellings("cudaPointerAttributes").empty())
    return;
  reportProposals(Plan);
  for (StringRef Field : Fields)
    for (const Span &Use : unexplainedMembers(Plan, Field))
      Plan.leave(
          Use, messageFor(Field),
          "cannot tell whether this is a cudaPointerAttributes; --verbose lists parse errors");
}

const RuleRegistration PointerAttributesRule({
    .Name = "pointer-attributes",
    .Summary = "cudaPointerGetAttributes is used as it was before CUDA 11",
    .Harm = Severity::WrongResult,
    .Needed = from<PointerAttributesVersions.Ended>,
    .Watched = {Query},
    .Mentions = {Query, Fields[0], Fields[1]},
    .Match = matchPointerAttributes,
    .Plan = planPointerAttributes,
    .Symptoms = {{.Pattern =
                      "cudaPointerAttributes'.* has no member( named)? '(memoryType|isManaged)'",
                  .Cause = "CUDA 11 replaced the fields memoryType and isManaged by type."}},
});

} // namespace
} // namespace cuda_migrate
