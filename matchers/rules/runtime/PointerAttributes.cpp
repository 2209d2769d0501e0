#include "matchers/ast/MacroText.h"
#include "matchers/ast/Matching.h"
#include "matchers/plan/Spellings.h"

using namespace clang;

namespace cuda_migrate {
namespace {

constexpr Era Versions{11000, 10000};
constexpr StringRef Query = "cudaPointerGetAttributes", Unregistered = "cudaMemoryTypeUnregistered";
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

void onField(const Match &M) {
  Unit &U = M.U;
  const NameUse &Use = M.use();
  StringRef Field = Use.Identifier;
  Span Name = U.spelling(Use.Name), Whole = writtenSpan(U, Use.Node);
  if (!isOfAttributes(Use) || !Name.valid()) {
    if (Use.Object && isKnown(Use.Object->getType()))
      U.dismiss(Use.Name);
    return;
  }
  Proposal Found{Name, messageFor(Field), Versions};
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
  U.propose(Found);
}

/// Whether a function was written for the new behaviour.
bool knowsType(const Unit &U, const FunctionDecl *Function) {
  return llvm::any_of(U.usesOf("type"), [&](const NameUse &Use) {
    return Use.In == Function && isOfAttributes(Use);
  });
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
  constexpr int64_t InvalidValue = 1;
  if (!Code || *Code > InvalidValue)
    return std::nullopt;
  return (*Code == InvalidValue) == (Test->getOpcode() == BO_EQ);
}

/// An unknown function is taken to, and so is one that is defined elsewhere and returns nothing.
bool endsProgram(const Stmt *Check, unsigned Depth) {
  return llvm::any_of(descendants(Check), [&](const Stmt *Node) {
    const FunctionDecl *Callee =
        isa<CallExpr>(Node) ? cast<CallExpr>(Node)->getDirectCallee() : nullptr;
    return isa<CXXThrowExpr, RecoveryExpr>(Node) ||
           (Callee && (Callee->isNoReturn() ||
                       (Callee->hasBody() ? Depth && endsProgram(Callee->getBody(), Depth - 1)
                                          : Callee->getReturnType()->isVoidType())));
  });
}

void onQuery(const Match &M) {
  Unit &U = M.U;
  const NameUse &Use = M.use();
  Proposal Found{U.nameSpan(Use.Name),
                 "cudaPointerGetAttributes no longer fails for ordinary host memory, since CUDA 11",
                 Versions};
  const Stmt *User = Use.Call ? userOf(U, Use.Call) : nullptr;
  U.explain(Use.Name);
  if (!User || knowsType(U, Use.In))
    return;
  if (mayKnowType(U, Use.In) ||
      !isStatementUnderstood(U, U.expansion(Use.Name), {Fields[0], Fields[1]}))
    return noteUnchecked(U, Use.Name);
  if (Use.Arguments.size() != 2)
    return;
  const Stmt *Statement = statementAround(U, Use.Call);
  bool InMacro = U.sources().isMacroArgExpansion(Use.Name) && Statement &&
                 Statement->getBeginLoc().isMacroID();
  if (InMacro || isa<CallExpr>(User)) {
    Found.Reason = ("where the check expects the failure, test for the type " + Unregistered).str();
    // Then the program never got past such a pointer.
    if (!endsProgram(InMacro ? Statement : User, /*Depth=*/3))
      U.propose(Found);
    return;
  }
  const Expr *Struct = addressed(Use.Arguments[0]);
  Span Named = MacroText(U).written((Struct ? Struct : Use.Arguments[0])->getSourceRange());
  std::string Type = Named.valid() ? asOperand(U.text(Named)) + (Struct ? ".type" : "->type") : "";
  const ValueDecl *Status = receiverOf(U, Use.Call);
  std::optional<bool> Held = heldForHostMemory(U, User, Use.Call);
  const Stmt *Test = User;
  if (const auto *Branch = dyn_cast<IfStmt>(User); Branch && bare(Branch->getCond()) == Use.Call) {
    Test = Use.Call;
    Held = true;
  }

  // The text of a pasted call does not hold the whole expression.
  if (!U.spelling(Use.Name).valid())
    Type.clear();
  if (!Type.empty() && Held) {
    Span Whole = writtenSpan(U, Test);
    bool Nested = isa_and_present<BinaryOperator, UnaryOperator>(userOf(U, Test)) &&
                  !isa<ParenExpr>(parentOf(U, Test));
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
  U.propose(Found);
}

void match(Finder &Find) {
  Find.on(memberUse(Fields), onField);
  Find.on(nameUse({Query}), onQuery);
}

void plan(Planner &Plan) {
  if (Plan.ownSpellings("cudaPointerAttributes").empty())
    return;
  reportProposals(Plan);
  for (StringRef Field : Fields)
    for (const Span &Use : unexplainedMembers(Plan, Field))
      Plan.leave(Use, messageFor(Field),
                 "no parse showed whether this is such a struct; --verbose lists parse errors");
}

const RuleRegistration PointerAttributesRule({
    .Name = "pointer-attributes",
    .Summary = "cudaPointerGetAttributes is used as it was before CUDA 11",
    .Needed = from<Versions.Ended>,
    .Watched = {Query},
    .Mentions = {Query, Fields[0], Fields[1]},
    .Match = match,
    .Plan = plan,
    .Symptoms = {{.Pattern =
                      "cudaPointerAttributes'.* has no member( named)? '(memoryType|isManaged)'",
                  .Cause = "CUDA 11 replaced the fields memoryType and isManaged by type."}},
});

} // namespace
} // namespace cuda_migrate
