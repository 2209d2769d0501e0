#include "matchers/ast/Errors.h"
#include "matchers/rules/cxx/Rejection.h"

#include "clang/Basic/DiagnosticSema.h"

using namespace clang;

namespace cuda_migrate {
namespace {

void collectPairs(Unit &U) {
  for (const ParseError &Error : errorsOf(U, diag::err_ovl_no_viable_function_in_call)) {
    if (quotedIn(Error) != "make_pair" || !stdDeclares(U, "make_pair") ||
        !lookUpGlobal(U, "make_pair").empty() || !isStatementUnderstood(U, Error.Where))
      continue;
    const SourceFile &File = U.file(Error.Where.File);
    Span Name = spellingAt(U, Error, "make_pair");
    if (Name.valid() && !tokenAfter(File, Name).is(tok::less))
      continue;
    bool IsQualified = tokenBefore(File, Name).is(tok::coloncolon);
    reject(U, {{Name.valid() ? Name : Error.Where,
                "make_pair with template arguments takes no variable, since C++11",
                {},
                {{Name, IsQualified ? "pair" : "std::pair"}}},
               {2011}});
  }
}

class AbsFinder : public RejectionFinder {
public:
  using RejectionFinder::RejectionFinder;

  bool VisitRecoveryExpr(RecoveryExpr *Call) override {
    if (calleeName(Call) != "abs" || Call->subExpressions().size() != 2)
      return true;
    const auto *Callee = dyn_cast<UnresolvedLookupExpr>(bare(Call->subExpressions()[0]));
    const Expr *Value = Call->subExpressions()[1];
    const ASTContext &Context = U.context();
    QualType Type = Value->getType();
    if (!Callee || !isKnown(Type) || Value->containsErrors() || !Type->isBuiltinType() ||
        !Type->isUnsignedIntegerType() || Context.isPromotableIntegerType(Type))
      return true;
    // A header that was not found may have an overload that fits.
    if (!isUnderstood(U, Value) || !absentHeaderBefore(U, Call->getBeginLoc()).empty())
      return true;

    QualType Signed =
        Context.getCorrespondingSignedType(Type.getCanonicalType().getUnqualifiedType());
    Proposal Found{U.spelling(Callee->getNameLoc()), "abs of an unsigned value is ambiguous"};
    Found.Edits = castTo(Signed.getAsString(), Value, editable(Value));
    // C's abs took an int. std::abs took the value as it was, which for a difference that wraps
    // around gave a huge number.
    if (Signed != Context.IntTy || Callee->getQualifier() || usesNamespaceStd(U))
      Found.Assumption = "the value is meant as a signed one, such as a difference";
    add({Found});
    return true;
  }
};

void collect(Unit &U) {
  collectPairs(U);
  if (llvm::any_of(errorsOf(U, diag::err_ovl_ambiguous_call),
                   [](const ParseError &Error) { return quotedIn(Error) == "abs"; }))
    AbsFinder(U).run();
}

const RuleRegistration ChangedOverloadRule({
    .Name = "changed-overload",
    .Summary = "a call no longer fits the standard library's overloads",
    .Needed = hasStrictHostCompiler,
    .ReadsHostUnits = true,
    .Collect = collect,
    .Plan = reportRejections,
    .Symptoms = {{.Pattern = "'(std::)?abs[(]?[a-z &)]*' (is ambiguous|matches the argument "
                             "list)|'(std::)?make_pair[<']",
                  .Cause = "The standard library's overloads have changed."}},
});

} // namespace
} // namespace cuda_migrate
