#include "matchers/ast/Matching.h"
#include "matchers/plan/Planner.h"

using namespace clang;

namespace cuda_migrate {
namespace {

constexpr Era Versions{9000, 7050};
constexpr StringRef ToHalf = "__float2half_rn", ToFloat = "__half2float";

bool isBesideBitwise(const Unit &U, const Expr *Call) {
  Span Where = writtenSpan(U, Call);
  return Where.valid() &&
         llvm::any_of(std::array{tokenBefore(U.file(Where.File), Where),
                                 tokenAfter(U.file(Where.File), Where)},
                      [](const RawToken &Token) {
                        return llvm::is_contained({"|", "|=", "&", "^", "<<", ">>"}, Token.Text);
                      });
}

/// Whether the half is converted to an integer, or given to an operator that takes no half.
bool isTakenAsBits(const Unit &U, const Expr *Call) {
  const Stmt *Node = parentOf(U, Call);
  while (
      isa_and_present<ImplicitCastExpr, MaterializeTemporaryExpr, ParenExpr, CXXBindTemporaryExpr>(
          Node))
    Node = parentOf(U, Node);
  const auto *Member = dyn_cast_if_present<MemberExpr>(Node);
  const auto *Conversion = Member ? dyn_cast<CXXConversionDecl>(Member->getMemberDecl()) : nullptr;
  return (Conversion && Conversion->getConversionType()->isIntegerType()) ||
         (isa_and_present<RecoveryExpr, BinaryOperator>(Node) && calleeName(Node).empty() &&
          !isKnown(cast<Expr>(Node)->getType()) && isBesideBitwise(U, Call));
}

bool isUndeclared(const NameUse &Use) { return candidatesOf(Use).empty(); }

/// Whether the parse shows what becomes of the result.
bool isUseUnderstood(const Unit &U, const NameUse &Use) {
  // A header that was not found may include cuda_fp16.h.
  if (isUndeclared(Use))
    return absentHeaderBefore(U, Use.Name).empty();
  return isStatementUnderstood(U, U.expansion(Use.Call->getSourceRange()), {ToHalf, ToFloat}) &&
         (!Use.In || isUnderstood(U, Use.In->getReturnType()));
}

void propose(const Match &M, StringRef Message, std::vector<ASTEdit> Edits) {
  if (isUndeclared(M.use()))
    Edits.push_back(transformer::addInclude("cuda_fp16.h", transformer::IncludeFormat::Angled));
  M.propose({.Message = Message.str(), .Versions = Versions}, Edits);
}

/// Before: bits = __float2half_rn(x)    After: bits = __half_as_ushort(__float2half_rn(x))
void onResult(const Match &M) {
  const NameUse &Use = M.use();
  if (calleeName(userOf(M.U, Use.Call)) == "__half_as_ushort")
    return;
  if (!isUseUnderstood(M.U, Use))
    noteUnchecked(M.U, Use.Name);
  else if (isa<UnresolvedLookupExpr>(Use.Node) ? isUndeclared(Use) : isTakenAsBits(M.U, Use.Call))
    propose(M, "__float2half_rn gave the bits of a half, and now gives a __half",
            wrap(written("call"), "__half_as_ushort(", ")"));
  else if (Use.In && !Use.In->isDependentContext())
    M.U.dismiss(Use.Name);
}

/// Before: __half2float(bits)    After: __half2float(__ushort_as_half(bits))
void onArgument(const Match &M) {
  const Expr *Given = M.get<Expr>("bits")->IgnoreUnlessSpelledInSource();
  if (!isUnderstood(M.U, Given))
    noteUnchecked(M.U, M.use().Name);
  else if (isKnown(Given->getType()) && Given->getType()->isIntegerType())
    propose(M, "__half2float took the bits of a half, and now converts the integer's value",
            wrap(operand("bits"), "__ushort_as_half(", ")"));
  else if (isKnown(Given->getType()))
    M.U.dismiss(M.use().Name);
}

void match(Finder &Find) {
  Find.on(toolkitCall({ToHalf}).bind("call"), onResult);
  Find.on(stmt(toolkitCall({ToFloat}), writtenArgumentCountIs(1),
               hasWrittenArgument(0, expr().bind("bits"))),
          onArgument);
}

void plan(Planner &Plan) {
  for (StringRef Name : {ToHalf, ToFloat})
    for (const Span &Use : Plan.ownSpellings(Name, Pass::Device))
      Plan.needParsedAsCuda(Use);
  reportProposals(Plan);
}

const RuleRegistration HalfBitsRule({
    .Name = "half-bits",
    .Summary = "a half is kept in an unsigned short, whose value is now converted",
    .Needed = from<Versions.Ended>,
    .Mentions = {ToHalf, ToFloat},
    .Match = match,
    .Plan = plan,
    .Symptoms =
        {{.Pattern = "'(__float2half_rn|__half2float)' is undefined|from '(const )?__half' to "
                     "'(unsigned )?short'",
          .Cause = "These functions took and gave the bits of a half, and now need cuda_fp16.h and "
                   "a __half."},
         {.Pattern =
              "'?__half'? has no member( named)? 'x'|__half::__x' .*(inaccessible|protected)",
          .Cause =
              "A half is no longer a plain struct around its bits. __half_as_ushort gives them.",
          .Command = Symptom::Manual}},
});

} // namespace
} // namespace cuda_migrate
