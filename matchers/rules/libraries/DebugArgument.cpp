#include "matchers/ast/Matching.h"
#include "matchers/rules/libraries/Cccl.h"

using namespace clang;

namespace cuda_migrate {
namespace {

/// The functions of `cub::DeviceReduce` and its kin that a call may mean.
std::vector<const FunctionDecl *> cubCandidates(const Unit &U, const NameUse &Use) {
  std::vector<const FunctionDecl *> Found;
  for (const NamedDecl *Candidate : candidatesOf(Use)) {
    const auto *Method = dyn_cast_if_present<CXXMethodDecl>(Candidate->getAsFunction());
    if (Method && Method->isStatic() && !U.inProject(Method->getLocation()) &&
        StringRef(Method->getQualifiedNameAsString()).starts_with("cub::") &&
        Method->getParent()->getName().starts_with("Device"))
      Found.push_back(Method);
  }
  return Found;
}

bool isStream(QualType Type) {
  return isKnown(Type) && Type->isPointerType() && isNamed(Type->getPointeeType(), "CUstream_st");
}

/// Whether a function ends with its stream at this position.
bool endsWithStream(const FunctionDecl *Function, size_t Position) {
  return Function->getNumParams() == Position + 1 &&
         isStream(Function->getParamDecl(Position)->getType());
}

/// Whether a function takes something else than a stream as the last of this many arguments.
bool takesOtherLast(const FunctionDecl *Function, size_t Count) {
  return Function->getNumParams() >= Count && Function->getMinRequiredArguments() <= Count &&
         !isStream(Function->getParamDecl(Count - 1)->getType());
}

/// By its place, since the parser drops an argument that has a removed name, such as `cub::Max()`.
const Expr *argumentAt(const Unit &U, const NameUse &Use, const Span &Written) {
  for (const Expr *Given : Use.Arguments)
    if (writtenSpan(U, Given) == Written && isUnderstood(U, Given))
      return Given;
  return nullptr;
}

/// Before: Sum(temp, bytes, in, out, n, stream, false)
/// After:  Sum(temp, bytes, in, out, n, stream)
void check(Unit &U, const NameUse &Use) {
  std::vector<const FunctionDecl *> Candidates = cubCandidates(U, Use);
  Span Name = Candidates.empty() ? Span() : U.spelling(Use.Node->getEndLoc());
  std::optional<WrittenCall> Call = Name.valid() ? callAt(U.file(Name.File), Name) : std::nullopt;
  if (!Call)
    return;
  // The commas of template arguments also part the written ones.
  size_t Count = hasLostArgument(U, Use) && !isUnderstood(U, Call->whole()) ? Call->Arguments.size()
                                                                            : Use.Arguments.size();
  if (Count < 2 ||
      llvm::none_of(
          Candidates,
          [&](const FunctionDecl *Candidate) { return endsWithStream(Candidate, Count - 2); }))
    return;
  if (Call->Arguments.size() < Count)
    return;
  const Span &StreamText = Call->Arguments.end()[-2], &FlagText = Call->Arguments.back();
  const Expr *Stream = argumentAt(U, Use, StreamText), *Flag = argumentAt(U, Use, FlagText);
  if (!Stream || !Flag)
    return noteUnchecked(U, Use.Name);
  if (!isKnown(Flag->getType()) || !Flag->getType()->isIntegerType())
    return;
  // A null stream looks like a number, which a longer overload may take.
  bool IsNullStream =
      Stream->isNullPointerConstant(U.context(), Expr::NPC_ValueDependentIsNotNull) &&
      Flag->getType()->isBooleanType() && llvm::none_of(Candidates, [&](const FunctionDecl *Next) {
        return takesOtherLast(Next, Count);
      });
  if (!isStream(Stream->getType()) && !IsNullStream)
    return;
  Proposal Found{FlagText,
                 "CUB's debug_synchronous argument was removed in CUDA 13",
                 {13000},
                 {{{Name.File, StreamText.End, FlagText.End}, ""}}};
  if (!Flag->isValueDependent() && Flag->HasSideEffects(U.context()))
    Found.Reason = "delete it, but keep its side effects";
  U.propose(Found);
}

} // namespace

void matchDebugArguments(Finder &Find) {
  // A call that resolves is right as it is.
  auto Unresolved = expr(isInstantiationDependent(), anyOf(callExpr(), recoveryExpr()));
  if (Find.unit().preprocessor().isMacroDefined("CUB_VERSION"))
    Find.on(Unresolved, [](const Match &M) {
      if (const NameUse *Use = M.U.useAt(M.get<Stmt>()); Use && Use->Call == M.get<Stmt>())
        check(M.U, *Use);
    });
}

void requestDebugArguments(Planner &Plan) {
  for (const Span &Library : Plan.ownSpellings("cub")) {
    Tokens Rest = Plan.program().file(Library.File).tokensIn(Library.End, UINT_MAX);
    if (Rest.size() > 1 && Rest[1].Text.starts_with("Device"))
      Plan.needParsedAsCuda(Library);
  }
}

} // namespace cuda_migrate
