#include "matchers/ast/Errors.h"
#include "matchers/rules/cxx/Rejection.h"

#include "clang/Basic/DiagnosticSema.h"

using namespace clang;

namespace cuda_migrate {
namespace {

void collectPairs(Unit &U) {
  for (const ParseError &Error : errorsOf(U, diag::err_ovl_no_viable_function_in_call)) {
    if (Error.Name != "make_pair" || !stdDeclares(U, "make_pair") ||
        !lookUpGlobal(U, "make_pair").empty() || !isStatementUnderstood(U, Error.Where))
      continue;
    const SourceFile &File = U.file(Error.Where.File);
    Span Name = spellingAt(U, Error, "make_pair");
    if (Name.valid() && !tokenAfter(File, Name).is(tok::less))
      continue;
    bool IsQualified = tokenBefore(File, Name).is(tok::coloncolon);
    reject(U,
           {{Name.valid() ? Name : Error.Where,
             "since C++11, make_pair with explicit template arguments does not accept a variable",
             {},
             {{Name, IsQualified ? "pair" : "std::pair"}}},
            {2011}});
  }
}

/// Before: abs(a - b)    After: abs((int)(a - b))
void onUnsignedAbs(const Match &M, Rejections &Faults) {
  const Unit &U = M.U;
  const auto *Callee = dyn_cast<UnresolvedLookupExpr>(M.use().Node);
  const auto *Value = M.get<Expr>("value");
  const ASTContext &Context = U.context();
  QualType Type = Value->getType();
  // A header that was not found may have an overload that fits.
  if (!Callee || !isKnown(Type) || Context.isPromotableIntegerType(Type) ||
      !absentHeaderBefore(U, Callee->getBeginLoc()).empty())
    return;
  QualType Signed =
      Context.getCorrespondingSignedType(Type.getCanonicalType().getUnqualifiedType());
  Proposal Found{U.spelling(Callee->getNameLoc()), "abs of an unsigned value is ambiguous"};
  Found.Edits = castTo(Signed.getAsString(), Value, editable(U, Value));
  // C's abs took an int. std::abs took the value as it was, which for a difference that wraps
  // around gave a huge number.
  if (Signed != Context.IntTy || Callee->getQualifier() || usesNamespaceStd(U))
    Found.Assumption = "the value is meant to be signed, such as a difference";
  Faults.add(M, {Found});
}

void matchChangedOverload(Finder &Find) {
  if (llvm::none_of(errorsOf(Find.unit(), diag::err_ovl_ambiguous_call),
                    [](const ParseError &Error) { return Error.Name == "abs"; }))
    return;
  auto Unsigned =
      expr(hasType(hasCanonicalType(allOf(builtinType(), isUnsignedInteger()))), isUnderstoodExpr())
          .bind("value");
  Find.state<Rejections>().on(Find,
                              stmt(recoveryExpr(), callOf({"abs"}), writtenArgumentCountIs(1),
                                   hasWrittenArgument(0, Unsigned)),
                              onUnsignedAbs);
}

const RuleRegistration ChangedOverloadRule({
    .Name = "changed-overload",
    .Summary = "a call no longer matches the standard library's overloads",
    .Needed = hasStrictHostCompiler,
    .ReadsHostUnits = true,
    .Mentions = {"abs"},
    .Match = matchChangedOverload,
    .Collect = collectPairs,
    .Plan = reportRejections,
    .Symptoms = {{.Pattern = "'(std::)?abs[(]?[a-z &)]*' (is ambiguous|matches the argument "
                             "list)|'(std::)?make_pair[<']",
                  .Cause = "The standard library's overloads have changed."}},
});

} // namespace
} // namespace cuda_migrate
