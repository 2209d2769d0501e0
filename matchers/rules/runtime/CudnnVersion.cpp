#include "matchers/rules/runtime/CudnnVersion.h"

#include "matchers/ast/Matching.h"

using namespace clang;

namespace cuda_migrate {
namespace {

constexpr StringRef CudnnVersionMacro = "CUDNN_VERSION", CudnnVersionCall = "cudnnGetVersion";

/// The thousand by which a variable with the version is divided.
struct CudnnVersionDivisor {
  Span Where;
};

bool givesCudnnVersion(const Unit &U, const Expr *Value) {
  Span Text = U.expansion(Value->getSourceRange());
  return calleeName(Value->IgnoreParenCasts()) == CudnnVersionCall ||
         (Text.valid() && U.text(Text) == CudnnVersionMacro);
}

} // namespace

void matchCudnnVersion(Finder &Find) {
  if (!llvm::any_of(Find.unit().identifiers(),
                    [](const Identifier &Next) { return Next.Name.starts_with("cudnn"); }))
    return;
  Find.on(binaryOperator(hasAnyOperatorName("/", "%")), [](const Match &M) {
    const auto *Division = M.get<BinaryOperator>();
    const VarDecl *Variable = variableOf(Division->getLHS());
    if (Variable && Variable->getInit() && givesCudnnVersion(M.U, Variable->getInit()) &&
        constantOf(M.U, Division->getRHS()) == 1000)
      if (Span Where = writtenSpan(M.U, Division->getRHS()); Where.valid())
        M.U.record(CudnnVersionDivisor{Where});
  });
}

void reportCudnnVersion(Planner &Plan) {
  const Program &P = Plan.program();
  std::set<Span> Divisors;
  for (const Parse &Done : P.Parses)
    for (const CudnnVersionDivisor &Found : Done.Index->Facts.all<CudnnVersionDivisor>())
      Divisors.insert(Found.Where);
  // An #if has no AST, and neither has code whose cudnn.h is missing.
  for (StringRef Name : {CudnnVersionMacro, CudnnVersionCall})
    for (const Span &Use : P.spellingsOf(Name)) {
      Tokens After =
          P.file(Use.File).tokensIn(Use.End, UINT_MAX).drop_while([](const RawToken &Next) {
            return Next.is(tok::l_paren) || Next.is(tok::r_paren);
          });
      if (After.size() > 1 && llvm::is_contained({"/", "%"}, After[0].Text) &&
          After[1].Text == "1000")
        Divisors.insert(spanOf(P.file(Use.File), After[1]));
    }
  for (const Span &Where : Divisors)
    if (Plan.isOurs(Where) && llvm::none_of(P.file(Where.File).tokens(), [](const RawToken &Token) {
          return Token.Text == "10000";
        }))
      Plan.report(
          {.Where = Where,
           .Message = "since cuDNN 9 its version is MAJOR * 10000, so this decodes it wrongly",
           .Versions = {13000},
           .Reason = "use CUDNN_MAJOR and CUDNN_MINOR, or cudnnGetProperty"});
}

} // namespace cuda_migrate
