#include "matchers/ast/MacroText.h"
#include "matchers/ast/Syntax.h"
#include "matchers/plan/Planner.h"

using namespace clang;

namespace cuda_migrate {
namespace {

constexpr Era Versions{9000, 7050};
constexpr StringRef ToHalf = "__float2half_rn", ToFloat = "__half2float";

void wrap(Unit &U, const NameUse &Use, const Span &Value, StringRef Function,
          const std::string &Message) {
  Proposal Found{U.spelling(Use.Name),
                 Message,
                 Versions,
                 {{Value.start(), Function.str() + "("}, {Value.finish(), ")"}}};
  if (const auto *Lookup = dyn_cast<UnresolvedLookupExpr>(Use.Node);
      Lookup && !Lookup->getNumDecls() && Found.Where.valid())
    Found.Helpers = {inclusionFor(U.file(Found.Where.File), Found.Where.Begin, "<cuda_fp16.h>")};
  U.propose(Found);
}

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

bool isOwn(const Unit &U, const NameUse &Use) {
  return Use.Target && U.inProject(Use.Target->getLocation());
}

/// Whether the parse shows what becomes of the result.
bool isUseUnderstood(const Unit &U, const NameUse &Use) {
  const auto *Lookup = dyn_cast<UnresolvedLookupExpr>(Use.Node);
  // A header that was not found may include cuda_fp16.h.
  if (Lookup && !Lookup->getNumDecls())
    return absentHeaderBefore(U, Use.Name).empty();
  return isStatementUnderstood(U, U.expansion(Use.Call->getSourceRange()), {ToHalf, ToFloat}) &&
         (!Use.In || isUnderstood(U, Use.In->getReturnType()));
}

void collect(Unit &U) {
  for (const NameUse &Use : U.usesOf(ToHalf)) {
    const auto *Lookup = dyn_cast<UnresolvedLookupExpr>(Use.Node);
    U.explain(Use.Name);
    if (!Use.Call || isOwn(U, Use) || calleeName(userOf(U, Use.Call)) == "__half_as_ushort")
      continue;
    if (!isUseUnderstood(U, Use))
      noteUnchecked(U, Use.Name);
    else if (Lookup ? !Lookup->getNumDecls() : isTakenAsBits(U, Use.Call))
      wrap(U, Use, writtenSpan(U, Use.Call), "__half_as_ushort",
           "__float2half_rn gave the bits of a half, and now gives a __half");
  }
  for (const NameUse &Use : U.usesOf(ToFloat)) {
    U.explain(Use.Name);
    if (Use.Arguments.size() != 1 || isOwn(U, Use))
      continue;
    const Expr *Given = Use.Arguments[0]->IgnoreUnlessSpelledInSource();
    if (!isUnderstood(U, Given))
      noteUnchecked(U, Use.Name);
    else if (isKnown(Given->getType()) && Given->getType()->isIntegerType())
      wrap(U, Use, MacroText(U).written(Use.Arguments[0]->getSourceRange()), "__ushort_as_half",
           "__half2float took the bits of a half, and now converts the integer's value");
  }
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
    .Collect = collect,
    .Plan = plan,
    .Symptoms =
        {{.Pattern = "'?__half'? has no member( named)? 'x'|__half::__x' "
                     ".*(inaccessible|protected)|from '(const )?__half' to '(unsigned )?short'",
          .Cause =
              "A half is no longer a plain struct around its bits. __half_as_ushort gives them."}},
});

} // namespace
} // namespace cuda_migrate
